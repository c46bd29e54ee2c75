"""What the layouts of all kinds share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from ...model.errors import InputError
from ...model.frames import from_arrow
from ...model.limits import SPELL_DAYS
from ...model.tables import Shape
from ...model.time import FOREVER
from ..files.header import LEFT_OUT, match, plain
from ..files.options import ReadOptions, Source
from ..files.rows import Rows, TableTimes
from ..files.table import Table, UnrecognisedError
from ..files.times import TimeParser
from ..files.trace import Layout, Trace, read
from ..sorting import ranks
from ..spells import END, START
from .events import Vocabulary
from .guild_ids import GuildIds
from .sample import Sample, named, unused

Sources = Source | Sequence[Source]

Trial = Literal["asked", "unasked"] | None
"""A trial reads only the first rows of each table. If the user has not asked for the kind, the
table must say that it is one."""

_TRIAL_ROWS = 2_000
_SUSPECTS = ("event", "session", "sign", "end")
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
        # `--map event=-` says that a suspect column is meant to be ignored, in any layout.
        self.mapping, self._time_format = options.mapping, options.time_format
        ours = {
            field: theirs
            for field, theirs in options.mapping.items()
            if theirs != LEFT_OUT or field not in _SUSPECTS or field in self.fields.names
        }
        with read(self, sources, replace(options, mapping=ours)) as trace:
            if not self._trial:
                trace.warnings += self.guilds.check() + self.warnings(trace)
            yield trace

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        if self._trial:
            first = [batch.head(_TRIAL_ROWS) for batch in islice(table.batches(), 1)]
            table.batches = first.__iter__
        places = self.choose(table, super().places(table, options))
        # One file stands for its like.
        if tuple(table.header) not in self._reviewed and not self.fields.attributes:
            self._reviewed.add(tuple(table.header))
            sample = Sample(table, places)
            if "player" in places and "player" not in options.mapping and sample.spare:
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
        dated = [at for field, at in sample.places.items() if field in self.fields.times]
        times = TableTimes(table, dated, TimeParser(pattern=self._time_format))
        rows = Rows(table, sample.batch, sample.places, times)
        return to_frame(pa.table(self.clean(rows, 0)).filter(rows.kept))

    def choose(self, table: Table, places: dict[str, int]) -> dict[str, int]:
        """Of the columns that match a field, those to use."""
        return places

    def review(self, sample: Sample) -> None:
        """Refuse the table if a column that is ignored would change the meaning of the others."""

    def review_events(self, sample: Sample, vocabulary: Vocabulary) -> None:
        """A change log read as plain rows would count every end like a start."""
        for name, values in sample.spare.items() if "event" not in self.mapping else ():
            mostly = 2 * len(vocabulary.said_in(values.tolist(), surely=True)) > len(values)
            loose = vocabulary.said_in(values.tolist(), False) if named(name, _EVENT_NAMES) else []
            # Among many codes, 0 and 1 are no events.
            codes = values.str.isdigit().all() and values.nunique() > 2
            if mostly or ({START, END} <= set(loose) and not codes):
                says = f"it says {vocabulary.start} or {vocabulary.end}"
                raise unused(sample.table, name, "event", says, "Load it with --layout changes")

    def refuse_overlooked_times(
        self, table: Table, places: Mapping[str, int], remedy: str = ""
    ) -> None:
        """Times are optional in some files, but must not be missed for their column's name."""
        for name in () if "time" in {*places, *self.mapping} else Sample(table, places).times():
            raise unused(table, name, "time", "it holds times, and the rows have none", remedy)

    def warnings(self, trace: Trace) -> list[str]:
        """What only all rows together show."""
        return []

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        rows = rows.select(list(self.shape)).combine_chunks()
        return to_frame(rows.take(np.unique(ranks(rows, rows.column_names), return_index=True)[1]))


class ChangeLog(KindLayout):
    """A row is an event: the start or the end of something."""

    vocabulary: Vocabulary
    note = ""
    """What the load says that the events mean."""
    needs_event = True

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        # The values tell the column better than its name: `type` may be an event or an activity.
        if "event" not in options.mapping:
            places = match(table.header, self.fields, options.mapping)
            taken = {
                field: at for field, at in places.items() if field not in ("event", "activity")
            }
            if name := event_column(Sample(table, taken), self.vocabulary):
                options = replace(options, mapping={**options.mapping, "event": name})
        places = super().places(table, options)
        if self.needs_event and "event" not in places:
            raise UnrecognisedError(
                f"{table.name} has no column that says {self.vocabulary.start} or "
                f"{self.vocabulary.end}. Name it with --map event=NAME.",
                unlike=False,
            )
        table.notes += [self.note] if self.note else []
        return places


def event_column(sample: Sample, vocabulary: Vocabulary) -> str | None:
    """The spare column that mostly holds these events, whatever its name."""
    shares = {
        name: len(vocabulary.said_in(values.tolist(), surely=not named(name, _EVENT_NAMES)))
        / len(values)
        for name, values in sample.spare.items()
    }
    # Of equals, the one that is named like it. Flags and codes may pass for events by chance.
    best = max(shares, key=lambda name: (shares[name], named(name, "event action")), default="")
    return best if shares.get(best, 0) > 0.5 else None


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
    for name in {"level", "size", "since"} & set(frame):
        missing = rows[name].is_null().to_numpy()
        frame[name] = pd.arrays.IntegerArray(rows[name].fill_null(0).to_numpy().copy(), missing)
    return frame


def refuse_clashes(rows: pd.DataFrame, key: str, names: Sequence[str]) -> None:
    """Rows may repeat a key, but not disagree about it."""
    repeated = rows[rows.duplicated(key, keep=False)]
    for column, counts in repeated.groupby(key).nunique().items():
        if (counts > 1).any():
            which = counts.idxmax()
            values = repeated.loc[repeated[key] == which, str(column)].dropna().unique().tolist()
            where = names[0] if len(names) == 1 else "The files"
            raise InputError(
                f"{where}: {key} {which!r} has both {values[0]!r} and {values[1]!r} as {column}. "
                f"Keep one row for each {key}."
            )
