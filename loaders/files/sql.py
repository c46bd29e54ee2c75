"""`--sql`: the rows of all files as DuckDB's table `input`, and a query's result as a `Table`.

Our readers parse the files and hand DuckDB Arrow data. So no name or value enters any SQL text,
and DuckDB runs with no access to files, the network or extensions.
"""

import ast
import json
import re
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta, timezone, tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...model.errors import InputError, LimitError, UsageError
from .header import LEFT_OUT
from .rows import Column, Rows
from .spool import SavedBatches, Spool
from .table import BATCH_ROWS, LINES, Batch, Table, column_text, indexable
from .times import TimeParser

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "threads": 1,  # With more, `first` and `list` depend on timing.
}

_DATE = r"\d{4}-\d\d-\d\d"
_TEXT_TYPES = [
    # Text gets a type only if no digit is lost: 007 and long decimals stay text.
    (r"-?(0|[1-9]\d*)", pa.int64()),
    # From E+10 on, it may be an id that a spreadsheet has rounded.
    (r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE]\+0?\d|[eE]-\d+)?", pa.float64()),
    (_DATE, pa.date32()),
    (_DATE + "[T ].*", pa.timestamp("us")),
    (_DATE + "[T ].*", pa.timestamp("us", "UTC")),
]

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_ITEM = re.compile(rf"""{_QUOTED}|[-\d.]+(?=[\s,]|$)|[^\s,'"][^,'"]*""")
_FLAT_LIST = re.compile(rf"""(?s)[\[{{(]((?:{_QUOTED}|[^'"\[\]{{}}():])*+)[\]}})]""")


class Query:
    def __init__(self, text: str, times: TimeParser) -> None:
        import duckdb

        self.text, self._times = text, times
        self._casts_to_list = bool(re.search(r"\w *\[ *\]", text))
        self._saved = Spool()
        self._names: dict[str, str] = {}
        """Each column by its name in lower case, as SQL matches them."""
        self._types: defaultdict[str, set[pa.DataType]] = defaultdict(set)
        self._decimal_comma = False
        try:
            kinds = [each.type.name for each in duckdb.extract_statements(text)]
        except duckdb.Error as error:
            raise UsageError(f"--sql failed. {str(error).strip()[:1000]}") from None
        # DuckDB turns a PIVOT into several statements.
        pivot = re.search(r"(?i)\bpivot\b", text) and kinds[-1:] in (["SELECT"], ["MULTI"])
        if kinds != ["SELECT"] and not (pivot and set(kinds[:-1]) <= {"CREATE"}):
            raise UsageError("--sql takes one query, as in 'SELECT a AS source, ... FROM input'.")

    @staticmethod
    def places(table: Table) -> dict[str, int]:
        """The place of each column, under a name that no other has."""
        places: dict[str, int] = {}
        taken = set()
        for at, name in enumerate(table.header):
            if name != LEFT_OUT:
                name = name.strip() or f"column{at}"
                name += f"_{at}" if name.lower() in taken else ""
                taken.add(name.lower())
                places[name] = at
        return places

    def add(self, rows: Rows, batch: Batch) -> None:
        """Add a batch's rows to `input`."""
        table, columns = rows.table, {}
        for name, at in rows.places.items():
            if table.types and at < len(table.header) - table.added:
                values = batch.columns[at].filter(rows.kept)
                values = values.dictionary_decode() if hasattr(values, "dictionary") else values
                kind = values.type
            else:
                values, kind = self._text_column(rows[name], rows.kept)
            if self._casts_to_list and table.format != LINES and kind == pa.string():
                values = _lists_as_json(table.name, values)
            self._names.setdefault(name.lower(), name)
            self._types[name.lower()].add(kind)
            columns[name.lower()] = values
        self._saved.append(pa.table(columns))
        self._decimal_comma |= table.decimal_comma

    def _text_column(self, column: Column, kept: np.ndarray) -> tuple[pa.Array, pa.DataType]:
        """The text, with nulls where it is empty, and the type that all of it can take."""
        text = pc.if_else(pc.equal(column.values, ""), None, column.values).take(column.codes[kept])
        distinct = text.unique().drop_null()
        if not len(distinct):
            return text, pa.null()
        for pattern, kind in _TEXT_TYPES[:2] if self._times.pattern else _TEXT_TYPES:
            if pc.all(pc.match_substring_regex(distinct, f"^({pattern})$")).as_py():
                with suppress(pa.ArrowInvalid):
                    distinct.cast(kind)
                    return text, kind
        return text, pa.string()

    def _input(self) -> pa.RecordBatchReader:
        types = {key: _common_type(kinds) for key, kinds in self._types.items()}
        schema = pa.schema([(self._names[key], kind) for key, kind in types.items()])

        def typed(rows: pa.Table) -> pa.RecordBatch:
            own = {name: rows[name].combine_chunks() for name in rows.column_names}
            columns = [_cast(own.get(x, pa.nulls(len(rows))), types[x]) for x in types]
            return pa.record_batch(columns, schema)

        return pa.RecordBatchReader.from_batches(schema, (typed(rows) for _, rows in self._saved))

    def result(self, name: str) -> Table:
        import duckdb

        saved, columns = SavedBatches(), list[str]()

        def run() -> pa.Schema:
            connection.execute("SET TimeZone = ?", [_zone_name(self._times.zone)])
            # With access locked from the start, the temporary folder could not be set.
            connection.execute("SET enable_progress_bar = 0; SET enable_external_access = 0")
            connection.execute("SET lock_configuration = 1")
            table = connection.from_arrow(self._input())
            columns.extend(map("{:.200} {}".format, table.columns, table.types))
            table.create("input")
            reader, first = pa.RecordBatchReader.from_stream(connection.sql(self.text)), 1
            for rows in (x for whole in reader for x in pa.table(whole).to_batches(BATCH_ROWS)):
                saved.add(Batch(rows.columns, first + np.arange(len(rows))))
                first += len(rows)
            return reader.schema

        with (
            tempfile.TemporaryDirectory() as folder,
            duckdb.connect(config={"temp_directory": folder, **_SETTINGS}) as connection,
            ThreadPoolExecutor(1) as pool,  # Only a thread outside DuckDB and Arrow sees Ctrl-C.
        ):
            try:
                schema = pool.submit(run).result()
            except duckdb.OutOfMemoryException:
                raise LimitError("--sql ran out of memory. Load fewer files at a time.") from None
            except duckdb.PermissionException:
                raise UsageError("--sql reads only the table `input`, and no file.") from None
            except (duckdb.Error, pa.ArrowException, OSError) as error:
                has = f"\n`input` has {', '.join(columns[:40])}." if columns else ""
                raise InputError(f"--sql failed. {str(error).strip()[:1000]}{has}") from None
            finally:
                connection.interrupt()
        found = Table(name, "SQL", schema.names, saved.batches, "row", schema.types)
        return replace(found, decimal_comma=self._decimal_comma)


