import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from guildgraph.analytics.network.session_ties import session_ties
from guildgraph.model.ties import UNIT


def ties_of(stays):
    time, ties = session_ties(*np.array(stays, np.int64).reshape(-1, 4).T)
    low, high = np.sort([ties.source, ties.target], axis=0)
    return sorted(zip(time, low, high, ties.weight, strict=True))


def test_a_tie_weighs_minutes_together_and_dates_from_the_sessions_last_second():
    stayer, leaver, replacement = (7, 0, 0, 3600), (7, 1, 0, 1200), (7, 2, 1200, 3600)
    assert ties_of([stayer, leaver, replacement]) == [
        (3599, 0, 1, 20 * UNIT),
        (3599, 0, 2, 40 * UNIT),
    ]


def test_a_lobby_that_thousands_pass_through_costs_only_its_meetings():
    stays = [(0, player, player, player + 2) for player in range(100_000)]
    assert len(ties_of(stays)) == 99_999


small = st.integers(0, 5)


@given(st.lists(st.tuples(st.integers(-2, 2), small, small, small), max_size=40))
def test_agrees_with_comparing_every_pair(rows):
    stays = [(run, player, at * 60, (at + length) * 60) for run, player, at, length in rows]
    expected = []
    for (run, a, *one), (other_run, b, *other) in itertools.combinations(stays, 2):
        minutes = (min(one[1], other[1]) - max(one[0], other[0])) // 60
        if run == other_run and a != b and minutes > 0:
            last_second = max(stay[3] for stay in stays if stay[0] == run) - 1
            expected.append((last_second, min(a, b), max(a, b), minutes * UNIT))
    assert ties_of(stays) == sorted(expected)
