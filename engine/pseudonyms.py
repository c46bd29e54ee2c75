"""Results as other people see them: with pseudonyms for players, if those were asked for."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..cypher.database import Database
from ..cypher.identity import read_key, read_keys_of
from ..cypher.properties import read_properties
from ..loaders.memberships import named_after, possible_members
from ..model.errors import InputError, LimitError
from ..model.results import Result
from ..model.roles import Columns, Role, columns, role_of

if TYPE_CHECKING:
    import networkx as nx

    from .reading.world import World

_AROUND = re.compile(r"((?:^|[,:] )around )(.*?)(?=; [^;]*: (?:guild|around) |\Z)", re.DOTALL)
"""The player in a community's name, also in a list of `activity: name`."""

_QUOTED = re.compile(r"""(?<!\w)(['"])(?:\\.|(?!\1).)*\1""")
"""Text as `repr` writes it."""

log = logging.getLogger("guildgraph")

_NODE = columns(guild="guild", community_name="community_name")


class IdMask:
    """Shows everything as it is."""

    def players(self, ids: "pd.Index[str]") -> "pd.Index[str]":
        return ids

    def table(self, table: pd.DataFrame, roles: Columns, *, ranked: bool = False) -> pd.DataFrame:
        return table

    def text(self, text: str) -> str:
        return text

    def graph(self, graph: "nx.Graph[str]") -> "nx.Graph[str]":
        return graph

    def result(self, result: Result, *, ranked: bool = False) -> Result:
        def masked(name: str) -> pd.DataFrame:
            return self.table(result[name], result.columns[name], ranked=ranked)

        on_demand = {name: partial(masked, name) for name in result.on_demand}
        return replace(result, tables={x: masked(x) for x in result.tables}, on_demand=on_demand)


class Pseudonyms(IdMask):
    def __init__(self, database: Database, world: str) -> None:
        self._place = database, world
        self._key = key = read_key(database, world)
        self._guilds = {
            guild: parts[0] + key.pseudonym(parts[1])
            for guild in read_properties(database, world, [], of="guild")
            if (parts := named_after(guild))
        }
        """A guild that came without an id has a member's in ours."""
        longest_first = sorted(self._guilds, key=len, reverse=True)
        self._guild = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    @cached_property
    def _players(self) -> frozenset[str]:
        return frozenset(read_properties(*self._place, []))

    def players(self, ids: "pd.Index[str]") -> "pd.Index[str]":
        return ids.map(self._key.pseudonym)

    def table(self, table: pd.DataFrame, roles: Columns, *, ranked: bool = False) -> pd.DataFrame:
        """In a column without a role, every text that is a player's id is taken for that player."""
        masked = table.reset_index(drop=True)
        for name in table.columns:
            if pd.api.types.is_string_dtype(table[name].dtype):
                cells = [self._cell(cell, role_of(name, roles)) for cell in table[name].tolist()]
                masked[name] = pd.Series(cells, dtype=table[name].dtype)
        return masked if ranked else _without_order_of_ids(masked, roles)

    def text(self, text: str) -> str:
        return self._guild.sub(lambda match: self._guilds[match[0]], text)

    def graph(self, graph: "nx.Graph[str]") -> "nx.Graph[str]":
        names = {node: self._key.pseudonym(node) for node in graph}
        masked = type(graph)(**graph.graph)
        for node in sorted(graph, key=names.__getitem__):
            data = {key: self._cell(x, _NODE.get(key)) for key, x in graph.nodes[node].items()}
            masked.add_node(names[node], **data)
        edges = {(*sorted((names[a], names[b])),): data for a, b, data in graph.edges(data=True)}
        masked.add_edges_from((one, other, edges[one, other]) for one, other in sorted(edges))
        return masked

    def _cell(self, value: Any, role: Role | None) -> Any:
        match value, role:
            case str(), Role.PLAYER | Role.PLAYERS | Role.RANKED_PLAYERS:
                return self._key.pseudonym(value)
            case str(), None if value in self._players:
                return self._key.pseudonym(value)
            case str(), Role.COMMUNITY_NAME:
                return self.text(_AROUND.sub(lambda x: x[1] + self._key.pseudonym(x[2]), value))
            case str(), Role.GUILD | Role.GUILDS if parts := named_after(value):
                # A stale result may name a guild that is gone.
                return parts[0] + self._key.pseudonym(parts[1])
            case str(), _:
                return self.text(value)
            case list(), _:
                items = [self._cell(item, role) for item in value]
                return sorted(items) if role is Role.PLAYERS else items
            case dict(), _:
                return {key: self._cell(item, None) for key, item in value.items()}
        return value


