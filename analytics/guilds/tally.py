"""Counting the pairs of players that have ties from one guild to another."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ...model.ties import NONE
from ...model.time import DAY, FOREVER, UNDATED
from ..compiled import Flags, Floats, Int32s, Int64s
from ..network.adjacency import look_up, owners, unweighted


class Tally:
    """A period's ties of one stance, between players who are not guild-mates.

    In its matrices, guild 0 holds the players of no guild.
    """

    def __init__(self, ties: Int32s, guilds: Int32s, present: Flags) -> None:
        """`ties` has three rows, the day's number, source and target, and may repeat a tie."""
        self._ties, self._guild = ties, guilds + 1
        players = np.arange(len(guilds), dtype=np.int32)
        self._members = csr_array((np.ones(len(guilds)), (self._guild, players)))
        self._sizes = self._members @ present
        self._pairs = self._members @ self._of_players() @ self._members.T
        self.total, self.dated = int(self._pairs.sum()), bool(ties[0].any())

    def pairs(self, guild: Int64s, other: Int64s) -> Int64s:
        return _at(self._pairs, guild, other)

    def guild_pairs(self) -> tuple[Int64s, Int64s]:
        either = csr_array(self._pairs + self._pairs.T).sorted_indices()
        guild, other = owners(either).astype(np.int64) - 1, either.indices.astype(np.int64) - 1
        once = (guild != NONE) & (guild < other)
        return guild[once], other[once]

    def of(self, guild: Int64s, other: Int64s) -> pd.DataFrame:
        """The `pairs` from each guild to the other, their `players` and `targets`, and `expected`.

        By chance a guild would spread its ties as everyone else does. Each player counts as one
        tie received, so that where others have few ties, they are spread by the guilds' sizes.
        """
        pairs, members = self._of_players(), self._members
        players = members @ unweighted(pairs @ members.T)
        targets = unweighted(members @ pairs) @ members.T
        counts = {"pairs": self._pairs, "players": players, "targets": targets}
        found = {name: _at(each, guild, other) for name, each in counts.items()}
        own, theirs = guild + 1, other + 1
        sent: Floats = self._pairs.sum(axis=1)
        received: Floats = self._pairs.sum(axis=0)
        to_other = received[theirs] - found["pairs"] + self._sizes[theirs]
        to_anyone = self.total - sent[own] - received[own] + self._sizes.sum() - self._sizes[own]
        expected = sent[own] * to_other / to_anyone
        return pd.DataFrame({"guild": guild, "other": other, **found, "expected": expected})

    def busiest(self, guild: Int64s, other: Int64s) -> Int64s:
        """The most pairs that one player of either guild has with the other."""
        counts, guilds = self._of_players() @ self._members.T, len(self._sizes)
        cell = self._guild[owners(counts)].astype(np.int64) * guilds + counts.indices
        most = pd.Series(counts.data).groupby(cell).max()
        cells = np.divmod(most.index.to_numpy(), guilds)
        table = csr_array((most, cells), (guilds, guilds))
        return np.maximum(_at(table, guild, other), _at(table, other, guild))

    def targets_among(self, chosen: Flags, guild: Int64s, other: Int64s) -> Int64s:
        """How many of each guild's targets in the other are chosen players."""
        reached = unweighted(self._members @ self._of_players())
        return _at(reached @ self._members.multiply(chosen).T, guild, other)

    def since(self, guild: Int64s, other: Int64s) -> Int64s:
        """The day from which two guilds' ties run furthest ahead of half their average rate.

        That leaves out stray earlier ties. It is `FOREVER` if the ties are undated.
        """
        day, source, target = self._ties[:, self._ties[0] != UNDATED]
        days = np.sort(pd.unique(day))
        keys = self._key(*self._guild[np.stack([source, target])].astype(np.int64))
        row = pd.Index(self._key(guild + 1, other + 1)).get_indexer(pd.Index(keys))
        asked = pd.DataFrame(np.vstack([row, day, source, target])[:, row != NONE].T)
        row, day, *_ = asked.drop_duplicates().to_numpy().T
        daily: Floats = np.zeros((len(guild), len(days) + 1))
        np.add.at(daily, (row, np.searchsorted(days, day)), 1)
        ahead = np.cumsum((daily - daily.mean(axis=1, keepdims=True) / 2)[:, ::-1], axis=1)[:, ::-1]
        best = np.where(daily > 0, ahead, -np.inf).argmax(axis=1)
        return np.where(daily.any(axis=1), np.append(days * np.int64(DAY), FOREVER)[best], FOREVER)

    def _of_players(self) -> csr_array:
        """It is large, and a world has a dozen tallies, so it is not kept."""
        _, source, target = self._ties
        shape = len(self._guild), len(self._guild)
        return unweighted(csr_array((np.ones(len(source), np.bool_), (source, target)), shape))

    def _key(self, guild: Int64s, other: Int64s) -> Int64s:
        return np.asarray(np.minimum(guild, other) * len(self._sizes) + np.maximum(guild, other))


def _at(counts: csr_array, guild: Int64s, other: Int64s) -> Int64s:
    return look_up(counts, guild + 1, other + 1).astype(np.int64)
