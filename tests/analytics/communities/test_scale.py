"""Coalitions and their guilds are both real: choosing between them, and being told of the other."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from guildgraph.analytics.communities.options import METHODS, DetectionOptions
from guildgraph.analytics.communities.subgroups import Subgraph
from guildgraph.analytics.communities.voting import Scratch
from guildgraph.analytics.scores import ami
from guildgraph.model.errors import UsageError
from guildgraph.model.ties import Ties
from support.changes import ties_of, tracker_of
from support.fleets import discounted_ties, fleets


def tracked(ties, method="propagation", **options):
    players = max(ties.source.max(), ties.target.max()) + 1
    tracker = tracker_of([f"{number:05}" for number in range(players)], method, **options)
    tracker.update(ties, 0)
    return tracker


def unweighted(graph):
    return ties_of((a, b, 1) for a, b in graph.edges)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_the_cap_turns_coalitions_into_guilds(method, seed):
    log, guild = fleets(seed)
    default = tracked(discounted_ties(log), method, unit="minutes")
    assert ami(guild // 4, default.communities) > 0.9
    assert default.scale() == "coarse"
    capped = tracked(discounted_ties(log), method, unit="minutes", max_size=30)
    assert ami(guild, capped.communities) > 0.95
    assert np.bincount(capped.communities).max() <= 30
    assert capped.scale() is None


@pytest.mark.parametrize("method", ["propagation", "game"])
def test_a_higher_resolution_gives_smaller_communities(method):
    ties = unweighted(nx.ring_of_cliques(40, 5))
    counts = [
        tracked(ties, method, resolution=r).summary().communities for r in (0.05, 0.5, 4, 200)
    ]
    assert counts[0] < counts[1] < counts[2] == 40 < counts[3]


def test_one_fleet_does_not_drown_the_gangs_in_it():
    gangs = [(100 * night + p // 5, p, 0, 3600) for night in range(4) for p in range(200)]
    log = pd.DataFrame(gangs + [(-1, p, 0, 3600) for p in range(200)])
    log.columns = ["session", "player", "start", "end"]
    idle = ties_of((a, a + 1, 60) for a in range(200, 1000, 2))
    found = tracked(Ties.join([discounted_ties(log), idle]), unit="minutes").communities
    assert ami(np.arange(200) // 5, found[:200]) == 1


@pytest.mark.parametrize("graph", [nx.complete_graph(50), nx.gnp_random_graph(80, 0.5, seed=0)])
def test_a_community_without_groups_inside_is_not_cut(graph):
    assert tracked(unweighted(graph), "pang-chen", max_size=35).summary().communities == 1


def test_a_full_guild_loses_only_its_hangers_on():
    rows = [(a, b, 1) for a, b in combinations(range(20), 2)] + [(0, 20, 1), (1, 21, 1)]
    found = tracked(ties_of(rows), max_size=20).communities
    assert len(set(found[:20])) == 1
    assert len(set(found)) == 3


def test_capped_communities_keep_their_ids_while_little_changes():
    log, _ = fleets(0)
    late = log["session"] % 50 == 0
    tracker = tracked(discounted_ties(log[~late]), unit="minutes", max_size=30)
    assert len(tracker.update(discounted_ties(log[late]), 1).players) <= 2


def test_contrast_is_modularity_over_the_rows_deviations():
    graph = nx.gnp_random_graph(30, 0.3, seed=1)
    nx.set_edge_attributes(graph, {edge: 1 + sum(edge) % 4 for edge in graph.edges}, "weight")
    rows = tracked(ties_of(graph.edges(data="weight"))).graph.rows
    inside = Subgraph(rows, "minutes", np.arange(20, dtype=np.int32), Scratch.of(30, 30))
    label = inside.divide()

    shares = nx.to_numpy_array(graph, range(20))
    shares /= shares.sum()
    residual = shares - np.outer(shares.sum(axis=0), shares.sum(axis=0))
    modularity = residual[label[:, None] == label].sum()
    np.fill_diagonal(residual, 0)
    assert modularity > 0.1
    assert inside.contrast(label) == pytest.approx(
        modularity / np.linalg.norm(residual, axis=1).sum()
    )


def test_pieces_of_large_groups_are_called_too_fine():
    ties = unweighted(nx.planted_partition_graph(4, 80, 0.15, 0.005, seed=0))
    assert tracked(ties, resolution=8).scale() == "fine"
    assert tracked(ties, resolution=1).scale() is None


@pytest.mark.parametrize("method", ["propagation", "game"])
@pytest.mark.parametrize(("groups", "size"), [(50, 30), (5, 300)])
def test_large_groups_stay_whole_and_a_small_change_moves_few(method, groups, size):
    graph = nx.planted_partition_graph(groups, size, 10 / size, 1 / 1500, seed=0)
    ties = unweighted(graph)[np.random.default_rng(0).permutation(graph.size())]
    tracker = tracked(ties[30:], method)
    assert ami(np.arange(1500) // size, tracker.communities) > 0.95
    assert len(tracker.update(ties[:30], 1).players) <= 1500 / 100


@pytest.mark.parametrize(
    ("options", "flag"),
    [
        ({"resolution": 0}, "--resolution"),
        ({"resolution": float("nan")}, "--resolution"),
        ({"resolution": 1, "method": "pang-chen"}, "--resolution"),
        ({"max_size": 1}, "--max-size"),
    ],
)
def test_options_that_make_no_sense_are_refused(options, flag):
    with pytest.raises(UsageError, match=flag):
        DetectionOptions(**options)
