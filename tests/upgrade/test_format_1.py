"""What the release of format 1 stored opens whole, however often its upgrade is cut short."""

import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

import guildgraph.api as gg
from guildgraph.cypher.database import FORMAT
from support import format_1
from support.graph import NODES, RELATIONSHIPS, assert_same, rows, snapshot
from support.interruptions import cut_short, cut_short_until_done
from support.server import cypher, kill

BACKUP = Path(__file__).with_name("format-1.dump")


def stored(server, world):
    """The world's graph, read past guildgraph so that nothing is upgraded."""
    return Counter(
        (row["label"], repr(sorted({**row["properties"], "stance": None}.items())))
        for statement in (NODES, RELATIONSHIPS)
        for row in cypher(server, statement, world=world)
    )


@pytest.fixture(scope="module")
def upgraded(own_server):
    """The graph of `realm` before and after. GUILDGRAPH_OLD_HOME names a store to use instead."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GUILDGRAPH_HOME", str(own_server.home.root))
        if old := os.environ.get("GUILDGRAPH_OLD_HOME"):
            shutil.copytree(old, own_server.home.root, dirs_exist_ok=True)
        else:
            gg.db_restore(BACKUP)
        assert cypher(own_server, "MATCH (g:Guildgraph) RETURN g.format AS n") == [{"n": 1}]
        before = stored(own_server, "realm")
        cut_short(gg.worlds, writes=8)
        if old:
            kill(own_server)
        assert cut_short_until_done(gg.worlds, step=1 if old else 8) > 1
        yield before, stored(own_server, "realm")


def test_nothing_changes_but_the_flicker(upgraded):
    before, after = upgraded
    assert [label for label, _ in before - after] == ["MEMBER_OF", "MEMBER_OF"]
    ((label, properties),) = after - before
    assert label == "MEMBER_OF"
    assert "officer" in properties
    own = "MATCH (:Ticket)-->(:Vip)-[m:MEMBER_OF]->(g) RETURN m.start, m.end, g.motto"
    assert rows("realm", own) == [["03-01 20:00", None, "Early"]]
    assert rows("realm", "MATCH (g:Guildgraph) RETURN properties(g)") == [[{"format": FORMAT}]]


def test_rows_become_one_load_of_each_kind_and_activity(upgraded):
    loads = gg.loads(world="realm").fillna({"activity": ""})
    assert loads[["kind", "activity", "rows"]].to_numpy().tolist() == [
        ["interactions", "attacks", 12],
        ["interactions", "mail", 60],
        ["players", "", 2],
        ["presence", "", 480],
        ["roster", "", 1],
        ["sessions", "heist", 9],
        ["sessions", "race", 6],
    ]
    stances = gg.activities(world="realm").set_index("activity")["stance"]
    assert stances[stances == "hostile"].index.tolist() == ["attacks"]
    assert set(stances) == {"friendly", "hostile"}


@pytest.mark.slow
def test_jobs_that_were_cut_short_can_be_finished(upgraded):
    format_1.load("fresh")
    assert_same(snapshot("mid-load"), snapshot("fresh"))
    gg.drop_world("mid-drop")
    assert rows("fresh", "MATCH (n {world: 'mid-drop'}) RETURN count(n)") == [[0]]


def test_an_upgraded_world_takes_drops_erasures_and_detections(upgraded):
    gg.drop_load(2, world="realm")
    gg.forget("b", world="realm")
    found = gg.detect(world="realm", window="3d").set_index("activity")
    assert found.loc["raid", ["players", "communities"]].tolist() == [9, 2]
    assert "mail" not in found.index
    keys = "MATCH (n:Player|Guild {world: $world}) UNWIND keys(n) AS key RETURN DISTINCT key"
    results = ("predicted", "forecast", "recommended", "leave", "quit")
    assert [key for (key,) in rows("realm", keys) if key.startswith(results)] == []
    own = """
    MATCH (c:Community {world: $world, nickname: 'first team'})<--(p:Vip)-->(s {boss: 'down'})
    RETURN count(DISTINCT s)
    """
    assert rows("realm", own) == [[12]]
