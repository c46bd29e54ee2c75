import csv
import io
import json
import uuid

import networkx as nx
import pandas as pd
import pytest

import guildgraph.api as gg
from support.commands import call
from support.small_world import BLUE, DAYS, GREEN, RED, chats, presence


@pytest.fixture(scope="module")
def small(server):
    world = f"test-{uuid.uuid4().hex[:12]}"
    gg.load_presence(presence(), world=world)
    return world


@pytest.fixture
def command(capsys):
    def run(*arguments):
        outcome = call(capsys, *arguments)
        assert outcome.status == 0, outcome.err
        return outcome.out

    return run


def test_layers(small):
    table = gg.layers(world=small).set_index("activity")
    assert table[["players", "ties", "components"]].to_dict("index") == {
        "party": {"players": 3, "ties": 3, "components": 1},
        "raid": {"players": 7, "ties": 9, "components": 2},
        "all": {"players": 7, "ties": 11, "components": 1},
    }
    assert table.loc["raid", "guild_coefficient"] == pytest.approx((3 / 4 / 2 + 1) / 2)


@pytest.mark.parametrize(
    ("core", "players"),
    [
        ({"min_level": 60}, "abcdefg"),
        ({"min_level": 60, "end": DAYS[-1]}, "acdefg"),
        # Six hours were watched. Who was there throughout is online all 10,080 minutes of a week.
        ({"min_minutes": 10_000}, "acde"),
        ({"top_guilds": 2}, "abcef"),
        ({"top_guilds": 1, "min_minutes": 10_000}, "ac"),
    ],
)
def test_the_core_filter(small, core, players):
    assert set(gg.graph(world=small, **core)) == set(players)


def test_engagement_counts_activities_with_players_outside_the_core(small):
    table = gg.engagement(world=small)
    assert table[["activities", "players", "minutes"]].to_numpy().tolist() == [
        [0, 1, 3 * 10],
        [1, 4, 3 * (120 + 3 * 80)],
        [2, 3, 3 * 3 * 120],
    ]
    assert list(gg.engagement(world=small, top_guilds=1)["players"]) == [2, 1]


def test_crews_are_listed_by_name(small):
    (crew,) = gg.crews(world=small).itertuples()
    assert (crew.activity, crew.days, crew.members) == ("party", 3, ["c", "d", "e"])
    assert set(crew.guilds) == {RED, BLUE, GREEN}
    assert crew.last_day == DAYS[-1].normalize()
    assert gg.crews(world=small, start=DAYS[1]).empty


@pytest.mark.parametrize(
    ("suffix", "read"), [(".graphml", nx.read_graphml), (".gexf", nx.read_gexf)]
)
def test_an_exported_graph_reads_back(small, command, tmp_path, suffix, read):
    out = tmp_path / f"raids{suffix}"
    scope = ("--world", small, "--activity", "raid", "--to", "2024-03-03")
    command("export", "graph", "--out", str(out), *scope)
    graph = read(out)
    assert graph.number_of_edges() == 9
    assert graph["a"]["b"]["weight"] == 2 * 60
    assert [graph.nodes[p].get("guild") for p in "adg"] == [RED, "龍之谷 & co\\x01", None]
    assert [graph.nodes[p]["community"] for p in "adg"] == [1, 1, 2]


def test_enemies_are_a_crew_only_on_request(world):
    gg.load_interactions(chats(*["abc"] * 3), activity="attacks", world=world)
    gg.load_roster(pd.DataFrame({"player": list("abc"), "guild": list("123")}), world=world)
    assert gg.crews(world=world).empty
    assert len(gg.crews(world=world, activities="attacks")) == 1


def test_commands_print_one_table(small, command):
    def table(*arguments):
        return json.loads(command("analyze", *arguments, "--world", small, "--format", "json"))

    assert [row["overlap"] for row in table("overlap")] == [2 / 5, 1 / 5]
    assert [row["player"] for row in table("bridges")] == ["e", "c", "d"]
    assert [row["components"] for row in table("bridges", "--impact")][:2] == [1, 2]
    assert [row["players"] for row in table("engagement")] == [1, 4, 3]
    assert table("crews", "--min-days", "4") == []
    printed = command("analyze", "layers", "--by-community", "--world", small, "--format", "csv")
    assert f"'{BLUE}" in [row["main_guild"] for row in csv.DictReader(io.StringIO(printed))]
    lines = command("analyze", "layers", "--world", small).splitlines()
    assert [line.split() for line in lines[:2]] == [["party", "raid", "all"], ["players", *"377"]]


def test_bad_options_name_their_flag(small, tmp_path):
    with pytest.raises(gg.UsageError, match="--top-guilds"):
        gg.layers(world=small, top_guilds=0)
    with pytest.raises(gg.UsageError, match="--out"):
        gg.export_graph(tmp_path / "graph.png", world=small)
    with pytest.raises(gg.NoDataError, match="--min-level"):
        gg.layers(world=small, min_level=61)
    with pytest.raises(gg.NoDataError, match="runs from 2024-03-01"):
        gg.layers(world=small, start="2025-01-01")


def test_an_analysis_without_its_input_names_the_command(world):
    gg.load_interactions(chats("abc"), activity="chat", world=world)
    for analysis, options, remedy in [
        (gg.overlap, {}, "load interactions"),
        (gg.bridges, {}, "load interactions"),
        (gg.engagement, {}, "load presence"),
        (gg.crews, {}, "load roster"),
        (gg.events, {}, "detect"),
        (gg.layers, {"min_level": 60}, "load presence"),
        (gg.layers, {"min_minutes": 30}, "load presence"),
        (gg.layers, {"top_guilds": 5}, "load roster"),
    ]:
        with pytest.raises(gg.NoDataError, match=f"`guildgraph {remedy}`"):
            analysis(world=world, **options)
    gg.detect(world=world, window="all")
    with pytest.raises(gg.NoDataError, match="--window"):
        gg.events(world=world)


def test_events_are_stored_once_and_go_with_their_windows(world):
    def stored(kind):
        found = gg.query(
            f"MATCH (:Community {{world: $world}})-[r:{kind}]->() "
            "RETURN r.kind AS kind ORDER BY r.at, kind",
            world=world,
        )
        return list(found["kind"])

    days = ("abcdefg uvw", "abcd efg uvw", "abcd efg", "abcdefg")
    gg.load_interactions(chats(*days), activity="chat", world=world)
    gg.detect(world=world, window="1d")
    events = gg.events(world=world)
    kinds = ["shrink", "split", "end", "grow", "merge"]
    assert list(events["event"]) == kinds
    assert list(events["at"].dt.day) == [3, 3, 4, 5, 5]
    late = gg.events(world=world, start="2024-03-04")
    pd.testing.assert_frame_equal(late, events.tail(2).reset_index(drop=True))
    assert (stored("CHANGED"), stored("BECAME")) == (kinds, ["split", "merge"])

    gg.load_interactions(chats("", "", "", "xy"), activity="chat", world=world)
    gg.detect(world=world, window="1d")
    assert (stored("CHANGED"), stored("BECAME")) == (kinds[:3], ["split"])
