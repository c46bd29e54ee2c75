"""What the names of files and folders say about a warehouse's export."""

import glob
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from ...model.errors import InputError
from .header import FILE_DATE, Fields, competes, match, plain
from .table import Batch, Table

MARKER = "a marker"
DATE_IN_NAME = re.compile(
    r"(?<!\d)(?:((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?(0[1-9]|[12]\d|3[01])"
    r"(?:[-_ T]?([01]\d|2[0-3])"  # An hour alone could be a file's number, but not after T.
    r"(?:[-_.:h]?([0-5]\d)(?:[-_.:]?([0-5]\d))?|(?<=T\d\d)|(?<=\d{10}))(Z?)(?![-_.]?\d))?"
    r"|\d\d?[-_. ](?:\d\d?|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))[-_. ](?:19|20)\d\d"
    r"|(?:19|20)\d\d-1?\d-[123]?\d|(?P<month>(?:19|20)\d\d[-_](?:0[1-9]|1[0-2])))(?!\d)"
)
_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8}")
_DATE_AS_FOLDERS = re.compile(r"(?<=/)(?:19|20)\d\d/\d\d/\d\d(/\d\d)?(?=[/.][^/]*$)")

is_partition = re.compile(r"[^\W\d][\w.% -]*=.*").fullmatch
_DAY = re.compile(r".*date|dt|ds|day")
_CLOCK = (("hour", "hr", "hh", "h"), ("minute", "min"))
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"

_PART_NAMES = (
    # Each pattern is matched to a name without its endings. Its group is the export's own name.
    r"(.*)\d{4}_part_\d+",  # Redshift
    r"()00\d",  # Redshift, with PARALLEL OFF
    r"(|.*[-_.])part(?:[-_.]?|-[mr]-)\d+(?:[-_].*)?",  # Spark, Hadoop, Arrow, Dask
    r"((?:run-.+)-)part-block(?:-\d+)+-r-\d+(?:-.*)?",  # Glue
    r"()part-[-0-9a-f]{36}-\d+",  # Flink
    r"()\d{8}_\d{6}_\d{5}_[a-z0-9]{5}(?:[-_].*)?",  # Athena, Trino
    r"()0\d{5}_\d+(?:_copy_\d+)?",  # Hive
    r"(.*?)0{6}\d{6}",  # BigQuery
    r"(.*?)\d{5}-of-\d{5}",  # Beam
    r"(data)_\d{1,3}_\d{1,3}_\d{1,3}",  # Snowflake, unless given a name
    r"()[0-9a-f]{32}(?:[-_]\d+)?",  # pandas, AWS's SDK for pandas
)
_SNOWFLAKE_PART = re.compile(r"(.+)_\d{1,3}_\d{1,3}_\d{1,3}(\..*|)")
_ENDINGS = re.compile(r"(\.[a-z]\w*)*$")
_SUCCESS = "_SUCCESS"

