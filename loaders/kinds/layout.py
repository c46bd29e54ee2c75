"""What the layouts of all kinds share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from ...model.errors import InputError, UsageError
from ...model.frames import from_arrow
from ...model.limits import SPELL_DAYS
from ...model.tables import Shape
from ...model.time import FOREVER, UNDATED
from ..arrays import Ints, ranks
from ..files.header import LEFT_OUT, match, plain, require
from ..files.options import ReadOptions, Sources
from ..files.rows import Rows
from ..files.spool import Spool
from ..files.table import Table, UnrecognisedError
from ..files.times import TimeParser
from ..files.trace import Layout, Reader, Trace
from ..spells import END, START
from .events import Vocabulary
from .guild_ids import GuildIds
from .sample import Sample, named

Trial = Literal["asked", "unasked"] | None
"""A trial reads only the first rows of each table. If the user has not asked for the kind, the
table must say that it is one."""

_TRIAL_ROWS = 2_000
_EVENT_NAMES = "event action change type kind status state op operation verb activity online"


class KindLayout(Layout):
    """Reads the files of one load."""

    shape: Shape

    def __init__(
        self, activity: str | None = None, no_guild: Sequence[str] = (), trial: Trial = None
    ) -> None:
        self.activity, self._trial = activity, trial
        self.guilds = GuildIds(no_guild)
        self.mapping: Mapping[str, str] = {}
        self._reviewed: set[tuple[str, ...]] = set()

    @contextmanager
    def read(self, sources: Sources, options: ReadOptions) -> Iterator[Trace]:
        self.mapping, self._time_format = options.mapping, options.time_format
        # Any layout takes `--map event=-`, which dismisses a suspect column.
        for ours in () if self.fields.attributes else self.mapping.keys() - self.fields.names:
            if self.mapping[ours] != LEFT_OUT:
                raise UsageError(
                    f"--map takes OURS=THEIRS, and {ours!r} is not one of our columns here: "
                    f"{', '.join(self.fields.names)}."
                )
        with closing(Spool()) as spool:
            trace = Reader(self, options, spool).read_all(sources)
            if not self._trial:
                trace.warnings += self.guilds.check() + self.warnings(trace)
            yield trace

    def places(self, table: Table, mapping: Mapping[str, str]) -> dict[str, int]:
        if self._trial:
            table.batches = [batch[:_TRIAL_ROWS] for batch in islice(table.batches(), 1)].__iter__
        places = self.choose(table, require(table.name, table.header, self.fields, mapping))
        # One file stands for its like.
        if tuple(table.header) not in self._reviewed and not self.fields.attributes:
            self._reviewed.add(tuple(table.header))
            sample = Sample(table, places)
            if "player" in places and "player" not in mapping and sample.spare:
                self._review_player(sample)
            self.review(sample)
        return places

    def _review_player(self, sample: Sample) -> None:
        name = sample.table.header[at := sample.places["player"]]
        players, advice = sample.text(at), "Say which column is the player with --map player=NAME"
        for other, ids in sample.spare.items():
            if plain(other) == plain(name) + "id" and ids.groupby(players).nunique().max() > 1:
                raise InputError(
                    f"{sample.table.name}: one {name!r} has more than one {other!r}. {advice}."
                )
        if plain(name) in ("id", "name"):
            steps = pd.to_numeric(players[:100], errors="coerce").diff()[1:]
            if "guild" not in self.fields.required and len(steps) > 1 and (steps == 1).all():
                raise InputError(f"{sample.table.name}: {name!r} only numbers the rows. {advice}.")
            sample.table.warnings.append(f"{name!r} is read as the player. {advice}")

    def cleaned(self, sample: Sample) -> pd.DataFrame:
        """The good rows of a sample."""
        table = replace(sample.table, notes=[], warnings=[])
        rows = Rows(table, sample.batch, sample.places, TimeParser.of("UTC", self._time_format))
        return to_frame(pa.table(self.clean(rows, 0)).filter(rows.kept))

    def choose(self, table: Table, places: dict[str, int]) -> dict[str, int]:
        """Of the columns that match a field, those to use."""
        return places

    def review(self, sample: Sample) -> None:
        """Refuse the table if a column that is ignored would change the meaning of the others."""

    def refuse(
        self, table: Table, columns: Iterable[str], field: str, because: str, remedy: str = ""
    ) -> None:
        """Refuse columns that no field uses though they would change what the rows mean, unless
        `--map` has named or dismissed that field."""
        remedy = remedy or f"Name the {field} with --map {field}=NAME"
        for name in () if field in self.mapping else columns:
            raise InputError(
                f"{table.name}: {name!r} is not used, but {because}. {remedy}, or do without it "
                f"with --map {field}={LEFT_OUT}."
            )

    def review_events(self, sample: Sample, vocabulary: Vocabulary) -> None:
        """A change log read as plain rows would count every end like a start."""
        because = f"it says {vocabulary.start} or {vocabulary.end}"
        for name, values in sample.spare.items():
            loose = set(vocabulary.two_way(values, False)) if named(name, _EVENT_NAMES) else set()
            # Among many codes, 0 and 1 are no events.
            codes = loose and values.nunique() > 2 and values.str.isdigit().all()
            if ({START, END} <= loose and not codes) or vocabulary.share(values) > 0.5:
                self.refuse(sample.table, [name], "event", because, "Load it with --layout changes")

    def warnings(self, trace: Trace) -> list[str]:
        """What only all rows together show."""
        return []

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        rows = rows.select(list(self.shape)).combine_chunks()
        return to_frame(rows.take(np.unique(ranks(rows, rows.column_names), return_index=True)[1]))


class Lookup(KindLayout):
    """Rows without a time, which may repeat their first field but not disagree about it."""

    @staticmethod
    def span(rows: pd.DataFrame | pa.Table) -> tuple[Ints, Ints]:
        return np.full(len(rows), UNDATED), np.full(len(rows), UNDATED)

    def check(self, spool: Spool, names: Sequence[str]) -> None:
        key, where = self.fields.required[0], names[0] if len(names) == 1 else "The files"
        for rows in (to_frame(rows) for _, rows in spool):
            repeated = rows[rows.duplicated(key, keep=False)].groupby(key)
            for column, counts in repeated.nunique().items():
                for which in counts.index[counts > 1]:
                    values = repeated.get_group(which)[str(column)].dropna().unique().tolist()
                    raise InputError(
                        f"{where}: {key} {which!r} has both {values[0]!r} and {values[1]!r} as "
                        f"{column}. Keep one row for each {key}."
                    )

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        return to_frame(rows).groupby(self.fields.required[0], as_index=False).first()


class ChangeLog(KindLayout):
    """A row is an event: the start or the end of something."""

    vocabulary: Vocabulary
    note = ""
    """What the load says that the events mean."""
    needs_event = True

    def places(self, table: Table, mapping: Mapping[str, str]) -> dict[str, int]:
        # `type` may be an event or an activity, which only the values tell.
        if "event" not in mapping:
            places = match(table.header, self.fields, mapping)
            taken = {x: at for x, at in places.items() if x not in ("event", "activity")}
            if name := self._event_column(Sample(table, taken)):
                mapping = {**mapping, "event": name}
        places = super().places(table, mapping)
        if self.needs_event and "event" not in places:
            raise UnrecognisedError(
                f"{table.name} has no column that says {self.vocabulary.start} or "
                f"{self.vocabulary.end}. Name it with --map event=NAME.",
                unlike=False,
            )
        table.notes += [self.note] if self.note else []
        return places

    def _event_column(self, sample: Sample) -> str | None:
        """The spare column that mostly holds these events. Of equals, the one named like it."""
        shares = {
            name: self.vocabulary.share(values, surely=not named(name, _EVENT_NAMES))
            for name, values in sample.spare.items()
        }
        fits = (name for name in shares if shares[name] > 0.5)
        return max(fits, key=lambda name: (shares[name], named(name, "event action")), default=None)


def lone_events(trace: Trace, pair: Callable[[pd.DataFrame], pd.DataFrame], rule: str) -> list[str]:
    """A warning if some of a load's starts and ends have no partner in it."""
    count, waiting = 0, None
    for _, rows in trace.days():
        log = pair(pd.concat([waiting, rows]))
        last = (log["event"] != END) & (log["next"] == FOREVER)
        count += int((log["lone"] & ~last).sum())
        waiting = log.loc[last, rows.columns]
    count += 0 if waiting is None else len(waiting)
    lone = f"{count:,} event(s) have no partner within {SPELL_DAYS} days in these files."
    return [f"{lone} Unless another load has it, {rule}."] if count else []


def to_frame(rows: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = from_arrow(rows)
    for name in (x for x in ("level", "size", "since") if x in frame and rows[x].type == "int64"):
        missing = rows[name].is_null().to_numpy()
        frame[name] = pd.arrays.IntegerArray(rows[name].fill_null(0).to_numpy().copy(), missing)
    return frame
