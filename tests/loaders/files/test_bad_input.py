import csv
import gzip
from functools import partial

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guildgraph.loaders.files import text
from guildgraph.model.errors import InputError, LimitError, UsageError
from guildgraph.model.limits import COLUMNS, FIELD_LENGTH, LINE_LENGTH
from support.reading import frame, load, read_presence, write

HEADER = "time,player,zone,level,note\n"
GOOD = "2008-04-12,a,Durotar,1,\n"


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("noon,b,Durotar,1,", "time 'noon' is not a time"),
        ("2008-04-12, ,Durotar,1,", "player is empty"),
        ("2008-04-12,b,Durotar,high,", "level 'high' is not a number"),
        ("2008-04-12,b,Durotar,1.5,", "level '1.5' is not a whole number"),
        ("2008-04-12,b,Duro", "expected 5 fields but found 3"),
        ("2008-04-12,b,Durotar,1,x,y", "expected 5 fields but found 6"),
        ('2008-04-12,b,Durotar,1,"oops', "a quote is not closed"),
        ("2008-04-12,7.65612E+16,Durotar,1,", "rounded as a number"),
        ("2008-04-12,\x1b[32mb,Durotar,1,", "colour codes"),
        ("2008-04-12,#N/A,Durotar,1,", "spreadsheet's error"),
        (f"2008-04-12,{'b' * (FIELD_LENGTH + 1)},Durotar,1,", "over the limit of 1,000"),
        (",,,,stray", "time is empty"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_row_is_named_by_its_true_line(tmp_path, row, reason):
    before = "Title\n\n" + HEADER + '2008-04-12,a,Durotar,1,"two\nlines"\n\n'
    path = write(tmp_path, before + row + "\n2008-04-12,c,Durotar,1,\n")
    with pytest.raises(InputError, match=rf"data\.csv, line 7: .*{reason}.*--skip-bad-rows"):
        frame(read_presence, path)
    trace, rows = load(read_presence, path, skip_bad_rows=True, rejects=tmp_path / "bad.csv")
    assert list(rows["player"]) == ["a", "c"]
    assert (trace.rows_read, trace.dropped) == (3, {"bad row": 1})
    assert list(pd.read_csv(trace.rejects)["line"]) == [7]


LINES = {
    GOOD: True,
    '"2008-04-12","a","Durotar","1","x, ""y"""\n': True,
    '2008-04-12,a,Durotar,1,"x\n\n# y,z"\n': True,
    "\n": None,
    "# a comment\n": None,
    "never,a,Durotar,1,\n": False,
    "2008-04-12,a\n": False,
}


@given(st.lists(st.sampled_from(list(LINES)), max_size=12), st.integers(1, 200))
def test_no_row_is_lost_or_misnumbered_wherever_blocks_end(tmp_path_factory, lines, block):
    folder = tmp_path_factory.mktemp("blocks")
    path = write(folder, HEADER + GOOD + "".join(lines))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text.blocks, "__defaults__", (block,))
        trace, _ = load(read_presence, path, skip_bad_rows=True, rejects=folder / "bad.csv")
    starts = [3 + "".join(lines[:n]).count("\n") for n in range(len(lines))]
    bad = [start for start, line in zip(starts, lines, strict=True) if LINES[line] is False]
    assert trace.rows_kept == 1 + sum(LINES[line] is True for line in lines)
    assert (list(pd.read_csv(trace.rejects)["line"]) if trace.rejects else []) == bad


def test_a_spreadsheets_error_is_no_comment(tmp_path):
    with pytest.raises(InputError, match="line 1: time '#REF!'"):
        frame(
            read_presence, write(tmp_path, "#REF!,a,A\n2008-04-12,b,A"), columns="time,player,zone"
        )


def test_two_stray_quotes_do_not_swallow_the_rows_between(tmp_path):
    stray = '2008-04-12,b,Durotar,1,"oops\n'
    with pytest.raises(InputError, match=r"line 2: a quote.*\n.*line 4: a quote"):
        frame(read_presence, write(tmp_path, HEADER + stray + GOOD + stray))


def test_rejects_are_saved_nearby_and_stay_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write(tmp_path, HEADER + GOOD + '=1+1,"b,c",Durotar,1,\n')
    trace, _ = load(read_presence, path, skip_bad_rows=True)
    assert trace.rejects.name == "data.rejects.csv"
    _, saved = csv.reader(trace.rejects.read_text().splitlines())
    assert saved[3] == '\'=1+1,"b,c",Durotar,1,'
    with pytest.raises(UsageError, match="--rejects"):
        frame(read_presence, path, skip_bad_rows=True, rejects=path)


def test_skipping_every_row_is_an_error(tmp_path):
    path = write(tmp_path, HEADER + "noon,b,Durotar,1,\n")
    with pytest.raises(InputError, match=r"line 2.*No row is good"):
        frame(read_presence, path, skip_bad_rows=True, rejects=tmp_path / "bad.csv")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", HEADER, "has no rows"),
        ("a.csv", "time,toon,zone\n", "no player column.*'toon'.*--map player="),
        ("a.csv", "time,player,zone,Player\n", "2 columns named 'player'"),
        ("a.csv", (HEADER + GOOD + "2008-04-12,Zoë,A,1,").encode("cp1252"), "--encoding"),
        ("a.csv", (HEADER + GOOD).encode("utf-16-le"), "--encoding"),
        ("a.csv.gz", gzip.compress((HEADER + GOOD * 999).encode())[:-5], "Truncated"),
        ("a.csv.gz", HEADER + GOOD, "cannot be read"),
        ("a.parquet", HEADER + GOOD, "cannot be read"),
        ("a.xlsx", HEADER + GOOD, "not a workbook"),
        ("a.graphml", "<graphml", "not valid"),
        ("a.zip", "PK", "Unpack"),
        (
            "a.jsonl",
            '{"time": "2008-04-12", "player": "a", "zone": "A"}\n{"ti',
            "line 2: not a JSON",
        ),
        ("a.jsonl", '{"time": "2008-04-12", "player": {"x": 1}, "zone": "A"}', "player.x"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gets_its_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        frame(read_presence, write(tmp_path, content, name))


def test_missing_sources_and_columns(tmp_path):
    read = partial(frame, read_presence)
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path / "nothing.csv")
    with pytest.raises(InputError, match="holds no files"):
        read(tmp_path)
    path = write(tmp_path, HEADER + GOOD)
    with pytest.raises(InputError, match="no column 'clan' for --map guild"):
        read(path, mapping={"guild": "clan"})
    with pytest.raises(UsageError, match="OURS=THEIRS"):
        read(path, mapping={"toon": "player"})


def test_an_endless_line_is_refused(tmp_path):
    endless = gzip.compress(HEADER.encode() + b"x" * 2 * LINE_LENGTH, 1)
    with pytest.raises(LimitError, match="line 2"):
        frame(read_presence, write(tmp_path, endless, "a.csv.gz"))


def test_too_many_columns_are_refused(tmp_path):
    with pytest.raises(LimitError, match="20,000 columns"):
        frame(read_presence, write(tmp_path, "," * COLUMNS + HEADER + GOOD))


def test_an_id_is_the_player_unless_it_numbers_the_rows(tmp_path):
    def rows(*ids):
        return write(tmp_path, "id,who,time,zone\n" + "".join(f"{n},a,2008-04-12,A\n" for n in ids))

    assert "--map player=" in load(read_presence, rows(7, 3, 4))[0].warnings[0]
    with pytest.raises(InputError, match=r"only numbers the rows.*--map player="):
        frame(read_presence, rows(1, 2, 3))
