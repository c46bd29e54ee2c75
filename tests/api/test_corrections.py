"""Dropping and replacing loads, and what a load says when it clashes with earlier ones."""

import logging
from contextlib import contextmanager
from functools import partial

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.engine.ingest.loading import Loader
from guildgraph.loaders.files.options import ReadOptions
from support.commands import call
from support.graph import assert_same, rows, snapshot
from support.interruptions import cut_short_until_done
from support.samples import clique, frame, presence

COUNTS = "MATCH (a {world: $world})-[r:INTERACTED]->(b) RETURN r.at, r.count ORDER BY r.at"
GUILDS = "MATCH (p:Player {world: $world})-[:MEMBER_OF]->(g) RETURN p.id, g.id ORDER BY p.id"
EVENING = presence(("abc", "Karazhan", "01-05 20:00", "01-05 21:00", "Larks"))


def messages(*dated_counts):
    dated = [(f"2024-01-{time}", "a", "b", count) for time, count in dated_counts]
    return frame("time source target count", *dated)


def warnings(caplog):
    found = [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]
    caplog.clear()
    return " ".join(found)


def counts(world):
    return [count for _, count in rows(world, COUNTS)]


@contextmanager
def refused(world, cause):
    before = snapshot(world), len(gg.loads(world=world))
    with pytest.raises(gg.InputError, match=f"{cause}.*--replace.*--add"):
        yield
    assert (snapshot(world), len(gg.loads(world=world))) == before


def test_a_copy_in_another_time_zone_is_refused_or_replaced_or_added(world):
    gg.load_presence(EVENING, world=f"{world}-right", timezone="Asia/Tokyo")
    gg.load_presence(EVENING, world=world, timezone="America/Denver")
    with refused(world, "Load 1 holds the same rows, read with --timezone America/Denver"):
        gg.load_presence(EVENING, world=world, timezone="Asia/Tokyo")
    gg.load_presence(EVENING, world=world, timezone="Asia/Tokyo", replace=True)
    assert_same(snapshot(world), snapshot(f"{world}-right"))
    gg.load_presence(EVENING, world=world, add=True)
    assert rows(world, "MATCH (s:Session {world: $world}) RETURN count(s)") == [[2]]


def test_a_smaller_count_is_refused_or_replaces_only_its_period_or_is_added(world):
    first = messages(("01 09:00", 1), ("01 12:00", 500), ("01 15:00", 2))
    load = partial(gg.load_interactions, activity="mail", world=world)
    load(first)
    with refused(world, "'a' to 'b' has count 5 where it was 500"):
        load(messages(("01 12:00", 5)))
    load(messages(("01 12:00", 5)), replace=True)
    assert counts(world) == [1, 5, 2]
    gg.drop_load(2, world=world)
    assert counts(world) == [1, 500, 2]
    for _ in range(2):
        load(messages(("01 12:00", 5), ("01 15:00", 2)), add=True)
        assert counts(world) == [1, 505, 2]
    gg.drop_load(1, world=world)
    assert counts(world) == [5, 2]


def hourly(*counts):
    """A row for each hour from 10:00 that has a count."""
    return messages(*((f"01 {10 + hour}:00", n) for hour, n in enumerate(counts) if n))


@pytest.mark.parametrize(
    ("one", "other", "together"),
    [
        ((1, 2), (0, 3, 1), [1, 3, 1]),
        ((1, 3), (0, 2, 1), [1, 3, 1]),
        ((1, 2), (1, 3, 1), [1, 3, 1]),
        ((1, 2, 1), (0, 1, 3, 1), [1, 2, 3, 1]),
        ((1, 0, 1), (0, 2, 0, 2), [1, 2, 1, 2]),
    ],
)
def test_exports_that_are_cut_or_interleaved_load_in_any_order(world, one, other, together):
    for name, parts in ((world, (one, other)), (f"{world}-back", (other, one))):
        for part in parts:
            gg.load_interactions(hourly(*part), activity="mail", world=name)
        assert counts(name) == together


