"""What a player's last week says about their leaving a guild, or the game."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...model.ties import NONE
from ...model.time import DAY, Period
from ..network.adjacency import degrees, unweighted
from .guild_signals import guild_signals, ratio
from .signals import Signal
from .snapshot import RecentTies, Snapshot


def player_signals(snapshot: Snapshot) -> list[Signal]:
    """A row for each player, with the signals of their guild among them."""
    signals = [*_play(snapshot), *_membership(snapshot), *_fit(snapshot)]
    for signal in guild_signals(snapshot):
        figure = None if signal.figure is None else snapshot.per_member(signal.figure)
        signals.append(Signal(signal.name, snapshot.per_member(signal.values), figure))
    for ties in snapshot.ties:
        signals += _hostile(snapshot, ties) if ties.layer.hostile else _friendly(snapshot, ties)
    return signals


def _play(snapshot: Snapshot) -> Iterator[Signal]:
    timeline, idle, play = snapshot.timeline, snapshot.idle_days, snapshot.play(snapshot.week)
    yield Signal("idle", np.log(idle + 0.05), idle)
    yield Signal("dormant", np.where(snapshot.active, 0.0, 1.0), idle)
    yield Signal("days_played", snapshot.days_played)
    yield Signal("play", play)
    yield Signal("play_trend", snapshot.play(snapshot.lately) - play)
    before = timeline.days_in(Period(end=snapshot.week.start))
    yield Signal("days_before", np.log1p(np.bincount(before.player, minlength=len(idle))))
    known = (timeline.watched_by(snapshot.origin) - timeline.watched_by(snapshot.arrived)) / DAY
    yield Signal("newcomer", np.exp(-known / 3) * (snapshot.arrived < snapshot.origin), known)
    if timeline.account.max() + 1 < len(play):
        own = np.expm1(play)
        others = np.bincount(timeline.account, own)[timeline.account] - own
        yield Signal("account_play", np.log1p(others.clip(min=0)))
    if timeline.days.level.any():
        days, level = timeline.days_in(Period(end=snapshot.origin)), np.zeros(len(idle))
        np.maximum.at(level, days.player, days.level)
        yield Signal("level", level / level.max(initial=1), level)


def _membership(snapshot: Snapshot) -> Iterator[Signal]:
    since = snapshot.timeline.of_membership(snapshot.timeline.joined, snapshot.origin)
    tenure = (snapshot.origin - since) / DAY
    yield Signal("joined", snapshot.of_own_guild(snapshot.arrivals(7)), tenure)
    yield Signal("just_joined", snapshot.of_own_guild(snapshot.arrivals(1)), tenure)
    yield Signal("guilds_left", np.log1p(snapshot.departures(28).sum(axis=1)))
    yield Signal("returned", snapshot.returns(14).sum(axis=1))
    yield Signal("guildless", np.where(snapshot.guild == NONE, 1.0, 0.0))


def _fit(snapshot: Snapshot) -> Iterator[Signal]:
    member, play, days = snapshot.guild != NONE, snapshot.play(snapshot.week), snapshot.days_played
    gap = (play - snapshot.among_mates(play)) * member
    yield Signal("outplays_guild", gap.clip(min=0))
    yield Signal("lags_guild", (-gap).clip(min=0))
    yield Signal("regular_in_large_guild", days * snapshot.per_member(snapshot.relative_size))
    yield Signal("regular_in_quiet_guild", days * member * (1 - snapshot.among_mates(days) / 7))
    yield Signal("guild_contacts", np.log1p(snapshot.guild_contacts), snapshot.guild_contacts)
    gone = snapshot.of_own_guild(snapshot.friendly @ snapshot.departures(3))
    yield Signal("contacts_left", gone / (snapshot.friendly.sum(axis=1) + 1))


def _friendly(snapshot: Snapshot, ties: RecentTies) -> Iterator[Signal]:
    signal = partial(Signal, activity=ties.layer.activity)
    known = unweighted(ties.either_way(ties.week))
    degree, mates = degrees(known).astype(float), snapshot.with_mates(known)
    yield signal("volume", np.log1p(ties.week.sum(axis=1)))
    yield signal("share_in_guild", mates / (degree + 1), ratio(mates, degree))
    yield signal("guild_together", snapshot.among_mates(mates / (degree + 1)))
    yield signal("turns_to_guild", np.log1p(snapshot.with_mates(ties.week)))
    mutual = ties.lately.multiply(ties.lately.T).tocsr().power(0.25)
    yield signal("mutual_lately", np.log1p(snapshot.with_mates(mutual)))
    lately = ties.either_way(ties.lately).sqrt()
    other, rival = snapshot.strongest_rival(lately @ snapshot.members)
    yield signal(
        "rival_lately", other / (snapshot.with_mates(lately) + other + 1), snapshot.names[rival]
    )
    steady = ties.week.multiply(ties.week.T).tocsr().power(0.25) @ snapshot.members
    other, rival = snapshot.strongest_rival(steady, larger=True)
    yield signal("larger_rival", np.log1p(other), snapshot.names[rival])
    moved = snapshot.departures(7).sum(axis=1).clip(max=1)
    yield signal("contacts_moving", known @ moved / (degree + 1))
    if ties.layer.directed:
        yield signal("approached_lately", np.log1p(unweighted(ties.lately).sum(axis=0)))


def _hostile(snapshot: Snapshot, ties: RecentTies) -> Iterator[Signal]:
    signal = partial(Signal, activity=ties.layer.activity)
    made = np.log1p(ties.week.sum(axis=1))
    yield signal("volume", made)
    yield signal("guild_volume", snapshot.among_mates(made))
    week, lately = ties.week.sum(axis=0), ties.lately.sum(axis=0)
    yield signal("target", np.log1p(week))
    yield signal("target_lately", np.log1p(lately))
    usual = (
        week
        * snapshot.timeline.watched(snapshot.lately)
        / max(snapshot.timeline.watched(snapshot.week), 1)
    )
    yield signal("target_surge", (np.log1p(lately) - np.log1p(usual)).clip(min=0))
    yield signal("target_of_guild", np.log1p(snapshot.with_mates(ties.week.T.tocsr())))
