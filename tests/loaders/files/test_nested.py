"""JSON as game APIs return it, and nested Parquet and frames."""

import gzip
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guildgraph.loaders.files import json_text, nested, text
from guildgraph.model.errors import InputError, LimitError
from guildgraph.model.limits import COLUMNS, NESTING
from support.reading import (
    frame,
    load,
    read_interactions,
    read_players,
    read_presence,
    read_roster,
    read_sessions,
    records,
    utc,
    write,
)

MEMBERS = [{"player": "ann", "clan": "Owls"}, {"player": "bob", "clan": "Owls"}]
OWLS = [("ann", "Owls"), ("bob", "Owls")]


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


DOCUMENTS = {
    "indented array": json.dumps(MEMBERS, indent=2),
    "array on one line": json.dumps(MEMBERS),
    "an object a line": "[\n" + ",\n".join(map(json.dumps, MEMBERS)) + "\n]",
    "bom and crlf": "\ufeff" + json.dumps(MEMBERS, indent=1).replace("\n", "\r\n"),
    "one after another": "".join(json.dumps(member, indent=2) for member in MEMBERS),
    "a page a line": lines(MEMBERS[:1], [], MEMBERS[1:]),
    "envelope": json.dumps({"items": MEMBERS, "paging": {"cursors": {}}, "errors": []}, indent=2),
    "deep envelope": json.dumps({"status": "ok", "data": {"result": MEMBERS}}),
    "clan outside": json.dumps({"Clan": "Owls", "Members": [{"Name": "ann"}, {"Name": "bob"}]}),
    "objects for both": json.dumps(
        {
            "guild": {"name": "Owls", "realm": {"id": 5}},
            "members": [{"character": {"name": name}, "rank": 1} for name in ("ann", "bob")],
        }
    ),
    "keyed by id": json.dumps({"data": {"41": MEMBERS[0], "42": MEMBERS[1]}}),
    "now an id and now an object": lines(MEMBERS[0], {"player": "bob", "clan": {"name": "Owls"}}),
    "wrapped lines": lines(*({"payload": member, "offset": 1} for member in MEMBERS)),
}


@pytest.mark.parametrize("way", DOCUMENTS)
@pytest.mark.parametrize("name", ["reply.json", "reply"])
def test_member_lists(tmp_path, way, name):
    rows = frame(read_roster, write(tmp_path, DOCUMENTS[way], name))
    assert records(rows, "player", "guild") == OWLS


def test_a_clan_whose_members_share_its_keys(tmp_path):
    reply = {
        "tag": "#C",
        "name": "Owls",
        "labels": [{"id": 1, "name": "Wars"}, {"id": 2, "name": "Games"}],
        "memberList": [{"tag": "#A", "name": "ann"}, {"tag": "#B", "name": "bob"}],
    }
    path = write(tmp_path, json.dumps(reply), "clan.json")
    rows = frame(read_roster, path, mapping={"player": "memberList.name", "guild": "name"})
    assert records(rows, "player", "guild") == OWLS
    with pytest.raises(InputError, match=r"no player column.*'memberList\.tag'"):
        frame(read_roster, path, mapping={"guild": "name"})


KILLS = [
    {
        "time": "2021-03-01T10:00:00Z",
        "attackers": [{"pilot": 1, "damage": 5}, {"pilot": 2, "damage": 7}],
        "victim": {"pilot": 9, "items": [{"count": 30}, {"count": 40}]},
    },
    {"time": "2021-03-01T11:00:00Z", "attackers": [], "victim": {"pilot": 8, "items": []}},
]
SAVE = {
    "kills.jsonl": lambda path: path.write_text(lines(*KILLS)),
    "kills.json.gz": lambda path: path.write_bytes(gzip.compress(json.dumps(KILLS).encode())),
    "kills.json": lambda path: path.write_text(json.dumps({"kills": KILLS}, indent=2)),
    "kills.parquet": lambda path: pq.write_table(pa.Table.from_pylist(KILLS), path),
}


