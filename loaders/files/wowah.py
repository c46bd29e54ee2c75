"""The original WoWAH archive: one small file a sweep, each a Lua list of comma-separated strings.

There are 144 files a day, so those in one folder are parsed together, as one table.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from . import text
from .rows import mask
from .table import BATCH_ROWS, BadRow, Batch, Table

_FIELDS = {"time": 1, "player": 3, "guild": 4, "level": 5, "race": 6, "class": 7, "zone": 8}
_ROW = r'^\s*(\[\d+\]\s*=\s*)?"([^,"]*,){9}[^"]*"'
_FILLER = r"^\s*(Persist[ae]nt_Storage\s*=\s*)?\{?\s*$"
_FILE = 2**32
"""A row's number is its file's place times this, plus its line."""


def is_sweep(path: Path) -> bool:
    if path.suffix.lower() != ".txt":
        return False
    with path.open("rb") as file:
        return bool(re.match(rb"\W*Persist[ae]nt_Storage\s*=", file.read(64)))


def wowah_table(name: str, paths: Sequence[Path], encoding: str) -> Table:
    def batches() -> Iterator[Batch]:
        lines: list[str] = []
        numbers, broken = [], []
        for place, path in enumerate(paths):
            whole = "".join(block for _, block in text.blocks(path, encoding))
            listed, closed, _ = whole.partition("}")  # A `RoundInfo` table may follow.
            own = listed.replace("\\", "").split("\n")
            lines += own
            numbers.append(place * _FILE + np.arange(1, len(own) + 1))
            if not closed:
                broken.append(BadRow(int(numbers[-1][-1]), "the file is cut short", []))
            if len(lines) >= BATCH_ROWS or place == len(paths) - 1:
                yield _parse(pa.array(lines), np.concatenate(numbers), broken)
                lines, numbers, broken = [], [], []

    def locate(number: int) -> tuple[str, int]:
        return str(paths[number // _FILE]), number % _FILE

    kind = f"WoWAH archive, {len(paths):,} sweep(s)"
    return Table(name, kind, list(_FIELDS), batches, month_first=True, locate=locate)


def _parse(lines: pa.Array, numbers: NDArray[np.int64], broken: list[BadRow]) -> Batch:
    is_row = mask(pc.match_substring_regex(lines, _ROW))
    for at in np.flatnonzero(~is_row):
        if not re.match(_FILLER, line := lines[at].as_py()):
            broken.append(BadRow(int(numbers[at]), "not a row of the archive", [line.strip()]))
    cells = pc.split_pattern(lines.filter(is_row), ",")
    return Batch([pc.list_element(cells, at) for at in _FIELDS.values()], numbers[is_row], broken)
