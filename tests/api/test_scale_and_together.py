"""`detect` with crowds, a cap, combined activities and long stretches without data."""

import json

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.analytics.communities.tracking import Tracker
from guildgraph.analytics.scores import ami
from support.commands import call
from support.fleets import fleets
from support.graph import assert_same, rows, snapshot
from support.samples import clique

WINDOWS = "MATCH (w:RunWindow {world: $world}) RETURN w.players ORDER BY w.end"


def groups(found):
    return sorted(found.groupby("community")["player"].agg(lambda each: "".join(sorted(each))))


def load(world, activity, *frames):
    gg.load_interactions(pd.concat(frames), activity=activity, world=world)


def test_every_route_to_communities_takes_the_cap_and_the_discount(world, caplog, capsys):
    log, guild = fleets(0)
    gg.load_sessions(log.astype({"session": str, "player": str}), activity="fleet", world=world)
    gg.detect(world=world, window="all")
    assert "too coarse" in caplog.text
    assert "--max-size" in caplog.text

    caplog.clear()
    capsys.readouterr()
    result = call(capsys, "detect", "--world", world, "--window", "all", "--max-size", "30")
    assert "too coarse" not in caplog.text + result.err
    stored = gg.communities(world=world)
    assert ami(guild[stored["player"].astype(int)], stored["community"]) > 0.95
    graph = gg.graph(world=world, max_size=30)
    assert min(weight for *_, weight in graph.edges(data="weight")) == 60
    assert groups(gg.find_communities(graph, max_size=30)) == groups(stored)
    assert gg.layers(world=world, max_size=30)["communities"].item() == 12


def test_a_community_that_cannot_be_divided_is_reported(world, caplog):
    load(world, "mail", clique("abcdefgh", 1))
    assert gg.detect(world=world, max_size=4)["communities"].item() == 1
    assert "pass --max-size" in caplog.text


def test_empty_stretches_are_neither_worked_nor_stored(world, monkeypatch):
    load(world, "mail", clique("ab", 1).assign(time="1980-01-01 12:00"), clique("abc", 1))
    gg.detect(world=world, window="2d", end="2000-01-01")
    gg.detect(world=world, window="2d")
    load(world, "mail", clique("bcd", 2), clique("abcd", 28))
    gg.detect(world=world, window="2d")
    continued = snapshot(world)

    gg.detect(world=world, window="all")
    worked, update = [], Tracker.update
    monkeypatch.setattr(Tracker, "update", lambda *given: worked.append(1) or update(*given))
    assert gg.detect(world=world, window="2d")["windows"].item() == 7
    assert len(worked) < 40
    assert rows(world, WINDOWS) == [[2], [0], [3], [4], [3], [0], [4]]
    assert_same(snapshot(world), continued)


@pytest.fixture
def both(world, capsys):
    """Mail ties two pairs, and trade joins them."""
    load(world, "mail", clique("ab", 1), clique("cd", 1), clique("xyz", 1))
    load(world, "trade", *(clique(pair, 1) for pair in ("ac", "ad", "bc", "bd")))
    result = call(
        capsys, "detect", "--world", world, "--together", "both=mail,trade", "--format", "json"
    )
    assert [row["activity"] for row in json.loads(result.out)] == ["both"]
    return world


def test_a_combination_works_wherever_an_activity_does(both):
    assert groups(gg.communities(world=both, activities="both")) == ["abcd", "xyz"]
    assert gg.query("communities", {"activity": "both"}, world=both)["players"].tolist() == [4, 3]
    assert gg.layers(world=both, activities="both")["ties"].item() == 9
    assert "both" in set(gg.activities(world=both)["activity"])
    # Among all activities it would count its parts twice.
    assert gg.layers(world=both)["activity"].tolist() == ["mail", "trade", "all"]


def test_a_load_of_a_part_outdates_it_and_a_drop_of_one_ends_it(both, caplog):
    load(both, "trade", clique("xyzw", 2))
    gg.communities(world=both, activities="both")
    assert "outdated" in caplog.text
    assert gg.detect(world=both)["activity"].tolist() == ["mail", "trade", "both"]
    assert groups(gg.communities(world=both, activities="both")) == ["abcd", "wxyz"]

    gg.drop_load(gg.loads(world=both).query("activity == 'mail'")["load"].item(), world=both)
    assert gg.activities(world=both)["activity"].tolist() == ["trade"]
    assert not any("both" in properties for _, properties in snapshot(both))


def test_minutes_and_counts_combine_as_they_do_in_an_analysis(world):
    log, _ = fleets(1, coalitions=2, guilds=2, battles=1)
    gg.load_sessions(log.astype({"session": str, "player": str}), activity="fleet", world=world)
    load(world, "gold", clique([str(number) for number in range(0, 60, 7)], 2).assign(count=10**6))
    gg.detect(world=world, together={"both": ["gold", "fleet"]}, window="all")
    assert groups(gg.communities(world=world)) == groups(gg.find_communities(gg.graph(world=world)))


def test_a_combination_that_makes_no_sense_is_refused(both):
    for together, message in [
        ({"one": "mail"}, "two or more"),
        ({"mail": "mail,trade"}, "another name"),
        ({"more": "both,mail"}, "its parts"),
        ({"new": "mail,typo"}, "no activity 'typo'"),
    ]:
        with pytest.raises(gg.GuildgraphError, match=message):
            gg.detect(world=both, together=together)
    assert gg.activities(world=both)["activity"].tolist() == ["mail", "trade", "both"]
