"""Files, folders and frames to clean rows.

Each reader is a context manager. It reads and checks everything on entry, and then gives a `Trace`
whose `days()` hand the rows on in the shapes of `model.tables`.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager

import pandas as pd

from ..model.errors import UsageError
from .files.kinds import Interactions, Presence, Sessions
from .files.lookups import Players, Zones
from .files.options import ReadOptions, Source
from .files.roster import LAYOUTS
from .files.trace import FileReading, Trace, read

__all__ = [
    "FileReading",
    "ReadOptions",
    "Source",
    "Trace",
    "read_interactions",
    "read_players",
    "read_presence",
    "read_roster",
    "read_sessions",
    "read_zones",
]

Sources = Source | Sequence[Source]
Reading = AbstractContextManager[Trace]

_DEFAULTS = ReadOptions()


def read_presence(sources: Sources, options: ReadOptions = _DEFAULTS) -> Reading:
    return read(Presence(), sources, options)


def read_sessions(sources: Sources, options: ReadOptions = _DEFAULTS) -> Reading:
    """Rows are filed under the day of their last second."""
    return read(Sessions(), sources, options)


def read_interactions(sources: Sources, options: ReadOptions = _DEFAULTS) -> Reading:
    return read(Interactions(), sources, options)


def read_roster(
    sources: Sources, options: ReadOptions = _DEFAULTS, layout: str = "members"
) -> Reading:
    if layout not in LAYOUTS:
        raise UsageError(f"--layout must be one of {', '.join(LAYOUTS)}, not {layout!r}.")
    return read(LAYOUTS[layout](), sources, options)


def read_players(sources: Sources, options: ReadOptions = _DEFAULTS) -> Reading:
    """One undated frame: `player`, then the attributes by name."""
    return read(Players(), sources, options)


def read_zones(source: Source, encoding: str = "utf-8") -> pd.DataFrame:
    with read(Zones(), source, ReadOptions(encoding=encoding)) as trace:
        return next(trace.days())[1]
