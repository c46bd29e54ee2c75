from collections import Counter
from functools import reduce

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from guildgraph.loaders.arrays import distinct
from guildgraph.loaders.kinds import KINDS
from support.reading import frame, read_interactions, read_players, read_roster, records

T = 1_259_643_600
times, ids = st.integers(T, T + 2), st.sampled_from(["7", "007", "é", "Z"])
guilds = st.sampled_from(["", "0", "G"])


def loads(**columns):
    rows = st.lists(st.fixed_dictionaries(columns), min_size=1, max_size=6)
    return st.lists(rows.map(pd.DataFrame), min_size=2, max_size=3)


INTERACTIONS = loads(
    time=times, source=ids, target=st.sampled_from("ab"), count=st.sampled_from([0.25, 1, 3])
)
LOADS = {
    "presence": loads(
        time=times, player=ids, zone=ids, guild=guilds, level=st.sampled_from(["", "9", "10"])
    ),
    "sessions": loads(
        session=ids, player=ids, activity=st.just("raid"), start=times, end=st.just(T + 9)
    ),
    "interactions": INTERACTIONS,
}


@pytest.mark.parametrize("kind", LOADS)
@given(data=st.data())
def test_loads_in_any_order_equal_one_load_of_all(kind, data):
    reader, merged = KINDS[kind].read, KINDS[kind].merge
    files = data.draw(LOADS[kind])
    days = data.draw(st.permutations([frame(reader, file[::-1]) for file in files]))
    assert_frame_equal(reduce(merged, [*days, days[0]], None), frame(reader, files))


@given(INTERACTIONS)
def test_counts_against_the_rule_written_out(files):
    expected = Counter()
    for file in files:
        within = Counter()
        for *key, count in records(file, "time", "source", "target", "count"):
            within[tuple(key)] += count
        expected |= within
    rows = frame(read_interactions, files)
    assert records(rows) == sorted((*key, count) for key, count in expected.items())


def test_rows_with_many_distinct_values_keep_their_order():
    rows = pd.DataFrame({name: range(2000, 0, -1) for name in "abcdefg"})
    assert list(distinct(rows, list(rows))["g"]) == list(range(1, 2001))


def roster(layout=None, **columns):
    return frame(read_roster, pd.DataFrame(columns), layout)


def test_a_join_and_a_departure_in_one_second_are_both_kept_in_one_order():
    leave, join = (roster("changes", time=[T], player=["a"], guild=[name]) for name in ("", "G"))
    assert list(KINDS["roster"].merge(join, leave)["guild"]) == ["", "G"]
    assert_frame_equal(KINDS["roster"].merge(leave, join), KINDS["roster"].merge(join, leave))


def test_a_newer_undated_roster_wins_for_its_players():
    old, new = roster(player=["a", "b"], guild=["Z", "Z"]), roster(player=["a"], guild=[""])
    assert records(KINDS["roster"].merge(old, new), "player", "guild") == [("a", ""), ("b", "Z")]
    assert_frame_equal(KINDS["roster"].merge(old, old), old)


def players(**columns):
    return frame(read_players, pd.DataFrame(columns))


def test_newer_attributes_win_for_their_players_and_columns():
    old = players(player=["a", "b"], gold=[1, 2], role=["tank", "healer"], rank=[1, 2])
    new = players(player=["b", "c"], gold=[None, 0.5], age=[3, 4], rank=["x", "y"])
    expected = players(
        player=["a", "b", "c"],
        gold=[1, None, 0.5],
        role=["tank", "healer", None],
        age=[None, 3, 4],
        rank=["1", "x", "y"],
    )
    assert_frame_equal(KINDS["players"].merge(old, new), expected)
    assert_frame_equal(KINDS["players"].merge(expected, new), expected)
