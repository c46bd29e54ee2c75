"""Ways to load files that do not load as asked, found by trying each layout on their first rows."""

import math
import os
import shlex
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...model import progress
from ...model.errors import GuildgraphError, InputError
from ..files.header import Fields, match
from ..files.options import ReadOptions, Source
from ..files.rows import Rows
from ..files.sources import list_inputs
from ..files.table import Table
from . import KINDS
from .columns import SYNONYMS, RaggedError, fields, words_of
from .kind import Kind
from .layout import KindLayout, Sources
from .sample import Sample, is_id, map_flag


@dataclass(frozen=True)
class Proposal:
    kind: str
    layout: str | None = None
    """None is the kind's usual layout."""
    activity: str | None = None
    guessed: Mapping[str, str] = field(default_factory=dict)
    """Columns that `--map` has to name."""
    used: frozenset[str] = frozenset()
    """The fields that the file provides."""
    bad_rows: bool = False

    def command(self, sources: Sources, options: ReadOptions, *more: str) -> str:
        """The command line, with those of the user's options that say how to read."""
        listed = [sources] if isinstance(sources, str | os.PathLike | pd.DataFrame) else sources
        files = ["FILE" if isinstance(each, pd.DataFrame) else str(each) for each in listed]
        usual = ReadOptions()
        flags = {
            "--layout": self.layout,
            "--activity": self.activity,
            "--columns": ",".join(options.columns or ()),
            "--sql": options.sql,
            "--encoding": options.encoding != usual.encoding and options.encoding,
            "--timezone": options.timezone != usual.timezone and options.timezone,
            "--time-format": options.time_format,
        }
        words = [word for flag, value in flags.items() if value for word in (flag, value)]
        mapping = _mapping_for(KINDS[self.kind].layout(self.layout), options) | dict(self.guessed)
        return " ".join(
            [
                shlex.join(["guildgraph", "load", self.kind, *files, *words, *more]),
                *(map_flag(ours, theirs) for ours, theirs in mapping.items()),
                *(["--skip-bad-rows"] if self.bad_rows or options.skip_bad_rows else []),
            ]
        )


def instead_of(asked: Proposal, sources: Sources, options: ReadOptions) -> list[Proposal]:
    """The best ways to load files that were refused, unless only some rows are at fault."""
    found = propose(sources, options, asked.activity, asked.kind)
    layout = KINDS[asked.kind].layout(asked.layout)
    for each in found:
        same = KINDS[each.kind].layout(each.layout) is layout and each.activity == asked.activity
        if same and not each.guessed and set(options.mapping) <= set(layout.fields.names):
            return []
    return [each for each in found[:2] if len(each.used) >= len(found[0].used)]


def propose(
    sources: Sources, options: ReadOptions, activity: str | None = None, asked: str | None = None
) -> list[Proposal]:
    """The ways that fit the first file, best first: those that use most columns and guess fewest.

    Columns are guessed more freely for the kind that the user `asked` for.
    """
    try:
        inputs, _ = list_inputs(sources)
    except InputError:
        return []
    # A folder may hold notes beside its data.
    first = min(inputs, key=lambda each: each.in_folder and each.name.endswith((".txt", ".json")))
    source = first.content[0] if isinstance(first.content, list) else first.content
    name = activity or (source.name.partition(".")[0] if isinstance(source, Path) else "") or "log"
    with tempfile.TemporaryDirectory() as folder, progress.hidden():
        options = replace(options, skip_bad_rows=True, rejects=Path(folder, "rejects.csv"))
        trials = _Trials(source, options, name, named=bool(activity))
        found = [each for kind in KINDS.values() for each in trials.of(kind, kind.name == asked)]

    def merit(each: Proposal) -> tuple[float, bool]:
        doubt = sum(2 - _suggests(name, ours) / 2 for ours, name in each.guessed.items())
        used = len(each.used) - doubt if each.kind != "players" else -math.inf
        return used - each.bad_rows, each.kind == asked

    return sorted(found, key=merit, reverse=True)