@pytest.mark.parametrize("name", [*SAVE, "frame"])
@pytest.mark.parametrize("source", ["attackers.pilot", "Attackers[].Pilot"])
def test_a_list_gives_a_row_for_each_item(tmp_path, name, source):
    if name in SAVE:
        SAVE[name](tmp_path / name)
    trace, rows = load(
        read_interactions,
        tmp_path / name if name in SAVE else pd.DataFrame(KILLS),
        mapping={"source": source, "target": "victim.pilot"},
    )
    time = utc("2021-03-01 10:00")
    assert records(rows, "time", "source", "target", "count") == [
        (time, "1", "9", 1),
        (time, "2", "9", 1),
    ]
    assert trace.dropped == {"empty list": 1}


def pairs(folder, content, **mapping):
    trace, rows = load(read_interactions, write(folder, content, "a.jsonl"), mapping=mapping)
    return trace, records(rows, "source", "target", "count")


def test_a_lone_value_counts_as_a_list_of_one(tmp_path):
    content = lines({"id": "a", "friends": "b"}, {"id": "c", "friends": ["a", "b"]})
    _, found = pairs(tmp_path, content, source="id", target="friends")
    assert found == [("a", "b", 1), ("c", "a", 1), ("c", "b", 1)]


def test_two_lists_are_paired_in_every_way_and_that_is_said(tmp_path, monkeypatch):
    content = lines(*({"from": [f"a{n}", f"b{n}"], "to": ["x", "y"]} for n in range(5)))
    trace, found = pairs(tmp_path, content)
    assert len(found) == 20
    assert "paired in every way" in trace.files[0].notes[0]
    monkeypatch.setattr(nested, "PAIRED_ROWS", 4)
    assert pairs(tmp_path, content)[1] == found


def test_an_inner_key_does_not_become_an_optional_field(tmp_path):
    _, found = pairs(tmp_path, lines({"from": "a", "to": "b", "item": {"weight": 30}}))
    assert found == [("a", "b", 1)]


SEEN = {"time": "2021-03-01", "player": "ann", "zone": "Keep"}


def test_an_optional_field_may_be_missing_from_its_list_or_object(tmp_path):
    content = lines(SEEN | {"clans": [{"tag": "O"}]}, SEEN | {"player": "bob", "clans": []})
    rows = frame(read_presence, write(tmp_path, content, "a.jsonl"), mapping={"guild": "clans.tag"})
    assert records(rows, "player", "guild") == [("ann", "O"), ("bob", "")]
    path = write(tmp_path, lines(SEEN | {"clan": None}), "b.jsonl")
    assert list(frame(read_presence, path, mapping={"guild": "clan.tag"})["guild"]) == [""]


def test_an_ignored_object_that_is_named_like_a_field_is_told(tmp_path):
    trace, _ = load(read_presence, write(tmp_path, lines(SEEN | {"clan": {"tag": 1}}), "a.jsonl"))
    assert any("'clan.tag'" in warning for warning in trace.warnings)


def test_an_outer_list_that_is_named_like_a_field_is_told(tmp_path):
    content = lines({"time": SEEN["time"], "clans": [{"tag": "O", "online": [SEEN]}]})
    trace, _ = load(read_presence, write(tmp_path, content, "a.jsonl"))
    assert any("'clans.tag'" in warning for warning in trace.warnings)


def battles(count, key="p{}".format):
    sides = [{key(n): {"id": n} for n in (2 * at, 2 * at + 1)} for at in range(count)]
    return [{"id": at, "time": "2021-03-01", "players": each} for at, each in enumerate(sides)]


