"""Results as other people see them: with pseudonyms for players, if those were asked for."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..cypher.database import Database
from ..cypher.identity import read_key
from ..cypher.properties import read_properties
from ..loaders.memberships import named_after

if TYPE_CHECKING:
    import networkx as nx

_ONE_PLAYER = ("player", "contact", "teammate", "opponent", "friend", "recipient", "leader")
_RANKED_PLAYERS = ("contacts",)
_PLAYER_SETS = ("members", "examples", "first_movers", "followers")
_GROUPS = ("activity", "team")


class RealIds:
    """Shows everything as it is."""

    def players(self, ids: "pd.Index[str]") -> "pd.Index[str]":
        return ids

    def table(self, table: pd.DataFrame, *, any_column: bool = False) -> pd.DataFrame:
        return table

    def text(self, text: str) -> str:
        return text

    def graph(self, graph: "nx.Graph[str]") -> "nx.Graph[str]":
        return graph


class Pseudonyms(RealIds):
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

    def table(self, table: pd.DataFrame, *, any_column: bool = False) -> pd.DataFrame:
        """With `any_column`, every text that is a player's id is taken for that player."""
        shown = table.reset_index(drop=True)
        for name in table.columns:
            if not pd.api.types.is_string_dtype(table[name].dtype):
                continue
            cells = [self._cell(cell, name, any_column) for cell in table[name].tolist()]
            shown[name] = pd.Series(cells, dtype=table[name].dtype)
        by = [name for name in _ONE_PLAYER if name in shown]
        return _without_order_of_ids(shown, by[0]) if by else shown

    def text(self, text: str) -> str:
        return self._guild.sub(lambda match: self._guilds[match[0]], text)

    def graph(self, graph: "nx.Graph[str]") -> "nx.Graph[str]":
        names = {node: self._key.pseudonym(node) for node in graph}
        shown = type(graph)(**graph.graph)
        for node in sorted(graph, key=names.__getitem__):
            data = {key: self._cell(value, key) for key, value in graph.nodes[node].items()}
            shown.add_node(names[node], **data)
        edges = {(*sorted((names[a], names[b])),): data for a, b, data in graph.edges(data=True)}
        shown.add_edges_from((one, other, edges[one, other]) for one, other in sorted(edges))
        return shown

    def _cell(self, value: Any, column: str, any_column: bool = False) -> Any:
        match value:
            case str() if column in (*_ONE_PLAYER, *_RANKED_PLAYERS, *_PLAYER_SETS):
                return self._key.pseudonym(value)
            case str() if any_column and value in self._players:
                return self._key.pseudonym(value)
            case str():
                return self.text(value)
            case list():
                items = [self._cell(item, column, any_column) for item in value]
                return sorted(items) if column in _PLAYER_SETS and not any_column else items
            case dict():
                return {key: self._cell(item, "", any_column=True) for key, item in value.items()}
        return value


def _without_order_of_ids(table: pd.DataFrame, player: str) -> pd.DataFrame:
    """Keep only the order that visible columns explain. The rest would give the ids away."""
    same = np.ones(max(len(table) - 1, 0), bool)
    for name in table.columns.intersection(list(_GROUPS)):
        same &= np.diff(pd.factorize(table[name])[0]) == 0
    for _, column in table.select_dtypes(["number", "datetimetz"]).items():
        steps = np.diff(column.rank(method="dense").to_numpy(float, na_value=np.nan))
        if not ((steps[same] > 0).any() and (steps[same] < 0).any()):
            same &= (steps == 0) | (column.isna() & column.shift().isna()).to_numpy()[1:]
    run = np.append(0, np.cumsum(~same))[: len(table)]
    order = np.lexsort((table[player].rank(method="dense"), run))
    return table.take(order).reset_index(drop=True)


def shown_as(database: Database, world: str, pseudonyms: bool) -> RealIds:
    return Pseudonyms(database, world) if pseudonyms else RealIds()
