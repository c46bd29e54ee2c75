from datetime import UTC, datetime
from uuid import uuid4

import py2neo
import pytest

import guildgraph.api as gg
from guildgraph.api.ogm import Activity, Guild, Player, Session, World
from support.village import frame, load_village


def ids(objects):
    return [item.id for item in objects]


@pytest.fixture(scope="module")
def village(server):
    name = f"test-{uuid4().hex}"
    load_village(name)
    returns = frame("time,player,guild\n2024-01-04,cat,Wolves\n2024-01-04,dan,\n")
    gg.load_roster(returns, world=name, layout="changes")
    gg.load_players(frame("player,level,class,healing\nann,70,Priest,0.5\n"), world=name)
    return World(name)


def test_objects_lead_to_their_neighbours(village):
    ann = village.get(Player, "ann")
    assert (ann.level, ann.class_, ann["healing"], ann.race) == (70, "Priest", 0.5, None)
    assert ids(ann.guild.members) == ["ann", "bob", "cat"]
    assert ids(ann.sessions) == ["k1", "k2"]
    assert village.get(Player, "dan").guild is None

    first = ann.sessions[0]
    assert (first.zone, first.end) == ("Karazhan", datetime(2024, 1, 1, 22, tzinfo=UTC))
    assert ann in set(first.players)
    assert first.activity == village.get(Activity, "raid")
    assert ids(first.activity.sessions) == ["g1", "k1", "g2", "k2"]
    assert ids(village.match(Session, zone="Gruul").order_by("_.end DESC")) == ["g2", "g1"]


def test_two_spells_in_one_guild_stay_two(village):
    spells = village.get(Player, "cat").memberships
    assert [(guild.id, start.day, end and end.day) for guild, start, end in spells] == [
        ("Wolves", 1, 2),
        ("Bears", 3, 4),
        ("Wolves", 4, None),
    ]


def test_each_world_has_its_own_objects(village, world):
    with pytest.raises(gg.NoDataError):
        World(world)
    gg.load_roster(frame("player,guild\nann,O'Hare\n"), world=world)
    other = World(world)
    assert other.get(Player, "ann") != village.get(Player, "ann")
    assert other.get(Player, "bob") is None
    assert ids(other.get(Guild, "O'Hare").members) == ["ann"]
    assert ids(other.match(Guild)) == ["O'Hare"]


def test_nothing_can_be_written(village):
    cat = village.get(Player, "cat")
    before = cat.memberships
    with pytest.raises(gg.UsageError, match="read-only"):
        cat.level = 1
    for change in (village.graph.push, village.graph.delete):
        with pytest.raises(gg.UsageError, match="read-only"):
            change(cat)
    with pytest.raises(py2neo.ClientError, match="AccessMode"):
        village.graph.run("MATCH (p:Player {world: $w})-[m]->() DELETE m", w=village.name)
    assert cat.memberships == before
