"""Arguments that many calls share. docs/python.md describes them."""

from typing import TypedDict

from ..engine.reading.world import Names
from ..model.time import Duration, Moment


class Question(TypedDict, total=False):
    world: str
    end: Moment | None
    """Nothing from here on is used. By default it is the data's end."""
    store: bool | None
    """Whether it replaces the stored result. By default it does if it reaches the data's end."""
    pseudonyms: bool


class PeriodQuestion(Question, total=False):
    activities: Names
    start: Moment | None


class Detection(TypedDict, total=False):
    """How to find communities."""

    method: str
    resolution: float | None
    """That of modularity: higher gives smaller communities."""
    max_size: int | None
    """A community with more players is divided into the groups inside it."""
    seed: int


class Tracking(Detection, total=False):
    window: Duration
    """A length, or `all`."""
    step: Duration | None
    """A day, or the window if that is shorter."""


class CoreScope(Detection, total=False):
    """A period and its core players. `guildgraph analyze layers --help` describes each key."""

    world: str
    activities: Names
    start: Moment | None
    end: Moment | None
    min_level: int | None
    min_minutes: float | None
    top_guilds: int | None


class CoreQuestion(CoreScope, Question, total=False):
    pass
