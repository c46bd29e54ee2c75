"""Layouts that particular games or exports use, as ordinary tables."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow.compute as pc

from . import text
from .header import LEFT_OUT, plain
from .options import ReadOptions
from .rows import Column
from .table import BadRow, Batch, Record, Table, UnrecognisedError, batched, column_text

_KAGGLE = {"char", "level", "race", "charclass", "zone", "guild", "timestamp"}
_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")


def recognised(table: Table) -> Table:
    """The table, with whatever its header reveals about its times."""
    keys = [plain(name) for name in table.header]
    if set(keys) == _KAGGLE:
        table.notes.append("the Kaggle edition of WoWAH, so dates are month first")
        return replace(table, month_first=True)
    if "date" in keys and "time" in keys:
        return _date_joined(table, keys.index("date"), keys.index("time"))
    return table


def _date_joined(table: Table, date: int, time: int) -> Table:
    """Put the date before the time, if that is only a time of day."""
    first = next(table.batches(), None)
    if first is None or not Column.of(first.columns[time][:10]).matches(r"^\d\d?:\d\d").any():
        return table

    def batches() -> Iterator[Batch]:
        for batch in table.batches():
            columns = list(batch.columns)
            parts = (pc.utf8_trim_whitespace(column_text(columns[at])) for at in (date, time))
            columns[time] = pc.binary_join_element_wise(*parts, " ")
            yield replace(batch, columns=columns)

    table.notes.append("date and time are joined")
    header = [LEFT_OUT if at == date else name for at, name in enumerate(table.header)]
    return replace(table, header=header, batches=batches)


def groups_table(path: Path, options: ReadOptions) -> Table:
    """One guild a line, named after its least member, at the date in the file's name."""
    date = _DATE_IN_NAME.search(path.name) or _DATE_IN_NAME.fullmatch(path.parent.name)
    if date is None:
        raise UnrecognisedError(
            f"{path} has no date in its name. --layout groups takes it from there, as in "
            "guilds-2009-12-01.txt."
        )
    day, header = "-".join(date.groups()), ["time", "player", "guild"]

    def records() -> Iterator[Record | BadRow]:
        seen: dict[str, int] = {}
        for at, line in text.lines(path, options.encoding):
            if text.is_comment(line):
                continue
            cells = re.split(r"[,;\t]" if re.search(r"[,;\t]", line.strip()) else r"\s", line)
            members = []
            for member in filter(None, (cell.strip().strip('"') for cell in cells)):
                if seen.setdefault(member, at) == at:
                    members.append(member)
                else:
                    reason = f"player {member[:60]!r} is already on line {seen[member]}"
                    yield BadRow(at, reason, [member])
            least = min(members, default="")
            yield from ((at, (day, member, least)) for member in members)

    return Table(str(path), "one guild a line", header, lambda: batched(records(), header))