@pytest.mark.parametrize(
    "correction", [(5, 9, 9), (9, 9, 5), (9, 50, 9), (5,), (0, 0, 5), (0, 5, 9), (0, 9, 5, 9)]
)
def test_a_correction_is_no_cut_edge(world, correction):
    gg.load_interactions(hourly(9, 9, 9), activity="mail", world=world)
    with refused(world, "where it was 9"):
        gg.load_interactions(hourly(*correction), activity="mail", world=world)


def test_other_corrections_that_would_count_twice_are_refused(world):
    gg.load_presence(EVENING, world=world)
    with refused(world, "has zone 'Durotar' where it was 'Karazhan'"):
        gg.load_presence(EVENING.assign(zone="Durotar"), world=world)
    misspelt = EVENING.assign(player=EVENING["player"].mask(EVENING.index == 4, "B"))
    with refused(world, "the same rows for this period, but for 2"):
        gg.load_presence(misspelt, world=world)


def test_a_session_that_an_export_cut_short_may_grow(world):
    def log(*sessions):
        parts = [
            (f"s{a}", p, f"2024-01-01 {a}:00", f"2024-01-01 {b}:00")
            for a, b in sessions
            for p in "ab"
        ]
        return frame("session player start end", *parts)

    load = partial(gg.load_sessions, activity="heist", world=world)
    load(log((10, 11), (12, 13)))
    load(log((12, 14), (15, 17)))
    ends = "MATCH (s:Session {world: $world}) RETURN s.end.hour ORDER BY s.end"
    assert rows(world, ends) == [[11], [14], [17]]
    with refused(world, "has end 2024-01-01T16:00:00Z"):
        load(log((12, 14), (15, 16)))


@pytest.mark.parametrize("mistyped", ["2001-01-04 12:00", "2024-01-01 23:00", "2031-01-03 12:00"])
def test_one_mistyped_date_does_not_replace_the_days_between(world, mistyped):
    for day in range(1, 6):
        gg.load_interactions(clique("ab", day), activity="mail", world=world)
    day = clique("abc", 4)
    day.loc[0, "time"] = mistyped
    with pytest.raises(gg.InputError, match=f"{mistyped[:10]}.*Nothing was replaced"):
        gg.load_interactions(day, activity="mail", world=world, replace=True)
    assert counts(world) == [1] * 5


@pytest.mark.parametrize("layout", ["members", "changes"])
def test_two_guilds_at_one_time_are_refused_or_replaced(world, layout):
    wrong, right = (frame("time player guild", ("2024-01-01", "a", g)) for g in ("Wrong", "Right"))
    gg.load_roster(wrong, world=world, layout=layout)
    with pytest.raises(gg.InputError, match=r"'Right'.*'Wrong'.*--replace"):
        gg.load_roster(right, world=world, layout=layout)
    assert len(gg.loads(world=world)) == 1
    gg.load_roster(right, world=world, layout=layout, replace=True)
    assert rows(world, GUILDS) == [["a", "Right"]]
    assert rows(world, "MATCH (g:Guild {world: $world}) RETURN g.id") == [["Right"]]


def test_replacing_sessions_spares_other_activities_and_the_next_file(world):
    def log(*sessions):
        parts = [
            (name, player, activity, f"2024-01-{start}", f"2024-01-{end}")
            for name, players, activity, start, end in sessions
            for player in players
        ]
        return frame("session player activity start end", *parts)

    others = (
        ("race", "ab", "race", "01 22:00", "01 23:00"),
        ("next", "cd", "heist", "02 00:10", "02 00:30"),
    )
    right = (
        ("s1", "ab", "heist", "01 21:00", "01 22:00"),
        ("s2", "ab", "heist", "01 23:30", "02 01:00"),
    )
    wrong = (
        ("s1", "abx", "heist", "01 21:00", "01 21:30"),
        ("s9", "xy", "heist", "01 23:00", "01 23:40"),
    )
    gg.load_sessions(log(others[0], *wrong), world=world)
    gg.load_sessions(log(others[1]), world=world)
    gg.load_sessions(log(*right), world=world, replace=True)
    gg.load_sessions(log(*others, *right), world=f"{world}-right")
    assert_same(snapshot(world), snapshot(f"{world}-right"))


