import networkx as nx
import numpy as np
import pytest

from guildgraph.analytics.game.seeds import (
    CENTRALITIES,
    betweenness,
    centrality_scores,
    choose_seeds,
    eigenvector,
)
from guildgraph.analytics.network.adjacency import adjacency
from support.guilds import ties_of

PARTS = [nx.karate_club_graph(), nx.path_graph(6), nx.star_graph(4), nx.empty_graph(1)]
SCATTERED = nx.disjoint_union_all(PARTS)


def sparse(graph):
    return adjacency(ties_of(list(graph.edges)), len(graph))


def test_betweenness_is_exact_on_a_small_disconnected_graph():
    exact = nx.betweenness_centrality(SCATTERED, normalized=False)
    found = betweenness(sparse(SCATTERED), np.random.default_rng(0))
    assert found == pytest.approx(list(exact.values()))


def test_sampled_betweenness_is_close_and_leaves_small_components_exact(monkeypatch):
    graph = nx.disjoint_union(nx.barabasi_albert_graph(400, 2, seed=0), nx.path_graph(5))
    exact = betweenness(sparse(graph), np.random.default_rng(0))
    monkeypatch.setattr("guildgraph.analytics.game.seeds._WORK", 80 * sparse(graph).nnz)
    sampled = betweenness(sparse(graph), np.random.default_rng(0))
    assert (exact != sampled).any()
    assert np.corrcoef(exact, sampled)[0, 1] > 0.97
    assert sampled.sum() == pytest.approx(exact.sum(), rel=0.1)
    assert sampled[400:].tolist() == [0, 3, 4, 3, 0]


def test_each_component_has_its_own_eigenvector():
    found = eigenvector(sparse(SCATTERED))
    for part in map(sorted, nx.connected_components(SCATTERED)):
        vectors = np.linalg.eigh(nx.to_numpy_array(SCATTERED, part, weight=None))[1]
        share = len(part) / len(SCATTERED)
        assert found[part] == pytest.approx(np.abs(vectors[:, -1]) * share, abs=1e-6)


@pytest.mark.parametrize("centrality", CENTRALITIES)
def test_each_guild_gives_its_most_central_members(centrality):
    roster = np.array([0] * 30 + [-1] * 4 + [1] * 6 + [2] * 6, np.int32)
    scores = centrality_scores(sparse(SCATTERED), centrality, seed=0)
    seeds = choose_seeds(roster, scores, known=2, seed=0)
    assert np.bincount(seeds[seeds >= 0]).tolist() == [2, 2, 2]
    assert (seeds == roster)[seeds >= 0].all()
    assert seeds[45] == -1, "a member without a tie comes last"
    if centrality != "random":
        assert seeds[0] == 0
        assert seeds[40] == 2


def test_random_seeds_follow_the_seed():
    roster, scores = np.zeros(34, np.int32), centrality_scores(sparse(PARTS[0]), "random", 0)
    first, again, other = (choose_seeds(roster, scores, 5, seed).tolist() for seed in (1, 1, 2))
    assert first == again != other
