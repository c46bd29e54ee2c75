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
from . import text
from .header import Fields
from .json_text import Parser, json_table
from .options import ReadOptions
from .table import BATCH_ROWS, LISTS, Batch, EmptyError, Table, batched, cell_text
from .workbook import workbook_tables

_OTHER_FORMAT = re.compile(rb"(?P<Avro>Obj\x01)|(?P<ORC>ORC[^ -~])|(?P<SQLite>SQLite format 3)")
_PARSER_FAILURES = (SyntaxError, ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""NetworkX lets all of these through on a malformed file."""


def open_tables(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    """The file's table, or one for each sheet of a workbook that holds such data."""
    if is_parquet(path):
        return _parquet(path, fields, options)
    if (ending := text.suffix(path)) in (".zip", ".rar", ".7z", ".tar", ".tgz", ".xz", ".snappy"):
        raise InputError(f"{path} is packed in a way that is not read. Unpack it, or use gzip.")
    with path.open("rb") as file:
        if other := _OTHER_FORMAT.match(file.read(16)):
            raise InputError(f"{path}: no {other.lastgroup} file is read. Export it as Parquet.")
    if options.whole_lines:
        return [text.whole_lines(path, options.encoding)]
    if ending not in READERS and re.match(r'[\s\[]*\{\s*"', text.start(path, options.encoding)):
        return json_table(path, fields, options)
    return READERS.get(ending, text.delimited)(path, fields, options)


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(5) == b"PAR1\x15"  # No text has the byte after the mark.


def _parquet(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    from pyarrow.parquet import ParquetFile

    # No other type of Parquet's is read in whole seconds, so the unit marks the INT96 columns.
    parquet_file = partial(ParquetFile, coerce_int96_timestamp_unit="s")
    with path.open("rb") as file:
        schema = parquet_file(file).schema_arrow
    types = [_int96_as_utc(kind) for kind in schema.types]

    def batches() -> Iterator[Batch]:
        first = 1
        with path.open("rb") as file:
            for batch in parquet_file(file).iter_batches(BATCH_ROWS, use_threads=False):
                columns = list(map(pa.Array.cast, batch.columns, types))
                yield Batch(columns, np.arange(first, first + len(batch)))
                first += len(batch)

    names = ["" if name.startswith("__index_level_") else name for name in schema.names]
    header = _header(str(path), names, options)
    return [Table(str(path), "Parquet", header, batches, unit="row", types=types)]


def _int96_as_utc(kind: pa.DataType) -> pa.DataType:
    """Spark, Hive and Athena write instants as INT96, which has no place to say so."""
    if pa.types.is_struct(kind):
        return pa.struct([each.with_type(_int96_as_utc(each.type)) for each in kind])
    if pa.types.is_list(kind):
        return pa.list_(kind.value_field.with_type(_int96_as_utc(kind.value_type)))
    return pa.timestamp("s", "UTC") if kind == pa.timestamp("s") else kind


def _header(source: str, header: Sequence[str], options: ReadOptions) -> Sequence[str]:
    if options.columns and len(options.columns) != len(header):
        raise InputError(
            f"{source} has {len(header)} columns, but --columns names {len(options.columns)}."
        )
    return options.columns or header


def frame_table(frame: pd.DataFrame, name: str, options: ReadOptions) -> Table:
    if any(level is not None and level not in frame for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = _header(name, [str(column) for column in frame.columns], options)
    pairs = zip(header, frame.items(), strict=True)
    columns = [_frame_column(name, key, values, options) for key, (_, values) in pairs]
    whole = Batch(columns, np.arange(len(frame)))
    batches = [whole[at : at + BATCH_ROWS] for at in range(0, len(frame), BATCH_ROWS)]
    return Table(
        name, "pandas frame", header, batches.__iter__, "position", [x.type for x in columns]
    )


def _frame_column(
    source: str, key: str, values: "pd.Series[Any]", options: ReadOptions
) -> pa.Array:
    types = set(map(type, values)) if values.dtype == object else set()
    if any(issubclass(kind, (dict, *LISTS)) for kind in types):
        cells = values.to_json(orient="records", date_format="iso", default_handler=cell_text)
        return Parser(source, options).array([{key: x} for x in json.loads(cells)]).field(0)
    found = pa.array(map(cell_text, values), pa.string()) if types else pa.array(values)
    return found.combine_chunks() if isinstance(found, pa.ChunkedArray) else found


def _graph(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    """The edges or the nodes of a GML or GraphML file."""
    import networkx as nx

    name = "GML" if text.suffix(path) == ".gml" else "GraphML"
    try:
        if name == "GML":
            source = "".join(block for _, block in text.blocks(path, options.encoding))
            if not re.search(r"\bmultigraph\s+1", source):  # Files repeat edges without it.
                source = re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", source, count=1)
            graph = nx.parse_gml(source, label="id")
            if len(set((labels := nx.get_node_attributes(graph, "label")).values())) == len(graph):
                graph = nx.relabel_nodes(graph, labels)
        else:
            with text.open_bytes(path) as file:
                graph = nx.read_graphml(file, force_multigraph=True)
    except (nx.NetworkXError, *_PARSER_FAILURES) as error:
        raise InputError(f"{path} is not valid {name}: {error}.") from None
    if "source" in fields.names:
        unit, rows = "edge", []
        for *ends, data in graph.edges(data=True):
            source, target = ends if graph.is_directed() else sorted(ends, key=str)
            weight = data.pop("weight", data.get("count", data.get("value", 1)))
            rows.append(data | {"source": source, "target": target, "count": weight})
    else:
        unit, rows = "node", [data | {"player": node} for node, data in graph.nodes(data=True)]
    if not rows:
        raise EmptyError(f"{path} has no {unit}s.")
    header = list({key: None for row in rows for key in row})
    cells = [(at, [cell_text(row.get(key)) for key in header]) for at, row in enumerate(rows, 1)]
    return [Table(str(path), "graph", header, lambda: batched(cells, header), unit=unit)]


READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".edges", ".edgelist"), text.delimited),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), json_table),
    **dict.fromkeys((".parquet", ".pq"), _parquet),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), workbook_tables),
    **dict.fromkeys((".gml", ".graphml"), _graph),
}
