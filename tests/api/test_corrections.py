"""Dropping and replacing loads, and what a load says when it clashes with earlier ones."""

import logging

import pandas as pd
import pytest

import guildgraph.api as gg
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


@pytest.mark.parametrize("cure", ["drop", "replace"])
def test_a_copy_in_another_time_zone_is_told_and_can_be_undone(world, caplog, cure):
    gg.load_presence(EVENING, world=f"{world}-right", timezone="Asia/Tokyo")
    gg.load_presence(EVENING, world=world, timezone="America/Denver")
    gg.load_presence(EVENING, world=world, timezone="Asia/Tokyo")
    assert "Load 1 holds the same rows, read with --timezone America/Denver" in warnings(caplog)
    if cure == "drop":
        gg.drop_load(1, world=world)
    else:
        gg.load_presence(EVENING, world=world, timezone="Asia/Tokyo", replace=True)
    assert_same(snapshot(world), snapshot(f"{world}-right"))


def test_other_rows_for_a_period_that_is_loaded_are_told(world, caplog):
    gg.load_interactions(messages(("01 10:00", 1), ("01 12:00", 1)), activity="mail", world=world)
    gg.load_interactions(messages(("01 12:00", 1), ("01 14:00", 1)), activity="mail", world=world)
    assert warnings(caplog) == ""
    gg.load_interactions(messages(("01 11:00", 1), ("01 13:00", 1)), activity="mail", world=world)
    assert "already cover this period" in warnings(caplog)


def test_a_smaller_count_is_told_and_replaces_only_its_period(world, caplog):
    first = messages(("01 09:00", 1), ("01 12:00", 500), ("01 15:00", 2))
    gg.load_interactions(first, activity="mail", world=world)
    gg.load_interactions(messages(("01 12:00", 5)), activity="mail", world=world)
    assert "'a' to 'b' has count 5 where it was 500" in warnings(caplog)
    assert [count for _, count in rows(world, COUNTS)] == [1, 500, 2]
    gg.load_interactions(messages(("01 12:00", 5)), activity="mail", world=world, replace=True)
    assert [count for _, count in rows(world, COUNTS)] == [1, 5, 2]
    gg.drop_load(3, world=world)
    assert [count for _, count in rows(world, COUNTS)] == [1, 500, 2]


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


def test_watching_takes_a_changed_file_as_a_correction_of_itself_alone(world, tmp_path):
    def watch(**files):
        for name, content in files.items():
            content.to_csv(tmp_path / f"{name}.csv", index=False)
        list(gg.watch(tmp_path, activity="mail", world=world, settle="1s", once=True))
        return [count for _, count in rows(world, COUNTS)]

    east, west = messages(("01 10:00", 500), ("01 14:00", 9)), messages(("01 12:00", 2))
    assert watch(east=east, west=west) == [500, 2, 9]
    assert watch(east=messages(("01 10:00", 5))) == [5, 2]
    assert watch(west=messages(("02 12:00", 7))) == [5, 2, 7]
    assert len(gg.loads(world=world)) == 4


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
