"""One small trace, saved in every format and in the ways that people really save it."""

import gzip
import io
import uuid

import networkx as nx
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from guildgraph.loaders.files import spool
from guildgraph.model.errors import InputError
from guildgraph.model.tables import PRESENCE, table
from guildgraph.model.time import DAY, UNDATED, Period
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

CLEAN = """time,player,zone,guild,level
2008-04-12 19:38:36,007,Undercity,,70
2008-04-12 19:38:36,Zoë,Blade's Edge,NA,68
2008-04-12 23:59:59,7,Karazhan,"Knights, Inc",
2008-04-13 00:00:00,12,Karazhan,0,5
"""
TIMES = ["2008-04-12 19:38:36"] * 2 + ["2008-04-12 23:59:59", "2008-04-13 00:00:00"]
EXPECTED = table(
    PRESENCE,
    {
        "time": [utc(time) for time in TIMES],
        "player": ["007", "Zoë", "7", "12"],
        "zone": ["Undercity", "Blade's Edge", "Karazhan", "Karazhan"],
        "guild": ["", "NA", "Knights, Inc", "0"],
        "level": [70, 68, None, 5],
    },
)
TEXT = pd.read_csv(io.StringIO(CLEAN), dtype=str, keep_default_na=False)
TYPED = TEXT.assign(time=pd.to_datetime(TEXT["time"]), level=[70, 68, None, 5]).replace("", None)

SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "semicolons": "sep=;\n" + TEXT.to_csv(sep=";", index=False),
    "tabs": TEXT.to_csv(sep="\t", index=False),
    "all quoted": TEXT.to_csv(quoting=1, index=False),
    "index column": TEXT.to_csv(),
    "title": "Who was online, by zone\nExported 2008-04-14\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "padded": CLEAN.replace(",", ", ").replace(",  Inc", ", Inc"),
    "synonyms": CLEAN.replace("time,player,zone,guild", "Time Stamp,CHAR_ID,Zone Name,Clan"),
    "reordered": TEXT.iloc[::-1, ::-1].to_csv(index=False),
    "floats": CLEAN.replace(",12,", ",12.0,").replace(",0,5", ",0.0,5.0"),
    "minus one": CLEAN.replace("Undercity,,", "Undercity,-1,"),
    "decomposed accents": CLEAN.replace("ë", "e\N{COMBINING DIAERESIS}"),
    "joined twice": CLEAN + "\ufeff" + CLEAN,
    "notes on two lines": TEXT.assign(note='say "hi",\nthen go').to_csv(index=False),
    "date and time apart": CLEAN.replace("time,", "date,time,")
    .replace("-12 ", "-12,")
    .replace("-13 ", "-13,"),
}


@pytest.mark.parametrize("way", SAVED)
def test_text_as_people_save_it(tmp_path, way):
    assert_frame_equal(frame(read_presence, write(tmp_path, SAVED[way])), EXPECTED)


