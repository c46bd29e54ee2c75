"""Sweeps, visits and time online, for each way in which traces keep time."""

import numpy as np
import pandas as pd
import pytest

from guildgraph.model.time import DAY, HOUR, MINUTE
from support.traces import EVENING, derived, groups, stay, team, watched

A, B = team("a", 5), team("b", 5)
MIDNIGHT = EVENING + 6 * HOUR


def two_parties(**clock):
    return (
        stay(A, "The Nexus", 2, 8, **clock)
        + stay(B, "The Nexus", 5, 12, **clock)
        + watched(0, 14, **clock)
    )


def minutes(frame):
    return ((frame[["start", "end"]] - EVENING) // MINUTE).to_numpy().tolist()


def test_no_rows_give_empty_tables():
    found = derived([])
    assert (len(found.played), len(found.online), len(found.observed)) == (0, 0, 0)


def test_three_sweeps_written_by_hand():
    found = derived(stay(["ann", "bob"], "Karazhan", 0, 3) + stay(["cy"], "Nagrand", 1, 2))
    assert found.played["player"].sort_values().tolist() == ["ann", "bob"]
    assert minutes(found.played) == [[0, 30]] * 2
    assert found.played["session"].nunique() == 1
    assert found.online["seconds"].tolist() == [1800, 1800, 600]
    assert minutes(found.observed) == [[0, 30]]


def test_one_slow_sweep_is_taken_to_stand_for_ten_minutes():
    rows = [(EVENING + 5 * n, f"p{n}", "Molten Core") for n in range(40)]
    found = derived([*rows, (EVENING + 30, "p0", "Molten Core")])
    assert minutes(found.played) == [[0, 10]] * 40


@pytest.mark.parametrize("interval", [10, MINUTE, 10 * MINUTE, HOUR])
def test_the_interval_comes_from_the_data(interval):
    rows = two_parties(interval=interval)
    found = derived(rows)
    assert set(found.intervals.values()) == {interval}
    assert groups(rows) == [A, B]
    assert found.online.groupby("player")["seconds"].sum()["a0"] == 6 * interval


def test_the_interval_may_change_between_days():
    found = derived(watched(0, 9) + watched(0, 9, interval=MINUTE, origin=EVENING + DAY))
    assert list(found.intervals.values()) == [10 * MINUTE, MINUTE]


def test_a_day_with_one_sweep_takes_the_interval_from_across_midnight():
    found = derived(stay(A, "The Nexus", 5, 7, interval=HOUR))
    assert list(found.intervals.values()) == [HOUR, HOUR]


@pytest.mark.parametrize("lasts", [60, 260, 480])
@pytest.mark.parametrize("origin", [EVENING, MIDNIGHT - 61 * MINUTE])
def test_a_sweep_is_not_an_instant(lasts, origin):
    random = np.random.default_rng(lasts)
    clock = {"interval": 630, "origin": origin}
    rows = two_parties(**clock) + stay(team("crowd", 60), "Nagrand", 0, 14, **clock)
    rows = [(time + random.integers(lasts), player, zone) for time, player, zone in rows]
    played = derived(rows).played
    assert groups(rows) == [A, B]
    assert len(played[["start", "end"]].drop_duplicates()) == 2


@pytest.mark.parametrize("others", [0, 30, 400])
@pytest.mark.parametrize("seed", range(3))
def test_players_may_each_keep_their_own_heartbeat(others, seed):
    random = np.random.default_rng(seed)
    stays = [(player, "The Nexus", 10, 50) for player in A]
    stays += [(player, "The Nexus", 25, 80) for player in B]
    stays += [(player, "Nagrand", 0, 90) for player in team("crowd", others)]
    rows = [
        (EVENING + minute * MINUTE + phase + random.integers(-1, 2), player, zone)
        for player, zone, first, end in stays
        for phase in [random.integers(60)]
        for minute in range(first, end)
    ]
    found = derived(rows)
    assert groups(rows) == [A, B]
    assert len(found.played) == 10
    assert len(found.observed) == 1
    online = found.online.set_index("player")["seconds"]
    assert online[A].to_numpy() == pytest.approx(40 * MINUTE, abs=2 * MINUTE)


def test_a_character_seen_twice_in_a_sweep_counts_once_where_it_was_last():
    rows = two_parties()
    twice = [(time + 5, player, zone) for time, player, zone in rows]
    pd.testing.assert_frame_equal(derived(rows + twice).online, derived(rows).online, atol=5)
    moved = derived([*rows, (EVENING + 70 * MINUTE + 5, "a0", "Dalaran")]).played
    assert minutes(moved[moved["player"] == "a0"]) == [[20, 70]]


@pytest.mark.parametrize("between", [[], stay(["ann"], "Deadwind Pass", 3, 4)])
def test_a_visit_survives_one_sweep_away(between):
    rows = stay(["ann"], "Karazhan", 0, 3) + between + stay(["ann"], "Karazhan", 4, 9)
    assert minutes(derived(rows + watched(0, 9)).played) == [[0, 90]]


def test_two_sweeps_away_or_another_instance_end_a_visit():
    rows = stay(["ann"], "Karazhan", 0, 3) + stay(["ann"], "Karazhan", 5, 7)
    rows += stay(["ann"], "Nagrand Arena", 7, 8) + stay(["ann"], "Karazhan", 8, 9)
    assert sorted(minutes(derived(rows).played)) == [[0, 30], [50, 70], [70, 80], [80, 90]]


def test_outages_are_neither_observed_nor_time_online():
    found = derived(watched(0, 6) + watched(30, 42))
    assert minutes(found.observed) == [[0, 60], [300, 360], [360, 420]]
    assert found.online["seconds"].tolist() == [2 * HOUR, HOUR]


def test_a_character_parked_for_days_is_cut_into_bounded_visits():
    played = derived(stay(["ann"], "Karazhan", 0, 3 * 144)).played
    lengths = played["end"] - played["start"]
    assert lengths.sum() == 3 * DAY
    assert lengths.max() <= 16 * HOUR


def test_the_kaggle_file_has_ten_minute_sweeps(real_data):
    file = pd.read_csv(real_data / "wowah/kaggle-2008-01-01.csv", skipinitialspace=True, dtype=str)
    time = pd.to_datetime(file["timestamp"], format="%m/%d/%y %H:%M:%S").dt.as_unit("s")
    found = derived(list(zip(time.astype("int64"), file["char"], file["zone"], strict=True)))
    (interval,) = found.intervals.values()
    assert interval == pytest.approx(10 * MINUTE, abs=MINUTE)
    assert np.diff(np.unique(found.played["start"])).min() > 9 * MINUTE
