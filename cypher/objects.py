"""Players, guilds, activities and sessions as py2neo objects that can only be read.

py2neo's own `Related` keeps one relationship for each pair of nodes. It would hide a player's
second spell in a guild and, on saving, give both spells the same dates. So neighbours are read
with Cypher here, and every transaction is one in which the server refuses to write.
"""

import re
from datetime import UTC, datetime
from typing import Any, NamedTuple, NoReturn, TypeVar

import py2neo
from py2neo.ogm import Model, Property

from ..model.errors import UsageError
from .settings import Settings

T = TypeVar("T", bound="Entity")


class ReadOnlyGraph(py2neo.Graph):
    def __init__(self, settings: Settings) -> None:
        direct = re.sub("^neo4j", "bolt", settings.uri)  # py2neo's routing predates Neo4j 5
        if py2neo.NEO4J_URI:
            # It read this variable on import, and parses it even when it is given an address.
            py2neo.NEO4J_URI = re.sub("^neo4j", "bolt", py2neo.NEO4J_URI)
        super().__init__(direct, name=settings.database, auth=settings.auth)

    def auto(self, readonly: bool = True) -> Any:
        return super().auto(readonly=True)

    def begin(self, readonly: bool = True) -> Any:
        return super().begin(readonly=True)


def _refuse(*arguments: object) -> NoReturn:
    raise UsageError("These objects are read-only. Load data, or use query(..., write=True).")


def _native(value: Any) -> Any:
    return value.to_native().replace(tzinfo=UTC) if hasattr(value, "to_native") else value


class _Stored(Property):
    def __get__(self, instance: "Entity | None", owner: type) -> Any:
        return self if instance is None else instance[self.key]

    __set__ = _refuse


class Entity(Model):
    __primarykey__ = "id"
    __db_create__ = __db_merge__ = __db_push__ = __db_delete__ = _refuse

    world = _Stored()

    def __getitem__(self, key: str) -> Any:
        """Any property, such as `player["community_raid"]`, or None."""
        return _native(self.__node__[key])

    def __hash__(self) -> int:
        return hash(self.__node__)

    __iter__ = None  # or Python would iterate for ever through __getitem__

    def _rows(self, cypher: str) -> Any:
        """Run Cypher that starts with a relationship of this node."""
        node = self.__node__
        return node.graph.run(f"MATCH (x WHERE id(x) = $id){cypher}", id=node.identity)

    def _neighbours(self, kind: type[T], pattern: str) -> list[T]:
        order = "n.start, n.id" if kind is Session else "n.id"
        return [
            kind.wrap(n) for (n,) in self._rows(f"{pattern} RETURN DISTINCT n ORDER BY {order}")
        ]


class Membership(NamedTuple):
    guild: "Guild"
    start: datetime
    end: datetime | None


class Player(Entity):
    id = _Stored()
    level = _Stored()
    race = _Stored()
    class_ = _Stored("class")

    @property
    def memberships(self) -> list[Membership]:
        """Every spell in a guild, earliest first."""
        rows = self._rows("-[m:MEMBER_OF]->(g) RETURN g, m.start, m.end ORDER BY m.start")
        return [Membership(Guild.wrap(g), _native(start), _native(end)) for g, start, end in rows]

    @property
    def guild(self) -> "Guild | None":
        """The present one."""
        return next((spell.guild for spell in self.memberships if spell.end is None), None)

    @property
    def sessions(self) -> list["Session"]:
        return self._neighbours(Session, "-[:PLAYED]->(n)")


class Guild(Entity):
    id = _Stored()

    @property
    def members(self) -> list[Player]:
        """The present ones."""
        return self._neighbours(Player, "<-[m:MEMBER_OF]-(n) WHERE m.end IS NULL")


class Activity(Entity):
    __primarykey__ = "name"

    name = _Stored()

    @property
    def sessions(self) -> list["Session"]:
        return self._neighbours(Session, "<-[:OF]-(n)")


class Session(Entity):
    id = _Stored()
    zone = _Stored()
    start = _Stored()
    end = _Stored()

    @property
    def activity(self) -> Activity:
        return self._neighbours(Activity, "-[:OF]->(n)")[0]

    @property
    def players(self) -> list[Player]:
        return self._neighbours(Player, "<-[:PLAYED]-(n)")