_MARKER = re.compile(
    r"\.DS_Store|Thumbs\.db|desktop\.ini|\._.*|~\$.*|__MACOSX|.*_\$folder\$|.*\.(metadata|crc)"
    r"|_(SUCCESS|DONE|READY|(committed|started)_.*|(common_|spark_)?metadata|checkpoints?"
    r"|symlink_format_manifest)|manifest(\.json)?|[-\w]{30,}-manifest\.csv",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(r"\..*|__magic.*|_(temporary|te?mp([-_.].*)?|(.*_)?staging)")
_UNFINISHED_FILE = re.compile(
    r"(?i).*(\.(te?mp|part|partial|filepart|crdownload|inprogress|_COPYING_)|~)"
)


def bookkeeping(path: Path) -> str:
    """What a file or folder is, if it is one that writers leave beside the data."""
    name, is_file = path.name, path.is_file()
    if is_partition(name) and not is_file:
        return ""
    if _MARKER.fullmatch(name) or (is_file and name.endswith("manifest")):
        return MARKER
    unfinished = _UNFINISHED.fullmatch(name) or (is_file and _UNFINISHED_FILE.fullmatch(name))
    return "hidden or unfinished" if unfinished else ""


def date_in_name(file: Path) -> str | None:
    """The date and any time in a file's name or as its folder's name, spelled as a cell would."""
    path = _UUID.sub("", file.absolute().as_posix())  # Its digits may spell a date.
    file = Path(_DATE_AS_FOLDERS.sub(lambda x: x[0].replace("/", "", 2).replace("/", "T"), path))
    found = DATE_IN_NAME.search(file.name) or DATE_IN_NAME.fullmatch(file.parent.name)
    if not found or not found[1]:
        return found[0].replace("_", "-") + ("-01" if found["month"] else "") if found else None
    clock = f" {found[4]}:{found[5] or '00'}:{found[6] or '00'}{found[7]}" if found[4] else ""
    return f"{found[1]}-{found[2]}-{found[3]}{clock}"


def part_of(name: str) -> str | None:
    """The name that a file shares with the other parts of its export, if it is named as a part."""
    stem = _ENDINGS.sub("", name.lower())
    for pattern in _PART_NAMES:
        if found := re.fullmatch(pattern, stem):
            return f"{found[1]}*{name.lower().removeprefix(stem)}"
    return None


def export_of(file: Path, named: Path) -> Path | None:
    """The export that a file is a part of, as a path such as `trades/*.parquet`."""
    folders = _partition_folders(file, named)
    if folders or (file.parent / _SUCCESS).exists():
        return (folders[-1] if folders else file.absolute()).parent / f"*{file.suffix}"
    name = part_of(file.name)
    # Three numbers could also be a date, but Snowflake's start at 0.
    if not name and (found := _SNOWFLAKE_PART.fullmatch(file.name)):
        has_first = next(file.parent.glob(f"{glob.escape(found[1])}_0_*"), None)
        name = f"{found[1]}*{found[2]}" if has_first else None
    return file.absolute().with_name(name) if name else None


def _partition_folders(file: Path, named: Path) -> list[Path]:
    """The `key=value` folders within what the user named and directly above it, innermost first."""
    parents, top = file.absolute().parents, named.absolute()
    within = takewhile(lambda x: x.is_relative_to(top) or is_partition(x.name), parents)
    return [folder for folder in within if is_partition(folder.name)]


def partition_of(file: Path, named: Path) -> dict[str, str]:
    """The columns that a file's folders give it."""
    pairs = (folder.name.split("=", 1) for folder in reversed(_partition_folders(file, named)))
    columns = {unquote(key): unquote(value.replace(_HIVE_NULL, "")) for key, value in pairs}
    parts = {plain(key): value for key, value in columns.items()}
    day = next((parts[key] for key in parts if _DAY.fullmatch(key)), "")
    hour, minute = (next((parts[x] for x in keys if x in parts), "") for keys in _CLOCK)
    if {"year", "month", "day"} <= parts.keys():
        day = f"{parts['year']}-{parts['month']:0>2}-{parts['day']:0>2}"
        columns.setdefault("date", day)
    elif hourly := re.fullmatch(r"((?:19|20)\d\d-?\d\d-?\d\d)-?(\d\d)", day):
        day, hour = hourly.groups()
    if day and hour.isdigit():
        columns.setdefault("datetime", f"{day} {hour:0>2}:{minute:0>2}")
    return columns


def time_partitions(partition: Mapping[str, str]) -> list[str]:
    """Those that say when. Parts that differ in one of them cannot hold the same row."""
    units = {"year", "month", *_CLOCK[0], *_CLOCK[1]}
    timed = [key for key in partition if plain(key) in units or _DAY.fullmatch(plain(key))]
    return [f"{key}={partition[key]}" for key in timed]


def with_partition(
    table: Table, partition: Mapping[str, str], fields: Fields | None, mapping: Mapping[str, str]
) -> Table:
    """The table with its folders' columns, but for those that one of its own stands in for."""
    own = set(map(plain, table.header))
    added = {key: value for key, value in partition.items() if plain(key) not in own}
    if fields:
        places = match(table.header, fields, mapping)
        # A `time` column may hold only times of day, which need the date.
        asked = {*map(plain, mapping.values()), *(["date", FILE_DATE] if "time" in own else [])}
        added = {
            key: value
            for key, value in added.items()
            if plain(key) in asked or not competes(key, places, fields)
        }
    if not added:
        return table

    def widened(batch: Batch) -> Batch:
        constants = (pa.repeat(value, len(batch.lines)) for value in added.values())
        return replace(batch, columns=[*batch.columns, *constants])

    types = table.types and [*table.types, *[pa.string()] * len(added)]
    wider = replace(table, header=[*table.header, *added], types=types, added=len(added))
    return replace(wider, batches=lambda: map(widened, table.batches()))


def refuse_versioned_table(folder: Path) -> None:
    """Such a table's files also hold the rows that were since deleted or replaced."""
    if folder.absolute().name == "data" or is_partition(folder.absolute().name):
        refuse_versioned_table(folder.absolute().parent)
    if (folder / "_delta_log").is_dir():
        name, reader = "a Delta Lake", "deltalake.DeltaTable(path).to_pandas()"
    elif next((folder / "metadata").glob("*.metadata.json*"), None):
        name, reader = "an Iceberg", "PyIceberg's table.scan().to_pandas()"
    elif (folder / ".hoodie").is_dir():
        name, reader = "a Hudi", "Spark's toPandas()"
    else:
        return
    raise InputError(
        f"{folder} is {name} table, whose files hold deleted rows too. Export its current rows "
        f"as Parquet or, in Python, load the frame from {reader}."
    )
