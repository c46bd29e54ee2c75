"""Pairs of a player and a guild that they might join, and the signals of each pair."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array, diags_array

from .questions import CONTACTS, GUILD_SIZE
from .scene import LayerTies, Scene, contacts, indicator
from .signals import ACTIVITY, COMMUNITY, EITHER, GUILD, LOWERS, RAISES, TIES, Signal
from .timeline import Flags, Floats, Ints

_NEAREST = 25
_BUSIEST = 15


@dataclass(frozen=True, slots=True)
class Matches:
    """Candidate guilds of some players, by player and then guild. `row` indexes `players`."""

    players: Ints
    row: Ints
    guild: Ints
    signals: list[Signal]
    rules: dict[str, Floats]
    """What the plain baseline goes by."""


def find_matches(
    scene: Scene, players: Ints, open_guilds: Flags, without: Collection[str]
) -> Matches:
    """For each player, the open guilds nearest in the network and those that recruit most."""
    pairs = _Pairs(scene, players, open_guilds)
    signals = [*_guild(scene, pairs), *_network(scene, pairs)]
    for ties in scene.ties:
        signals += _layer(scene, pairs, ties)
    signals = [signal for signal in signals if signal.family not in without]
    rules = {CONTACTS: pairs.contacts, GUILD_SIZE: scene.size[pairs.guild]}
    return Matches(players, pairs.row, pairs.guild, signals, rules)


def places(row: Ints, score: Floats) -> Ints:
    """Each score's place within its row, from zero for the best. Ties keep their order."""
    order = np.lexsort((-score, row))
    place = np.empty(len(row), np.int64)
    place[order] = np.arange(len(row)) - np.searchsorted(row[order], row[order])
    return place


class _Pairs:
    """The candidates, and the look-up of their values in tables by player and guild."""

    def __init__(self, scene: Scene, players: Ints, open_guilds: Flags) -> None:
        self.players = players
        self.home = scene.members[players]
        self.former = scene.departures(7)[players]
        self.moves = self.home @ (scene.departures(7).T @ scene.members)
        self.recruits = scene.arrivals(7).sum(axis=0)
        steps = shares(scene.bonds)
        self.direct = steps[players] @ scene.members
        self.indirect = steps[players] @ (steps @ scene.members)
        self.of_guild = self.home @ shares(scene.members.T @ scene.bonds @ scene.members)

        near = self.direct + self.indirect + self.of_guild + self.former + shares(self.moves)
        near = csr_array(near - near.multiply(self.home)).sorted_indices().tocoo()
        nearness = near.data * open_guilds[near.col]
        kept = (places(near.row.astype(np.int64), nearness) < _NEAREST) & (nearness > 0)
        by_recruits = np.lexsort((-scene.size, -self.recruits))
        busiest = by_recruits[open_guilds[by_recruits]][:_BUSIEST]

        guilds = max(len(open_guilds), 1)
        nearest = near.row[kept].astype(np.int64) * guilds + near.col[kept]
        for_all = np.arange(len(players))[:, None] * guilds + busiest
        row, guild = np.divmod(np.unique(np.append(nearest, for_all)), guilds)
        other = guild != scene.guild[players][row]
        self.row, self.guild = row[other], guild[other]
        self.player = players[self.row]
        self.contacts = self.look_up(contacts(scene.bonds)[players] @ scene.members)

    def look_up(self, table: csr_array) -> Floats:
        if not len(self.row):
            return np.zeros(0)
        return np.asarray(csr_array(table).sorted_indices()[self.row, self.guild])


def shares(ties: csr_array) -> csr_array:
    """Each row over its sum. A little is added to the sum, so that one slight tie stays slight."""
    return csr_array(diags_array(1 / (ties.sum(axis=1) + 1)) @ ties)


