"""What the release of format 1 stored opens whole, however often its upgrade is cut short."""

import re
from collections import Counter

import pytest

import guildgraph.api as gg
from guildgraph.cypher.database import FORMAT
from support import old_store
from support.graph import assert_same, rows, snapshot

OLD_FORMAT = 1


def test_nothing_changes_but_the_flicker_and_what_forecasts_lacked(upgraded):
    before, after = upgraded
    added = r", \('forecast_(established|members_at_stake)', [\w.-]+\)"
    after = Counter((label, re.sub(added, "", text)) for label, text in after.elements())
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
    old_store.load("fresh")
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


def test_the_store_was_backed_up_once_before_the_upgrade(upgraded, own_server):
    (backup,) = (own_server.home.root / "backup" / "upgrades").glob("format-1-*.dump")
    assert backup.stat().st_size > 10_000
