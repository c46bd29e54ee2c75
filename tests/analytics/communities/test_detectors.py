"""What every method of detection promises."""

from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from guildgraph.analytics.communities.options import METHODS
from guildgraph.analytics.scores import modularity, nmi
from guildgraph.model.ties import Ties
from support.changes import PLAYERS, churn, histories, parts, replay, ties_of, tracker_of

pytestmark = pytest.mark.parametrize("method", METHODS)

MANY = [f"p{number:02}" for number in range(96)]


def clique(members, weight=1):
    return ties_of((a, b, weight) for a, b in combinations(members, 2))


def options_of(method, seed):
    """By turns: the defaults, a cap that most groups pass, time together, and a resolution."""
    resolution = None if method == "pang-chen" else 2
    minutes = {"unit": "minutes"}
    return [{}, {"max_size": 9}, minutes, minutes | {"max_size": 20}, {"resolution": resolution}][
        seed
    ]


def assert_sound(history, players, method, **options):
    tracker, told = tracker_of(players, method, **options), np.full(len(players), -1)
    for window, (change, graph) in enumerate(replay(history)):
        step = tracker.update(change, window)
        assert step.converged
        assert (told[step.players] != step.communities).all()
        told[step.players] = step.communities
        assert told.tolist() == tracker.communities.tolist()
        assert set(np.flatnonzero(told >= 0)) == set(graph)
        assert all(nx.is_connected(graph.subgraph(part)) for part in parts(told))
        if len(graph):
            expected = nx.community.modularity(graph, parts(told))
            assert tracker.summary().modularity == pytest.approx(expected)
            assert modularity(tracker.graph.ties(), told) == pytest.approx(expected)


@given(history=histories)
def test_it_ends_with_every_tied_player_in_a_connected_community(method, history):
    assert_sound(history, PLAYERS, method)


@pytest.mark.parametrize("seed", range(5))
def test_the_same_holds_through_a_long_history(method, seed):
    assert_sound(churn(seed, steps=30), MANY, method, **options_of(method, seed))


@pytest.mark.parametrize("seed", range(5))
def test_a_restored_run_equals_an_undisturbed_one(method, seed):
    new = partial(tracker_of, MANY, method, seed, **options_of(method, seed))
    steady, restored = new(), new()
    for window, (change, _) in enumerate(replay(churn(seed))):
        steady.update(change, window)
        restored.update(change, window)
        assert restored.communities.tolist() == steady.communities.tolist()
        restored = new()
        restored.restore(steady.graph.ties(), steady.communities, steady.checkpoint())
    assert steady.summary().players > 0


@pytest.mark.parametrize("max_size", [None, 9])
def test_the_order_of_rows_and_players_without_ties_change_nothing(method, max_size):
    crowd = sorted([*MANY, *(f"{player}-idle" for player in MANY)])
    plain, crowded = (tracker_of(ids, method, max_size=max_size) for ids in (MANY, crowd))
    rng = np.random.default_rng(0)
    for window, (change, _) in enumerate(replay(churn(1))):
        plain.update(change, window)
        flipped = Ties(2 * change.target, 2 * change.source, change.weight)
        crowded.update(flipped[rng.permutation(len(change))], window)
        assert crowded.communities[::2].tolist() == plain.communities.tolist()
    assert plain.summary().communities > 1


def test_planted_groups_are_found(method):
    graph = nx.planted_partition_graph(8, 12, 0.8, 0.01, seed=0)
    tracker = tracker_of(MANY, method)
    tracker.update(ties_of((a, b, 1) for a, b in graph.edges), 0)
    assert nmi(np.arange(96) // 12, tracker.communities) > 0.95


@pytest.mark.parametrize("teams", [1, 2, 3])
def test_a_world_of_a_few_teams_is_not_broken_up(method, teams):
    tracker = tracker_of(MANY[: 5 * teams], method)
    tracker.update(Ties.join([clique(range(5 * team, 5 * team + 5)) for team in range(teams)]), 0)
    assert sorted(map(sorted, parts(tracker.communities))) == [
        list(range(5 * team, 5 * team + 5)) for team in range(teams)
    ]


def test_ids_last_and_only_the_defector_is_reported(method):
    tracker = tracker_of(MANY, method)
    tracker.update(Ties.join([clique(range(first, first + 8)) for first in range(0, 96, 8)]), 0)
    before = tracker.communities
    moves = [(0, old, -1) for old in range(1, 8)] + [(0, new, 1) for new in range(8, 16)]
    step = tracker.update(ties_of(moves), 1)
    assert (step.players.tolist(), step.communities.tolist()) == ([0], [before[8]])


def test_the_larger_piece_of_a_broken_community_keeps_its_id(method):
    tracker = tracker_of(MANY, method)
    tracker.update(Ties.join([clique(range(first, first + 12)) for first in range(0, 96, 12)]), 0)
    before = tracker.communities
    tracker.update(ties_of((a, b, -1) for a in range(4) for b in range(4, 12)), 1)
    assert set(tracker.communities[:4]) == {before.max() + 1}
    assert tracker.communities[4:].tolist() == before[4:].tolist()


@pytest.mark.parametrize("graph", [nx.complete_bipartite_graph(48, 48), nx.cycle_graph(96)])
def test_graphs_on_which_labels_could_swap_for_ever_come_to_rest(method, graph):
    assert tracker_of(MANY, method).update(ties_of((a, b, 1) for a, b in graph.edges), 0).converged
