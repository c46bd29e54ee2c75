"""Folders and values as warehouses write them."""

import gzip
import re
import zipfile
from datetime import datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from guildgraph.loaders.files import workbook
from guildgraph.model.errors import InputError, LimitError
from support.reading import (
    frame,
    load,
    read_interactions,
    read_presence,
    read_roster,
    records,
    utc,
    write,
)

TRADE = "source,target,count\na,b,2\n"


def parquet(folder, name, columns=None, **options):
    table = pa.table(columns or {"source": ["a"], "target": ["b"], "count": [2]})
    pq.write_table(table, path := write(folder, b"", name), **options)
    return path


def counts(sources, **options):
    return records(frame(read_interactions, sources, **options), "time", "count")


@pytest.mark.parametrize(
    ("folder", "hour"),
    [
        ("date=2021-03-0{}", 0),
        ("realm=eu/Date=2021030{}/server1", 0),
        ("year=2021/month=3/day={}", 0),
        ("date=2021-03-0{}/hour=7", 7),
        ("dt=2021030{}/hour=07", 7),
        ("event_date=2021030{}/hr=7/minute=0", 7),
        ("dt=2021030{}07", 7),
        ("dt=2021-03-0{}-07", 7),
        ("timestamp=2021-03-0{} 07%3A00%3A00", 7),
    ],
)
def test_partition_keys_are_columns(tmp_path, folder, hour):
    parquet(tmp_path, folder.format(1) + "/a.parquet")
    write(tmp_path, TRADE, folder.format(2) + "/a.csv")
    assert counts(tmp_path) == [(utc(f"2021-03-0{day} 0{hour}:00"), 2) for day in (1, 2)]


def test_a_partition_or_its_files_may_be_named_alone(tmp_path):
    file = parquet(tmp_path, "date=2021-03-01/realm=eu/a.parquet")
    assert counts(file) == counts(file.parent) == [(utc("2021-03-01"), 2)]


def test_a_partition_may_give_a_required_column(tmp_path):
    write(tmp_path, "Members\nplayer,rank\nann,1\n", "clan=Night%20Owls/a.csv")
    write(tmp_path, '{"player": "bob"}', "clan=__HIVE_DEFAULT_PARTITION__/a.json")
    rows = frame(read_roster, tmp_path)
    assert records(rows, "player", "guild") == [("ann", "Night Owls"), ("bob", "")]


@pytest.mark.parametrize("column", ["created_at,2021-03-01 07:45", "time,07:45"])
def test_a_files_own_times_outrank_its_folders(tmp_path, column):
    name, value = column.split(",")
    write(tmp_path, f"source,target,{name}\na,b,{value}\n", "date=2021-03-01/hour=7/a.csv")
    assert counts(tmp_path) == [(utc("2021-03-01 07:45"), 1)]


UUID = "0c1d2e3f-1111-4222-8333-444455556666"
PARTS = {
    "Spark": f"part-0000{{}}-{UUID}-c000.csv",
    "Spark, with digits like a date": "part-0-2021030{}-1111-4222-8333-444455556666.csv",
    "Hadoop": "part-r-0000{}",
    "Glue": "run-1614592800000-part-block-0-r-0000{}-uncompressed.csv",
    "Glue, by sink": "run-DataSink0-1-part-r-0000{}",
    "Glue, by node": "run-S3_node1-1-part-block-0-0-r-0000{}-snappy.csv",
    "Dask": "part.{}.csv",
    "Hive": "00000{}_0",
    "Athena": "20210301_101500_00042_x7k2p_bucket-0000{}",
    "BigQuery": "trades-00000000000{}.csv",
    "Snowflake": "data_0_{}_0.csv",
    "Snowflake with a name": "trades_{}_1_1.csv",
    "Redshift": "trades000{}_part_00",
    "Beam": "trades-0000{}-of-00002.csv",
    "by hand": "Trades_Part{}.CSV",
    "partitions": "realm={}/trades.csv",
}
SEPARATE = ["trades{}.csv", "trades_3_1{}_21.csv", "trades-20210301-{}.csv", "{}/part-0.csv"]


