"""Layouts that particular games or exports use, as ordinary tables."""

import re
from collections.abc import Iterator
from pathlib import Path

from . import text
from .options import ReadOptions
from .table import BadRow, Record, Table, UnrecognisedError, batched

_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")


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
