"""`demo` and `run`: the whole job in one command."""

import json
import os
import re
import resource
import sys

import pandas as pd
import pytest

import guildgraph.api as gg
from support.commands import call, finish, spawn
from support.samples import clique, small_world


@pytest.mark.slow
def test_the_demo_finds_what_was_planted(capsys, world, tmp_path):
    size = ["--players", 200, "--days", 8]
    demo = call(capsys, "demo", *size, "--world", world, "--out", tmp_path / "demo.html")
    assert demo.status == 0
    (raid,) = [line.split() for line in demo.out.splitlines() if line.startswith("raid")]
    assert float(raid[4]) > 0.8
    right, hidden = map(int, re.search(r"guild of (\d+) of the other (\d+)", demo.out).groups())
    assert right > 0.8 * hidden
    assert "db browser" in demo.out
    assert "`experiment measure` finds" in demo.out
    assert "This covers" not in demo.err
    assert "simulated" in (tmp_path / "demo.html").read_text(encoding="utf-8").lower()


def test_the_demo_leaves_a_world_of_other_data_alone(capsys, world, tmp_path):
    gg.load_interactions(clique("abc", 1), activity="mail", world=world)
    size = ["--players", 50, "--days", 1]
    refused = call(capsys, "demo", *size, "--world", world, "--out", tmp_path / "demo.html")
    assert (refused.status, "holds other data" in refused.err) == (1, True)
    assert gg.worlds(world=world).set_index("world").loc[world, "players"] == 3


def test_run_goes_from_a_file_to_labels_and_a_report(capsys, world, tmp_path):
    trace, report = tmp_path / "trace.csv", tmp_path / "report.html"
    small_world().presence.to_csv(trace, index=False)
    done = call(capsys, "run", trace, "--world", world, "--out", report, "--format", "json")
    raid = next(row for row in json.loads(done.out) if row["activity"] == "raid")
    stored = "MATCH (p:Player {world: $world}) RETURN count(p.community_raid) AS labelled"
    assert gg.query(stored, world=world).loc[0, "labelled"] == raid["players"] > 0
    assert "raid" in report.read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this cap")
@pytest.mark.slow
def test_limits_are_refused_and_work_is_done_under_a_cap_of_two_gigabytes(world, tmp_path):
    def capped(*arguments):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])  # Each core adds stacks.

        return finish(spawn(*arguments, "--world", world, preexec_fn=cap))

    crowd = pd.DataFrame({"time": "2024-01-01", "player": range(50_000), "zone": "Karazhan"})
    crowd.to_csv(tmp_path / "crowd.csv", index=False)
    assert "the limit for an instanced" in capped("load", "presence", tmp_path / "crowd.csv").err
    gg.load_presence(small_world().presence, world=world)
    assert "Give a longer --step" in capped("detect", "--window", "1d", "--step", "1s").err
    assert capped("detect", "--jobs", 2).status == 0
