"""Rounds in blocks, on graphs far smaller than those that call for them."""

from collections import Counter

import numpy as np
import pytest

from guildgraph.analytics.communities import blocks, voting
from guildgraph.analytics.communities.graph import Graph
from guildgraph.analytics.communities.pang_chen import PangChen
from guildgraph.analytics.communities.partition import Partition
from guildgraph.analytics.communities.rng import PlayerRng
from guildgraph.analytics.compiled import distinct
from guildgraph.analytics.scores import nmi
from support.changes import tracker_of
from support.guilds import planted_guilds, planted_pairs, ties_of

SIZE = 1_200
IDS = [f"{number:05}" for number in range(SIZE)]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "LEAST_PLAYERS", 8)


def planted(seed, ties=12_000):
    return ties_of(planted_pairs(np.random.default_rng(seed), SIZE, 30, ties, mixing=0.2))


def neighbours(graph, player):
    return graph.neighbours(np.array([player], np.int32))


@pytest.mark.parametrize("method", ["propagation", "pang-chen"])
def test_the_number_of_threads_changes_nothing(method, monkeypatch):
    found = []
    for threads in (1, 2, 5):
        monkeypatch.setattr(blocks, "THREADS", threads)
        tracker = tracker_of(IDS, method)
        assert all(tracker.update(planted(window), window).converged for window in range(3))
        found.append(tracker.communities.tolist())
    assert found[0] == found[1] == found[2]
    assert nmi(planted_guilds(SIZE, 30), found[0]) > 0.95


@pytest.mark.parametrize("ties", [700, 12_000], ids=["pairs that swap", "guilds"])
def test_plain_propagation_ends_with_everyone_on_a_commonest_label(ties):
    graph, partition = Graph(SIZE), Partition(SIZE)
    detector = PangChen(graph, partition, "interactions", None)
    assert detector.relabel(graph.apply(planted(0, ties)), PlayerRng.of(IDS, 0))
    assert len(graph.tied()) > SIZE / 2
    for player in graph.tied():
        votes = Counter(partition.label[neighbours(graph, player)].tolist())
        assert votes[partition.label[player]] == max(votes.values())


def test_a_block_chooses_what_the_plain_rule_does_and_volumes_follow():
    graph, random = Graph(SIZE), np.random.default_rng(0)
    graph.apply(planted(1))
    rows, nodes = graph.rows, graph.tied()
    weights = [rows.weight[rows.start[x] : rows.start[x] + rows.degree[x]] for x in range(SIZE)]
    strength = np.array([each.sum() for each in weights])
    label, chance = random.integers(40, size=SIZE, dtype=np.int32), 1 / strength.sum()
    scratch = voting.Scratch.of(SIZE, SIZE)
    state = voting.LabelState(rows, 1, strength, label, voting.totals(label, strength), scratch)

    chosen = np.empty_like(nodes)
    voting._choose_all(state, chance, nodes, chosen, np.empty(0, np.bool_))
    for node, choice in zip(nodes, chosen, strict=True):
        votes = np.bincount(label[neighbours(graph, node)], weights[node], SIZE)
        others = state.volume - strength[node] * (np.arange(SIZE) == label[node])
        gain = votes - chance * strength[node] * others
        assert gain[choice] == pytest.approx(max(gain[votes > 0].max(), gain[label[node]]))

    assert state.propagate(nodes, chance, whole=True)[1]
    assert np.array_equal(state.volume, voting.totals(label, strength))


@pytest.mark.parametrize(("low", "high"), [(0, 9_000), (-1, 9_000), (0, 10**8)])
def test_distinct_is_unique_for_dense_and_sparse_values(low, high):
    values = np.random.default_rng(0).integers(low, high, 20_000, dtype=np.int32)
    assert np.array_equal(distinct(values[:5], values[5:]), np.unique(values))
