"""Every route to a period's communities gives the same partition."""

import uuid

import pytest

import guildgraph.api as gg
from guildgraph.analytics.communities.tracking import METHODS
from guildgraph.loaders.simulate import simulate

PERIOD = {"start": "2024-01-02T07:30", "end": "2024-01-06"}


@pytest.fixture(scope="module")
def realm(server):
    """Simulated sessions and messages, and attacks that join everyone to anyone."""
    world, planted = f"test-{uuid.uuid4().hex[:12]}", simulate(players=250, days=7, seed=3)
    messages = planted.messages
    attacks = messages.assign(target=messages["target"].sample(frac=1, random_state=0).array)
    gg.load_presence(planted.presence, world=world)
    gg.load_interactions(messages, activity="messages", world=world)
    gg.load_interactions(attacks, activity="attacks", world=world)
    return world


def parts(rows):
    return set(rows.groupby("community")["player"].agg(frozenset))


@pytest.mark.parametrize("period", [{}, PERIOD], ids=["all", "period"])
@pytest.mark.parametrize("activity", ["messages", "party"])
@pytest.mark.parametrize("method", METHODS)
def test_detect_graph_and_find_communities_give_one_partition(realm, method, activity, period):
    options = {"world": realm, "activities": activity, "method": method, "seed": 5, **period}
    gg.detect(window="all", **options)
    graph = gg.graph(**options)
    found = gg.find_communities(graph, method=method, seed=5)
    assert dict(found.to_numpy()) == dict(graph.nodes(data="community"))
    assert parts(found) == parts(gg.communities(world=realm, activities=activity))


def test_the_combined_graph_has_no_hostile_tie_and_gives_its_own_communities(realm):
    graph = gg.graph(world=realm)
    friendly = set(gg.layers(world=realm).query("stance == 'friendly'")["activity"]) - {"all"}
    assert graph.adj == gg.graph(world=realm, activities=sorted(friendly)).adj
    assert dict(gg.find_communities(graph).to_numpy()) == dict(graph.nodes(data="community"))
    assert gg.graph(world=realm, activities=["attacks", *friendly]).size() > graph.size()
