"""Excel and OpenDocument workbooks."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Sequence
from functools import partial, reduce
from operator import itemgetter
from pathlib import Path
from typing import IO

from ...model.errors import InputError, LimitError
from ...model.limits import EMPTY_CELLS, WORKBOOK_BYTES
from . import text
from .header import Fields, assume_header, find_header
from .options import ReadOptions
from .table import BadRow, EmptyError, Record, Table, batched, cell_text, is_blank

Ranges = Sequence[tuple[tuple[int, int], tuple[int, int]]]

_FORMULA = re.compile(rb"<c ([^<>]*)>\s*<f[^<>]*(?:/>|>[^<]*</f>)\s*(?:<v ?/>|<v>(0?)</v>|</c>)")
"""One whose saved value is missing, empty or 0."""
_FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]{1,9})(\d{1,12})["'][^<>]*+(?<!/)>""")


def workbook_tables(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check(path)
        with warnings.catch_warnings(), CalamineWorkbook.from_path(path) as book:
            warnings.simplefilter("ignore", DeprecationWarning)  # Of a flag that 0.5 lacks.
            hidden = [x.name for x in book.sheets_metadata if x.visible != SheetVisibleEnum.Visible]
            sheets = {x: book.get_sheet_by_name(x) for x in book.sheet_names if x not in hidden}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is damaged or is not a workbook: {error}.") from None
    tables, failures = [], {}
    for title, sheet in sheets.items():
        rows = sheet.to_python(skip_empty_area=False)
        merged = None if path.suffix.lower() == ".ods" else sheet.merged_cell_ranges
        name = f"{path}, sheet {title!r}" if len(sheets) > 1 else str(path)
        filled = ((at, row) for at, row in enumerate(rows, 1) if row.count("") < len(row))
        every = ((at, list(map(cell_text, row))) for at, row in filled)
        if records := [record for record in every if not is_blank(record[1])]:
            try:
                tables.append(_sheet(name, records, merged or [], fields, options))
            except InputError as error:
                failures[title] = error
    if not tables:
        raise next(iter(failures.values()), EmptyError(f"{path} is empty."))
    tables[0].notes += [f"ignored sheet {title!r}, which lacks the columns" for title in failures]
    tables[0].notes += [f"ignored the hidden sheet {title!r}" for title in hidden]
    return tables


def _sheet(
    name: str,
    records: Sequence[Record],
    merged: Ranges,
    fields: Fields,
    options: ReadOptions,
) -> Table:
    width = len(records[0][1])
    while not any(cells[width - 1].strip() for _, cells in records):
        width -= 1
    if width < len(records[0][1]):  # A space in a far column widens every row.
        records = [(at, cells[:width]) for at, cells in records]
    sample = records[: text.SAMPLE_LINES]
    header = find_header(sample, fields, options) or assume_header(
        name, sample, fields, options, listing=False
    )
    below = {at: list(cells) for at, cells in records if at > header.line}
    rows = _unmerged(below, merged)
    batches = partial(batched, rows, header.names)
    return Table(name, "workbook", header.names, batches, unit="row", notes=header.notes)


def _unmerged(rows: dict[int, list[str]], merged: Ranges) -> list[Record | BadRow]:
    """The rows by number, with a merged cell's value in each place that it covers."""
    headings, last = set(), max(rows, default=0)
    for (top, left), (bottom, right) in merged:
        first = rows.get(top + 1, [])[left : right + 1]
        if len(first) > 1 and sum(map(bool, rows[top + 1])) == 1:
            headings.add(top + 1)
        for at in range(top + 1, min(bottom + 1, last) + 1) if first else ():
            if at in rows:
                rows[at][left : right + 1] = first[:1] * len(first)
    reason = "a heading is merged across the columns; give it a column of its own"
    return [BadRow(at, reason, row) if at in headings else (at, row) for at, row in rows.items()]


def _check(path: Path) -> None:
    """Refuse a workbook whose cells would be read as empty though they are not, or that would not
    fit in memory, where a sheet is held as one rectangle of cells."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as book:
        parts = [part for part in book.infolist() if part.filename.lower().endswith(".xml")]
        if sum(part.file_size for part in parts) > WORKBOOK_BYTES:
            raise LimitError(
                f"{path} unpacks to over {WORKBOOK_BYTES // 10**6:,} MB, which is the limit for a "
                "workbook. Save it as CSV."
            )
        # A program that writes formulas saves no value, or 0 and this request to work them out.
        uncalculated = any(
            b'fullCalcOnLoad="1"' in book.read(x) for x in parts if "workbook" in x.filename
        )
        for part in parts:
            if part.filename == "content.xml":
                rows, columns, filled = _ods_extent(path, book.read(part))
            elif "sheet" in part.filename.lower():
                with book.open(part) as file:
                    rows, columns, filled = _excel_extent(path, file, uncalculated)
            else:
                continue
            if rows * columns > EMPTY_CELLS + 20 * filled:
                raise LimitError(
                    f"{path} has a sheet of {rows:,} rows and {columns:,} columns with only "
                    f"{filled:,} cells filled. Delete the far cells, which may hold only a space, "
                    "or save it as CSV."
                )


def _excel_extent(path: Path, file: IO[bytes], uncalculated: bool) -> tuple[int, int, int]:
    """The last row and column that hold a value, and how many cells do."""
    filled, last_row, letters, rest = 0, 0, {b""}, b""
    while block := file.read(text.BLOCK):
        whole, _, rest = (rest[-text.BLOCK :] + block).rpartition(b"row>")
        for cell, zero in _FORMULA.findall(whole):
            # A formula of the type for text may well give an empty one.
            if uncalculated or not (zero or b't="s' in cell):
                raise InputError(
                    f"{path} has formulas whose values were never saved. Open the workbook in a "
                    "spreadsheet program, and save it."
                )
        cells = _FILLED_CELL.findall(whole)
        filled += len(cells)
        last_row = max([last_row, *map(int, set(map(itemgetter(1), cells)))])
        letters.update(map(itemgetter(0), cells))
    last_column = max((len(each), each.upper()) for each in letters)[1]
    return (
        last_row,
        reduce(lambda number, letter: 26 * number + letter - 64, last_column, 0),
        filled,
    )


def _ods_extent(path: Path, xml: bytes) -> tuple[int, int, int]:
    """`_excel_extent`, roughly, for a format that writes a run of empty cells as a count."""
    if re.search(rb'rows-spanned="(?!1")', xml):
        raise InputError(
            f"{path} has merged cells, which are read only from .xlsx. Save it as that."
        )

    def runs_before_a_value(axis: bytes, within: bytes) -> list[int]:
        run = rb'%b-repeated="(\d{2,12})"(?=(?:(?!</?table:%b[ >]).){0,9999}?value-type)'
        return list(map(int, re.findall(run % (axis, within), xml, re.DOTALL)))

    rows = xml.count(b"</table:table-row>") + sum(runs_before_a_value(b"rows", b"table"))
    columns = max(runs_before_a_value(b"columns", b"table-row"), default=10)
    return rows, columns, xml.count(b"office:value-type")