def _guild(scene: Scene, pairs: _Pairs) -> Iterator[Signal]:
    guild, size = pairs.guild, scene.size[pairs.guild]
    play = scene.play(scene.week)
    guild_play = scene.per_guild(play)[guild]
    lately = scene.arrivals(1.5).sum(axis=0)[guild]
    yield Signal(
        "guild_size", GUILD, EITHER, np.log1p(size), "a large guild (size {:.0f})", "", size
    )
    yield Signal("guild_full", GUILD, EITHER, (size / scene.size.max(initial=1)) ** 8, "", "")
    yield Signal(
        "recruits", GUILD, RAISES, np.log1p(pairs.recruits[guild]), "is taking in new members"
    )
    yield Signal("recruits_lately", GUILD, RAISES, np.log1p(lately), "is taking in new members")
    yield Signal(
        "guild_losses",
        GUILD,
        EITHER,
        np.log1p(scene.departures(7).sum(axis=0)[guild]),
        "has places that fell free",
        "keeps its members",
    )
    yield Signal("guild_play", ACTIVITY, RAISES, guild_play, "its members play a lot")
    yield Signal(
        "play_gap",
        ACTIVITY,
        LOWERS,
        np.abs(guild_play - play[pairs.player]),
        "",
        "its members play about as much as they do",
    )
    yield Signal(
        "former_guild",
        GUILD,
        RAISES,
        np.sqrt(pairs.look_up(pairs.former)),
        "was their guild until lately",
    )
    yield Signal(
        "mates_moved",
        GUILD,
        RAISES,
        np.log1p(pairs.look_up(pairs.moves)),
        "members of their guild have moved there",
    )
    former_mates = pairs.former @ shares(scene.departures(7).T @ scene.members)
    yield Signal(
        "former_mates_moved",
        GUILD,
        RAISES,
        np.sqrt(pairs.look_up(former_mates)),
        "members of their former guild have moved there",
    )


def _network(scene: Scene, pairs: _Pairs) -> Iterator[Signal]:
    known = pairs.contacts
    yield Signal("contacts", TIES, RAISES, np.log1p(known), "contacts there: {:.0f}", "", known)
    yield Signal(
        "tie_share",
        TIES,
        RAISES,
        np.sqrt(pairs.look_up(pairs.direct)),
        "contacts there: {:.0f}",
        "",
        known,
    )
    yield Signal(
        "contacts_of_contacts",
        TIES,
        RAISES,
        np.sqrt(pairs.look_up(pairs.indirect)),
        "their contacts know its members",
    )
    yield Signal(
        "guild_ties",
        TIES,
        RAISES,
        np.sqrt(pairs.look_up(pairs.of_guild)),
        "their guild has close ties to it",
    )
    joined = shares(scene.bonds)[pairs.players] @ scene.arrivals(3).multiply(scene.members)
    yield Signal(
        "contacts_joined",
        TIES,
        RAISES,
        np.sqrt(pairs.look_up(joined)),
        "contacts have just joined it",
    )
    community = indicator(scene.community[pairs.players], len(scene.guild)) @ scene.communities
    share = pairs.look_up(community) / np.maximum(scene.community_size[pairs.player], 1)
    yield Signal(
        "community_there",
        COMMUNITY,
        RAISES,
        np.sqrt(share),
        "{:.0%} of their community is there",
        "",
        share,
    )


def _layer(scene: Scene, pairs: _Pairs, ties: LayerTies) -> Iterator[Signal]:
    signal = partial(Signal, activity=ties.layer.name)

    def share(ties: csr_array) -> Floats:
        return np.sqrt(pairs.look_up(shares(ties[pairs.players].sqrt()) @ scene.members))

    week = ties.either_way(ties.week)
    steps = shares(contacts(week))
    indirect = np.sqrt(pairs.look_up(steps[pairs.players] @ (steps @ scene.members)))
    if ties.layer.hostile:
        yield signal("share", TIES, EITHER, share(week), "has met its members in {activity}")
        yield signal("common", TIES, RAISES, indirect, "has the same opponents in {activity}")
        return
    lately = ties.either_way(ties.lately)
    yield signal("share", TIES, RAISES, share(week), "{activity} with its members")
    yield signal("share_lately", TIES, RAISES, share(lately), "recent {activity} with its members")
    yield signal("common", TIES, RAISES, indirect, "has partners in common with it in {activity}")
    between = shares(scene.members.T @ lately.sqrt() @ scene.members)
    yield signal(
        "guild_ties_lately",
        TIES,
        RAISES,
        np.sqrt(pairs.look_up(pairs.home @ between)),
        "their guild has close ties to it",
    )
    if ties.layer.directed:
        mutual = csr_array(ties.week.multiply(ties.week.T)).sqrt()
        yield signal("mutual", TIES, RAISES, share(mutual), "{activity} with its members")
