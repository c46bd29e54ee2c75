"""When something started and ended, from any two of start, end and duration."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...model.time import HOUR, MINUTE, spell_duration
from ..arrays import Ints
from ..files.rows import Rows
from ..files.synonyms import words_of
from ..files.table import Table

PAIRS = (
    ("start", "end"),
    ("start", "duration"),
    ("end", "duration"),
    ("time", "end"),
    ("time", "duration"),
)
"""The columns that give a span, best first. A `time` is then the start."""

_UNITS = {
    "milliseconds": (r"ms$|milli|msec", 0.001),
    "minutes": (r"min(ute)?s?($|_)|_m$", MINUTE),
    "hours": (r"hours?($|_)|_h(rs?)?$", HOUR),
}
_SPELLED = r"^((\d+ days?,? )?\d+:\d\d:\d\d(\.\d+)?|PT(\d+H)?(\d+M)?([\d.]+S)?)$"


def only(places: Mapping[str, int], used: tuple[str, ...]) -> dict[str, int]:
    """The places without the columns of time that are not used."""
    unused = {"time", "start", "end", "duration"}.difference(used)
    return {field: at for field, at in places.items() if field not in unused}


def best_pair(places: Mapping[str, int], mapping: Mapping[str, str]) -> tuple[str, ...]:
    """The first of `PAIRS` that is there, unless `--map` names more of another."""
    there = [pair for pair in PAIRS if set(pair) <= places.keys()]
    return max(there, key=lambda pair: len(mapping.keys() & pair), default=())


def duration_unit(table: Table, places: Mapping[str, int]) -> float:
    """The seconds in one unit of the duration, by the column's name."""
    if "duration" not in places:
        return 1
    name = "_".join(words_of(table.header[places["duration"]]))
    unit = next((unit for unit, (pattern, _) in _UNITS.items() if re.search(pattern, name)), None)
    table.notes.append(f"a duration is in {unit or 'seconds'}")
    return _UNITS[unit][1] if unit else 1


def read_span(rows: Rows, unit: float, longest: int, still_open: bool = False) -> tuple[Ints, Ints]:
    """Each row's start and end. With `still_open`, an empty end or duration gives an end of -1."""
    begin = next((field for field in ("start", "time") if field in rows.places), None)
    length = "duration" if "duration" in rows.places else "end"
    start = rows.time(begin or "end")
    unknown = np.zeros(len(rows), bool)
    if begin and still_open:
        unknown = rows[length].matches("^$")[rows[length].codes] & rows.kept
    rows.kept &= ~unknown  # Spares them the checks of the cell that they lack.
    seconds = _durations(rows, unit) if length == "duration" else rows.time("end") - start
    limit = f"{longest // HOUR} hours" if longest <= 48 * HOUR else spell_duration(longest)
    too_short = "is below zero" if length == "duration" else "is before the start"
    rows.refuse(seconds < 0, rows.about(length, too_short))
    rows.refuse(seconds > longest, rows.about(length, f"takes it past the limit of {limit}"))
    rows.drop(seconds == 0, "no time played")
    rows.kept |= unknown
    return (start, np.where(unknown, -1, start + seconds)) if begin else (start - seconds, start)


def _durations(rows: Rows, unit: float) -> Ints:
    column = rows["duration"]
    if column.matches(":|^PT").any():
        spelled = np.where(column.matches(_SPELLED), column.values.to_pylist(), "")
        seconds = pd.to_timedelta(spelled, errors="coerce").total_seconds().to_numpy()[column.codes]
    else:
        seconds = rows.number("duration") * unit
    unclear = "is neither a number nor hours, minutes and seconds, as in 0:09:38"
    rows.refuse(np.isnan(seconds), rows.about("duration", unclear))
    return np.asarray(np.rint(np.nan_to_num(seconds).clip(-1, 2**40)), np.int64)