@pytest.mark.parametrize("count", [1, 300])
@pytest.mark.parametrize("key", [str, "p{}".format])
@pytest.mark.parametrize("way", ["array", "lines", "envelope", "frame"])
def test_a_path_means_the_same_however_many_keys_there_are(tmp_path, count, key, way):
    found = battles(count, key)
    content = (
        lines(*found)
        if way == "lines"
        else json.dumps({"all": found} if way == "envelope" else found)
    )
    source = pd.DataFrame(found) if way == "frame" else write(tmp_path, content, "a.json")
    for path, name in (("players.value.id", str), ("players.key", key)):
        rows = frame(read_sessions, source, activity="x", mapping={"session": "id", "player": path})
        assert set(records(rows, "session", "player")) == {
            (str(n // 2), name(n)) for n in range(2 * count)
        }


def test_keys_that_are_always_null_or_odd_change_nothing(tmp_path):
    kill = {
        "from": [{"ship": None, "id": n} for n in "ab"],
        "to": "c",
        "": 1,
        'it\'s "x"': "\ud83d",
    }
    assert pairs(tmp_path, lines(*[kill] * 400))[1] == [("a", "c", 400), ("b", "c", 400)]


def test_ids_that_differ_only_by_case_are_different_keys(tmp_path):
    content = lines({"id": "a", "friends": {"Bo": 1, "bo": 2}})
    _, found = pairs(tmp_path, content, source="id", target="friends.key")
    assert found == [("a", "Bo", 1), ("a", "bo", 1)]


@pytest.mark.parametrize("late", [{"count": 2.5}, {"count": 2.5, "to": ["007"]}])
def test_a_late_key_or_type_is_not_lost(tmp_path, monkeypatch, late):
    monkeypatch.setattr(text.blocks, "__defaults__", (4000,))
    usual = {"from": 1, "to": 2, "count": 1}
    _, found = pairs(tmp_path, lines(*[usual] * 500, usual | {"from": "x"} | late))
    assert found == [("1", "2", 500), ("x", late.get("to", ["2"])[0], 2.5)]


def test_text_in_json_is_not_respelled(tmp_path):
    ids = ["0C1D2E3F-1111-4222-8333-444455556666", "NULL"]
    content = lines({"from": ids[0], "to": ids[1]})
    assert pairs(tmp_path, content)[1] == [(*ids, 1)]
    rows = frame(read_roster, write(tmp_path, '{"player": "a", "guild": NaN}', "a.jsonl"))
    assert list(rows["guild"]) == [""]


@pytest.mark.parametrize(
    ("match", "mapping", "message"),
    [
        (
            {"teams": [{"colour": "red", "players": ["a"]}]},
            {"player": "teams.players"},
            "side=PATH",
        ),
        (
            {"teams": [{"colour": "red"}], "players": ["a"]},
            {"player": "players", "side": "teams.colour"},
            "separate lists",
        ),
        ({"name": "Final", "players": [{"tag": "a"}], "n": 1}, {}, "more than one 'name'"),
    ],
)
def test_a_match_is_not_misread(tmp_path, match, mapping, message):
    path = write(tmp_path, lines(match | {"match": 1, "time": "2021-03-01"}), "a.jsonl")
    with pytest.raises(InputError, match=message):
        frame(read_sessions, path, activity="x", mapping=mapping)


def test_a_path_may_pick_one_item(tmp_path):
    content = lines({"duel": [{"id": "a"}, {"id": "b"}]}, {"duel": [{"id": "c"}, {"id": "a"}]})
    _, found = pairs(tmp_path, content, source="duel.0.id", target="duel[1].id")
    assert found == [("a", "b", 1), ("c", "a", 1)]


def test_a_path_into_json_that_is_text_points_to_sql(tmp_path):
    with pytest.raises(InputError, match="If 'body' holds JSON as text, use --sql"):
        pairs(tmp_path, lines({"body": '{"by": 1}', "to": 2}), source="body.by")


def test_a_path_may_lead_into_a_parquet_map(tmp_path):
    values = pa.array([[("by", "a"), ("on", "b")]], pa.map_(pa.string(), pa.string()))
    pq.write_table(pa.table({"params": values}), tmp_path / "a.parquet")
    mapping = {"source": "params.by", "target": "params.on"}
    rows = frame(read_interactions, tmp_path / "a.parquet", mapping=mapping)
    assert records(rows, "source", "target") == [("a", "b")]


def test_attributes_come_from_objects_but_not_from_lists(tmp_path):
    players = [{"player": "ann", "stats": {"wins": 3}, "paid": True, "badges": [1, 2]}]
    trace, rows = load(read_players, write(tmp_path, json.dumps(players), "a.json"))
    assert rows.to_dict("records") == [{"player": "ann", "paid": "True", "stats.wins": 3}]
    assert "'badges' is left out" in trace.warnings[0]


def test_a_description_beside_the_data_is_passed_over(tmp_path):
    write(tmp_path, json.dumps(MEMBERS), "members.json")
    write(tmp_path, json.dumps({"name": "export", "rows": 2}, indent=2), "about.json")
    trace, rows = load(read_roster, tmp_path)
    assert records(rows, "player", "guild") == OWLS
    assert "about.json" in trace.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(MEMBERS, indent=1)[:-20], "cut short or is not valid JSON.*line"),
        (json.dumps(MEMBERS)[:-1], "cut short"),
        (json.dumps([MEMBERS[0], 7]), "record 2: not a JSON object"),
        (json.dumps({"items": [*MEMBERS, {"clan": "Owls"}]}), "item 3: player is empty"),
        (lines(MEMBERS[0], {"Player": "bob", "clan": "Owls"}), "2 columns named 'player'"),
        ("[]", "holds no JSON objects"),
        ("<html>", "holds no JSON objects"),
    ],
    ids=range(7),
)
def test_bad_json_gets_its_place_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        frame(read_roster, write(tmp_path, content, "a.json"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a":' * (NESTING + 2) + "1" + "}" * (NESTING + 2), "levels deep"),
        ('{"a":' + "[" * 100_000, "levels deep"),
        ("{}\n" * 200 + '{"a":' + "[" * 100_000 + "]" * 100_000 + "}", "levels deep"),
        (lines({f"key{n}": 1 for n in range(COLUMNS + 1)}), "20,000 columns"),
        (lines(*({f"key{n}": 1} for n in range(15_000))), "If they are ids"),
        (lines({"from": list(range(1001)), "to": list(range(1001))}), "1,000,000 rows"),
    ],
    ids=range(6),
)
def test_limits(tmp_path, content, message):
    with pytest.raises(LimitError, match=message):
        frame(read_interactions, write(tmp_path, content, "a.json"))


