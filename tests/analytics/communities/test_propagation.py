"""The two propagation kernels against their rules, written out plainly."""

from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from guildgraph.analytics.communities import pang_chen, voting
from guildgraph.analytics.communities.graph import Graph
from guildgraph.analytics.communities.partition import Partition
from guildgraph.analytics.communities.rng import PlayerRng
from guildgraph.analytics.scores import nmi
from support.changes import PLAYERS, SIZE, churn, histories, replay, ties_of, tracker_of


def names(count):
    return [f"{number:05}" for number in range(count)]


def plain_spread(graph, order, chance):
    """Votes less those expected by chance, in rounds of whoever saw a neighbour move away."""
    strength = dict(graph.degree(weight="weight"))
    label = {player: player for player in graph}
    while order:
        queued, queue = set(order), set()
        for player in order:
            queued.remove(player)
            votes = Counter({label[player]: 0})
            for other in sorted(graph[player]):
                votes[label[other]] += graph[player][other]["weight"]
            volume = Counter()
            for other in set(graph) - {player}:
                volume[label[other]] += strength[other]
            best = max(votes, key=lambda c: votes[c] - chance * strength[player] * volume[c])
            if best != label[player]:
                label[player] = best
                queue |= {other for other in graph[player] if label[other] != best} - queued
        order = sorted(queue)
    return label


@pytest.mark.parametrize("seed", range(10))
def test_the_voting_kernel_makes_the_moves_of_the_plain_rule(seed):
    ((ties, expected),) = replay(churn(seed, steps=1))
    graph, label, volume = Graph(96), np.arange(96, dtype=np.int32), np.zeros(96, np.int64)
    change = graph.apply(ties)
    strength, scratch = np.zeros(96, np.int64), voting.Scratch.of(96, 96)
    labels = voting.LabelState(graph.rows, 1, strength, label, volume, scratch)
    total = voting.count_change(labels, change, changed=np.zeros(96, np.int64))
    order = np.random.default_rng(seed).permutation(graph.tied())
    resolution = np.pi / 2  # Irrational, so that no two choices tie by accident.

    labels.propagate(order, resolution / total)

    plain = plain_spread(expected, order.tolist(), resolution / (2 * expected.size("weight")))
    assert len(set(plain.values())) < len(plain)
    assert {player: label[player] for player in plain} == plain


@given(histories)
def test_pang_chen_stops_only_when_all_hold_a_commonest_label_and_the_newest_of_those(history):
    graph, partition = Graph(SIZE), Partition(SIZE)
    detector = pang_chen.PangChen(graph, partition, "interactions", None)
    for window, (ties, expected) in enumerate(replay(history)):
        change = graph.apply(ties)
        partition.move(change.players[graph.rows.degree[change.players] == 0], -1)
        assert detector.relabel(change, PlayerRng.of(PLAYERS, window))
        for player in expected:
            votes = Counter(partition.label[list(expected[player])].tolist())
            merit = {label: (count, partition.label_data[label]) for label, count in votes.items()}
            assert merit[partition.label[player]] == max(merit.values())
        partition.commit()


@pytest.mark.parametrize(("method", "module"), [("propagation", voting), ("pang-chen", pang_chen)])
def test_a_run_that_hits_the_cap_says_so(method, module, monkeypatch):
    monkeypatch.setattr(module, "MAX_ROUNDS", 1)
    ((ties, _),) = replay(churn(0, steps=1))
    assert not tracker_of(names(96), method).update(ties, 0).converged


@pytest.mark.parametrize(
    ("method", "module", "kernel", "visited"),
    [("propagation", voting, "_choose", 2), ("pang-chen", pang_chen, "_vote", 1)],
)
def test_work_follows_the_change_and_not_the_graph(method, module, kernel, visited, monkeypatch):
    def visits(teams):
        tracker, counts, real = tracker_of(names(10 * teams), method), [], getattr(module, kernel)
        tracker.update(ties_of((a, b, 1) for a, b in nx.ring_of_cliques(teams, 10).edges), 0)
        with monkeypatch.context() as patch:
            patch.setattr(module, kernel, lambda *a: counts.append(len(a[visited])) or real(*a))
            tracker.update(ties_of([(2, 3, -1), (4, 25, 1)]), 1)
        return sum(counts)

    assert 0 < visits(1000) == visits(10) < 50


@pytest.mark.parametrize("heavier", [0, 5])
def test_a_player_between_two_teams_follows_the_heavier_ties(heavier):
    rows = [(a, b, 10) for first in (0, 5) for a, b in combinations(range(first, first + 5), 2)]
    rows += [(10, other, 10 if other // 5 == heavier // 5 else 1) for other in (0, 1, 2, 5, 6, 7)]
    tracker = tracker_of(names(11))
    tracker.update(ties_of(rows), 0)
    assert tracker.communities[10] == tracker.communities[heavier]


def test_dense_mixing_collapses_plain_propagation_but_not_the_default():
    ties = ties_of((a, b, 1) for a, b in nx.planted_partition_graph(6, 40, 0.6, 0.2, seed=0).edges)
    plain, default = tracker_of(names(240), "pang-chen"), tracker_of(names(240))
    plain.update(ties, 0)
    default.update(ties, 0)
    assert plain.summary().communities == 1
    assert nmi(np.arange(240) // 40, default.communities) > 0.9


def test_a_community_that_drifts_apart_is_split_although_it_stays_connected():
    tracker = tracker_of(names(20))
    tracker.update(ties_of((a, b, 1) for a, b in combinations(range(20), 2)), 0)
    assert tracker.summary().communities == 1
    for a in range(10):
        tracker.update(ties_of((a, b, -1) for b in range(10, 20) if b != a + 10), a + 1)
    assert nmi(np.arange(20) // 10, tracker.communities) == 1
