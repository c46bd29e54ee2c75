import networkx as nx
import pytest

import guildgraph.api as gg
from guildgraph.analytics.communities.options import METHODS
from guildgraph.analytics.network.exchange import from_networkx
from guildgraph.analytics.scores import modularity, nmi

OPTIMUM = 0.4198


def parts(found):
    return set(found.groupby("community")["player"].agg(frozenset))


@pytest.mark.parametrize("method", METHODS)
def test_modularity_on_the_karate_club_agrees_with_networkx(method):
    club = nx.karate_club_graph()
    ties, _ = from_networkx(club, list(club), weight=None)
    for seed in range(20):
        found = gg.find_communities(club, method=method, weight=None, seed=seed)
        ours = modularity(ties, found["community"])
        assert ours == pytest.approx(nx.community.modularity(club, parts(found), weight=None))
        assert ours < OPTIMUM


def test_the_club_s_own_split_has_its_known_modularity():
    club = nx.karate_club_graph()
    sides = [side for _, side in club.nodes(data="club")]
    ties, _ = from_networkx(club, list(club), weight=None)
    assert modularity(ties, sides) == pytest.approx(0.358, abs=5e-4)


def test_any_nodes_and_any_kind_of_graph_will_do():
    graph = nx.MultiDiGraph([(1, "1"), ("1", (0, 1)), ((0, 1), 1), (1, "1"), ("x", "y"), (7, 7)])
    found = gg.find_communities(graph)
    assert found["player"].tolist() == list(graph)
    assert parts(found) == {frozenset({1, "1", (0, 1)}), frozenset("xy"), frozenset({7})}
    assert gg.find_communities(nx.Graph()).empty


def test_neither_the_order_of_edges_nor_the_scale_of_weights_matters():
    graph = nx.les_miserables_graph()
    other = nx.Graph()
    other.add_weighted_edges_from(
        (b, a, w / 1e6) for a, b, w in [*graph.edges.data("weight")][::-1]
    )
    assert parts(gg.find_communities(graph)) == parts(gg.find_communities(other))


def test_a_negative_weight_is_refused():
    with pytest.raises(gg.InputError, match="weight=None"):
        gg.find_communities(nx.Graph([("a", "b", {"weight": -1})]))


def test_a_misspelt_weight_is_refused_but_a_graph_without_weights_is_not():
    with pytest.raises(gg.InputError, match=r"'wieght'.* They have: weight"):
        gg.find_communities(nx.karate_club_graph(), weight="wieght")
    assert len(gg.find_communities(nx.path_graph(3))) == 3


def test_football_conferences_are_found(real_data):
    graph = nx.read_gml(real_data / "graphs" / "football.gml")
    conferences = [conference for _, conference in graph.nodes(data="gt")]
    assert nmi(conferences, gg.find_communities(graph)["community"]) > 0.88
