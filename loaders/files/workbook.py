"""Excel and OpenDocument workbooks."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Sequence
from functools import partial, reduce
from itertools import islice
from pathlib import Path

from ...model.errors import InputError, LimitError
from ...model.limits import EMPTY_CELLS, WORKBOOK_BYTES
from . import text
from .header import Fields, assume_header, find_header
from .options import ReadOptions
from .table import BadRow, EmptyError, Record, Table, batched, cell_text, is_blank

Ranges = Sequence[tuple[tuple[int, int], tuple[int, int]]]

_FORMULA = re.compile(rb"<c ([^<>]*)>\s*<f[^<>]*(?:/>|>[^<]*</f>)\s*(?:<v ?/>|<v>(0?)</v>|</c>)")
"""One whose saved value is missing, empty or 0."""
_GROUPED = re.compile(r"\d{1,3}\.\d{3}")
"""Text that may be a thousand, since a spreadsheet would have made a decimal a number."""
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
        name = f"{path}, sheet {title!r}" if len(sheets) > 1 else str(path)
        every = enumerate(sheet.to_python(skip_empty_area=False), 1)
        rows = {at: row for at, row in every if row.count("") < len(row)}
        texts = ((at, list(map(cell_text, row))) for at, row in rows.items())
        if filled := {at: cells for at, cells in texts if not is_blank(cells)}:
            merged = None if path.suffix.lower() == ".ods" else sheet.merged_cell_ranges
            try:
                tables.append(_sheet(name, filled, merged or [], fields, options))
                typed = (cell for row in rows.values() for cell in row if type(cell) is str)
                tables[-1].decimal_comma = any(map(_GROUPED.fullmatch, typed))
            except InputError as error:
                failures[title] = error
    if not tables:
        raise next(iter(failures.values()), EmptyError(f"{path} is empty."))
    tables[0].notes += [f"ignored sheet {title!r}, which lacks the columns" for title in failures]
    tables[0].notes += [f"ignored the hidden sheet {title!r}" for title in hidden]
    return tables


def _sheet(
    name: str, rows: dict[int, list[str]], merged: Ranges, fields: Fields, options: ReadOptions
) -> Table:
    """`rows` are by number. A merged cell's value holds in each place that it covers."""
    while not any(cells[-1].strip() for cells in rows.values()):
        for cells in rows.values():  # A space in a far column widens every row.
            cells.pop()
    sample = list(islice(rows.items(), text.SAMPLE_LINES))
    header = find_header(sample, fields, options) or assume_header(name, sample, fields, options)
    below: dict[int, Record | BadRow] = {at: (at, rows[at]) for at in rows if at > header.line}
    for (top, left), (bottom, right) in (x for x in merged if x[0][0] + 1 in below):
        first = rows[top + 1][left : right + 1]
        if len(first) > 1 and sum(map(bool, rows[top + 1])) == 1:
            reason = "a heading is merged across the columns; give it a column of its own"
            below[top + 1] = BadRow(top + 1, reason, rows[top + 1])
        for at in rows.keys() & range(top + 1, min(bottom + 1, next(reversed(rows))) + 1):
            rows[at][left : right + 1] = first[:1] * len(first)
    batches = partial(batched, below.values(), header.names)
    return Table(name, "workbook", header.names, batches, unit="row", notes=header.notes)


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
        settings = (book.read(part) for part in parts if "workbook" in part.filename)
        uncalculated = any(b'fullCalcOnLoad="1"' in xml for xml in settings)
        for part in (x for x in parts if re.search(r"(?i)sheet|^content", x.filename)):
            xml, is_ods = book.read(part), part.filename == "content.xml"
            # A formula of the type for text may well give an empty one.
            formulas = _FORMULA.findall(xml)
            if any(uncalculated or not (zero or b't="s' in cell) for cell, zero in formulas):
                raise InputError(
                    f"{path} has formulas whose values were never saved. Open the workbook in a "
                    "spreadsheet program, and save it."
                )
            if is_ods and re.search(rb'rows-spanned="(?!1")', xml):
                raise InputError(f"{path} has merged cells. Save it as .xlsx, which gives them.")
            rows, columns, filled = (_ods_extent if is_ods else _excel_extent)(xml)
            if rows * columns > EMPTY_CELLS + 20 * filled:
                raise LimitError(
                    f"{path} has a sheet of {rows:,} rows and {columns:,} columns with only "
                    f"{filled:,} cells filled. Delete the far cells, which may hold only a space, "
                    "or save it as CSV."
                )


def _excel_extent(xml: bytes) -> tuple[int, int, int]:
    """The last row and column that hold a value, and how many cells do."""
    filled, rows, letters = 0, {b"0"}, {b""}
    for cell in _FILLED_CELL.finditer(xml):
        filled += 1
        letters.add(cell[1])
        rows.add(cell[2])
    last = max((len(each), each.upper()) for each in letters)[1]
    return max(map(int, rows)), reduce(lambda n, letter: 26 * n + letter - 64, last, 0), filled


def _ods_extent(xml: bytes) -> tuple[int, int, int]:
    """`_excel_extent`, roughly, for a format that writes a run of empty cells as a count."""

    def runs_before_a_value(axis: bytes, within: bytes) -> list[int]:
        run = rb'%b-repeated="(\d{2,12})"(?=(?:(?!</?table:%b[ >]).){0,9999}?value-type)'
        return list(map(int, re.findall(run % (axis, within), xml, re.DOTALL)))

    rows = xml.count(b"</table:table-row>") + sum(runs_before_a_value(b"rows", b"table"))
    columns = max(runs_before_a_value(b"columns", b"table-row"), default=10)
    return rows, columns, xml.count(b"office:value-type")
