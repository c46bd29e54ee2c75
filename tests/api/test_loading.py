from collections import Counter

import numpy as np
import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.engine.ingest import building
from support.graph import assert_same, rows, snapshot
from support.samples import clique, frame, presence

SESSIONS = """
MATCH (p:Player {world: $world})-[:PLAYED]->(s:Session)-[:OF]->(a:Activity)
WITH s, a, p ORDER BY p.id
RETURN a.name, s.zone, s.start, s.end, collect(p.id) ORDER BY s.start
"""
MEMBERSHIPS = """
MATCH (p:Player {world: $world})-[m:MEMBER_OF]->(g:Guild)
RETURN p.id, g.id, m.start, m.end ORDER BY p.id, m.start
"""
COUNTS = """
MATCH (a:Player {world: $world})-[r:INTERACTED]->(b) RETURN a.id, b.id, r.count ORDER BY a.id, b.id
"""
EVENING = presence(
    ("z", "Orgrimmar", "01-01 22:00", "01-02 02:00", "Traders"),
    ("abc", "Karazhan", "01-01 23:00", "01-02 00:50", "NA"),
    ("de", "Karazhan", "01-01 23:40", "01-02 01:30", ""),
    ("a", "Orgrimmar", "01-02 01:00", "01-02 01:20", "Traders"),
)


def test_presence_becomes_sessions_memberships_and_time_online(world):
    summary = gg.load_presence(EVENING, world=world).iloc[0]

    assert (summary["rows_kept"], summary["sweep_interval"], summary["gaps"]) == (88, "10m", 0)
    assert rows(world, SESSIONS) == [
        ["raid", "Karazhan", "01-01 23:00", "01-02 01:00", ["a", "b", "c"]],
        ["raid", "Karazhan", "01-01 23:40", "01-02 01:40", ["d", "e"]],
    ]
    assert rows(world, MEMBERSHIPS)[:3] == [
        ["a", "NA", "01-01 23:00", "01-02 01:00"],
        ["a", "Traders", "01-02 01:00", None],
        ["b", "NA", "01-01 23:00", None],
    ]
    online = "MATCH (p:Player {world: $world, id: 'a'}) RETURN p.seconds_online"
    assert rows(world, online) == [[150 * 60]]


def test_loading_again_changes_nothing(world):
    gg.load_presence(EVENING, world=world)
    before = snapshot(world)
    assert gg.load_presence(EVENING, world=world).loc[0, "days_changed"] == 0
    assert_same(snapshot(world), before)


def test_a_new_zone_table_applies_to_what_is_loaded_and_stays(world, caplog):
    gg.load_presence(EVENING, world=world)
    gg.detect(world=world)
    zones = frame("zone activity size", ("Karazhan", "heist", 8))
    gg.load_presence(EVENING[:1], world=world, zones=zones)
    gg.load_presence(EVENING[:2], world=world)

    assert [session[0] for session in rows(world, SESSIONS)] == ["heist", "heist"]
    assert not any("raid" in properties for _, properties in snapshot(world))
    assert "unknown zone(s) count as open world and tie nobody: Orgrimmar" in caplog.text


def test_gaps_are_reported(world, caplog):
    trace = presence(
        ("a", "Durotar", "01-01 10:00", "01-01 12:00"),
        ("a", "Durotar", "01-03 10:00", "01-03 12:00"),
    )
    assert gg.load_presence(trace, world=world).loc[0, "gaps"] == 1
    assert "2024-01-01T12:10:00Z to 2024-01-03T10:00:00Z" in caplog.text


def test_repeats_add_up_within_a_file_and_the_largest_count_wins_across_files(world):
    once = clique("ab", 1)
    gg.load_interactions([pd.concat([once] * 2), once], activity="mail", world=world)
    assert rows(world, COUNTS) == [["a", "b", 2]]


def test_dated_and_undated_ties_do_not_mix(world):
    gg.load_interactions(clique("ab", 1), activity="mail", world=world)
    with pytest.raises(gg.InputError, match="another --activity"):
        gg.load_interactions(clique("ab", 1).drop(columns="time"), activity="mail", world=world)


def test_a_dated_roster_is_a_full_snapshot_even_when_it_comes_late(world):
    columns = "time player guild"
    gg.load_roster(frame(columns, ("2024-01-01", "a", "G"), ("2024-01-03", "a", "G")), world=world)
    gg.load_roster(frame(columns, ("2024-01-02", "b", "G")), world=world)
    assert rows(world, MEMBERSHIPS) == [
        ["a", "G", "01-01 00:00", "01-02 00:00"],
        ["a", "G", "01-03 00:00", None],
        ["b", "G", "01-02 00:00", "01-03 00:00"],
    ]


