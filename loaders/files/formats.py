"""Each format as a `Table`."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...model.errors import InputError
from ...model.limits import COLUMNS
from . import text
from .header import Fields, assume_header, find_header
from .options import ReadOptions
from .table import (
    BATCH_ROWS,
    BadRow,
    Batch,
    EmptyError,
    Record,
    Table,
    UnrecognisedError,
    batched,
    cell_text,
    is_blank,
)

_PARSER_FAILURES = (SyntaxError, ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""NetworkX lets all of these through on a malformed file."""


def suffix(path: Path) -> str:
    """The ending that tells the format, whether or not `.gz` follows it."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_tables(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    """The file's table, or one for each sheet of a workbook that holds such data."""
    if suffix(path) in (".zip", ".rar", ".7z", ".tar", ".tgz", ".bz2", ".xz", ".zst"):
        raise InputError(f"{path} is packed in a way that is not read. Unpack it, or use gzip.")
    return READERS.get(suffix(path), text.delimited)(path, fields, options)


def _json_lines(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    # Numbers stay as they were written, so that long ids keep every digit.
    decode = json.JSONDecoder(parse_int=str, parse_float=str).decode

    def objects() -> Iterator[tuple[int, Any, str]]:
        for at, line in text.lines(path, options.encoding):
            try:
                yield at, decode(line), line
            except (ValueError, RecursionError):
                yield at, None, line

    # Writers leave out empty values, so a key may first appear on the last line.
    keys: dict[str, Any] = {}
    for _, value, _ in objects():
        if isinstance(value, dict):
            keys |= value
        if len(keys) > COLUMNS:
            break  # The header is refused for that.
    if not keys:
        text.head(path, options.encoding)
        raise UnrecognisedError(f"{path} is not JSON Lines, which has one object on each line.")
    header = list(keys)

    def records() -> Iterator[Record | BadRow]:
        for at, value, line in objects():
            if isinstance(value, dict):
                yield at, [cell_text(value.get(key, "")) for key in header]
            else:
                yield BadRow(at, "not a JSON object", [line.strip()])

    return [Table(str(path), "JSON Lines", header, lambda: batched(records(), header))]


def _parquet(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    from pyarrow.parquet import ParquetFile

    def batches() -> Iterator[Batch]:
        first = 1
        with path.open("rb") as file:
            for batch in ParquetFile(file).iter_batches(BATCH_ROWS, use_threads=False):
                yield Batch(batch.columns, np.arange(first, first + len(batch)))
                first += len(batch)

    with path.open("rb") as file:
        names = ParquetFile(file).schema_arrow.names
    header = ["" if name.startswith("__index_level_") else name for name in names]
    return [Table(str(path), "Parquet", _named(str(path), header, options), batches, unit="row")]


def _named(source: str, header: Sequence[str], options: ReadOptions) -> Sequence[str]:
    if options.columns and len(options.columns) != len(header):
        raise InputError(
            f"{source} has {len(header)} columns, but --columns names {len(options.columns)}."
        )
    return options.columns or header


def frame_table(frame: pd.DataFrame, name: str, options: ReadOptions) -> Table:
    if any(level is not None and level not in frame for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = _named(name, [str(column) for column in frame.columns], options)

    def column(values: "pd.Series[Any]") -> pa.Array:
        if values.dtype == object:
            return pa.array(map(cell_text, values), pa.string())
        array = pa.array(values)
        return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array

    def batches() -> Iterator[Batch]:
        for first in range(0, len(frame), BATCH_ROWS):
            part = frame.iloc[first : first + BATCH_ROWS]
            columns = [column(values) for _, values in part.items()]
            yield Batch(columns, np.arange(first, first + len(part)))

    return Table(name, "pandas frame", header, batches, unit="position")


def _workbook(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {
                sheet.name: book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            }
    except CalamineError as error:
        raise InputError(f"{path} is damaged or is not a workbook: {error}.") from None
    tables, failures = [], {}
    for title, rows in sheets.items():
        name = f"{path}, sheet {title!r}" if len(sheets) > 1 else str(path)
        every = ((at, [cell_text(cell) for cell in row]) for at, row in enumerate(rows, 1))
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
    sample = records[: text.SAMPLE_LINES]
    header = find_header(sample, fields, options) or assume_header(
        name, sample, fields, options, listing=False
    )
    rows = [record for record in records if record[0] > header.line]
    batches = partial(batched, rows, header.names)
    return Table(name, "workbook", header.names, batches, unit="row", notes=header.notes)


def _graph(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    """The edges or the nodes of a GML or GraphML file."""
    import networkx as nx

    name = "GML" if suffix(path) == ".gml" else "GraphML"
    try:
        with text.open_bytes(path) as file:
            graph = (
                _gml(path, options)
                if name == "GML"
                else nx.read_graphml(file, force_multigraph=True)
            )
    except (nx.NetworkXError, *_PARSER_FAILURES) as error:
        raise InputError(f"{path} is not valid {name}: {error}.") from None
    if len(fields.graph) > 1:
        unit, rows = "edge", []
        for *ends, data in graph.edges(data=True):
            ends = ends if graph.is_directed() else sorted(ends, key=str)
            weight = data.pop("weight", data.get("count", data.get("value", 1)))
            rows.append(data | dict(zip(fields.graph, [*ends, weight], strict=True)))
    else:
        unit = "node"
        rows = [data | dict.fromkeys(fields.graph, node) for node, data in graph.nodes(data=True)]
    if not rows:
        raise EmptyError(f"{path} has no {unit}s.")
    header = list({key: None for row in rows for key in row})
    records = [(at, [cell_text(row.get(key)) for key in header]) for at, row in enumerate(rows, 1)]
    return [Table(str(path), "graph", header, lambda: batched(records, header), unit=unit)]


def _gml(path: Path, options: ReadOptions) -> Any:
    import networkx as nx

    source = "".join(block for _, block in text.blocks(path, options.encoding))
    # Published files repeat edges without saying so.
    if not re.search(r"\bmultigraph\s+1", source):
        source = re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", source, count=1)
    graph = nx.parse_gml(source, label="id")
    labels = nx.get_node_attributes(graph, "label")
    return nx.relabel_nodes(graph, labels) if len(set(labels.values())) == len(graph) else graph


READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".edges", ".edgelist"), text.delimited),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), _json_lines),
    **dict.fromkeys((".parquet", ".pq"), _parquet),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), _workbook),
    **dict.fromkeys((".gml", ".graphml"), _graph),
}
