"""The yes-or-no questions about players: whom each is asked of, and what counts as a yes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...model.ties import NONE
from ...model.time import Period
from ..compiled import Flags, Floats, Int64s
from .player_signals import player_signals
from .signals import Signal
from .snapshot import Snapshot

CONTACTS, RECENT_ACTIVITY, GUILD_SIZE = "contacts in the guild", "recent activity", "guild size"


@dataclass(frozen=True, slots=True)
class Cases:
    """All players of one snapshot."""

    snapshot: Snapshot
    signals: list[Signal]
    rules: dict[str, Floats]
    """Plain baselines. Each holds that a lower value is the greater risk."""
    cluster: Int64s
    """Rows of one cluster share their fate, so they are resampled together."""


@dataclass(frozen=True, slots=True)
class Question:
    name: str
    subject: str
    events: str
    asked: Callable[[Snapshot], Flags]
    outcome: Callable[[Snapshot, int], Flags]
    """Where the answer had become yes by a later moment."""
    fallback: str
    """The rule that answers when there is too little history for a model."""
    of_rosters: bool = True
    """Its events then grow in number as time passes, whereas absences become fewer."""


def player_cases(snapshot: Snapshot) -> Cases:
    rules = {
        CONTACTS: snapshot.guild_contacts,
        RECENT_ACTIVITY: snapshot.days_played,
        GUILD_SIZE: snapshot.per_member(snapshot.size),
    }
    alone = len(snapshot.size) + np.arange(len(snapshot.guild))
    cluster = np.where(snapshot.guild == NONE, alone, snapshot.guild)
    # Those of all snapshots are held at once.
    signals = [replace(x, values=x.values.astype(np.float32)) for x in player_signals(snapshot)]
    return Cases(snapshot, signals, rules, cluster)


LEAVE = Question(
    name="leave",
    subject="Leaving the guild",
    events="departures",
    asked=lambda snapshot: snapshot.guild != NONE,
    # Comparing two moments leaves out the many who drop from a roster and are soon back.
    outcome=lambda snapshot, until: snapshot.timeline.guilds_at(until) != snapshot.guild,
    fallback=CONTACTS,
)
QUIT = Question(
    name="quit",
    subject="No longer playing",
    events="players who stopped",
    asked=lambda snapshot: snapshot.active,
    outcome=lambda snapshot, until: (
        ~snapshot.timeline.account_seen_in(Period(snapshot.origin, until))
    ),
    fallback=RECENT_ACTIVITY,
    of_rosters=False,
)