@pytest.mark.parametrize("name", [*PARTS.values(), *SEPARATE], ids=[*PARTS, *SEPARATE])
def test_parts_add_up_and_separate_files_overlap(tmp_path, name):
    files = [write(tmp_path, TRADE, name.format(n)) for n in (0, 1)]
    for sources in (tmp_path, files, [tmp_path, *files]):
        assert [count for _, count in counts(sources)] == [2 if name in SEPARATE else 4]


def test_markers_temporary_files_and_empty_parts_are_left_out_by_name(tmp_path):
    for name in ("x.parquet", "y.parquet", "_temporary/0/z.parquet", ".spark-staging/z.parquet"):
        parquet(tmp_path, name)
    for name in ("_SUCCESS", "_committed_1", "_metadata", "manifest", "z.parquet.tmp"):
        write(tmp_path, TRADE, name)
    pq.write_table(pq.read_table(tmp_path / "x.parquet")[:0], tmp_path / "empty.parquet")
    for sources in (tmp_path, [*tmp_path.glob("*.parquet"), *tmp_path.glob("_*")]):
        trace, rows = load(read_interactions, sources)
        assert list(rows["count"]) == [4]
        assert all(name in trace.files[0].notes[0] for name in ("_SUCCESS", "empty.parquet"))
        (warning,) = trace.warnings
        assert "_temporary" in warning


def test_no_partition_or_folder_passes_for_a_marker(tmp_path):
    guilds = ["Ships.manifest", "a.crc", "b.tmp", "~Bats~"]
    for at, guild in enumerate(guilds):
        write(tmp_path, f"player\np{at}\n", f"cargo_manifest/guild={guild}/part-0.csv")
    assert list(frame(read_roster, tmp_path)["guild"]) == guilds


def test_a_link_to_a_folder_is_named(tmp_path):
    write(tmp_path, TRADE)
    (tmp_path / "again").symlink_to(tmp_path)
    assert "again" in load(read_interactions, tmp_path)[0].warnings[0]


@pytest.mark.parametrize("name", ["result", "result.snappy", "result.csv", "result.gz.parquet"])
def test_parquet_is_known_by_its_content(tmp_path, name):
    parquet(tmp_path, name)
    assert list(frame(read_interactions, tmp_path)["count"]) == [2]


@pytest.mark.parametrize(("ending", "codec"), [("bz2", "bz2"), ("zst", "zstd")])
def test_other_compressions(tmp_path, ending, codec):
    with pa.output_stream(tmp_path / f"a.csv.{ending}", codec) as file:
        file.write(TRADE.encode())
    assert list(frame(read_interactions, tmp_path)["count"]) == [2]


def test_hives_text_has_its_own_separator(tmp_path):
    write(tmp_path, gzip.compress(b"ann\x01Owls\nbob\x01\\N\n"), "000000_0.gz")
    rows = frame(read_roster, tmp_path, columns=["player", "guild"])
    assert records(rows, "player", "guild") == [("ann", "Owls"), ("bob", "")]


@pytest.mark.parametrize(
    ("marker", "data", "name"),
    [
        ("_delta_log/00000000000000000000.json", "day=1", "Delta Lake"),
        ("metadata/v1.metadata.json", "data/day=1", "Iceberg"),
        (".hoodie/hoodie.properties", "day=1", "Hudi"),
    ],
)
def test_a_versioned_table_is_refused_by_name(tmp_path, marker, data, name):
    write(tmp_path / "table", "{}", marker)
    file = parquet(tmp_path / "table", f"{data}/part-0.parquet")
    for source in (tmp_path, tmp_path / "table", file.parent, file):
        with pytest.raises(InputError, match=f"{name} table.*deleted rows"):
            frame(read_interactions, source)


