"""Options as users give them, checked, and as a stored result keeps them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from datetime import date, timedelta
from typing import Any

import numpy as np

from ..analytics.communities.options import DetectionOptions
from ..cypher.worlds import Activity
from ..model.errors import UsageError
from ..model.time import DAY, Duration, Moment, Period, parse_duration, spell_duration
from ..model.windows import Windows
from .reading.world import Names


@dataclass(frozen=True, kw_only=True)
class Options:
    """A subclass names its fields as the Python call does, and checks them in `__post_init__`."""

    def period(self, end: Moment | None = None) -> Period:
        return Period.parse(getattr(self, "start", None), end)

    def changed(self) -> dict[str, Any]:
        """Those that are not at their defaults, as JSON holds them."""
        given = json.loads(json.dumps(vars(self), default=_plain))
        usual = {field.name: field.default for field in fields(self)}
        return {name: x for name, x in given.items() if x != usual[name] and x not in ([], {})}


@dataclass(frozen=True, kw_only=True)
class OfActivities(Options):
    activities: Names = None
    start: Moment | None = None


@dataclass(frozen=True, kw_only=True)
class DetectOptions(Options, DetectionOptions):
    """Those of `detect`: how to find communities, and in which windows."""

    window: Duration = "7d"
    step: Duration | None = None
    start: Moment | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.lengths()
        self.period()

    @classmethod
    def over(cls, stored: Mapping[str, Any], given: Mapping[str, Any]) -> "DetectOptions":
        """The stored options hold unless others are given. A step goes with its window, and a
        resolution with its method."""
        held = cls(**stored)
        for own, part in (("window", "step"), ("method", "resolution")):
            if given.get(own, getattr(held, own)) != getattr(held, own):
                given = {part: None, **given}
        return replace(held, **given)

    def lengths(self) -> tuple[int | None, int]:
        """The seconds in a window, if it is not `all`, and in a step."""
        length = None if self.window == "all" else parse_duration(self.window, "--window")
        usual = min(length or DAY, DAY)
        return length, usual if self.step is None else parse_duration(self.step, "--step")

    def windows(self, activity: Activity, end: Moment | None = None) -> Windows:
        if activity.undated:
            return Windows.whole(Period(), activity.extent)
        length, step = self.lengths()
        if length is None:
            return Windows.whole(self.period(end), activity.extent)
        return Windows.sliding(self.period(end), activity.extent, length, step)


def at_least(least: int, value: float | None, flag: str) -> None:
    if value is not None and not value >= least:
        raise UsageError(f"{flag} must be {least} or more, not {value}.")


def _plain(value: Any) -> Any:
    match value:
        case timedelta():
            return spell_duration(int(value.total_seconds()))
        case date():
            return value.isoformat()
        case np.generic():
            return value.item()
    return dict(value) if isinstance(value, Mapping) else list(value)
