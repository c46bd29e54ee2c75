import networkx as nx
import numpy as np
import pytest

from guildgraph.analytics.measures import structure


def matrix(graph):
    return nx.to_scipy_sparse_array(graph, nodelist=sorted(graph), format="csr")


def connected_graph(seed, players=90):
    graph = nx.gnm_random_graph(players, int(1.3 * players), seed=seed)
    largest = graph.subgraph(max(nx.connected_components(graph), key=len))
    return nx.convert_node_labels_to_integers(largest)


KITE = nx.Graph([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)])  # a triangle with a tail of two


def test_mean_path_by_hand():
    # Five pairs are one step apart, 0-3, 1-3 and 2-4 two, and 0-4 and 1-4 three.
    assert structure.mean_path(matrix(KITE), seed=0) == (5 + 3 * 2 + 2 * 3) / 10


def test_mean_path_of_a_long_chain():
    assert structure.mean_path(matrix(nx.path_graph(200)), seed=0) == pytest.approx((200 + 1) / 3)


def test_clustering_by_hand():
    assert list(structure.local_clustering(matrix(KITE), np.arange(5))) == [1, 1, 1 / 3, 0, 0]


def test_cut_off_by_hand():
    assert list(structure.cut_off(matrix(KITE))) == [0, 0, 2, 1, 0]


@pytest.mark.parametrize("seed", range(5))
def test_measures_agree_with_networkx(seed):
    graph = connected_graph(seed)
    players = len(graph)

    def stranded(player):
        rest = nx.restricted_view(graph, [player], [])
        return players - 1 - max(map(len, nx.connected_components(rest)))

    assert structure.mean_path(matrix(graph), seed) == pytest.approx(
        nx.average_shortest_path_length(graph)
    )
    assert structure.local_clustering(matrix(graph), np.arange(players)) == pytest.approx(
        [nx.clustering(graph, player) for player in range(players)]
    )
    assert list(structure.cut_off(matrix(graph))) == [stranded(p) for p in range(players)]


def test_a_sampled_mean_path_is_close_and_repeats(monkeypatch):
    graph = matrix(connected_graph(0, players=3000))
    sampled = structure.mean_path(graph, seed=1)
    assert structure.mean_path(graph, seed=1) == sampled != structure.mean_path(graph, seed=2)
    monkeypatch.setattr(structure, "SAMPLE", 3000)
    assert sampled == pytest.approx(structure.mean_path(graph, seed=1), rel=0.02)
