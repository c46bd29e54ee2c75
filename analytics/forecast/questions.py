"""The yes-or-no questions about players: whom each is asked of, and what counts as a yes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...model.time import Period
from .player_signals import player_signals
from .scene import Scene
from .signals import Signal
from .timeline import NONE, Flags, Floats, Ints

CONTACTS, RECENT_ACTIVITY, GUILD_SIZE = "contacts in the guild", "recent activity", "guild size"


@dataclass(frozen=True, slots=True)
class Cases:
    """All players of one scene."""

    scene: Scene
    signals: list[Signal]
    rules: dict[str, Floats]
    """Plain baselines. Each holds that a lower value is the greater risk."""
    cluster: Ints
    """Rows of one cluster share their fate, so they are resampled together."""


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
    return Cases(scene, player_signals(scene), rules, cluster)


def _left(scene: Scene, until: int) -> Flags:
    """Comparing two moments leaves out the many who drop from a roster and are soon back."""
    return np.asarray(scene.timeline.guilds_at(until)[0] != scene.guild)


def _quit(scene: Scene, until: int) -> Flags:
    return ~scene.timeline.seen_in(Period(scene.origin, until))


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
