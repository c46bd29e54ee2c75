"""A real Dask scheduler, with worker processes on loopback."""

import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

import guildgraph.api as gg
from support.fleets import fleets
from support.graph import assert_same, snapshot
from support.results import assert_same_tables, stored_tables
from support.samples import clique, small_world

DETECT = {"window": "1d", "step": "30m"}


@pytest.fixture(scope="module")
def cluster(server):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_serial_result(cluster, world):
    names = [f"{world}-{suffix}" for suffix in ("serial", "a", "b")]
    for name in names:
        gg.load_interactions(small_world().messages, activity="mail", world=name)
    serial = gg.detect(world=names[0], jobs=1, **DETECT)
    workers = cluster.run(os.getpid)

    with ThreadPoolExecutor(1) as background:
        address = cluster.scheduler.address
        found = background.submit(gg.detect, world=names[1:], scheduler=address, **DETECT)
        started = "MATCH (r:Run {world: $world, finished: false}) RETURN 1"
        while gg.query(started, world=names[1]).empty:
            assert not found.done()
            time.sleep(0.005)
        busy = [worker for worker, tasks in cluster.processing().items() if tasks]
        for worker in busy:
            os.kill(workers[worker], signal.SIGKILL)

    assert busy
    assert (
        found.result().drop(columns="world").drop_duplicates().equals(serial.drop(columns="world"))
    )
    for name in names[1:]:
        assert_same(snapshot(name), snapshot(names[0]))


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"max_size": 30}, {"together": {"both": ["fleet", "mail"]}}])
def test_capped_and_combined_detection_on_a_cluster_gives_the_serial_result(
    cluster, world, options
):
    log = fleets(0)[0].astype({"session": str, "player": str})
    names = [f"{world}-{suffix}" for suffix in ("serial", "a", "b", "c")]
    for name in names:
        gg.load_sessions(log, activity="fleet", world=name)
        gg.load_interactions(clique("abcd", 1), activity="mail", world=name)
    gg.detect(world=names[0], window="all", jobs=1, **options)
    gg.detect(world=names[1:], window="all", scheduler=cluster.scheduler.address, **options)
    serial = snapshot(names[0])
    for name in names[1:]:
        assert_same(snapshot(name), serial)


@pytest.mark.slow
def test_evaluation_on_a_cluster_gives_the_serial_result(cluster, world):
    gg.load_interactions(small_world().messages, activity="mail", world=world)
    gg.load_roster(small_world().roster, world=world)
    options = {"world": world, "known": 2, "centrality": "random", "runs": 4}
    on_cluster = gg.evaluate(scheduler=cluster.scheduler.address, **options)
    assert on_cluster.equals(gg.evaluate(jobs=1, **options))


def test_a_scheduler_that_is_not_there_is_named(world):
    gg.load_interactions(clique("abc", 1), activity="mail", world=world)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(gg.GuildgraphError, match="Cannot reach a Dask scheduler"):
            gg.detect(world=world, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


@pytest.mark.slow
def test_an_update_of_several_worlds_works_them_out_on_the_cluster(cluster, world, monkeypatch):
    names = [f"{world}-{suffix}" for suffix in ("serial", "a", "b")]
    for name in names:
        gg.load_presence(small_world().presence, world=name)
    serial = gg.update(world=names[0])

    monkeypatch.setattr("guildgraph.engine.update.compute", None)  # Only the workers can compute.
    found = gg.update(world=names[1:], scheduler=cluster.scheduler.address)
    assert set(found["state"]) == set(serial["state"]) == {"fresh", "unavailable"}
    for name in names[1:]:
        assert_same_tables(stored_tables(name), stored_tables(names[0]))
