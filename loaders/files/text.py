"""Delimited text: CSV, TSV and lists separated by spaces, compressed or not."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ...model.errors import LimitError, UsageError
from ...model.limits import LINE_LENGTH
from .header import Fields, Header, assume_header, find_header
from .options import ReadOptions
from .table import LINES, BadRow, Batch, EmptyError, Record, Table, batched

BLOCK = 4_000_000
"""Characters parsed at a time."""

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
SAMPLE_LINES = 50
SPACES = " "
_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", SPACES: "spaces"}
_DELIMITERS["\x01"] = "Ctrl-A"  # Hive and Athena write it by default.
_NETWORKX_DATA = re.compile(r"\{(?:.*'weight': ([^,}]+))?.*\}$")


def suffix(path: Path) -> str:
    """The ending that tells the format, whether or not one for compression follows it."""
    packed = path.suffix.lower() in COMPRESSIONS
    return (Path(path.stem) if packed else path).suffix.lower()


def open_bytes(path: Path) -> pa.NativeFile:
    return pa.input_stream(path.open("rb"), COMPRESSIONS.get(path.suffix.lower()))


def open_text(path: Path, encoding: str) -> TextIO:
    try:
        return io.TextIOWrapper(open_bytes(path), encoding)
    except LookupError:
        raise UsageError(f"--encoding must be a name such as cp1252, not {encoding!r}.") from None


def blocks(path: Path, encoding: str, size: int = BLOCK) -> Iterator[tuple[int, str]]:
    """The text in runs of whole lines, each with the number of its first line."""
    line = 1
    with open_text(path, encoding) as file:
        while text := file.read(size):
            rest = file.readline(LINE_LENGTH)
            if len(rest) == LINE_LENGTH:
                line += text.count("\n")
                raise LimitError(f"{path}, line {line}: over {LINE_LENGTH:,} characters long.")
            text = (text + rest).replace("\ufeff", "")  # Each of several joined files may have one.
            if "\0" in text:
                raise UnicodeError("it holds NUL characters")
            yield line, text if text.endswith("\n") else text + "\n"
            line += text.count("\n")


def start(path: Path, encoding: str) -> str:
    with open_text(path, encoding) as file:
        return file.read(100).removeprefix("\ufeff")


def lines(path: Path, encoding: str, size: int = BLOCK) -> Iterator[tuple[int, str]]:
    """Every line that is not blank, with its number."""
    for first, text in blocks(path, encoding, size):
        yield from (x for x in enumerate(io.StringIO(text), first) if not x[1].isspace())


def head(path: Path, encoding: str, count: int = SAMPLE_LINES) -> list[tuple[int, str]]:
    """The first lines that are not blank."""
    if not (sample := list(islice(lines(path, encoding, 8192), count))):
        raise EmptyError(f"{path} is empty.")
    return sample


def delimited(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    delimiter, header = _find_layout(path, fields, options)
    kind = f"text separated by {_DELIMITERS[delimiter]}"
    batches = partial(_batches, path, options.encoding, delimiter, header)
    table = Table(str(path), kind, header.names, batches, notes=header.notes)
    table.decimal_comma = delimiter == ";"
    return [table]


def whole_lines(path: Path, encoding: str) -> Table:
    def batches() -> Iterator[Batch]:
        for first, block in blocks(path, encoding):
            found = pa.array(block.split("\n")[:-1], pa.string())
            yield Batch([found], np.arange(first, first + len(found)))

    return Table(str(path), LINES, ["line"], batches, types=[pa.string()])


def _find_layout(path: Path, fields: Fields, options: ReadOptions) -> tuple[str, Header]:
    """The delimiter that reveals a header or, failing that, splits most lines alike."""
    sample = head(path, options.encoding)
    every = (line for line in lines(path, options.encoding, 8192) if not is_comment(line[1]))
    content = list(islice(every, SAMPLE_LINES))

    def split(text: Sequence[tuple[int, str]], delimiter: str) -> list[Record]:
        return [(at, _cells(line, delimiter)) for at, line in text]

    def agreement(delimiter: str) -> float:
        widths = Counter(len(_cells(line, delimiter)) for _, line in content if delimiter in line)
        return max((widths[x] for x in widths if x > 1), default=0) / max(len(content), 1)

    shares = {delimiter: agreement(delimiter) for delimiter in _DELIMITERS if delimiter != SPACES}
    candidates = sorted((each for each in shares if shares[each]), key=lambda each: -shares[each])
    if max(shares.values()) < 0.5:
        candidates.append(SPACES)
    for delimiter in candidates:
        text = content if delimiter == SPACES else sample
        if header := find_header(split(text, delimiter), fields, options):
            return delimiter, header
    if not content:
        raise EmptyError(f"{path} has no rows.")
    delimiter = SPACES if SPACES in candidates else candidates[0]
    listing = delimiter == SPACES or (delimiter == "\t" and ".tsv" not in path.suffixes)
    return delimiter, assume_header(str(path), split(content, delimiter), fields, options, listing)


def is_comment(line: str) -> bool:
    return bool(re.match(r"\s*(#(?!N/A|[A-Z/0]+[!?])|% |sep=)", line))  # Not a cell's #REF!.


def _cells(line: str, delimiter: str) -> list[str]:
    """The cells of a line taken alone."""
    if delimiter == SPACES:
        if "{" in line:
            line = _NETWORKX_DATA.sub(lambda data: data[1] or "1", line.rstrip())
        if "#" in line:
            line = re.sub(r"\s#\s.*", "", line)
        if '"' not in line:
            return line.split()
        line = line.strip()
    with suppress(csv.Error):
        return next(csv.reader([line.rstrip("\n")], delimiter=delimiter, skipinitialspace=True))
    return [line]


def _batches(path: Path, encoding: str, delimiter: str, header: Header) -> Iterator[Batch]:
    for first, block in (text := blocks(path, encoding)):
        if first <= header.line:
            *skipped, block = block.split("\n", header.line - first + 1)
            first += len(skipped)
        if batch := _parse_with_arrow(first, block, delimiter, header):
            yield batch
            continue
        pending = deque(enumerate(io.StringIO(block), first))
        spaced = ((at, _cells(line, SPACES)) for at, line in pending if not is_comment(line))
        records = spaced if delimiter == SPACES else _records(pending, text, delimiter, header)
        yield from batched(records, header.names)


def _parse_with_arrow(first: int, block: str, delimiter: str, header: Header) -> Batch | None:
    """The block parsed by Arrow, if it has exactly one row on each line. That is 10 times faster
    than `_records`, and line numbers follow from row numbers."""
    if '"' in block and (block.count('"') % 2 or f'{delimiter} "' in block):
        return None
    if any(mark in block and f"\n{mark}" in f"\n{block}" for mark in "#%"):
        return None
    if delimiter == SPACES and any(mark in block for mark in ("{", "\t", "  ", " \n", "\n ")):
        return None
    names = [str(place) for place in range(len(header.names))]
    data = block.encode()
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    whole = len(table) == np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    return Batch(table.to_batches()[0].columns, first + np.arange(len(table))) if whole else None


def _records(
    pending: deque[tuple[int, str]], more: Iterator[tuple[int, str]], delimiter: str, header: Header
) -> Iterator[Record | BadRow]:
    """The records that start in the pending lines. A quoted field may run on into `more` blocks."""
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while True:
            if not pending:
                first, block = next(more, (0, ""))
                pending.extend(enumerate(io.StringIO(block), first))
            if not pending:
                return
            taken.append(pending.popleft())
            yield taken[-1][1]

    reader = None
    while pending:
        at, line = pending[0]
        # Among the rows, a line that starts with # but has their width is one of them.
        if is_comment(line) and len(_cells(line, delimiter)) != len(header.names):
            pending.popleft()
            continue
        taken.clear()
        reader = reader or csv.reader(
            feed(), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        try:
            yield at, next(reader)
        except csv.Error:
            # Only the line at fault is bad. The lines after its open quote are read again.
            pending.extendleft(reversed(taken[1:]))
            reader = None
            if line.count('"') % 2 or '"' not in line:
                reason = "a quote is not closed" if '"' in line else "a field is too long"
                yield BadRow(at, reason, [line.rstrip("\n")])
            else:
                yield at, _cells(line, delimiter)