WRITERS = {
    "a.csv.gz": lambda path: TEXT.to_csv(path, index=False),
    "it's [a] *b?.CSV": lambda path: TEXT.to_csv(path, index=False),
    "a.parquet": lambda path: TYPED.astype({"zone": "category"}).to_parquet(path),
    "zoned.parquet": lambda path: TYPED.assign(
        time=TYPED["time"].dt.tz_localize("UTC").dt.tz_convert("Asia/Taipei")
    ).to_parquet(path),
    "a.jsonl.gz": lambda path: TYPED.to_json(path, orient="records", lines=True, date_format="iso"),
    "a.xlsx": lambda path: TYPED.to_excel(path, index=False, startrow=2, startcol=1),
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_frame_equal(frame(read_presence, tmp_path / name), EXPECTED)


@pytest.mark.parametrize("source", [TEXT, TYPED, TYPED.set_index("time"), TYPED.astype(object)])
def test_frames(source):
    assert_frame_equal(frame(read_presence, source), EXPECTED)


def test_json_keeps_long_ids_and_finds_late_keys(tmp_path):
    lines = (
        '{"time": 1208029116, "player": 76561197960287931, "zone": "A"}\n'
        '{"zone": "A", "player": 12.0, "time": 1208029116000, "guild": "G"}\n'
    )
    rows = frame(read_presence, write(tmp_path, lines, "a.jsonl"))
    assert records(rows, "player", "guild") == [("12", "G"), ("76561197960287931", "")]


def test_parquet_ids_may_be_uuids(tmp_path):
    pytest.importorskip("pyarrow", minversion="21", reason="older Arrow cannot write these types")
    player = uuid.UUID(int=7)
    columns = {
        "time": [1208029116],
        "player": pa.array([player.bytes], pa.uuid()),
        "zone": pa.array(["A"], pa.string_view()),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    rows = frame(read_presence, tmp_path / "a.parquet")
    assert records(rows, "player", "zone") == [(str(player), "A")]


def test_every_sheet_with_the_columns_is_read(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["April"]}).to_excel(book, sheet_name="Cover")
        TYPED[:2].to_excel(book, sheet_name="One")
        TYPED[2:].to_excel(book, sheet_name="Two")
    trace, rows = load(read_presence, tmp_path / "a.xlsx")
    assert_frame_equal(rows, EXPECTED)
    assert "ignored sheet 'Cover'" in trace.files[0].notes[0]


def test_options_name_columns_and_encoding(tmp_path):
    renamed = write(tmp_path, CLEAN.replace("player", "Toon").encode("cp1252"))
    assert_frame_equal(
        frame(read_presence, renamed, mapping={"player": "toon"}, encoding="cp1252"), EXPECTED
    )
    bare = write(tmp_path, TEXT.to_csv(header=False).encode("utf-16"))
    assert_frame_equal(
        frame(read_presence, bare, columns=["-", *TEXT], encoding="utf-16"), EXPECTED
    )


def test_the_account_of_a_load(tmp_path):
    trace, _ = load(read_presence, write(tmp_path, SAVED["synonyms"].replace("level", "mood")))
    assert (trace.rows_read, trace.rows_kept, trace.dropped, trace.rejects) == (4, 4, {}, None)
    assert trace.period == Period(utc(TIMES[0]), utc(TIMES[-1]) + 1)
    assert trace.files[0].columns["player"] == "CHAR_ID"
    assert trace.files[0].ignored == ["mood"]


def test_days_are_the_same_from_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "MEMORY", 0)
    with read_presence([TEXT[3:], TEXT[1:], TEXT[:2]]) as trace:
        days = dict(trace.days())
    assert list(days) == [utc("2008-04-12"), utc("2008-04-12") + DAY]
    assert_frame_equal(pd.concat(days.values(), ignore_index=True), EXPECTED)


def test_a_folder_is_read_whole_and_its_strays_are_reported(tmp_path):
    write(tmp_path, TEXT[:2].to_csv(), "one/a.csv")
    write(tmp_path, gzip.compress(TEXT[2:].to_csv().encode()), "two/deep/b.csv.gz")
    for name in ("notes.txt", "plot.png", "old.rejects.csv", ".DS_Store", "~$a.xlsx"):
        write(tmp_path, "Lost some time on Monday\n", name)
    write(tmp_path, "time,player,zone\n", "quiet.csv")
    trace, rows = load(read_presence, tmp_path)
    assert_frame_equal(rows, EXPECTED)
    for name in ("notes.txt", "quiet.csv", "old.rejects.csv", "plot.png"):
        assert any(name in each for each in trace.warnings if each.startswith("Passed over"))


def test_kaggle_layout_is_month_first(tmp_path):
    text = (
        "char, level, race, charclass, zone, guild, timestamp\n"
        "59425,1,Orc,Rogue,Orgrimmar,-1,01/02/08 00:02:04\n"
    )
    expected = [(utc("2008-01-02 00:02:04"), "59425", "Orgrimmar", "", 1, "Orc", "Rogue")]
    assert records(frame(read_presence, write(tmp_path, text))) == expected
    assert records(frame(read_presence, pd.read_csv(io.StringIO(text)))) == expected