class _Trials:
    def __init__(self, source: Source, options: ReadOptions, activity: str, named: bool) -> None:
        self._source, self._options, self._activity, self._named = source, options, activity, named
        header = _AnyHeader(trial="asked")
        with suppress(GuildgraphError), header.read(source, replace(options, mapping={})):
            pass
        self._table = header.table

    def of(self, kind: Kind, asked: bool) -> Iterator[Proposal]:
        # Any table with a player passes for attributes, but one with times is a log.
        header = self._table.header if self._table else ()
        if kind.name == "players" and not asked and match(header, fields(("time", "start")), {}):
            return
        for number, (name, layout) in enumerate(kind.layouts.items()):
            if name != "groups":  # Any text passes for that.
                yield from self._of_layout(
                    Proposal(kind.name, name if number else None), layout, asked
                )

    def _of_layout(
        self, plain: Proposal, layout: type[KindLayout], asked: bool
    ) -> Iterator[Proposal]:
        given = _mapping_for(layout, self._options)
        guess = _guess(self._table, layout.fields, given, asked) if self._table else {}
        activities: list[str | None] = [None]
        if "activity" in KINDS[plain.kind].options:
            from_column = "activity" in layout.fields.names and not self._named
            activities = [None, self._activity] if from_column else [self._activity]
        for guessed in ({}, guess) if guess else ({},):
            for activity in activities:
                result = self._try(
                    layout, replace(self._options, mapping=given | guessed), activity
                )
                if isinstance(result, RaggedError) and not plain.layout:
                    yield Proposal(plain.kind, "groups", used=frozenset(layout.fields.required))
                    return
                if isinstance(result, tuple):
                    used, bad = result
                    yield replace(
                        plain, activity=activity, guessed=guessed, used=used, bad_rows=bad
                    )
                    return

    def _try(
        self, layout: type[KindLayout], options: ReadOptions, activity: str | None
    ) -> tuple[frozenset[str], bool] | GuildgraphError | None:
        """The fields used and whether any row is bad, unless many are."""
        try:
            with layout(activity, (), "asked").read(self._source, options) as trace:
                bad = trace.dropped["bad row"]
                if not activity and "session" in layout.fields.names:
                    bad += trace.rows_read * ("activity" not in trace.files[0].columns)
                fits = trace.rows_kept and bad <= trace.rows_read / 4
                return (frozenset(trace.files[0].columns), bad > 0) if fits else None
        except GuildgraphError as error:
            return error


class _AnyHeader(KindLayout):
    fields = Fields((), attributes=True, graph=("source", "target", "count"))

    table: Table | None = None

    def choose(
        self, table: Table, places: dict[str, int], mapping: Mapping[str, str]
    ) -> dict[str, int]:
        self.table = self.table or table
        return places

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        return {"line": np.arange(len(rows))}


def _mapping_for(layout: type[KindLayout], options: ReadOptions) -> dict[str, str]:
    return {ours: theirs for ours, theirs in options.mapping.items() if ours in layout.fields.names}


def _suggests(name: str, ours: str) -> bool:
    """Whether a column's name has a word of one of our columns in it, as `mail_sender` does."""
    words = set(SYNONYMS[ours].split()) - {"id", "name"}
    return bool((words if ours == "player" else words - {"player", "user"}) & set(words_of(name)))


def _guess(table: Table, of: Fields, given: Mapping[str, str], freely: bool) -> dict[str, str]:
    """Columns for the required fields that no name matches."""
    places = match(table.header, of, given)
    sample = Sample(table, places)
    times = list(sample.times())
    others = [name for name in sample.spare if name not in times]
    guessed: dict[str, str] = {}

    def wanted() -> list[str]:
        found = {*places, *guessed}
        choices = (of.required, *of.instead)
        return min(([ours for ours in each if ours not in found] for each in choices), key=len)

    def take(ours: str, candidates: Sequence[str]) -> None:
        if free := [name for name in candidates if name not in guessed.values()]:
            guessed[ours] = free[0]

    dated = [ours for ours in ("start", "end") if ours in of.names and ours not in places]
    if len(times) > 1 and len(dated) == 2 and "time" not in places:
        first, second = sorted(times[:2], key=lambda name: sample.spare[name].iloc[0])
        guessed |= {"start": first, "end": second}
    elif not places.keys() & set(of.times):
        take("time", times)
    elif len(dated) == 1 and "duration" not in places:
        take(dated[0], times)
    for ours in wanted():
        take(ours, [name for name in others if _suggests(name, ours)])
    if wanted() == ["source", "target"]:
        for pair in combinations(others[:20], 2):
            one, other = (set(sample.spare[name]) for name in pair)
            if min(len(one), len(other)) > 1 and one & other and (freely or all(map(is_id, pair))):
                return guessed | dict(zip(wanted(), pair, strict=True))
    if wanted() == ["session"]:
        take(
            "session", [name for name in others if is_id(name) and not sample.spare[name].is_unique]
        )
    left = [name for name in others if name not in guessed.values()]
    if freely and len(left) == len(wanted()):
        guessed |= dict(zip(wanted(), left, strict=True))
    return {} if wanted() else guessed
