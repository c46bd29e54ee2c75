import json
import os
import subprocess
import sys

import pytest


def db(*arguments, answer="", **environment):
    command = [sys.executable, "-c", "from guildgraph.cli.main import main; main()", "db"]
    return subprocess.run(
        [*command, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        input=answer,
        capture_output=True,
        text=True,
    )


@pytest.fixture
def as_own_server(server, tmp_path):
    """The tests' server, named as a user would name theirs, and a home that has never been used."""
    settings = server.start()
    return {
        "NEO4J_URI": settings.uri,
        "NEO4J_PASSWORD": settings.password,
        "GUILDGRAPH_HOME": tmp_path,
    }


def test_start_tells_how_to_connect_but_not_the_password(server):
    result = db("start", "--format", "json")
    (row,) = json.loads(result.stdout)
    assert (row["state"], row["uri"]) == ("running", server.start().uri)
    assert row["password_file"] == str(server.home.password)
    assert server.start().password not in result.stdout + result.stderr


def test_status_starts_nothing(tmp_path):
    result = db("status", "--format", "json", GUILDGRAPH_HOME=tmp_path)
    assert json.loads(result.stdout)[0]["state"] == "stopped"
    assert list(tmp_path.iterdir()) == []


def test_the_users_own_server_is_never_stopped_or_replaced(as_own_server, tmp_path):
    assert "left alone" in db("stop", **as_own_server).stderr
    refused = db("restore", tmp_path / "any.dump", "--yes", **as_own_server)
    assert refused.returncode == 1
    assert "NEO4J_URI" in refused.stderr
    (row,) = json.loads(db("status", "--format", "json", **as_own_server).stdout)
    assert (row["server"], row["state"]) == ("NEO4J_URI", "running")


def test_restore_asks_and_backup_keeps_an_existing_file(tmp_path):
    file = tmp_path / "monday.dump"
    file.write_text("precious")
    declined = db("restore", file, answer="n\n", GUILDGRAPH_HOME=tmp_path)
    assert (declined.returncode, "--yes" in declined.stderr) == (1, True)
    assert "--overwrite" in db("backup", file, GUILDGRAPH_HOME=tmp_path).stderr
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text() == "precious"
