"""What a player's last week says about their leaving a guild, or the game."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...model.time import DAY, Period
from .guild_signals import ratio
from .scene import LayerTies, Scene, contacts, indicator
from .signals import ACTIVITY, COMMUNITY, EITHER, GUILD, LOWERS, RAISES, TIES, Signal
from .timeline import NONE


def player_signals(scene: Scene, of_guilds: list[Signal]) -> list[Signal]:
    """A row for each player, with the signals of their guild among them."""
    signals = [*_play(scene), *_membership(scene), *_community(scene)]
    for signal in of_guilds:
        figure = None if signal.figure is None else scene.per_member(signal.figure)
        signals.append(replace(signal, values=scene.per_member(signal.values), figure=figure))
    for ties in scene.ties:
        signals += _hostile(scene, ties) if ties.layer.hostile else _friendly(scene, ties)
    return signals


def _play(scene: Scene) -> Iterator[Signal]:
    timeline, idle, days = scene.timeline, scene.idle_days, scene.days_played
    week, lately = scene.play(scene.week), scene.play(scene.lately)
    yield Signal(
        "idle",
        ACTIVITY,
        EITHER,
        np.log(idle + 0.05),
        "not seen for {:.1f} days",
        "played very recently",
        idle,
    )
    yield Signal(
        "dormant",
        ACTIVITY,
        EITHER,
        np.where(scene.active, 0.0, 1.0),
        "not seen for {:.1f} days",
        "",
        idle,
    )
    yield Signal(
        "days_played",
        ACTIVITY,
        EITHER,
        days,
        "plays {:.0f} days a week",
        "plays only {:.0f} of 7 days",
    )
    yield Signal("play", ACTIVITY, EITHER, week, "plays a lot", "plays little")
    yield Signal(
        "play_trend",
        ACTIVITY,
        EITHER,
        lately - week,
        "playing more than earlier in the week",
        "playing less than earlier in the week",
    )
    before = timeline.days_in(Period(end=scene.week.start))
    yield Signal(
        "days_played_before",
        ACTIVITY,
        LOWERS,
        np.log1p(np.bincount(before.player, minlength=len(idle))),
        "played often in earlier weeks",
        "played little in earlier weeks",
    )
    known = (timeline.clock(scene.origin) - timeline.clock(scene.arrived)) / DAY
    seen = scene.arrived < scene.origin
    yield Signal(
        "newcomer",
        ACTIVITY,
        RAISES,
        np.exp(-known / 3) * seen,
        "first seen only {:.1f} days ago",
        "",
        known,
    )
    if timeline.days.level.any():
        past, level = timeline.days_in(Period(end=scene.origin)), np.zeros(len(idle))
        np.maximum.at(level, past.player, past.level)
        yield Signal(
            "level",
            ACTIVITY,
            EITHER,
            level / level.max(initial=1),
            "level {:.0f}",
            "only level {:.0f}",
            level,
        )


def _membership(scene: Scene) -> Iterator[Signal]:
    member = scene.guild != NONE
    tenure = (scene.origin - scene.since) / DAY
    for name, fade_days in (("joined", 7), ("just_joined", 1)):
        joined = scene.arrivals(fade_days).multiply(scene.members).sum(axis=1)
        yield Signal(
            name, GUILD, RAISES, joined, "joined the guild only {:.1f} days ago", "", tenure
        )
    moves = scene.departures(28).sum(axis=1)
    yield Signal("guilds_left", GUILD, RAISES, np.log1p(moves), "has left other guilds before")
    yield Signal(
        "returned", GUILD, RAISES, scene.returns(14).sum(axis=1), "has left a guild and come back"
    )
    yield Signal("guildless", GUILD, RAISES, 1.0 - member, "has no guild")
    play = scene.play(scene.week)
    gap = (play - scene.per_member(scene.per_guild(play))) * member
    yield Signal("outplays_guild", GUILD, RAISES, gap.clip(min=0), "plays more than guild-mates do")
    yield Signal("lags_guild", GUILD, RAISES, (-gap).clip(min=0), "plays less than guild-mates do")
    rank = scene.per_member(scene.size / scene.size.max(initial=1))
    yield Signal(
        "regular_in_large_guild",
        GUILD,
        LOWERS,
        rank * scene.days_played,
        "a regular in a large guild",
    )
    quiet = 1 - scene.per_member(scene.per_guild(scene.days_played)) / scene.days_played.max(
        initial=1
    )
    yield Signal(
        "regular_in_quiet_guild",
        GUILD,
        RAISES,
        quiet * scene.days_played * member,
        "a regular in a quiet guild",
    )
    gone = (scene.bonds @ scene.departures(3)).multiply(scene.members).sum(axis=1)
    yield Signal(
        "contacts_left",
        TIES,
        RAISES,
        gone / (scene.bonds.sum(axis=1) + 1),
        "contacts have just left the guild",
    )
    mates = scene.guild_contacts
    yield Signal(
        "guild_contacts",
        TIES,
        LOWERS,
        np.log1p(mates),
        "in touch with {:.0f} guild-mates",
        "few contacts in the guild ({:.0f})",
        mates,
    )


def _community(scene: Scene) -> Iterator[Signal]:
    by_guild = indicator(scene.community, len(scene.guild)) @ scene.communities
    own, other, rival = scene.own_and_rival(by_guild)
    size = scene.community_size
    yield Signal(
        "community_in_guild",
        COMMUNITY,
        LOWERS,
        ratio((own - 1).clip(min=0), size - 1),
        "{:.0%} of their community is in the guild",
        "only {:.0%} of their community is in the guild",
    )
    yield Signal(
        "community_in_rival",
        COMMUNITY,
        RAISES,
        ratio(other, size),
        "much of their community is in guild {}",
        "",
        scene.names[rival],
    )
    yield Signal(
        "community_size",
        COMMUNITY,
        LOWERS,
        np.log1p(size),
        "part of a community of {:.0f}",
        "has few regular companions",
        size,
    )


def _friendly(scene: Scene, ties: LayerTies) -> Iterator[Signal]:
    signal = partial(Signal, activity=ties.layer.name)
    week, lately = contacts(ties.either_way(ties.week)), ties.either_way(ties.lately)
    degree, mates = week.sum(axis=1), scene.own(week)
    share = mates / (degree + 1)
    yield signal(
        "volume",
        ACTIVITY,
        EITHER,
        np.log1p(ties.week.sum(axis=1)),
        "much activity in {activity}",
        "little activity in {activity}",
    )
    yield signal(
        "share_in_guild",
        TIES,
        LOWERS,
        share,
        "{:.0%} of contacts in {activity} are guild-mates",
        "only {:.0%} of contacts in {activity} are guild-mates",
        ratio(mates, degree),
    )
    yield signal(
        "guild_share_in_guild",
        TIES,
        LOWERS,
        scene.per_member(scene.per_guild(share)),
        "guild keeps together in {activity}",
        "guild does little together in {activity}",
    )
    yield signal(
        "reaches_guild",
        TIES,
        LOWERS,
        np.log1p(scene.own(ties.week)),
        "turns to guild-mates for {activity}",
        "seldom turns to guild-mates for {activity}",
    )
    mutual = ties.lately.multiply(ties.lately.T).tocsr().power(0.25)
    yield signal(
        "mutual_lately",
        TIES,
        LOWERS,
        np.log1p(scene.own(mutual)),
        "recent {activity} with guild-mates",
        "little recent {activity} with guild-mates",
    )
    own, other, rival = scene.own_and_rival(lately.sqrt() @ scene.members)
    yield signal(
        "rival_lately",
        TIES,
        RAISES,
        other / (own + other + 1),
        "recent {activity} with guild {}",
        "",
        scene.names[rival],
    )
    left = scene.departures(7).sum(axis=1).clip(max=1)
    yield signal(
        "contacts_moving",
        TIES,
        RAISES,
        week @ left / (degree + 1),
        "contacts in {activity} have been leaving their guilds",
    )
    if ties.layer.directed:
        yield signal(
            "approached_lately",
            TIES,
            EITHER,
            np.log1p(contacts(ties.lately).sum(axis=0)),
            "recent {activity} from many players",
            "recent {activity} from few players",
        )


def _hostile(scene: Scene, ties: LayerTies) -> Iterator[Signal]:
    signal = partial(Signal, activity=ties.layer.name)
    made, taken, lately = (
        np.log1p(x) for x in (ties.week.sum(axis=1), ties.week.sum(axis=0), ties.lately.sum(axis=0))
    )
    pace = scene.timeline.watched(scene.lately) / max(scene.timeline.watched(scene.week), 1)
    yield signal(
        "volume",
        ACTIVITY,
        EITHER,
        made,
        "much activity in {activity}",
        "little activity in {activity}",
    )
    yield signal(
        "guild_volume",
        GUILD,
        EITHER,
        scene.per_member(scene.per_guild(made)),
        "guild is much engaged in {activity}",
        "guild is little engaged in {activity}",
    )
    yield signal(
        "target", TIES, RAISES, taken, "a target of {activity}", "seldom a target of {activity}"
    )
    yield signal(
        "target_lately",
        TIES,
        RAISES,
        lately,
        "a target of {activity}",
        "seldom a target of {activity}",
    )
    surge = (lately - np.log1p(ties.week.sum(axis=0) * pace)).clip(min=0)
    yield signal("target_surge", TIES, RAISES, surge, "{activity} on them are rising")
    yield signal(
        "target_of_guild",
        TIES,
        RAISES,
        np.log1p(scene.own(ties.week.T.tocsr())),
        "a target of {activity} by guild-mates",
    )
