import gzip
import json
import signal
import threading

import numpy as np
import pandas as pd
import pytest

from guildgraph.model.errors import InputError, UsageError
from support.commands import call
from support.reading import frame, load, read_interactions, read_roster, records, utc, write

VOTES = "voter,voted,score,day\n007,b,4,2021-03-01 20:00\n007,c,-2.5,2021-03-01 21:00\n"
LIKES = "SELECT voter AS source, voted AS target, score AS count, day FROM input WHERE score > 0"
LIKED = [(utc("2021-03-01 20:00"), "007", "b", 4)]


def ties(sources, sql, **options):
    rows = frame(read_interactions, sources, sql=sql, **options)
    return records(rows, "time", "source", "target", "count")


def pairs(sources, sql, **options):
    return [(source, target) for _, source, target, _ in ties(sources, sql, **options)]


SAVED = {
    "clean": VOTES,
    "semicolons": VOTES.replace(",", ";"),
    "title": "Votes by voter, March\n\n" + VOTES,
    "padded title": "Score by voter,,,\n" + VOTES,
    "upper case": VOTES.replace("voter,voted", "VOTER, Voted"),
    "index column": "".join(f"{n or ''},{line}\n" for n, line in enumerate(VOTES.splitlines())),
    "repeated header": VOTES + "\n,,,\n" + VOTES.splitlines()[0],
    "exponent": VOTES.replace(",4,", ",4.00E+00,"),
    "null": VOTES + "d,e,NULL,\\N\n",
    "day first": VOTES.replace("2021-03-01 20", "1 March 2021 20"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_query_reads_text_as_people_save_it(tmp_path, way):
    assert ties(write(tmp_path, SAVED[way]), LIKES) == LIKED


def test_all_sources_are_one_table_joined_by_name(tmp_path):
    row = {"day": "2021-03-01 20:00", "score": 1, "voted": 5, "voter": "a", "note": {"x": [1]}}
    sources = [write(tmp_path, VOTES), write(tmp_path, json.dumps(row), "a.jsonl")]
    assert pairs(sources, LIKES) == [("007", "b"), ("a", "5")]
    assert pairs(pd.DataFrame([row]), LIKES) == [("a", "5")]


SPLIT = "SELECT id AS source, unnest(CAST(friends AS VARCHAR[])) AS target FROM input"
ODD = ["O'Neil, Jr", 'Zoë "Z" 🦉']


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        *((spell(ODD), ODD) for spell in (json.dumps, repr, ascii)),
        (str(np.array(ODD)), ODD),
        (str(list(np.array(ODD))), ODD),
        ("['b'\n 'c']", ["b", "c"]),
        ("[ 7 12]", ["12", "7"]),
        ("[b c, d]", ["b c", "d"]),
        ('{b,"c d"}', ["b", "c d"]),
        ("('b',)", ["b"]),
    ],
)
def test_the_text_of_lists_can_be_split(tmp_path, cell, names):
    content = pd.DataFrame({"id": ["a", "z"], "friends": [cell, "[]"]}).to_csv(index=False)
    assert pairs(write(tmp_path, content), SPLIT) == [("a", name) for name in names]


def test_a_list_that_numpy_cut_short_is_refused(tmp_path):
    with pytest.raises(InputError, match="cut short"):
        pairs(write(tmp_path, f"id,friends\na,{np.arange(2000)}\n"), SPLIT)


@pytest.mark.parametrize("name", ["2021-03-01-1.log", "20210301.log.2", "dump-20210301.sql.gz"])
def test_whole_lines_are_untouched(tmp_path, name):
    lines = ["# a, b", '  "x; ', "", "line", "NULL", "7.50", "\\N", '{"a": 1}']
    content = "\r\n".join(lines).encode()
    write(tmp_path, gzip.compress(content) if name.endswith("gz") else content, name)
    sql = "SELECT hex(string_agg(line, '/')) AS source, max(filedate) AS target FROM input"
    expected = "/".join(lines).encode().hex().upper()
    assert pairs(tmp_path, sql, columns="line") == [(expected, "2021-03-01")]


def test_nested_values_keep_their_types_and_map_applies_to_the_result(tmp_path):
    kill = {"by": [{"id": 1, "damage": 9}, {"id": 2, "damage": 0}], "victim": {"id": 3}}
    sql = 'SELECT * FROM (SELECT unnest("by") AS a, victim FROM input) WHERE a.damage > 0'
    path = write(tmp_path, json.dumps([kill]), "a.json")
    assert pairs(path, sql, mapping={"source": "a.id", "target": "victim.id"}) == [("1", "3")]


def test_wide_rows_can_be_unpivoted(tmp_path):
    sql = "UNPIVOT input ON COLUMNS('seat') INTO NAME seat VALUE player"
    path = write(tmp_path, "guild,seat1,seat2\nOwls,ann,bob\nBats,cy,\n")
    rows = frame(read_roster, path, sql=sql)
    assert records(rows, "player", "guild") == [("ann", "Owls"), ("bob", "Owls"), ("cy", "Bats")]


