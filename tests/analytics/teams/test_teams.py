import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from guildgraph.analytics.network.encounters import Encounters
from guildgraph.analytics.network.network import Layer
from guildgraph.analytics.teams.clusters import most_similar, tally
from guildgraph.analytics.teams.find import find_teams
from guildgraph.analytics.teams.habits import is_fading
from guildgraph.model.time import DAY, HOUR, Period


def cores(groups, starts, certainty=1.0, **options):
    run = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    start = np.asarray(starts)[run]
    met = Encounters.of_sessions(run, np.concatenate(groups), start, start + HOUR, certainty)
    layer = Layer("raid", pd.Index([f"{n:03}" for n in range(300)]), [met], "minutes")
    found = find_teams(layer, pd.Series(None, layer.players), start.max(), **options).members
    core = found[found["role"] == "core"]
    return sorted(sorted(map(int, players)) for _, players in core.groupby("team")["player"])


@given(st.lists(st.tuples(st.integers(-1, 3), st.sets(st.integers(0, 7), min_size=1)), min_size=1))
def test_the_kernel_finds_the_greatest_cosine_with_the_others(rows):
    cluster = np.array([own for own, _ in rows], np.int32)
    dense = np.array([[player in players for player in range(8)] for _, players in rows], np.int64)
    totals = tally(csr_array(dense), cluster)
    for row, own, best in zip(
        dense, cluster, most_similar(csr_array(dense), totals, cluster, 0.4), strict=True
    ):
        others = [total - row * (number == own) for number, total in enumerate(totals.toarray())]
        cosines = [
            row @ each / np.sqrt(row @ row * (each @ each))
            if np.count_nonzero(row * each) > 1
            else 0
            for each in others
        ]
        highest = max(cosines, default=0)
        assert cosines[best] == pytest.approx(highest) if highest >= 0.4 else best == -1


@pytest.mark.parametrize("seed", range(3))
def test_teams_that_share_players_are_found_among_substitutes_and_strangers(seed):
    rng = np.random.default_rng(seed)
    planted = [np.arange(first, first + 10) for first in range(0, 70, 7)]
    groups = [
        np.where(rng.random(10) < 0.85, core, rng.integers(100, 300, 10)) for core in planted * 12
    ]
    groups += [rng.choice(300, 10, replace=False) for _ in range(150)]
    starts = rng.integers(1, 60, len(groups)) * DAY
    assert cores(groups, starts) == [core.tolist() for core in planted]


@pytest.mark.parametrize(("guild", "size"), [(30, 5), (15, 5), (20, 3), (20, 2)])
def test_random_groups_within_a_guild_are_no_teams(guild, size):
    rng = np.random.default_rng(0)
    groups = [guild * (n % 10) + rng.choice(guild, size, replace=False) for n in range(400)]
    assert len(cores(groups, rng.integers(1, 60, 400) * DAY)) <= 1


def test_trios_are_found_despite_stand_ins_and_many_matches_a_night():
    rng = np.random.default_rng(0)
    trios, groups, starts = np.arange(120).reshape(40, 3), [], []
    for day in range(21):
        for trio in trios[rng.random(40) < 0.4]:
            if rng.random() < 0.25:
                trio[rng.integers(3)] = rng.integers(120, 300)
            matches = rng.integers(1, 9)
            groups += [trio] * matches
            starts += [day * DAY + match * HOUR for match in range(1, matches + 1)]
    found = cores(groups, starts)
    assert sum(trio in found for trio in trios.tolist()) >= 38
    assert len(found) <= 41


def test_one_evening_across_midnight_is_one_meeting_and_a_crowd_can_be_left_out():
    assert cores([range(5)] * 4, DAY + HOUR * np.arange(22, 26)) == []
    assert cores([range(50)] * 2, [DAY, 2 * DAY]) == [list(range(50))]
    assert cores([range(50)] * 2, [DAY, 2 * DAY], max_size=40) == []
    assert cores([range(50)] * 2, [DAY, 2 * DAY], certainty=0.49) == []


def test_fading_is_a_fall_in_meetings_that_no_outage_explains():
    daily, weekly = DAY * np.arange(12), 7 * DAY * np.arange(8)
    assert not is_fading(daily, 12 * DAY, [])
    assert is_fading(daily, 20 * DAY, [])
    assert not is_fading(daily, 20 * DAY, [Period(12 * DAY, 20 * DAY)])
    assert not is_fading(weekly, 60 * DAY, [])
    assert is_fading(weekly, 71 * DAY, [])


@pytest.mark.parametrize("rate", [0.15, 0.4, 0.8])
def test_steady_teams_are_seldom_called_fading(rate):
    met = np.random.default_rng(0).random((300, 35)) < rate
    fading = [is_fading(np.flatnonzero(x) * DAY, 35 * DAY, []) for x in met if x.any()]
    assert np.mean(fading) <= 0.04
