import numpy as np
import pytest
from hypothesis import given

from guildgraph.analytics.communities.graph import Graph
from guildgraph.model.ties import UNIT
from support.changes import SIZE, churn, histories, replay, ties_of


def assert_follows(history, size):
    graph = Graph(size)
    for change, expected in replay(history):
        graph.apply(change)
        ties = graph.ties()
        assert list(zip(ties.source, ties.target, ties.weight // UNIT, strict=True)) == sorted(
            (min(a, b), max(a, b), weight) for a, b, weight in expected.edges(data="weight")
        )
        assert graph.neighbours(graph.tied()).tolist() == [
            other for player in sorted(expected) for other in sorted(expected[player])
        ]


@given(histories)
def test_it_holds_what_networkx_holds(history):
    assert_follows(history, SIZE)


def test_rows_survive_growing_and_being_packed():
    assert_follows([{(0, other): 1} for other in range(1, 96)] + list(churn(0)), 96)


def test_a_change_is_netted_whichever_way_round_its_rows_are():
    change = Graph(4).apply(ties_of([(1, 0, 2), (0, 1, 3), (2, 2, 1), (2, 3, 1), (3, 2, -1)]))
    assert np.array(change[:4]).T.tolist() == [[0, 1, 0, 5 * UNIT]]


@pytest.mark.parametrize("wrong", [(0, 1, -2), (0, 4, 1), (-1, 0, 1)])
def test_an_impossible_change_is_refused_whole(wrong):
    graph = Graph(4)
    graph.apply(ties_of([(0, 1, 1)]))
    with pytest.raises(ValueError, match="tie"):
        graph.apply(ties_of([(2, 3, 1), wrong]))
    assert graph.ties().weight.tolist() == [UNIT]
