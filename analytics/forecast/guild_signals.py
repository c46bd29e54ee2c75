"""The health of guilds, and what it says about their future."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from .scene import Scene
from .signals import Signal
from .timeline import NONE, Floats

_KEY_PLAYERS = 3
_FACTION = 0.2
_PRIOR_MEMBERS = 10


@dataclass(frozen=True, slots=True)
class Health:
    """Each guild over the last week."""

    members: Floats
    active_members: Floats
    cohesion: Floats
    """The share of its members' friendly ties that stay inside it."""
    communities: Floats
    """Communities that hold a fifth or more of its members who have ties."""
    largest_community: Floats
    """The share of those members in one community."""
    dependence: Floats
    """The share of its inner ties that involve its three best-connected members."""
    trend: Floats
    """Active members now, less those of the week before. Missing without such a week."""


def health(scene: Scene) -> Health:
    inner = scene.with_mates(scene.bonds)
    active = scene.total(scene.active)
    parts = scene.communities.tocoo()
    share = parts.data / scene.communities.sum(axis=0)[parts.col]
    largest = np.zeros(len(active))
    np.maximum.at(largest, parts.col, share)
    return Health(
        members=scene.size,
        active_members=active,
        cohesion=ratio(scene.total(inner), scene.total(scene.bonds.sum(axis=1))),
        communities=np.bincount(parts.col, share >= _FACTION, len(active)).astype(np.float64),
        largest_community=largest,
        dependence=_dependence(scene, inner),
        trend=_trend(scene, active),
    )


def guild_signals(scene: Scene) -> list[Signal]:
    """A row for each guild."""
    state, size = health(scene), scene.size
    lapsed = np.nan_to_num(-state.trend).clip(min=0)
    return [
        Signal("guild_size", np.log1p(size), size),
        Signal("guild_rank", scene.relative_size, size),
        Signal("guild_fullness", scene.fullness, size),
        Signal("guild_losses", _churn(scene, 14)),
        Signal("guild_losses_lately", _churn(scene, 3)),
        Signal("guild_newcomers", scene.per_guild(scene.at_home(scene.arrivals(7)))),
        Signal("guild_play", scene.per_guild(scene.days_played)),
        Signal("guild_decline", ratio(lapsed, lapsed + state.active_members), lapsed),
        Signal("guild_cohesion", state.cohesion),
        Signal("guild_dependence", state.dependence),
        Signal("guild_unity", state.largest_community),
    ]


def ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)


def _churn(scene: Scene, fade_days: float) -> Floats:
    """Log of a guild's rate of departures over the world's, drawn towards it if it is small."""
    lost = scene.departures(fade_days).sum(axis=0)
    usual = (lost.sum() + 1) / (lost.sum() + scene.size.sum() + 2)
    rate = (lost + _PRIOR_MEMBERS * usual) / (lost + scene.size + _PRIOR_MEMBERS)
    return np.asarray(np.log(rate / usual))


def _dependence(scene: Scene, inner: Floats) -> Floats:
    order = np.lexsort((-inner, scene.guild))
    guild = scene.guild[order]
    place = np.arange(len(order)) - np.searchsorted(guild, guild)
    others = np.zeros(len(order))
    others[order] = (place >= _KEY_PLAYERS) & (guild != NONE)
    without = scene.total(others * scene.with_mates(csr_array(scene.bonds.multiply(others))))
    total = scene.total(inner)
    return ratio(total - without, total).clip(0, 1)


def _trend(scene: Scene, active: Floats) -> Floats:
    timeline = scene.timeline
    week_before = timeline.days_before(scene.week.start, 7)
    if timeline.watched(week_before) < timeline.watched(scene.week) / 2:
        return np.full(len(active), np.nan)
    guild, _ = timeline.guilds_at(scene.week.start)
    before = np.bincount(guild[timeline.seen_in(week_before) & (guild != NONE)], None, len(active))
    return active - before
