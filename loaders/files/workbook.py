"""Excel and OpenDocument workbooks."""

import re
import zipfile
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
from .table import EmptyError, Record, Table, batched, cell_text, is_blank

_FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]{1,9})(\d{1,12})["'][^<>]*+(?<!/)>""")


def workbook_tables(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            sheets = {
                sheet.name: book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            }
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
        raise InputError(f"{path} is damaged or is not a workbook: {error}.") from None
    tables, failures = [], {}
    for title, rows in sheets.items():
        name = f"{path}, sheet {title!r}" if len(sheets) > 1 else str(path)
        filled = ((at, row) for at, row in enumerate(rows, 1) if row.count("") < len(row))
        every = ((at, list(map(cell_text, row))) for at, row in filled)
        if records := [record for record in every if not is_blank(record[1])]:
            try:
                tables.append(_sheet(name, records, fields, options))
            except InputError as error:
                failures[title] = error
    if not tables:
        raise next(iter(failures.values()), EmptyError(f"{path} is empty."))
    tables[0].notes += [f"ignored sheet {title!r}, which lacks the columns" for title in failures]
    return tables


def _sheet(name: str, records: Sequence[Record], fields: Fields, options: ReadOptions) -> Table:
    width = len(records[0][1])
    while not any(cells[width - 1].strip() for _, cells in records):
        width -= 1
    if width < len(records[0][1]):  # A space in a far column widens every row.
        records = [(at, cells[:width]) for at, cells in records]
    sample = records[: text.SAMPLE_LINES]
    header = find_header(sample, fields, options) or assume_header(
        name, sample, fields, options, listing=False
    )
    rows = [record for record in records if record[0] > header.line]
    batches = partial(batched, rows, header.names)
    return Table(name, "workbook", header.names, batches, unit="row", notes=header.notes)


def _check_size(path: Path) -> None:
    """Refuse what would not fit in memory, where a sheet is held as one rectangle of cells."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as book:
        parts = [part for part in book.infolist() if part.filename.lower().endswith(".xml")]
        if sum(part.file_size for part in parts) > WORKBOOK_BYTES:
            raise LimitError(
                f"{path} unpacks to over {WORKBOOK_BYTES // 10**6:,} MB, which is the limit for a "
                "workbook. Save it as CSV."
            )
        for part in parts:
            if (
                not (is_ods := part.filename == "content.xml")
                and "sheet" not in part.filename.lower()
            ):
                continue
            with book.open(part) as file:
                rows, columns, filled = (_ods_extent if is_ods else _excel_extent)(file)
            if rows * columns > EMPTY_CELLS + 20 * filled:
                raise LimitError(
                    f"{path} has a sheet of {rows:,} rows and {columns:,} columns with only "
                    f"{filled:,} cells filled. Delete the far cells, which may hold only a space, "
                    "or save it as CSV."
                )


def _excel_extent(file: IO[bytes]) -> tuple[int, int, int]:
    """The last row and column that hold a value, and how many cells do."""
    filled, last_row, letters, rest = 0, 0, {b""}, b""
    while block := file.read(text.BLOCK):
        whole, _, rest = (rest[-1000:] + block).rpartition(b"<")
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


def _ods_extent(file: IO[bytes]) -> tuple[int, int, int]:
    """`_excel_extent`, roughly, for a format that writes a run of empty cells as a count."""
    xml = file.read()

    def runs_before_a_value(axis: bytes, within: bytes) -> list[int]:
        run = rb'%b-repeated="(\d{2,12})"(?=(?:(?!</?table:%b[ >]).){0,9999}?value-type)'
        return list(map(int, re.findall(run % (axis, within), xml, re.DOTALL)))

    rows = xml.count(b"</table:table-row>") + sum(runs_before_a_value(b"rows", b"table"))
    columns = max(runs_before_a_value(b"columns", b"table-row"), default=10)
    return rows, columns, xml.count(b"office:value-type")
