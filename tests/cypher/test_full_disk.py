"""A local server on a small disk of its own. Mounting one takes root on Linux."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.cypher.local import java
from guildgraph.cypher.local.server import LocalServer
from support.commands import call
from support.graph import rows
from support.samples import clique
from support.server import cypher, kill

pytestmark = [pytest.mark.slow, pytest.mark.local_server]

MESSAGES = "MATCH ()-[r:INTERACTED {world: $world}]->() RETURN count(r)"
LARGE_WRITE = "UNWIND range(1, 50000) AS n CREATE (:Note {n: n, text: 'some words ' + n})"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    disk = tmp_path_factory.mktemp("disk")
    mount = ["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, check=False).returncode:
        pytest.skip("cannot mount a tmpfs")
    server = LocalServer(disk / "home")
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GUILDGRAPH_HOME", str(server.home.root))
            gg.load_interactions(clique("abc", 1), activity="mail", world="kept")
            yield server
    finally:
        kill(server)
        subprocess.run(["umount", disk], check=True)


@contextmanager
def filled(server, free_megabytes):
    filler = server.home.root.with_name("filler")
    with filler.open("wb") as file:
        os.posix_fallocate(
            file.fileno(), 0, shutil.disk_usage(filler).free - free_megabytes * 10**6
        )
    try:
        yield
    finally:
        filler.unlink()


def test_a_load_that_would_not_fit_is_refused_until_there_is_room(small):
    number = np.arange(50_000)
    mail = pd.DataFrame({"time": 1_704_067_200 + number, "source": number % 99, "target": 100})
    with filled(small, 60), pytest.raises(gg.DatabaseError, match=r"disk.*needs about 80 MB"):
        gg.load_interactions(mail, activity="mail", world="large")
    assert gg.worlds()["world"].tolist() == ["kept"]
    gg.load_interactions(mail, activity="mail", world="large")
    assert rows("large", MESSAGES) == [[50_000]]


@pytest.mark.parametrize("writer", ["guildgraph", "another program", "another, then db stop"])
def test_a_store_that_met_a_full_disk_works_again_once_there_is_room(small, writer):
    small.start()
    with filled(small, 1):
        if writer == "guildgraph":
            with pytest.raises(gg.DatabaseError, match=r"The disk that holds .* is full"):
                gg.query(LARGE_WRITE, write=True)
            assert java.find(small.home.neo4j) == []
        else:
            with pytest.raises(Exception, match="Could not append"):
                cypher(small, LARGE_WRITE)
    if "stop" in writer:
        gg.db_stop()
        assert not small.home.stopped_cleanly()
    gg.load_interactions(clique("abc", 1), activity="mail", world=writer)
    assert rows("kept", MESSAGES) == rows(writer, MESSAGES) == [[3]]
    assert rows("kept", "MATCH (n:Note) RETURN count(n)") == [[0]]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_table_that_does_not_fit_leaves_the_earlier_file(small, capsys, name):
    (out := small.home.root.with_name(name)).write_text("yesterday")
    with filled(small, 1):
        done = call(
            capsys, "query", "UNWIND range(1, 60000) AS n RETURN randomUUID()", "--out", out
        )
    assert (done.status, out.read_text()) == (1, "yesterday")
    assert f"No space left on device: '{out}'" in done.err