@pytest.mark.parametrize(("start", "name"), [(b"Obj\x01\x04", "Avro"), (b"ORC\x11\x00", "ORC")])
def test_other_binary_formats_are_refused_by_name(tmp_path, start, name):
    with pytest.raises(InputError, match=f"{name} file.*Export it as Parquet"):
        frame(read_interactions, write(tmp_path, start, "part-00000"))


@pytest.mark.parametrize(("int96", "time"), [(True, "20:00"), (False, "19:00")])
@pytest.mark.parametrize("column", ["time", "seen.at"])
def test_int96_times_are_utc_and_other_plain_times_are_local(tmp_path, int96, time, column):
    moment = datetime(2021, 3, 1, 20)
    columns = {"time": [moment], "seen": [[{"at": moment}]], "player": ["a"], "zone": ["Keep"]}
    path = parquet(tmp_path, "a.parquet", columns, use_deprecated_int96_timestamps=int96)
    rows = frame(read_presence, path, timezone="Europe/Berlin", mapping={"time": column})
    assert list(rows["time"]) == [utc(f"2021-03-01 {time}")]


def players(source, **options):
    return list(frame(read_roster, source, **options)["player"])


def test_decimal_ids_are_ids(tmp_path):
    ids = ["0", "100", "76561197960287931"]
    column = pa.array(map(Decimal, ids), pa.decimal128(38, 9))
    path = parquet(tmp_path, "a.parquet", {"player": column, "guild": column})
    table = pd.read_parquet(path)
    assert players(path) == players(table) == players(write(tmp_path, table.to_csv())) == ids


@pytest.mark.parametrize("null", ["\\N", "\\\\N", "NULL", "null", "(null)", "<NA>", "NaN"])
def test_spellings_of_null(tmp_path, null):
    content = f"time,player,zone,guild,level\n2021-03-01,ann,Keep,{null},{null}\n"
    rows = frame(read_presence, write(tmp_path, content))
    assert (rows["guild"][0], rows["level"].isna()[0]) == ("", True)
    with pytest.raises(InputError, match="line 2: player is empty"):
        frame(read_presence, write(tmp_path, content.replace("ann", null)))


def test_a_word_is_a_name_where_the_format_has_its_own_null(tmp_path):
    assert players(write(tmp_path, '{"player": "null", "guild": null}', "a.jsonl")) == ["null"]


@pytest.mark.parametrize("id", ["7.6561198E16", "7.65612e+16", "7,65612E+16", "1E+17"])
def test_an_id_in_e_notation_is_a_bad_row(tmp_path, id):
    with pytest.raises(InputError, match="rounded as a number"):
        players(write(tmp_path, f"player;guild\n{id};Owls\n"))


@pytest.mark.parametrize(
    "cell", ["['b', 'c']", '["b"]', "[2, 3]", "{b,c}", "[b, c]", "('b', 'c')", "[2 3]", "[]"]
)
def test_a_cell_with_a_lists_text_is_a_bad_row(cell):
    with pytest.raises(InputError, match=r'text of a list.*--sql.*unnest\(CAST\("to" AS'):
        frame(read_interactions, pd.DataFrame({"from": ["a"], "to": [cell]}))


@pytest.mark.parametrize("cell", ["b;c", "b|c", "b,c", "2 3"])
def test_cells_that_may_be_lists_are_refused_but_for_a_query(cell):
    rows = pd.DataFrame({"from": "a", "to": [cell, "d"]})
    with pytest.raises(InputError, match=rf"string_split\(.to., '\{cell[1]}'.*FROM input"):
        frame(read_interactions, rows)
    assert cell in list(frame(read_interactions, rows, sql="FROM input")["target"])


def test_names_with_brackets_and_letters_like_numbers_stay():
    names = sorted(["[TAG]", "[TAG] Ann", "[A] Bob, Jr [B]", "(o_o)", "1e5", "12e345", "TSM | Cy"])
    trace, rows = load(read_roster, pd.DataFrame({"player": names, "guild": "Owls"}))
    assert (list(rows["player"]), trace.warnings) == (names, [])


