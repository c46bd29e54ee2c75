"""What a load says when it clashes with earlier ones, and replacing them."""

from functools import partial

import pandas as pd
import pytest

import guildgraph.api as gg
from support.corrections import EVENING, counts, hourly, messages, refused, warnings
from support.graph import assert_same, rows, snapshot
from support.samples import clique, frame

GUILDS = "MATCH (p:Player {world: $world})-[:MEMBER_OF]->(g) RETURN p.id, g.id ORDER BY p.id"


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


def test_a_stray_row_is_named(world, caplog, tmp_path):
    days = pd.concat(clique("abc", day) for day in range(1, 17))
    days.iloc[4, 2] = "1980-06-01 12:00"
    days.to_csv(tmp_path / "mail.csv", index=False)
    gg.load_interactions(tmp_path / "mail.csv", activity="mail", world=world)
    assert "mail.csv, line 6 is dated 1980-06-01T12:00:00Z" in warnings(caplog)
    gg.load_interactions(messages(("17 12:00", 1)), activity="mail", world=world)
    assert warnings(caplog) == ""