def test_an_attribute_goes_when_emptied_or_dropped_and_uncovers_what_presence_said(world):
    found = "MATCH (p:Player {world: $world, id: 'a'}) RETURN p.skill, p.level, p.own"
    gg.load_presence(EVENING.assign(level=60), world=world)
    gg.load_players(frame("player skill level", ("a", 5, 70), ("z", 1, 1)), world=world)
    gg.query("MATCH (p:Player {world: $world}) SET p.own = 1", world=world, write=True)
    gg.load_players(frame("player skill", ("a", None), ("b", 2)), world=world)
    assert rows(world, found) == [[None, 70, 1]]
    gg.drop_load(3, world=world)
    assert rows(world, found) == [[5, 70, 1]]
    gg.drop_load(2, world=world)
    assert rows(world, found) == [[None, 60, 1]]
    assert gg.worlds(world=world).set_index("world").loc[world, "players"] == 3


def test_a_zone_table_and_a_stance_go_with_their_load(world):
    gg.load_presence(EVENING, world=world)
    gg.load_interactions(clique("ab", 5), activity="duels", world=world)
    before = snapshot(world)
    gg.load_presence(EVENING, world=world, zones=frame("zone activity", ("Karazhan", "heist")))
    gg.load_interactions(clique("ab", 5), activity="duels", world=world, stance="friendly")
    listed = gg.activities(world=world)[["activity", "stance"]]
    assert listed.to_numpy().tolist() == [["duels", "friendly"], ["heist", "friendly"]]
    gg.drop_load(3, world=world)
    gg.drop_load(4, world=world)
    assert_same(snapshot(world), before)


def test_a_stance_is_told_and_holds_until_the_next_word_on_it(world, capsys, tmp_path):
    clique("ab", 1).to_csv(file := tmp_path / "sieges.csv", index=False)
    load = ["load", "interactions", file, "--activity", "sieges", "--world", world]
    assert "Stance: friendly for 'sieges'" in call(capsys, *load).err
    call(capsys, "activities", "set", "sieges", "--stance", "hostile", "--world", world)
    assert "Stance: hostile for 'sieges'" in call(capsys, *load).err
    assert "Stance: friendly for 'sieges'" in call(capsys, *load, "--stance", "friendly").err
    gg.drop_load(2, world=world)
    assert (
        "sieges,hostile"
        in call(capsys, "activities", "list", "--world", world, "--format", "csv").out
    )


def test_a_drop_erases_the_results_that_knew_the_load_and_redoes_only_later_windows(world):
    days = pd.concat(clique("abcd", day) for day in range(1, 7))
    gg.load_interactions(days, activity="mail", world=world)
    gg.load_roster(frame("player guild", ("a", "Larks")), world=world)
    gg.predict(world=world)
    gg.detect(world=world, window="1d")
    before = snapshot(world)
    gg.load_interactions(clique("axy", 5), activity="mail", world=world)
    gg.detect(world=world, window="1d")
    gg.drop_load(3, world=world)
    assert rows(world, "MATCH (r:Run {world: $world}) RETURN r.outdated_from") == [["01-05 12:00"]]
    gg.detect(world=world, window="1d")
    assert_same(snapshot(world), before)
    gg.drop_load(2, world=world)
    assert not any("predicted" in properties for _, properties in snapshot(world))


def test_loads_are_listed_once_and_dropped_by_number(world, capsys, tmp_path):
    clique("abc", 1).to_csv(file := tmp_path / "mail.csv", index=False)
    for _ in range(2):
        assert gg.load_interactions(file, activity="mail", world=world).loc[0, "load"] == 1
    (listed,) = gg.loads(world=world).to_dict("records")
    assert list(listed.values())[:5] == [1, "interactions", "mail", [str(file)], 3]
    assert list(listed)[5:] == ["start", "end", "loaded_at"]
    assert "no load 7" in call(capsys, "loads", "drop", 7, "--world", world, "--yes").err
    assert call(capsys, "loads", "drop", 1, "--world", world, "--yes").status == 0
    assert call(capsys, "loads", "list", "--world", world, "--format", "json").out == "[]\n"
    assert not snapshot(world)


