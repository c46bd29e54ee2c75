"""Checks of a load that need the world's zone table or its earlier rows."""

import logging
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from ...cypher.database import Database
from ...cypher.kept import Pack, Stream, count_by_day
from ...loaders.corrections import stray_days
from ...loaders.files.trace import Trace
from ...loaders.groups.zones import unknown_zones
from ...model.errors import InputError
from ...model.time import DAY, UNDATED, Period, iso

log = logging.getLogger("guildgraph")

_GRAPH_BYTES = {"interactions": 200, "sessions": 200, "presence": 35}
"""About what a row adds to the store."""
_LOG_BYTES = 500_000_000
"""Transaction logs take twice as much again, until they reach about this size and are pruned."""


def zones_checked(
    days: Iterator[tuple[int, pd.DataFrame]], zones: pd.DataFrame
) -> Iterator[tuple[int, pd.DataFrame]]:
    """Pass on days of presence, refusing crowds past the limit and telling of unknown zones."""
    from ...loaders.groups.derive import check_crowds

    names: set[str] = set()
    for day, rows in days:
        check_crowds(rows, zones)
        names.update(rows["zone"].dropna().unique())
        yield day, rows
    if unknown := unknown_zones(sorted(names), zones):
        log.warning(
            "%d unknown zone(s) count as open world and tie nobody: %s%s. "
            "Give your own zone table with --zones.",
            len(unknown),
            ", ".join(unknown[:20]),
            ", ..." if len(unknown) > 20 else "",
        )


def check_dated_alike(stream: Stream, days: Iterable[int], stored: Period | None = None) -> None:
    """Windows cannot be drawn over ties of which only some have a time."""
    starts = [*days, *([stored.start] if stored else [])]
    if stream.activity and len({start == UNDATED for start in starts}) > 1:
        raise InputError(
            f"Activity {stream.activity!r} would mix ties that have times with ties that have "
            "none. Load them under another --activity, or `guildgraph loads drop` the others."
        )


def check_space(database: Database, stream: Stream, rows: int) -> None:
    """Refuse a load whose new rows would fill the local server's disk."""
    graph = rows * _GRAPH_BYTES.get(stream.source, 0)
    database.check_space(graph + min(2 * graph, _LOG_BYTES))


def warn_of_strays(trace: Trace, packs: Sequence[Pack], stored: Period | None) -> None:
    counts = count_by_day(packs)
    if stored and len(counts) <= 2:
        # A load that is nothing but a stray row stands out only beside the earlier ones.
        for edge in (stored.start, stored.end):
            counts[edge // DAY * DAY] += 2
    strays = stray_days(counts)
    for row in dict.fromkeys([trace.earliest, trace.latest]):
        if row and row.time // DAY * DAY in strays:
            log.warning(
                "%s is dated %s, far from the other rows. If that is a mistake, mend it, undo this "
                "load with `guildgraph loads drop`, and load again.",
                row.place,
                iso(row.time),
            )
