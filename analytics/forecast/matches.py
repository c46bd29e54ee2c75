"""Pairs of a player and a guild that they might join, and the signals of each pair."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from ..compiled import Flags, Floats, Int64s
from ..network.adjacency import look_up, rank_within, unweighted
from .questions import CONTACTS, GUILD_SIZE
from .signals import Signal
from .snapshot import RecentTies, Snapshot

_NEAREST = 25
_BUSIEST = 15


@dataclass(frozen=True, slots=True)
class Matches:
    """Candidate guilds of some players, by player and then guild. `row` indexes `players`."""

    players: Int64s
    row: Int64s
    guild: Int64s
    signals: list[Signal]
    rules: dict[str, Floats]
    """What the plain baseline goes by."""


def find_matches(snapshot: Snapshot, players: Int64s, open_guilds: Flags) -> Matches:
    """For each player, the open guilds nearest in the network and those that recruit most."""
    pairs = _Pairs(snapshot, players, open_guilds)
    signals = [*_guild(snapshot, pairs), *_network(snapshot, pairs)]
    for ties in snapshot.ties:
        signals += _layer(snapshot, pairs, ties)
    rules = {CONTACTS: pairs.contacts, GUILD_SIZE: snapshot.size[pairs.guild]}
    return Matches(players, pairs.row, pairs.guild, signals, rules)


class _Pairs:
    """The candidates, and the look-up of their values in tables by player and guild."""

    def __init__(self, snapshot: Snapshot, players: Int64s, open_guilds: Flags) -> None:
        self.players = players
        self.home = snapshot.members[players]
        self.former = snapshot.departures(7)[players]
        self.moves = self.home @ (snapshot.departures(7).T @ snapshot.members)
        self.recruits = snapshot.arrivals(7).sum(axis=0)
        steps = shares(snapshot.friendly)
        self.direct = steps[players] @ snapshot.members
        self.indirect = steps[players] @ (steps @ snapshot.members)
        self.of_guild = self.home @ shares(
            snapshot.members.T @ snapshot.friendly @ snapshot.members
        )

        near = self.direct + self.indirect + self.of_guild + self.former + shares(self.moves)
        near = csr_array(near - near.multiply(self.home)).sorted_indices().tocoo()
        nearness = near.data * open_guilds[near.col]
        kept = (rank_within(near.row, -nearness) < _NEAREST) & (nearness > 0)
        by_recruits = np.lexsort((-snapshot.size, -self.recruits))
        busiest = by_recruits[open_guilds[by_recruits]][:_BUSIEST]

        guilds = max(len(open_guilds), 1)
        nearest = near.row[kept].astype(np.int64) * guilds + near.col[kept]
        for_all = np.arange(len(players))[:, None] * guilds + busiest
        row, guild = np.divmod(np.sort(pd.unique(np.append(nearest, for_all))), guilds)
        other = guild != snapshot.guild[players][row]
        self.row, self.guild = row[other], guild[other]
        self.player = players[self.row]
        self.contacts = self.look_up(unweighted(snapshot.friendly)[players] @ snapshot.members)

    def look_up(self, table: csr_array) -> Floats:
        return look_up(table, self.row, self.guild)

    def root(self, shares: csr_array) -> Floats:
        """The square roots of shares, since the first small share says the most."""
        return np.sqrt(self.look_up(shares))


def shares(ties: csr_array) -> csr_array:
    """Each row over its sum. A little is added to the sum, so that one slight tie stays slight."""
    return csr_array(diags_array(1 / (ties.sum(axis=1) + 1)) @ ties)


def _guild(snapshot: Snapshot, pairs: _Pairs) -> Iterator[Signal]:
    guild, play, departures = pairs.guild, snapshot.play(snapshot.week), snapshot.departures(7)
    yield Signal("size", np.log1p(snapshot.size[guild]), snapshot.size[guild])
    yield Signal("fullness", snapshot.fullness[guild])
    yield Signal("recruits", np.log1p(pairs.recruits[guild]))
    yield Signal("recruits_lately", np.log1p(snapshot.arrivals(1.5).sum(axis=0)[guild]))
    yield Signal("losses", np.log1p(departures.sum(axis=0)[guild]))
    members_play = snapshot.per_guild(play)[guild]
    yield Signal("members_play", members_play)
    yield Signal("play_gap", np.abs(members_play - play[pairs.player]))
    yield Signal("former_guild", pairs.root(pairs.former))
    yield Signal("mates_moved", np.log1p(pairs.look_up(pairs.moves)))
    followed = pairs.former @ shares(departures.T @ snapshot.members)
    yield Signal("former_mates_moved", pairs.root(followed))


def _network(snapshot: Snapshot, pairs: _Pairs) -> Iterator[Signal]:
    yield Signal("contacts", np.log1p(pairs.contacts), pairs.contacts)
    yield Signal("tie_share", pairs.root(pairs.direct), pairs.contacts)
    yield Signal("contacts_of_contacts", pairs.root(pairs.indirect))
    yield Signal("guild_ties", pairs.root(pairs.of_guild))
    newcomers = snapshot.arrivals(3).multiply(snapshot.members)
    yield Signal(
        "contacts_joined", pairs.root(shares(snapshot.friendly[pairs.players]) @ newcomers)
    )


def _layer(snapshot: Snapshot, pairs: _Pairs, ties: RecentTies) -> Iterator[Signal]:
    signal = partial(Signal, activity=ties.layer.activity)

    def share(ties: csr_array) -> Floats:
        return pairs.root(shares(ties[pairs.players].sqrt()) @ snapshot.members)

    week, lately = ties.either_way(ties.week), ties.either_way(ties.lately)
    steps = shares(unweighted(week))
    in_common = pairs.root(steps[pairs.players] @ (steps @ snapshot.members))
    if ties.layer.hostile:
        yield signal("clashes", share(week))
        yield signal("common_opponents", in_common)
        return
    yield signal("share", share(week))
    yield signal("share_lately", share(lately))
    yield signal("common_partners", in_common)
    between_guilds = shares(snapshot.members.T @ lately.sqrt() @ snapshot.members)
    yield signal("guild_ties_lately", pairs.root(pairs.home @ between_guilds))
    if ties.layer.directed:
        yield signal("mutual", share(csr_array(ties.week.multiply(ties.week.T)).sqrt()))