SWEEP = """Persistent_Storage = {
\t[1] = "0, 10/05/06 00:00:53, 1,7, , 8, Orc, Warrior, Durotar, , 0",
\t"0, 10/05/06 00:00:58, 5,9,1, 75, Troll, Hunter, Zul'Gurub, HUNTER, 0", -- [2]
}
RoundInfo = {
\t"1, 2, 3", -- [1]
}
"""


def test_wowah_archive(tmp_path):
    write(tmp_path, SWEEP, "2006-10-05/00-00-53.txt")
    write(tmp_path, "Persistent_Storage = {\n}\n", "2006-10-05/00-10-53.txt")
    write(tmp_path, "server down\n", "2006-10-05/log.txt")
    assert records(frame(read_presence, tmp_path)) == [
        (utc("2006-10-05 00:00:53"), "7", "Durotar", "", 8, "Orc", "Warrior"),
        (utc("2006-10-05 00:00:58"), "9", "Zul'Gurub", "1", 75, "Troll", "Hunter"),
    ]


def test_a_sweep_that_is_cut_short_is_refused(tmp_path):
    write(tmp_path, SWEEP, "a.txt")
    write(tmp_path, SWEEP[: SWEEP.index("Troll")], "b.txt")
    with pytest.raises(InputError, match=r"b\.txt, line 3: not a row.*\n.*is cut short"):
        frame(read_presence, tmp_path)


GRAPH = nx.Graph([("b", "a", {"weight": 2.5}), ("b", "c", {"weight": 1.0})])


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("g.gml", nx.write_gml),
        ("g.graphml.gz", nx.write_graphml),
        ("g.txt", nx.write_edgelist),
        ("g.edges", nx.write_weighted_edgelist),
    ],
)
def test_graphs_are_undated_and_weights_become_counts(tmp_path, name, save):
    save(GRAPH, tmp_path / name)
    trace, rows = load(read_interactions, tmp_path / name)
    ties = {(time, *sorted(pair), count) for time, *pair, count in records(rows)}
    assert ties == {(UNDATED, "a", "b", 2.5), (UNDATED, "b", "c", 1.0)}
    assert trace.period is None


def test_nodes_of_a_graph_make_a_roster(tmp_path):
    text = 'graph [ node [ id 0 label "a" gt 7 ] node [ id 1 ] ]'
    rows = frame(read_roster, write(tmp_path, text, "g.gml"), mapping={"guild": "gt"})
    assert records(rows, "player", "guild") == [("0", "7"), ("1", "")]


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("# A graph\n# FromNodeId\tToNodeId\n1\t2\n", UNDATED),
        ("% sym\n1  2 \n# the end\n", UNDATED),
        ("1259643937,1,2\r\n", 1259643937),
        ("1259643937,1,2,\n", 1259643937),
        ("1 2 1259643937\n", 1259643937),
    ],
)
def test_no_header_is_needed_where_the_shape_is_plain(tmp_path, text, time):
    trace, rows = load(read_interactions, write(tmp_path, text, "a.txt"))
    assert records(rows) == [(time, "1", "2", 1.0)]
    assert any("no header" in note for note in trace.files[0].notes)


@pytest.mark.parametrize("text", ["5,1,2\n", "hunter,prey\na,b\n", "1259643937,1259643938,2\n"])
def test_other_shapes_need_columns(tmp_path, text):
    with pytest.raises(InputError, match="--columns"):
        frame(read_interactions, write(tmp_path, text))


@pytest.mark.parametrize(
    ("reader", "name", "layout", "rows_read"),
    [
        (read_presence, "wowah/2006-04.csv.gz", None, 164_324),
        (read_presence, "wowah/kaggle-2008-01-01.csv", None, 29_999),
        (read_interactions, "travian/messages", None, 378_895),
        (read_interactions, "graphs/football.gml", None, 613),
        (read_interactions, "graphs/email-Eu-core.txt", None, 25_571),
        (read_roster, "graphs/email-Eu-core-department-labels.txt", None, 1_005),
        (read_roster, "travian/communities", "groups", 53_937),
    ],
)
def test_public_data_reads_as_it_is(real_data, reader, name, layout, rows_read):
    trace, _ = load(reader, real_data / name, layout)
    assert (trace.rows_read, trace.warnings) == (rows_read, [])
