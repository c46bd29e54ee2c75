"""Finding a world's guilds and players by the names that users see."""

import re
from difflib import get_close_matches
from functools import cached_property

import pandas as pd

from ...cypher.properties import read_properties
from ...model.errors import NoDataError
from ...model.frames import TEXT
from ...model.names import folded, guild_label
from ..pseudonyms import IdMask
from .world import World

_NEAR = 5
_COMPARED = 10_000
"""Of more names than this, only those that start or end like the mistyped one are compared."""


class Directory:
    """All players or all guilds. With pseudonyms, it knows them by those alone."""

    def __init__(self, world: World, kind: str, mask: IdMask) -> None:
        self._world, self._kind = world.name, kind
        ids = pd.Index(list(read_properties(world.database, world.name, [], of=kind)), dtype=TEXT)
        names = mask.players(ids) if kind == "player" else ids.map(mask.text)
        self._ids = pd.Series(ids, pd.Index(names, dtype=TEXT)).sort_index()

    @cached_property
    def _folded(self) -> "pd.Series[str]":
        names = self._ids.index.to_series()
        return (names.map(guild_label) if self._kind == "guild" else names).map(folded).astype(TEXT)

    def __contains__(self, id: str) -> bool:
        return bool((self._ids == id).any())

    def find(self, name: str) -> str:
        """The id behind a name."""
        if name in self._ids.index:
            return str(self._ids[name])
        near = dict.fromkeys([*self._near(name), *self.containing(name)[:_NEAR]])
        advice = f"Did you mean {', '.join(map(repr, list(near)[:_NEAR]))}?"
        if not near:
            advice = "Check --world." if len(self._ids) else "Run `guildgraph load roster` first."
        raise NoDataError(f"World {self._world!r} has no {self._kind} {name!r}. {advice}")

    def search(self, text: str) -> list[str]:
        return self.containing(text) or self._near(text)

    def containing(self, text: str) -> list[str]:
        """Whatever the letter case and accents, the shortest first. A whole id is found too."""
        sought = re.sub(rf"^{self._kind} +(?=\S)", "", folded(text))
        names = self._folded
        found = names[names.str.contains(sought, regex=False) | (names.index == text)]
        return found.str.len().sort_values(kind="stable").index.tolist()

    def _near(self, text: str) -> list[str]:
        text, names = folded(text), self._folded
        if len(names) > _COMPARED:
            starts, ends = (names.str.startswith(text[:-2]), names.str.endswith(text[2:]))
            names = names[starts | ends].head(_COMPARED)
        by_folded = dict(zip(names.tolist(), names.index.tolist(), strict=True))
        return [by_folded[each] for each in get_close_matches(text, by_folded, _NEAR)]