def test_columns_without_a_header(tmp_path):
    path = write(tmp_path, "1,x,2\n3,y,4\n")
    expected = [("1", "2"), ("3", "4")]
    assert pairs(path, "SELECT column0 AS source, column2 AS target FROM input") == expected
    assert pairs(path, "SELECT a AS source, b AS target FROM input", columns="a,-,b") == expected


def test_partitions_and_file_names_are_values(tmp_path):
    write(tmp_path, "who\nann\n", "realm=2/it's'); DROP TABLE input; --.csv")
    write(tmp_path, "who\nbob\n", "realm=1/b.csv")
    sql = "SELECT who AS source, parse_filename(filename) AS target FROM input WHERE realm > 1"
    assert pairs(tmp_path, sql) == [("ann", "it's'); DROP TABLE input; --.csv")]


@pytest.mark.parametrize("zone", ["Europe/Berlin", "+01:00"])
@pytest.mark.parametrize("cast", ["TIMESTAMP", "TIMESTAMPTZ"])
@pytest.mark.parametrize("time", ["2021-03-01 21:00", "2021-03-01T20:00:00Z"])
def test_the_query_works_in_the_loads_timezone(tmp_path, zone, cast, time):
    sql = f"SELECT source, target, CAST(t AS {cast}) + INTERVAL 1 HOUR AS time FROM input"
    found = ties(write(tmp_path, f"source,target,t\na,b,{time}\n"), sql, timezone=zone)
    assert found == [(utc("2021-03-01 21:00"), "a", "b", 1)]


def test_bad_rows_before_and_after_the_query(tmp_path):
    path = write(tmp_path, VOTES + "cut,short\nd,,1,2021-03-01 20:00\n")
    with pytest.raises(InputError, match="line 4: expected 4 fields"):
        ties(path, LIKES)
    options = {"skip_bad_rows": True, "rejects": tmp_path / "bad.csv"}
    trace, rows = load(read_interactions, path, sql=LIKES, **options)
    assert (len(rows), trace.dropped) == (1, {"bad row": 2})
    assert records(pd.read_csv(trace.rejects), "line", "reason")[1] == (2, "target is empty")
    assert [(file.name, file.columns["source"]) for file in trace.files] == [(str(path), "source")]


@pytest.mark.parametrize(
    ("sql", "error", "message"),
    [
        ("SELEC 1", UsageError, "syntax error"),
        ("", UsageError, "one query"),
        ("DROP TABLE input", UsageError, "one query"),
        ("SELECT 1; SELECT 2", UsageError, "one query"),
        ("INSTALL httpfs", UsageError, "one query"),
        ("COPY input TO 'FOLDER/copy.csv'", UsageError, "one query"),
        ("FROM read_csv('FOLDER/data.csv')", UsageError, "only the table `input`"),
        ("FROM st_read('x')", InputError, "spatial extension"),
        ("SELECT nobody, score FROM input", InputError, r"(?s)nobody.*`input` has voter VARCHAR"),
        ("SELECT voted::INT AS source, 1 AS target FROM input", InputError, "convert string 'b'"),
        ("SELECT voter FROM input", InputError, "result of --sql has no source or target"),
        (LIKES + " AND false", InputError, "has no rows"),
    ],
)
def test_a_query_that_cannot_be_used(tmp_path, sql, error, message):
    path = write(tmp_path, VOTES)
    with pytest.raises(error, match=message):
        ties(path, sql.replace("FOLDER", str(tmp_path)))
    assert list(tmp_path.iterdir()) == [path]


def test_the_command_takes_a_query(tmp_path, capsys):
    path = write(tmp_path, VOTES)
    arguments = ["--activity", "like", "--sql", LIKES, "--dry-run", "--format", "json"]
    outcome = call(capsys, "load", "interactions", path, *arguments)
    assert "source=source" in outcome.out
    assert "--sql gives 1 row(s)" in outcome.out


@pytest.mark.parametrize(
    "sql",
    [
        "FROM input WHERE (SELECT sum(hash(range) % 7) FROM range(100000000000)) > 0",
        "FROM input, range(100000000000) WHERE hash(range) % 1000000000 = 7 OR range < 300000",
    ],
)
def test_ctrl_c_ends_a_query(tmp_path, sql):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    main = threading.main_thread().ident
    timer = threading.Timer(1, signal.pthread_kill, [main, signal.SIGINT])
    ties(path := write(tmp_path, VOTES), LIKES)  # So that the signal finds DuckDB imported.
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        ties(path, sql)


def test_a_file_of_comments_alone_has_no_rows(tmp_path):
    with pytest.raises(InputError, match="has no rows"):
        ties(write(tmp_path, "# votes of March\n"), LIKES)
