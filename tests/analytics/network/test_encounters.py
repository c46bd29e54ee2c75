"""Ties from sessions, and the window that slides over them."""

import tracemalloc
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guildgraph.analytics.network.encounters import Encounters, total_ties
from guildgraph.analytics.network.lift import reunions
from guildgraph.analytics.network.network import Layer
from guildgraph.analytics.network.sliding import SlidingWindow
from guildgraph.analytics.scores import ami
from guildgraph.model.ties import UNIT, Ties
from guildgraph.model.time import Period


def sessions(stays):
    """From rows of run, player, start and end."""
    return Encounters.of_sessions(*np.array(stays, np.int64).reshape(-1, 4).T)


def weights(ties):
    sums = Counter()
    for a, b, weight in zip(ties.source, ties.target, ties.weight, strict=True):
        sums[min(a, b), max(a, b)] += weight
    return {pair: weight / UNIT for pair, weight in sums.items() if weight}


def test_a_tie_weighs_minutes_together_and_dates_from_the_sessions_last_second():
    stayer, leaver, replacement = (7, 0, 0, 3600), (7, 1, 0, 1200), (7, 2, 1200, 3600)
    met = sessions([stayer, leaver, replacement])
    assert set(met.stays.time) == {3599}
    # There were never more than two at once, so there is nothing to discount.
    for discounted in (False, True):
        assert weights(met.total(discounted=discounted)) == {(0, 1): 20, (0, 2): 40}


def test_an_hour_is_shared_among_all_who_were_there_even_if_only_some_are_chosen():
    met = sessions([(0, player, 0, 3600) for player in range(201)]).among(np.arange(201) < 2)
    assert weights(met.total(discounted=True)) == {(0, 1): 0.3}


def test_an_uncertain_session_shares_its_weight():
    met = Encounters.of_sessions([0] * 9, range(9), [0] * 9, [3600] * 9, certainty=[0.5] * 9)
    assert set(weights(met.total(discounted=False)).values()) == {30}
    assert set(weights(met.total(discounted=True)).values()) == {7.5}


def battles(sides, seed=0, guilds=12, size=8):
    """Sessions of `sides` guilds each, in which a guild fights only those next to it in number."""
    rng, guild = np.random.default_rng(seed), np.repeat(np.arange(guilds), size)
    met = [
        (first + np.arange(sides) * apart) % guilds for first in range(guilds) for apart in (1, 2)
    ]
    return guild, sessions(
        [
            (run, player, run * 600, run * 600 + 300)
            for run, those in enumerate(met)
            for player in np.flatnonzero(np.isin(guild, those))
            if rng.random() < 0.9
        ]
    )


def test_foes_who_share_sessions_are_told_apart():
    guild, met = battles(sides=2)
    layer = Layer("battle", pd.Index([f"{x:02}" for x in range(len(guild))]), [met], "minutes")
    assert ami(guild, layer.communities) > 0.95
    ties = layer.discounted.toarray()
    assert ties[np.equal.outer(guild, guild)].sum() > 0.9 * ties.sum()


def test_sessions_of_one_team_keep_their_minutes():
    guild, met = battles(sides=1)
    found = total_ties([met], len(guild), "minutes", discounted=True)
    assert weights(found) == weights(met.total(discounted=True))


def test_a_lobby_that_thousands_pass_through_costs_only_its_meetings():
    stays = [(0, player, player, player + 2) for player in range(100_000)]
    assert len(sessions(stays).total(discounted=True)) == 99_999


def test_memory_follows_the_pairs_and_not_how_often_they_meet():
    sessions([(0, 0, 0, 1), (0, 1, 0, 1)]).total(discounted=True)
    met = sessions([(run, player, run, run + 60) for run in range(100) for player in range(1000)])
    tracemalloc.start()
    ties = met.total(discounted=True)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(ties) == 499_500
    assert peak < 100 * len(ties)


small = st.integers(0, 5)
stays = st.lists(st.tuples(st.integers(-2, 2), small, small, small), max_size=40).map(
    lambda rows: [(run, player, at * 60, (at + length) * 60) for run, player, at, length in rows]
)


@given(stays, st.booleans())
def test_agrees_with_counting_minute_by_minute(stays, discounted):
    expected = Counter()
    for run in range(-2, 3):
        for second in range(0, 600, 60):
            present = sorted(p for r, p, start, end in stays if r == run and start <= second < end)
            for a, b in combinations(present, 2):
                if a != b:
                    expected[a, b] += 1 / (len(present) - 1) if discounted else 1
    found = weights(sessions(stays).total(discounted=discounted))
    assert found == pytest.approx(dict(expected), rel=0.01)


@given(stays)
def test_reunions_agree_with_counting_session_by_session(stays):
    met = sessions(stays)
    ties, attendance = met.total(discounted=True), met.stays.attendance(6)
    came = attendance.toarray()
    found, expected = np.zeros((2, 6, 6))
    for there in came.T:
        again = (came @ came.T - 1) * np.outer(there, there) * (1 - np.eye(6))
        found += again
        expected += np.outer(again.sum(1), again.sum(1)) / max(again.sum(), 1)
    if len(ties):
        pair = ties.source, ties.target
        assert np.allclose(reunions(ties, attendance), [found[pair], expected[pair]], atol=0.02)


@given(
    stays,
    st.lists(st.integers(0, 600), max_size=30),
    st.tuples(st.integers(30, 200), st.integers(30, 200)),
    st.sampled_from(["interactions", "minutes", "relative"]),
)
def test_the_changes_add_up_to_each_window(stays, times, shape, unit):
    rows = np.arange(len(times))
    mail = Encounters(
        np.sort(np.array(times, np.int64)), Ties.counted(rows % 5, rows * 0 + 5, rows)
    )
    activities, (length, step) = [sessions(stays), mail], shape
    if unit == "interactions":
        activities[0] = mail
    sliding, changes, taken = SlidingWindow(2, 6, unit), [], 0
    for start in range(0, 600, step):
        window = Period(start, start + length)
        sliding.extend([each.during(Period(taken, window.end + 3)) for each in activities])
        taken = window.end + 3
        changes.append(sliding.move_to(window))
        whole = total_ties([each.during(window) for each in activities], 6, unit, discounted=True)
        assert weights(Ties.join(changes)) == weights(whole)
