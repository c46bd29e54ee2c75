"""The health of guilds, and what it says about their future."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...model.ties import NONE
from ..compiled import Floats
from ..network.adjacency import rank_within
from .signals import Signal
from .snapshot import Snapshot, indicator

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
    dependence: Floats
    """The share of its inner ties that involve its three best-connected members."""
    trend: Floats
    """Active members now, less those of the week before. Missing without such a week."""


def health(snapshot: Snapshot) -> Health:
    inner = snapshot.with_mates(snapshot.friendly)
    active = snapshot.total(snapshot.active)
    return Health(
        members=snapshot.size,
        active_members=active,
        cohesion=ratio(snapshot.total(inner), snapshot.total(snapshot.friendly.sum(axis=1))),
        dependence=_dependence(snapshot, inner),
        trend=_trend(snapshot, active),
    )


def division(snapshot: Snapshot) -> dict[str, Floats]:
    """How each guild's members with ties fall into the last week's communities. It is no signal.

    `communities` counts those that hold a fifth or more, and `largest_community` is a share.
    """
    network, players = snapshot.network, len(snapshot.guild)
    community = network.whole.communities if network.together else np.full(players, NONE)
    parts = csr_array(indicator(community, players).T @ snapshot.members).tocoo()
    share = parts.data / parts.sum(axis=0)[parts.col]
    largest = np.zeros(len(snapshot.size))
    np.maximum.at(largest, parts.col, share)
    sizeable = np.bincount(parts.col, share >= _FACTION, len(largest)).astype(np.float64)
    return {"communities": sizeable, "largest_community": largest}


def guild_signals(snapshot: Snapshot) -> list[Signal]:
    """A row for each guild."""
    state, size = health(snapshot), snapshot.size
    lapsed = np.nan_to_num(-state.trend).clip(min=0)
    return [
        Signal("guild_size", np.log1p(size), size),
        Signal("guild_rank", snapshot.relative_size, size),
        Signal("guild_fullness", snapshot.fullness, size),
        Signal("guild_losses", _churn(snapshot, 14)),
        Signal("guild_losses_lately", _churn(snapshot, 3)),
        Signal("guild_newcomers", snapshot.per_guild(snapshot.of_own_guild(snapshot.arrivals(7)))),
        Signal("guild_play", snapshot.per_guild(snapshot.days_played)),
        Signal("guild_decline", ratio(lapsed, lapsed + state.active_members), lapsed),
        Signal("guild_cohesion", state.cohesion),
        Signal("guild_dependence", state.dependence),
    ]


def ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)


def _churn(snapshot: Snapshot, fade_days: float) -> Floats:
    """Log of a guild's rate of departures over the world's, drawn towards it if it is small."""
    lost = snapshot.departures(fade_days).sum(axis=0)
    usual = (lost.sum() + 1) / (lost.sum() + snapshot.size.sum() + 2)
    rate = (lost + _PRIOR_MEMBERS * usual) / (lost + snapshot.size + _PRIOR_MEMBERS)
    return np.asarray(np.log(rate / usual))


def _dependence(snapshot: Snapshot, inner: Floats) -> Floats:
    others = (rank_within(snapshot.guild, -inner) >= _KEY_PLAYERS) * 1.0
    without = snapshot.total(
        others * snapshot.with_mates(csr_array(snapshot.friendly.multiply(others)))
    )
    total = snapshot.total(inner)
    return ratio(total - without, total).clip(0, 1)


def _trend(snapshot: Snapshot, active: Floats) -> Floats:
    timeline = snapshot.timeline
    week_before = timeline.days_before(snapshot.week.start, 7)
    if timeline.watched(week_before) < timeline.watched(snapshot.week) / 2:
        return np.full(len(active), np.nan)
    guild = timeline.guilds_at(snapshot.week.start)
    before = np.bincount(guild[timeline.seen_in(week_before) & (guild != NONE)], None, len(active))
    return active - before
