"""The yes-or-no questions: whom each is asked of, its plain baselines, and what counts as a yes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...model.time import Period
from .guild_signals import guild_signals
from .player_signals import player_signals
from .scene import Scene
from .signals import Signal
from .timeline import NONE, Flags, Floats, Ints

CONTACTS, RECENT_ACTIVITY, GUILD_SIZE = "contacts in the guild", "recent activity", "guild size"


@dataclass(frozen=True, slots=True)
class Cases:
    """All players or all guilds of one scene."""

    scene: Scene
    signals: list[Signal]
    rules: dict[str, Floats]
    """Plain baselines. Each holds that a lower value is the greater risk."""
    cluster: Ints
    """Rows of one cluster share their fate, so they are resampled together."""
    active: Flags


@dataclass(frozen=True, slots=True)
class Question:
    name: str
    subject: str
    events: str
    asked: Callable[[Scene], Flags]
    outcome: Callable[[Scene, int], Flags]
    """Where the answer had become yes by a later moment."""
    fallback: str
    """The rule that answers when there is too little history for a model."""
    of_rosters: bool = True
    """Events then mount up as time passes, whereas absences melt away."""


def player_cases(scene: Scene) -> Cases:
    rules = {
        CONTACTS: scene.guild_contacts,
        RECENT_ACTIVITY: scene.days_played,
        GUILD_SIZE: scene.per_member(scene.size),
    }
    alone = len(scene.size) + np.arange(len(scene.guild))
    cluster = np.where(scene.guild == NONE, alone, scene.guild)
    return Cases(scene, player_signals(scene), rules, cluster, scene.active)


def guild_cases(scene: Scene) -> Cases:
    rules = {
        CONTACTS: scene.per_guild(scene.guild_contacts),
        RECENT_ACTIVITY: scene.per_guild(scene.days_played),
        GUILD_SIZE: scene.size,
    }
    active = scene.per_guild(scene.active) > 0
    return Cases(scene, guild_signals(scene), rules, np.arange(len(scene.size)), active)


def _left(scene: Scene, until: int) -> Flags:
    """Comparing two moments leaves out the many who drop from a roster and are soon back."""
    return np.asarray(scene.timeline.guilds_at(until)[0] != scene.guild)


def _quit(scene: Scene, until: int) -> Flags:
    return ~scene.timeline.seen_in(Period(scene.origin, until))


def _halved(scene: Scene, until: int) -> Flags:
    return 2 * scene.total(_left(scene, until)) >= scene.size


LEAVE = Question(
    name="leave",
    subject="Leaving the guild",
    events="departures",
    asked=lambda scene: scene.guild != NONE,
    outcome=_left,
    fallback=CONTACTS,
)
QUIT = Question(
    name="quit",
    subject="No longer playing",
    events="players who stopped",
    asked=lambda scene: scene.active,
    outcome=_quit,
    fallback=RECENT_ACTIVITY,
    of_rosters=False,
)
FAIL = Question(
    name="fail",
    subject="Losing half the members",
    events="guilds that lost half",
    asked=lambda scene: scene.size > 0,
    outcome=_halved,
    fallback=GUILD_SIZE,
)