def test_a_stray_row_is_named(world, caplog, tmp_path):
    days = pd.concat(clique("abc", day) for day in range(1, 17))
    days.iloc[4, 2] = "1980-06-01 12:00"
    days.to_csv(tmp_path / "mail.csv", index=False)
    gg.load_interactions(tmp_path / "mail.csv", activity="mail", world=world)
    assert "mail.csv, line 6 is dated 1980-06-01T12:00:00Z" in warnings(caplog)
    gg.load_interactions(messages(("17 12:00", 1)), activity="mail", world=world)
    assert warnings(caplog) == ""


def load_versions(world, file, *versions):
    """As `update` loads them."""
    loader = Loader(world, "interactions", ReadOptions(), "same files", activity="mail")
    for version in versions:
        version.to_csv(file, index=False)
        loader.load(file, dry_run=False)


def days(*counts):
    """Three rows for each day of January that has a count."""
    hours = ("08:00", "12:00", "16:00")
    return messages(*((f"0{d} {h}", n) for d, n in enumerate(counts, 1) for h in hours if n))


STRAY = messages(("01 00:00", 7)).assign(time="2001-01-01 00:00")
LATE = messages(("01 09:00", 7))
LATER = days(1, 2).replace(":00", ":30", regex=True)


@pytest.mark.parametrize(
    ("versions", "expected"),
    [
        pytest.param([days(1, 2, 3), days(0, 2, 3)], [days(1, 2, 3)], id="shortened"),
        pytest.param([days(1, 2, 9), days(0, 2, 3, 4)], [days(1, 2, 3, 4)], id="rolling"),
        pytest.param([days(1, 9), days(1, 2, 3)], [days(1, 2, 3)], id="grown"),
        pytest.param([days(9, 2, 3), days(1, 0, 3)], [days(1, 0, 3)], id="corrected"),
        pytest.param([days(9, 2), days(1)], [days(1)], id="cut back"),
        pytest.param([days(1, 2), LATER], [LATER], id="every time corrected"),
        pytest.param([pd.concat([STRAY, days(1)]), days(1)], [days(1)], id="stray mended"),
        pytest.param(
            [days(1, 2), pd.concat([LATE, days(0, 0, 3)])], [days(1, 2, 3), LATE], id="late"
        ),
        pytest.param(
            [days(1, 2), pd.concat([STRAY, days(0, 2, 3)])], [STRAY, days(1, 2, 3)], id="stray"
        ),
    ],
)
def test_a_file_s_new_version_corrects_what_it_speaks_for(world, tmp_path, versions, expected):
    load_versions(world, tmp_path / "mail.csv", *versions)
    wanted = pd.concat(expected).sort_values("time")
    assert rows(world, COUNTS) == [
        [t[5:], n] for t, n in zip(wanted["time"], wanted["count"], strict=True)
    ]


def test_a_new_version_spares_other_files_and_a_cut_first_second(world, tmp_path):
    load_versions(world, tmp_path / "west.csv", messages(("01 10:30", 7)))
    load_versions(world, tmp_path / "east.csv", hourly(1, 3, 500), hourly(0, 1, 5, 2))
    assert counts(world) == [1, 7, 3, 5, 2]
    load_versions(world, tmp_path / "next.csv", hourly(0, 3, 6, 2, 1))
    assert counts(world) == [1, 7, 3, 6, 2, 1]
    load_versions(world, tmp_path / "older.csv", hourly(1, 2, 4))
    assert counts(world) == [1, 7, 3, 6, 2, 1]
    with refused(world, "count 4 where it was 6"):
        load_versions(world, tmp_path / "mended.csv", hourly(0, 3, 4, 2, 1))