def test_a_corrected_undated_roster_replaces_the_players_it_names(world):
    gg.load_roster(frame("player guild", ("a", "Typo"), ("b", "H")), world=world)
    gg.load_roster(frame("player guild", ("a", "G")), world=world)
    assert [row[:2] for row in rows(world, MEMBERSHIPS)] == [["a", "G"], ["b", "H"]]
    assert gg.worlds(world=world).set_index("world").loc[world, "guilds"] == 2


def test_logged_sessions_keep_their_ids_and_grow_across_files(world):
    columns = "session player activity start end"
    early = frame(columns, ("007", "a", "heist", "2024-01-01 23:00", "2024-01-01 23:50"))
    late = frame(columns, ("007", "b", "heist", "2024-01-01 23:10", "2024-01-02 01:00"))
    gg.load_sessions(early, world=world)
    gg.load_sessions(late, world=world)
    assert rows(world, SESSIONS) == [["heist", None, "01-01 23:00", "01-02 01:00", ["a", "b"]]]
    assert rows(world, "MATCH (s:Session {world: $world}) RETURN s.id") == [["007"]]


def test_attributes_become_properties_and_outrank_presence(world):
    gg.load_players(frame("player level mining", ("a", 70, 0.5)), world=world)
    gg.load_presence(EVENING.assign(level=range(1, 89)), world=world)
    found = "MATCH (p:Player {world: $world}) WHERE p.id IN ['a', 'z'] RETURN p.level, p.mining"
    assert sorted(rows(world, found)) == [[25, None], [70, 0.5]]


def test_bad_input_and_dry_runs_write_nothing(world):
    with pytest.raises(gg.InputError, match="zone"):
        gg.load_presence(EVENING.drop(columns="zone"), world=world)
    assert gg.load_presence(EVENING, world=world, dry_run=True).loc[0, "rows"] == 88
    assert not snapshot(world)


def test_a_crowd_past_the_limit_is_refused_before_anything_is_written(world):
    crowd = presence((map(str, range(50_000)), "Karazhan", "01-01 20:00", "01-01 20:00"))
    with pytest.raises(gg.LimitError, match="50,000 players"):
        gg.load_presence(crowd, world=world)
    assert not snapshot(world)


def test_a_load_cut_short_is_refused_by_readers_and_finished_by_any_load(world, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(building, "sync_memberships", interrupt)
        with pytest.raises(KeyboardInterrupt):
            gg.load_presence(EVENING, world=world)
    assert gg.worlds(world=world).set_index("world").loc[world, "state"] == "unfinished load"
    with pytest.raises(gg.BusyError, match=r"load .* has not finished"):
        gg.detect(world=world)

    gg.load_interactions(clique("ab", 1), activity="mail", world=world)
    assert len(rows(world, SESSIONS)) == 2
    assert len(rows(world, MEMBERSHIPS)) == 5


def test_dropping_a_world_leaves_others_and_strangers_alone(world):
    other = f"{world}-other"
    for name in (world, other):
        gg.load_presence(EVENING, world=name)
        gg.load_interactions(clique("abc", 1), activity="mail", world=name)
        gg.detect(world=name)
    before = snapshot(other)
    gg.query("CREATE (:Invoice {world: $world})", world=world, write=True)

    gg.drop_world(world)

    assert rows(world, "MATCH (n {world: $world}) RETURN labels(n)") == [[["Invoice"]]]
    assert_same(snapshot(other), before)
    with pytest.raises(gg.NoDataError, match="no world"):
        gg.drop_world(world)


def test_a_departure_logged_after_the_switch_ends_nothing_in_any_order(world):
    log = frame(
        "time player guild event",
        ("2024-01-01 12:00", "a", "G", "join"),
        ("2024-01-01 23:59", "a", "H", "join"),
        ("2024-01-02 00:00", "a", "G", "leave"),
    )
    for row in (2, 1, 0):
        gg.load_roster(log[row : row + 1], layout="changes", world=world)
    assert [row[1::2] for row in rows(world, MEMBERSHIPS)] == [["G", "01-01 23:59"], ["H", None]]


def test_a_busy_day_is_written_from_two_threads_and_pulled_apart_and_nothing_is_lost(world):
    random = np.random.default_rng(0)
    pairs = random.integers(300, size=(24_000, 2))
    mail = pd.DataFrame(pairs[pairs[:, 0] != pairs[:, 1]], columns=["source", "target"]).astype(str)
    mail["time"] = 1_704_067_200 + np.arange(len(mail)) * 7
    gg.load_interactions(mail, activity="mail", world=world)
    expected = Counter(map(frozenset, mail[["source", "target"]].to_numpy().tolist()))
    found = gg.graph(world=world).edges(data="weight")
    assert {frozenset(pair): weight for *pair, weight in found} == expected