def _without_order_of_ids(table: pd.DataFrame, roles: Columns) -> pd.DataFrame:
    """Keep only the order that visible columns explain. The rest would give the ids away."""
    player = next((name for name in table.columns if roles.get(name) is Role.PLAYER), None)
    if player is None:
        return table
    same = np.ones(max(len(table) - 1, 0), bool)
    for name in (x for x in table.columns if roles.get(x) in (Role.ACTIVITY, Role.TEAM)):
        same &= np.diff(pd.factorize(table[name])[0]) == 0
    for _, column in table.select_dtypes(["number", "datetimetz"]).items():
        steps = np.diff(column.rank(method="dense").to_numpy(float, na_value=np.nan))
        if not ((steps[same] > 0).any() and (steps[same] < 0).any()):
            same &= (steps == 0) | (column.isna() & column.shift().isna()).to_numpy()[1:]
    run = np.append(0, np.cumsum(~same))[: len(table)]
    order = np.lexsort((table[player].rank(method="dense"), run))
    return table.take(order).reset_index(drop=True)


def masked_in_any_world(database: Database, table: pd.DataFrame) -> pd.DataFrame:
    """Users' own Cypher may reach any world, and bytes that hold ids or a world's key."""
    texts: set[str] = set()
    aliases: dict[str, str] = {}

    def masked(value: Any) -> Any:
        match value:
            case str():
                texts.update((value, *(members := possible_members(value))))
                for member in sorted(members & aliases.keys(), key=len, reverse=True):
                    dated = rf"(?<=\d\d-\d\d-){re.escape(member)}(?!\w)"
                    value = re.sub(dated, aliases[member], value)
                return aliases.get(value, value)
            case bytes() | bytearray():
                return None
            case list():
                return list(map(masked, value))
            case dict():
                return {masked(key): masked(item) for key, item in value.items()}
        return value

    cells = {x: table[x].tolist() for x in table if pd.api.types.is_string_dtype(table[x].dtype)}
    masked(list(cells.values()))  # The first pass only collects the texts.
    aliases |= {x: key.pseudonym(x) for x, key in read_keys_of(database, texts).items()}
    table = table.copy()
    for name, column in cells.items():
        table[name] = pd.Series(masked(column), table.index, table[name].dtype)
    return table


@contextmanager
def without_quoted_values() -> Iterator[None]:
    """Hide what warnings and errors quote from files, since any of it may be a player's id."""

    def hidden(message: str) -> str:
        text, count = _QUOTED.subn("'...'", message)
        return f"{text} (--pseudonyms hides quoted values.)" if count else text

    def hide(record: logging.LogRecord) -> bool:
        if record.levelno > logging.INFO:
            record.msg, record.args = hidden(record.getMessage()), ()
        return True

    log.addFilter(hide)
    try:
        yield
    except (InputError, LimitError) as error:
        error.args = (hidden(str(error)),)
        raise error from None
    finally:
        log.removeFilter(hide)


def id_mask(world: "World", pseudonyms: bool) -> IdMask:
    return Pseudonyms(world.database, world.name) if pseudonyms else IdMask()
