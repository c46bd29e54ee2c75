"""What a player's last week says about their leaving a guild, or the game."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...model.time import DAY, Period
from .guild_signals import guild_signals, ratio
from .scene import LayerTies, Scene, contacts, indicator
from .signals import Signal
from .timeline import NONE


def player_signals(scene: Scene) -> list[Signal]:
    """A row for each player, with the signals of their guild among them."""
    signals = [*_play(scene), *_membership(scene), *_fit(scene), *_community(scene)]
    for signal in guild_signals(scene):
        figure = None if signal.figure is None else scene.per_member(signal.figure)
        signals.append(Signal(signal.name, scene.per_member(signal.values), figure))
    for ties in scene.ties:
        signals += _hostile(scene, ties) if ties.layer.hostile else _friendly(scene, ties)
    return signals


def _play(scene: Scene) -> Iterator[Signal]:
    timeline, idle, play = scene.timeline, scene.idle_days, scene.play(scene.week)
    yield Signal("idle", np.log(idle + 0.05), idle)
    yield Signal("dormant", np.where(scene.active, 0.0, 1.0), idle)
    yield Signal("days_played", scene.days_played)
    yield Signal("play", play)
    yield Signal("play_trend", scene.play(scene.lately) - play)
    before = timeline.days_in(Period(end=scene.week.start))
    yield Signal("days_before", np.log1p(np.bincount(before.player, minlength=len(idle))))
    known = (timeline.clock(scene.origin) - timeline.clock(scene.arrived)) / DAY
    yield Signal("newcomer", np.exp(-known / 3) * (scene.arrived < scene.origin), known)
    if timeline.days.level.any():
        past, level = timeline.days_in(Period(end=scene.origin)), np.zeros(len(idle))
        np.maximum.at(level, past.player, past.level)
        yield Signal("level", level / level.max(initial=1), level)


def _membership(scene: Scene) -> Iterator[Signal]:
    tenure = (scene.origin - scene.since) / DAY
    yield Signal("joined", scene.at_home(scene.arrivals(7)), tenure)
    yield Signal("just_joined", scene.at_home(scene.arrivals(1)), tenure)
    yield Signal("guilds_left", np.log1p(scene.departures(28).sum(axis=1)))
    yield Signal("returned", scene.returns(14).sum(axis=1))
    yield Signal("guildless", np.where(scene.guild == NONE, 1.0, 0.0))


def _fit(scene: Scene) -> Iterator[Signal]:
    member, play, days = scene.guild != NONE, scene.play(scene.week), scene.days_played
    gap = (play - scene.among_mates(play)) * member
    yield Signal("outplays_guild", gap.clip(min=0))
    yield Signal("lags_guild", (-gap).clip(min=0))
    yield Signal("regular_in_large_guild", days * scene.per_member(scene.relative_size))
    yield Signal("regular_in_quiet_guild", days * member * (1 - scene.among_mates(days) / 7))
    yield Signal("guild_contacts", np.log1p(scene.guild_contacts), scene.guild_contacts)
    gone = scene.at_home(scene.bonds @ scene.departures(3))
    yield Signal("contacts_left", gone / (scene.bonds.sum(axis=1) + 1))


def _community(scene: Scene) -> Iterator[Signal]:
    by_guild = indicator(scene.community, len(scene.guild)) @ scene.communities
    own, size = scene.at_home(by_guild), scene.community_size
    other, rival = scene.strongest_rival(by_guild)
    yield Signal("community_in_guild", ratio((own - 1).clip(min=0), size - 1))
    yield Signal("community_in_rival", ratio(other, size), scene.names[rival])
    yield Signal("community_size", np.log1p(size), size)


def _friendly(scene: Scene, ties: LayerTies) -> Iterator[Signal]:
    signal = partial(Signal, activity=ties.layer.name)
    known = contacts(ties.either_way(ties.week))
    degree, mates = known.sum(axis=1), scene.with_mates(known)
    yield signal("volume", np.log1p(ties.week.sum(axis=1)))
    yield signal("share_in_guild", mates / (degree + 1), ratio(mates, degree))
    yield signal("guild_together", scene.among_mates(mates / (degree + 1)))
    yield signal("turns_to_guild", np.log1p(scene.with_mates(ties.week)))
    mutual = ties.lately.multiply(ties.lately.T).tocsr().power(0.25)
    yield signal("mutual_lately", np.log1p(scene.with_mates(mutual)))
    lately = ties.either_way(ties.lately).sqrt()
    other, rival = scene.strongest_rival(lately @ scene.members)
    yield signal("rival_lately", other / (scene.with_mates(lately) + other + 1), scene.names[rival])
    steady = ties.week.multiply(ties.week.T).tocsr().power(0.25) @ scene.members
    other, rival = scene.strongest_rival(steady, larger=True)
    yield signal("larger_rival", np.log1p(other), scene.names[rival])
    moved = scene.departures(7).sum(axis=1).clip(max=1)
    yield signal("contacts_moving", known @ moved / (degree + 1))
    if ties.layer.directed:
        yield signal("approached_lately", np.log1p(contacts(ties.lately).sum(axis=0)))


def _hostile(scene: Scene, ties: LayerTies) -> Iterator[Signal]:
    signal = partial(Signal, activity=ties.layer.name)
    made = np.log1p(ties.week.sum(axis=1))
    yield signal("volume", made)
    yield signal("guild_volume", scene.among_mates(made))
    week, lately = ties.week.sum(axis=0), ties.lately.sum(axis=0)
    yield signal("target", np.log1p(week))
    yield signal("target_lately", np.log1p(lately))
    usual = week * scene.timeline.watched(scene.lately) / max(scene.timeline.watched(scene.week), 1)
    yield signal("target_surge", (np.log1p(lately) - np.log1p(usual)).clip(min=0))
    yield signal("target_of_guild", np.log1p(scene.with_mates(ties.week.T.tocsr())))