def test_a_long_document_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(json_text, "DOCUMENT_LENGTH", 20)
    with pytest.raises(LimitError, match="Save it as JSON Lines"):
        frame(read_roster, write(tmp_path, json.dumps(MEMBERS), "a.json"))


IDS = st.sampled_from([1, -2, "007", "7", 12.0, 2**53 + 1, 2**64 - 1, 10**30, "é", "2021-03-01"])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.just("\ud83d") | IDS,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab1"), inner, max_size=2)
    ),
    max_leaves=4,
)
RECORDS = st.fixed_dictionaries(
    {"from": st.fixed_dictionaries({"id": IDS}), "to": st.lists(IDS, max_size=3)},
    optional={"extra": ANYTHING},
)


@given(st.lists(RECORDS | st.sampled_from(["", "{", "null"]), max_size=12), st.integers(1, 300))
def test_json_lines_read_as_plain_python_reads_them(tmp_path_factory, values, block):
    values = [{"from": {"id": 1}, "to": [2]}, *values]
    folder = tmp_path_factory.mktemp("json")
    content = "\n".join(each if isinstance(each, str) else json.dumps(each) for each in values)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text.blocks, "__defaults__", (block,))
        patch.setattr(json_text, "_FIRST_RECORDS", 1)
        trace, rows = load(
            read_interactions,
            write(folder, content, "a.jsonl"),
            skip_bad_rows=True,
            rejects=folder / "bad.csv",
        )
    expected = pd.Series(
        (str(each["from"]["id"]).removesuffix(".0"), str(target).removesuffix(".0"))
        for each in values
        if isinstance(each, dict)
        for target in each["to"]
    ).value_counts()
    found = {
        (source, target): n for source, target, n in records(rows, "source", "target", "count")
    }
    assert found == {pair: n for pair, n in expected.items() if pair[0] != pair[1]}
    bad = [at for at, each in enumerate(values, 1) if each in ("{", "null")]
    assert (list(pd.read_csv(trace.rejects)["line"]) if trace.rejects else []) == bad