def _lists_as_json(source: str, cells: pa.Array) -> pa.Array:
    """Lists as Python, NumPy, JSON and Postgres print them, in the spelling that DuckDB casts
    rightly. It knows no escapes, and splits at commas alone."""

    def item(text: str) -> str | None:
        if text == "...":
            raise InputError(f"{source} has a list that was cut short, with '...' for its middle.")
        if text[0] not in "'\"":
            return None if text in ("None", "null", "NULL", "nan") else text
        with suppress(ValueError):
            return str(json.loads(text))
        with suppress(SyntaxError):
            return str(ast.literal_eval(text))
        return text[1:-1]

    def respelled(cell: str) -> str:
        if not (inner := _FLAT_LIST.fullmatch(re.sub(r"np\.\w+\(([^()]*)\)", r"\1", cell))):
            return cell
        return json.dumps([item(x.strip()) for x in _ITEM.findall(inner[1])], ensure_ascii=False)

    # A list of numbers or of plain quoted words between commas is cast rightly as it is.
    odd = r"""(?s)^[{(]|^\[.*(\\|['"\d]\s+[-'"\d]|None|nan|np\.|\.\.\.)"""
    odd = pc.match_substring_regex(cells, odd).fill_null(False)
    lists = pa.array(map(respelled, cells.filter(odd).to_pylist()), pa.string())
    return pc.replace_with_mask(cells, odd, lists)


def _zone_name(zone: tzinfo) -> str:
    if not isinstance(zone, timezone):
        return str(zone)
    # Older DuckDB knows offsets only by these names, whose sign is reversed.
    hours, rest = divmod(zone.utcoffset(None), timedelta(hours=1))
    return f"GMT{datetime.now(zone):%z}" if rest else f"Etc/GMT{-hours:+}"


def _common_type(kinds: set[pa.DataType]) -> pa.DataType:
    """The type for a column that has these types in different batches."""
    with suppress(pa.ArrowTypeError, pa.ArrowInvalid):
        schemas = [pa.schema([("", kind)]) for kind in sorted(kinds, key=str)]
        if (kind := pa.unify_schemas(schemas, promote_options="permissive").types[0]) != pa.null():
            return kind
    return pa.string()


def _cast(values: pa.Array, kind: pa.DataType) -> pa.Array:
    if kind == pa.string() and values.type != kind:
        return pc.if_else(values.is_valid(), column_text(indexable(values)), None)
    try:
        return values.cast(kind)
    except pa.ArrowTypeError:  # Older Arrow cannot add keys to an object.
        return pa.array(values.to_pylist(), kind)
