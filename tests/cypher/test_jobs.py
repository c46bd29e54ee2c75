from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import guildgraph.api as gg
from guildgraph.cypher import database, jobs
from guildgraph.cypher.database import connect
from guildgraph.engine.reading.world import reading
from guildgraph.model.errors import ServerDownError
from support.graph import assert_same, rows, snapshot
from support.samples import clique, small_world


@pytest.fixture
def loaded(world, monkeypatch):
    monkeypatch.setattr(jobs, "_LOCK_TIMEOUT_SECONDS", 1)
    for activity in ("mail", "trade"):
        gg.load_interactions(clique("abc", 1), activity=activity, world=world)
    return world


def test_a_load_keeps_out_other_jobs_but_not_other_worlds(loaded):
    with jobs.world_job(connect(), loaded):
        with pytest.raises(gg.BusyError, match="Another job"):
            gg.detect(world=loaded, activities="mail")
        with pytest.raises(gg.BusyError, match="Another job"):
            gg.layers(world=loaded)
        gg.load_interactions(clique("abc", 1), activity="mail", world=f"{loaded}-other")
    gg.detect(world=loaded)


def test_a_detection_keeps_out_loads_but_not_other_activities(loaded):
    with jobs.activity_job(connect(), loaded, "mail"):
        with pytest.raises(gg.BusyError, match="Another job"):
            gg.load_interactions(clique("abc", 2), activity="mail", world=loaded)
        assert gg.detect(world=loaded, activities="trade").loc[0, "players"] == 3


def test_two_loads_at_once_double_nothing(world):
    def load(name):
        try:
            gg.load_presence(small_world().presence, world=name)
        except gg.BusyError:
            assert name == world

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(load, [world, world, f"{world}-alone"]))
    assert snapshot(world)
    assert_same(snapshot(world), snapshot(f"{world}-alone"))


def test_a_job_that_lost_its_lock_writes_nothing(loaded):
    with jobs.world_job(connect(), loaded) as job:
        job._holder._inner.close()
        with pytest.raises(ServerDownError, match="lost in mid-job"):
            job.run("players.ensure", id=["late"])
    assert rows(loaded, "MATCH (p:Player {world: $world}) RETURN count(p)") == [[3]]


def test_a_read_that_a_load_overtakes_fails(loaded):
    with pytest.raises(gg.BusyError, match="while it was being read"), reading(loaded):
        gg.load_interactions(clique("abc", 2), activity="mail", world=loaded)


def test_a_newer_format_is_refused_untouched(loaded, monkeypatch):
    before = snapshot(loaded)
    assert before
    with monkeypatch.context() as patch:
        patch.setattr(database, "FORMAT", database.FORMAT - 1)
        with pytest.raises(gg.DatabaseError, match="newer"):
            gg.drop_world(loaded)
    assert_same(snapshot(loaded), before)


def test_an_address_with_a_password_in_it_is_not_repeated(server):
    with pytest.raises(gg.DatabaseError, match="NEO4J_URI") as refusal:
        connect(replace(server.start(), uri="bolt://neo4j:hunter2@127.0.0.1:7687"))
    assert "hunter2" not in str(refusal.value)
