"""A world's kept rows, as all of its loads together give them."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import pandas as pd
import pyarrow as pa

from ...cypher import kept, loads
from ...cypher.database import Database
from ...cypher.kept import Pack, Stream
from ...loaders.corrections import with_added_counts
from ...loaders.kinds import KINDS
from ...model.frames import TEXT, from_arrow
from ...model.tables import stack, table, with_types
from ...model.time import DAY, UNDATED, Period

_CHUNK_ROWS = 600_000


class KeptRows:
    def __init__(self, database: Database, world: str) -> None:
        self._database = database
        self._world = world

    def packs(self, stream: Stream, period: Period) -> list[Pack]:
        """Those of every day that the period touches, less the hidden ones."""
        packs = kept.list_packs(self._database, self._world, stream, period)
        return [pack for pack in packs if not pack.hidden_by]

    def counts(self, stream: Stream, period: Period) -> dict[int, int]:
        """The number of rows of each day that the period touches, overlaps included."""
        return kept.count_by_day(self.packs(stream, period))

    def days(self, stream: Stream, period: Period) -> Iterator[tuple[int, pd.DataFrame]]:
        """Every day that the period touches, whole and in order."""
        for day, packs in self._by_day(self.packs(stream, period)):
            yield day, _merged(packs)

    def rows(self, stream: Stream, period: Period) -> pd.DataFrame:
        """The same days as one frame."""
        tables: list[pa.Table] = []
        for _, packs in self._by_day(self.packs(stream, period)):
            tables += _if_apart(packs) or [pa.table(_merged(packs))]
        return _frame(stream, tables) if tables else table(KINDS[stream.source].shape)

    def within(self, stream: Stream, period: Period) -> Iterator[pd.DataFrame]:
        """Just the rows that count in the period, chunk by chunk."""
        for chunk in self.chunks(sorted(self.counts(stream, period)), stream):
            time = KINDS[stream.source].time(rows := self.rows(stream, chunk))
            inside = (period.start <= time) & (time < period.end)
            yield rows if inside.all() else rows[inside]

    def events(self, stream: Stream, period: Period) -> pd.DataFrame:
        """The rows of change logs among those days. Some may be there twice."""
        packs = [pack for pack in self.packs(stream, period) if pack.has_events]
        frames = (rows[rows["event"].notna()] for _, rows in self.each(packs))
        return stack(KINDS[stream.source].shape, frames)

    def chunks(
        self, days: Sequence[int], *streams: Stream, most: int = _CHUNK_ROWS
    ) -> Iterator[Period]:
        """Unbroken runs of these days, each with few enough rows to hold in memory."""
        whole = Period(days[0], days[-1] + DAY) if days else Period(0, 0)
        counts = [self.counts(stream, whole) for stream in streams]
        start, rows = whole.start, 0
        for day, following in pairwise([*days, 0]):
            rows += sum(count.get(day, 0) for count in counts)
            if following != day + DAY or rows >= most:
                yield Period(start, day + DAY)
                start, rows = following, 0

    def guild_evidence(self, period: Period) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """The presence and the rosters of the days that the period touches, chunk by chunk."""
        streams = kept.PRESENCE, kept.ROSTER
        days = sorted({day for stream in streams for day in self.counts(stream, period)})
        for chunk in self.chunks(days, *streams):
            yield self.rows(kept.PRESENCE, chunk), self.rows(kept.ROSTER, chunk)

    def merged(self, packs: Sequence[Pack]) -> pd.DataFrame | None:
        """What these packs of one stream and day give together. They are in order of load."""
        for _, of_day in self._by_day(packs):
            return _merged(of_day)
        return None

    def each(self, packs: Sequence[Pack]) -> Iterator[tuple[Pack, pd.DataFrame]]:
        for pack, rows in kept.read_packs(self._database, packs):
            yield pack, _frame(pack.stream, [rows])

    def attributes(self) -> pd.DataFrame:
        """What `load players` loaded, indexed by player. Without any, it has no columns."""
        stored = self.merged(self.packs(kept.PLAYERS, Period()))
        return (table({"player": TEXT}) if stored is None else stored).set_index("player")

    def zones(self) -> pd.DataFrame | None:
        return loads.read_zones(self._database, self._world)

    def _by_day(self, packs: Sequence[Pack]) -> Iterator[tuple[int, list[tuple[Pack, pa.Table]]]]:
        read = kept.read_packs(self._database, packs)
        for day, of_day in groupby(read, lambda pair: pair[0].day):
            yield day, list(of_day)


def are_apart(packs: Sequence[Pack]) -> bool:
    """Whether a day's packs follow one another in time, so that no row can meet another's."""
    covers = sorted((pack.covers.start, pack.covers.end) for pack in packs)
    by_time = KINDS[packs[0].stream.source].key[0] == "time"
    return all(by_time and end <= start for (_, end), (start, _) in pairwise(covers))


def _if_apart(packs: list[tuple[Pack, pa.Table]]) -> list[pa.Table]:
    """A day's rows in order, unless they have to be merged."""
    in_order = sorted(packs, key=lambda pair: pair[0].covers.start)
    return [rows for _, rows in in_order] if are_apart([pack for pack, _ in packs]) else []


def _merged(packs: list[tuple[Pack, pa.Table]]) -> pd.DataFrame:
    (first, first_rows), later = packs[0], packs[1:]
    stream, kind = first.stream, KINDS[first.stream.source]
    if tables := _if_apart(packs):
        return _frame(stream, tables)
    rows = _frame(stream, [first_rows])
    # Only undated and added rows depend on the order of loads. The others take one step.
    in_order = first.day == UNDATED or any(pack.added for pack, _ in later)
    for step in [[each] for each in later] if in_order else [later]:
        new = _frame(stream, [each for _, each in step])
        rows = with_added_counts(kind, rows, new) if step[0][0].added else kind.merge(rows, new)
    return rows


def _frame(stream: Stream, tables: list[pa.Table]) -> pd.DataFrame:
    joined = pa.concat_tables(tables, promote_options="permissive")
    for place, column in enumerate(joined.columns):
        if column.null_count == len(column):  # Most optional columns are, and need no copying.
            joined = joined.set_column(
                place, joined.field(place), pa.nulls(len(column), column.type)
            )
    rows: pd.DataFrame = from_arrow(joined)
    shape = KINDS[stream.source].shape
    return with_types(shape, rows) if list(rows) == list(shape) else rows