def test_one_file_is_one_file_by_any_path(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to(tmp_path)
    days(1, 2).to_csv("mail.csv", index=False)
    gg.load_interactions("mail.csv", activity="mail", world=world)
    days(1).to_csv("mail.csv", index=False)
    with refused(world, r"3 row\(s\) that its file no longer has"):
        gg.load_interactions("link/mail.csv", activity="mail", world=world)
    load_versions(world, tmp_path / "mail.csv", days(5))
    assert counts(world) == [5] * 3


def test_users_own_properties_return_with_replaced_rows(world):
    def load(players, **options):
        gg.load_presence(
            presence((players, "Karazhan", "01-05 20:00", "01-05 21:00", players)), **options
        )
        gg.load_interactions(clique(players, 5), activity="mail", **options)
        added = clique(players, 5).assign(event="add")
        gg.load_interactions(added, activity="friends", layout="changes", **options)

    load("abc", world=world)
    annotate = """
    MATCH (p:Player {world: $world})-[r]->(other)
    SET r.note = [p.id, type(r)], p.note = p.id, other.seen = date('2024-02-01')
    """
    gg.query(annotate, world=world, write=True)
    before = snapshot(world)
    load("xyz", world=world, replace=True)
    assert not any("note" in properties for _, properties in snapshot(world))
    for number in (4, 5, 6):
        gg.drop_load(number, world=world)
    assert_same(snapshot(world), before)
    assert rows(world, "MATCH (s:SavedProperties {world: $world}) RETURN count(s)") == [[0]]


def test_users_own_data_stays_on_what_survives_a_rebuild(world, caplog):
    late = presence(
        ("d", "Karazhan", "01-05 20:00", "01-05 21:00"),
        ("a", "Durotar", "01-05 19:50", "01-05 19:50", "Larks"),
    )
    gg.load_presence(EVENING, world=world)
    gg.detect(world=world)
    annotate = """
    MATCH (n:Session|Community|OnlineDay {world: $world}) SET n.note = 'mine'
    CREATE (:Remark {world: $world})-[:ON]->(n)
    WITH count(*) AS nodes
    MATCH (:Player {world: $world, id: 'a'})-[r:PLAYED|MEMBER_OF]->() SET r.note = 'mine'
    """
    gg.query(annotate, world=world, write=True)
    gg.load_presence(late, world=world)
    gg.detect(world=world)
    nodes = """
    MATCH (:Remark {world: $world})-->(n {note: 'mine'})
    RETURN labels(n)[0] AS label, COUNT { (n)<--(:Player) } ORDER BY label
    """
    assert rows(world, nodes) == [["Community", 4], ["OnlineDay", 0], ["Session", 4]]
    assert rows(world, "MATCH (c:Community {world: $world})-[:FOUND_BY]->() RETURN c.note") == [
        ["mine"]
    ]
    noted = "MATCH (:Player {world: $world})-[r {note: 'mine'}]->() RETURN type(r) AS t ORDER BY t"
    assert rows(world, noted) == [["MEMBER_OF"], ["PLAYED"]]
    warnings(caplog)
    gg.drop_load(1, world=world)
    assert "session(s) that carried data of your own" in warnings(caplog)


@pytest.mark.parametrize("job", ["replace", "drop", "forget"])
def test_a_correction_that_is_cut_short_again_and_again_ends_like_any_other(world, job):
    late = presence(("abx", "Karazhan", "01-05 20:30", "01-05 20:50", "Owls"))
    corrections = {
        "replace": lambda name: gg.load_presence(late, world=name, replace=True),
        "drop": lambda name: gg.drop_load(2, world=name),
        "forget": lambda name: gg.forget("a", world=name),
    }
    for name in (world, f"{world}-calm"):
        gg.load_presence(EVENING, world=name)
        gg.load_presence(late.assign(player=late["player"].str.upper()), world=name)
    corrections[job](f"{world}-calm")
    assert cut_short_until_done(lambda: corrections[job](world)) > 3
    assert_same(snapshot(world), snapshot(f"{world}-calm"))
    listed = (gg.loads(world=name).drop(columns="loaded_at") for name in (world, f"{world}-calm"))
    pd.testing.assert_frame_equal(*listed)
