"""The weeks before as evidence for stored sessions, whenever they are loaded."""

import pytest

import guildgraph.api as gg
from guildgraph.loaders.groups.familiarity import HISTORY
from guildgraph.model.time import DAY
from support.graph import assert_same, rows, snapshot
from support.traces import EVENING, presence, stay, team, watched

A, B = team("a", 5), team("b", 5)
SESSIONS = """
MATCH (s:Session {world: $world, zone: 'The Nexus'})<-[:PLAYED]-(p)
WITH s, p ORDER BY p.id
RETURN collect(p.id) AS players, s.certainty, s.id AS id ORDER BY players
"""


def load(world, sightings):
    gg.load_presence(presence(sightings)[["time", "player", "zone"]], world=world)


def sessions(world):
    return [(players, certainty) for players, certainty, _ in rows(world, SESSIONS)]


def test_a_crowd_is_divided_while_the_weeks_before_are_loaded(world):
    clock = {"origin": EVENING - (HISTORY - 1) * DAY}
    before = stay(A, "Gundrak", 2, 20, **clock) + watched(0, 30, **clock)
    crowd = stay(A + B, "The Nexus", 2, 8) + watched(0, 30)

    load(world, crowd)
    assert sessions(world) == [(A + B, 4 / 9)]
    assert gg.graph(world=world).edges["a0", "b0"]["weight"] == pytest.approx(60 * 4 / 9, rel=0.01)
    load(world, before)
    assert sessions(world) == [(A, None), (B, None)]

    load(in_order := f"{world}-in-order", before)
    load(in_order, crowd)
    assert_same(snapshot(in_order), snapshot(world))

    gg.drop_load(1, world=in_order)
    assert sessions(in_order) == [(A + B, 4 / 9)]
