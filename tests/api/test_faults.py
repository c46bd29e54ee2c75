"""Kill a job or its server at random moments. `make faults` does so fifty times."""

import os
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import guildgraph.api as gg
from guildgraph.cypher.local.server import LocalServer
from support.commands import finish, spawn
from support.graph import assert_same, snapshot
from support.samples import clique, small_world
from support.server import kill

pytestmark = pytest.mark.slow

FAULTS = ["kill client", "ctrl-c", "kill server"]
TRIALS = int(os.environ.get("GUILDGRAPH_FAULTS", "4"))


@pytest.fixture(scope="module")
def victim(own_server):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GUILDGRAPH_HOME", str(own_server.home.root))
        yield own_server


@pytest.fixture(scope="module")
def script(victim, tmp_path_factory):
    """Each step's command, the words that show it at work, and the same as a call."""
    folder = tmp_path_factory.mktemp("traces")
    presence, messages = small_world().presence, small_world().messages
    late = presence["time"].dt.day == 5
    presence[~late].to_csv(folder / "most.csv", index=False)
    presence[late].to_csv(folder / "late.csv", index=False)
    presence[presence["time"].dt.day.isin([4, 5])][::2].to_csv(folder / "fewer.csv", index=False)
    messages.to_csv(folder / "mail.csv", index=False)

    def load(name):
        path = folder / name
        return ["load", "presence", path], "Comparing", lambda w: gg.load_presence(path, world=w)

    mail = (
        ["load", "interactions", folder / "mail.csv", "--activity", "mail"],
        "Comparing",
        lambda world: gg.load_interactions(folder / "mail.csv", activity="mail", world=world),
    )
    detect = (
        ["detect", "--window", "1d", "--step", "30m"],
        "Detecting",
        lambda world: gg.detect(world=world, window="1d", step="30m"),
    )
    replace = (
        ["load", "presence", folder / "fewer.csv", "--replace"],
        "Comparing",
        lambda world: gg.load_presence(folder / "fewer.csv", world=world, replace=True),
    )
    player = messages["source"].mode()[0]
    forget = ["forget", player, "--yes"], "Erasing", lambda world: gg.forget(player, world=world)

    def drop_unless_done(world):
        if 3 in gg.loads(world=world)["load"].tolist() or is_unfinished(world):
            gg.drop_load(3, world=world)

    drop = ["loads", "drop", 3, "--yes"], "Recovering", drop_unless_done
    return [load("most.csv"), mail, detect, load("late.csv"), replace, forget, drop, detect]


def is_unfinished(world):
    listed = gg.worlds(world=world).set_index("world")
    return world in listed.index and "unfinished" in listed.loc[world].to_string()


@pytest.fixture(scope="module")
def undisturbed(script):
    """The graph before and after each step."""
    graphs = [Counter()]
    for _, _, step in script:
        step("undisturbed")
        graphs.append(snapshot("undisturbed"))
    return graphs


def strike(process, server, fault):
    if fault == "kill server":
        kill(server)
    else:
        process.send_signal(signal.SIGKILL if fault == "kill client" else signal.SIGINT)


def wait_for(process, words):
    assert any(words in line for line in process.stderr), f"the job never said {words!r}"


def default_sigint():
    # A shell's background jobs inherit an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize("trial", range(TRIALS))
def test_running_again_gives_the_undisturbed_result(victim, script, undisturbed, trial):
    chance, world = random.Random(trial), f"trial-{trial}"
    place, fault = trial * 5 % len(script), FAULTS[trial % len(FAULTS)]
    for _, _, step in script[:place]:
        step(world)
    command, at_work, step = script[place]

    process = spawn(*command, "--world", world, announce=True, preexec_fn=default_sigint)
    wait_for(process, at_work)
    time.sleep(chance.random() ** 2 * 2)
    strike(process, victim, fault)
    outcome = finish(process)
    assert "Traceback" not in outcome.err

    between = snapshot(world)
    unfinished = is_unfinished(world)
    print(f"{fault} in {command[:2]}: exit {outcome.status}, {unfinished=}")
    if outcome.status == 0:
        assert_same(between, undisturbed[place + 1])
    elif not unfinished and command[0] != "detect":
        assert between in undisturbed[place : place + 2]
    elif not unfinished:
        # Activities finish one by one, so each is as it was or as it will be.
        assert not between - undisturbed[place] - undisturbed[place + 1]

    step(world)
    assert_same(snapshot(world), undisturbed[place + 1])


@pytest.mark.parametrize("trial", range(TRIALS // 10))
def test_a_first_download_and_start_can_be_cut_short_anywhere(tmp_path, trial):
    home = tmp_path / "home"
    empty = os.environ | {"GUILDGRAPH_HOME": str(home), "GUILDGRAPH_CACHE": str(tmp_path / "cache")}
    try:
        process = spawn("db", "start", env=empty, announce=True, preexec_fn=default_sigint)
        wait_for(process, "Downloading")
        time.sleep(random.Random(trial).uniform(0, 4 * (trial + 1)))
        strike(process, None, FAULTS[trial % 2])
        assert "Traceback" not in finish(process).err
        answer = finish(spawn("query", "RETURN 6 * 7 AS answer", "--format", "csv", env=empty))
        assert answer.out == "answer\n42\n"
    finally:
        LocalServer(home).stop()


def test_watching_outlives_the_server(victim, tmp_path, monkeypatch, caplog):
    # Named as the user's own server, it is not started again by the job itself.
    settings = victim.start()
    monkeypatch.setenv("NEO4J_URI", settings.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", settings.password)
    nights = gg.watch(tmp_path, activity="mail", world="watched", settle="1s")
    clique("abc", 1).to_csv(tmp_path / "1.csv", index=False)
    assert next(nights).loc[0, "players"] == 3

    victim.stop()
    clique("xy", 2).to_csv(tmp_path / "2.csv", index=False)
    with ThreadPoolExecutor(1) as background:
        second = background.submit(next, nights)
        while "Retrying" not in caplog.text and not second.done():
            time.sleep(0.1)
        victim.start()
    assert second.result().loc[0, "players"] == 5