def book_with(folder, cell, value):
    book = openpyxl.Workbook()
    for row in (["player", "guild"], ["ann", "Owls"]):
        book.active.append(row)
    book.active[cell] = value
    book.active[cell].number_format = "0.00"
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def sheet(folder, rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def test_a_number_typed_as_text_may_have_a_thousands_point(tmp_path):
    header = ["source", "target", "count"]
    assert [n for _, n in counts(sheet(tmp_path, [header, ["a", "b", 1.125]]))] == [1.125]
    with pytest.raises(InputError, match="thousands separator"):
        counts(sheet(tmp_path, [header, ["a", "b", "1.125"]]))


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    rows = [["Guild list"], ["guild", "player"], ["Bats", "a"], [None, "b"], [None, "c"]]
    found = frame(read_roster, sheet(tmp_path, rows, "A1:B1", "A3:A4"))
    assert list(found["guild"]) == ["Bats", "Bats", ""]
    with pytest.raises(InputError, match="row 2: a heading is merged"):
        players(sheet(tmp_path, [["player", "guild"], ["Bats"], ["a"]], "A2:B2"))


@pytest.mark.parametrize(
    ("saved", "guild"),
    [("><f>C1</f><v />", None), ("><f>C1</f><v>0</v>", None), (' t="str"><f>C1</f><v>O</v>', "O")],
)
def test_a_formula_counts_only_with_its_saved_value(tmp_path, saved, guild):
    written = sheet(tmp_path, [["player", "guild"], ["a", "=C1"]])
    with zipfile.ZipFile(written) as old, zipfile.ZipFile(path := tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub("><f>.*?(?=</c>)", saved, old.read(name).decode()))
    if guild:
        assert list(frame(read_roster, path)["guild"]) == [guild]
    else:
        with pytest.raises(InputError, match="Open the workbook"):
            players(path)


def test_a_far_cell_is_refused_before_the_sheet_is_held_in_memory(tmp_path):
    with pytest.raises(LimitError, match="1,048,576 rows and 16,384 columns with only 5 cells"):
        players(book_with(tmp_path, "XFD1048576", " "))


def open_document(folder, last_cell):
    def row(*cells, attributes=""):
        return f"<table:table-row{attributes}>{''.join(cells)}</table:table-row>"

    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    empty = '<table:table-cell table:number-columns-repeated="90"/>'
    rows = [row(*map(cell.format, cells), empty) for cells in (["player", "guild"], ["ann", "O"])]
    rows.append(row(empty, attributes=' table:number-rows-repeated="1000000"'))
    rows.append(row(empty, cell.format(last_cell) if last_cell else ""))
    with zipfile.ZipFile(folder / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<table:table table:name="S">{"".join(rows)}</table:table>')
    return folder / "a.ods"


def test_a_far_cell_in_an_open_document_is_refused_too(tmp_path):
    assert players(open_document(tmp_path, "")) == ["ann"]
    with pytest.raises(LimitError, match="Delete the far cells"):
        players(open_document(tmp_path, " "))


@pytest.mark.parametrize(("cell", "value"), [("XFD1048576", None), ("Z9000", " "), ("XFD2", " ")])
def test_far_formatting_and_nearer_spaces_change_nothing(tmp_path, cell, value):
    assert players(book_with(tmp_path, cell, value)) == ["ann"]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "WORKBOOK_BYTES", 1000)
    with pytest.raises(LimitError, match="unpacks to over"):
        players(book_with(tmp_path, "A3", None))


def test_the_earliest_and_latest_rows_are_known(tmp_path):
    header = "time,source,target\n"
    one = write(tmp_path, header + "1985-01-01,a,a\n2021-03-01,a,b\n1990-01-01,a,b\n", "a.csv")
    two = write(tmp_path, header + "2021-03-02,a,b\n2021-03-01,a,b\n", "b.csv")
    trace, _ = load(read_interactions, tmp_path)
    assert (trace.earliest.time, trace.earliest.place) == (utc("1990-01-01"), f"{one}, line 4")
    assert (trace.latest.time, trace.latest.place) == (utc("2021-03-02"), f"{two}, line 2")
