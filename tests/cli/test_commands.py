import csv
import io
import json
import socket
import subprocess
import sys

import pytest

import guildgraph.api as gg
from support.commands import call
from support.samples import clique

HOSTILE = ["<script>", "[red]", "=1+1", "\x1b[2Jwiped"]


@pytest.fixture
def run(capsys, world):
    return lambda *arguments: call(capsys, *arguments, "--world", world)


@pytest.fixture
def mail(run, tmp_path):
    clique(["007", "7", "x"], 1).to_csv(tmp_path / "mail.csv", index=False, header=False)
    options = ["--activity", "mail", "--columns", "source,target,time", "--format", "json"]
    return run("load", "interactions", tmp_path / "mail.csv", *options)


def test_from_a_file_to_communities(run, mail):
    assert json.loads(mail.out)[0]["start"] == "2024-01-01T12:00:00Z"
    assert len(mail.err.splitlines()) == 2
    assert "modularity" in run("detect").out
    assert run("export", "communities", "--format", "csv").out.splitlines() == [
        "activity,window_start,window_end,player,community",
        *(f"mail,2024-01-01T00:00:00Z,2024-01-08T00:00:00Z,{p},0" for p in ("007", "7", "x")),
    ]


def test_options_that_are_left_out_stay_as_they_were(run, mail):
    def method(*options):
        return json.loads(run("detect", *options, "--format", "json").out)[0]["method"]

    assert method("--method", "game") == method() == "game"
    assert method("--method", "propagation") == "propagation"


def test_parameters_are_text_unless_given_as_json(run):
    cypher = "RETURN $id AS id, $n + 1 AS n, datetime('2024-01-01T00Z') AS t, null AS nothing"
    answer = run("query", cypher, "--param", "id=007", "--param", "n:=1", "--format", "json")
    expected = {"id": "007", "n": 2, "t": "2024-01-01T00:00:00Z", "nothing": None}
    assert json.loads(answer.out) == [expected]


def test_a_query_writes_only_when_allowed(run):
    create = "CREATE (n:Note {world: $world}) RETURN count(n) AS n"
    refused = run("query", create)
    assert (refused.status, "--write" in refused.err) == (2, True)
    assert run("query", create, "--write").out.split() == ["n", "1"]


def test_users_text_stays_text(run):
    echo = (
        "query",
        "UNWIND $names AS name RETURN name",
        "--param",
        f"names:={json.dumps(HOSTILE)}",
    )
    assert run(*echo).out.splitlines()[1:] == ["<script>", "[red]", "=1+1", r"\x1b[2Jwiped"]
    assert list(csv.reader(io.StringIO(run(*echo, "--format", "csv").out)))[3] == ["'=1+1"]
    assert [row["name"] for row in json.loads(run(*echo, "--format", "json").out)] == HOSTILE


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["detect", "--activity", "raid"], 1, "no activity 'raid'"),
        (["detect", "--from", "2030-01-01"], 1, "empty"),
        (["detect", "--from", "yesterday"], 2, "--from must be an ISO 8601 time"),
        (["export", "communities"], 1, "Run `guildgraph detect` first"),
        (["load", "presence", "missing.csv"], 1, "missing.csv does not exist"),
        (["query", "RETRUN 1"], 1, "Invalid input"),
    ],
)
def test_a_mistake_gets_its_cause_and_no_traceback(run, mail, arguments, status, cause):
    outcome = run(*arguments)
    assert (outcome.status, outcome.out) == (status, "")
    assert cause in outcome.err


def test_a_wrong_password_and_a_server_that_is_down_are_named(run, server, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", server.start().uri)
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2")
    refused = run("query", "RETURN 1")
    assert "refused the user name or password" in refused.err
    assert "hunter2" not in refused.err
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{closed.getsockname()[1]}")
        assert "the server is down" in run("query", "RETURN 1").err


def test_dropping_asks_first(run, mail, monkeypatch):
    for answer, remaining in (("n", "3"), ("y", "0")):
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"{answer}\n"))
        run("worlds", "drop")
        count = run("query", "MATCH (p:Player {world: $world}) RETURN count(p)")
        assert count.out.split()[-1] == remaining


def test_help_imports_nothing_heavy():
    script = "import sys, guildgraph.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas", "neo4j", "numba", "rich.console"} & set(loaded)


def test_ctrl_c_inside_a_finaliser_still_stops_the_command():
    script = """
import signal, sys, time
from guildgraph.cli.main import app, main

class Doomed:
    def __del__(self):
        raise KeyboardInterrupt

@app.command()
def work():
    Doomed()
    for _ in range(1000):
        time.sleep(0.01)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.argv[1:] = ["work"]
main()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (130, False)


def test_watching_tells_of_each_file_even_in_the_same_words(capsys, world, tmp_path):
    gg.load_interactions(clique("abc", 1), activity="mail", world=world)
    gg.forget("a", world=world)
    for day in (2, 3):
        clique("abc", day).to_csv(tmp_path / f"{day}.csv", index=False)
    options = ["--activity", "mail", "--world", world, "--settle", "1s", "--once"]
    assert call(capsys, "watch", tmp_path, *options).err.count("Left out 2 row(s)") == 2


def test_the_explorer_opens_the_projects_world(capsys, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("guildgraph.web.server.serve", lambda port, world, *_: opened.append(world))
    monkeypatch.chdir(tmp_path)
    call(capsys, "explore")
    (tmp_path / "guildgraph.toml").write_text('world = "eu-1"')
    call(capsys, "explore")
    call(capsys, "explore", "--world", "eu-2")
    assert opened == [None, "eu-1", "eu-2"]
