"""A world as read-only objects, for notebooks. Needs the `py2neo` extra.

from guildgraph.api.ogm import Player, World

ann = World("demo").get(Player, "ann")
[mate.id for mate in ann.guild.members]
"""

from typing import Any, TypeVar

from ..cypher.objects import Activity, Entity, Guild, Membership, Player, ReadOnlyGraph, Session
from ..engine.reading.world import reading

__all__ = ["Activity", "Guild", "Membership", "Player", "Session", "World"]

T = TypeVar("T", bound=Entity)


class World:
    """Finds objects in one world. `graph` is a read-only py2neo Graph over all worlds."""

    def __init__(self, name: str = "default") -> None:
        self.name = name
        with reading(name) as stored:
            self.graph = ReadOnlyGraph(stored.database.settings)

    def get(self, kind: type[T], key: str, /) -> T | None:
        """The object with this id or, for an activity, this name."""
        found: T | None = self.match(kind, **{kind.__primarykey__: key}).first()
        return found

    def match(self, kind: type[Entity], /, **properties: object) -> Any:
        """A py2neo match, to iterate, count or refine with `where`, `order_by` and `limit`."""
        return kind.match(self.graph).where(world=self.name, **properties)
