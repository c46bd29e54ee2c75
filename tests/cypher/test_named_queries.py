from datetime import UTC, datetime
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.cypher.named import named_queries
from support.samples import clique
from support.server import cypher
from support.village import load_village


def january(day, hour=0):
    return datetime(2024, 1, day, hour, tzinfo=UTC)


def ask(world, name, **parameters):
    given = {key.rstrip("_"): value for key, value in parameters.items()}
    rows = gg.query(name, given, world=world).astype(object)
    return list(rows.where(rows.notna(), None).itertuples(index=False, name=None))


@pytest.fixture(scope="module")
def village(server):
    world = f"test-{uuid4().hex}"
    load_village(world)
    gg.detect(world=world, activities="raid", window="1d")
    return world


@pytest.fixture(scope="module")
def teams(village):
    """The ids of the communities that raid Karazhan and Gruul."""
    labels = gg.communities(world=village).groupby("player")["community"].last()
    return int(labels["ann"]), int(labels["dan"])


@pytest.fixture(scope="module")
def town(server):
    """Two days with an hour of sweeps each. Ann is in all of them, and bob in half of the first."""
    world = f"test-{uuid4().hex}"
    sweeps = [("ann", january(1, 20), 6), ("bob", january(1, 20), 3), ("ann", january(2, 20), 6)]
    rows = [
        (time, player, "Orgrimmar")
        for player, start, count in sweeps
        for time in pd.date_range(start, periods=count, freq="10min")
    ]
    gg.load_presence(pd.DataFrame(rows, columns=["time", "player", "zone"]), world=world)
    return world


def test_teammates(village):
    assert ask(village, "teammates", player="ann") == [("bob", "raid", 2, 3), ("cat", "raid", 1, 1)]
    assert ask(village, "teammates", player="ann", from_="2024-01-02") == [("bob", "raid", 1, 1)]
    assert ask(village, "teammates", player="ann", activity="arena") == []


def test_contacts(village):
    assert ask(village, "contacts", player="ann") == [
        ("bob", "messages", 3, 4),
        ("eve", "messages", 0, 1),
    ]
    assert ask(village, "contacts", player="ann", to=january(2, 10)) == [("bob", "messages", 2, 0)]


def test_player_guilds(village):
    assert ask(village, "player-guilds", player="cat") == [
        ("Wolves", january(1), january(2, 12)),
        ("Bears", january(3), None),
    ]


def test_player_communities(village, teams):
    assert ask(village, "player-communities", player="cat") == [
        ("raid", teams[0], january(2), january(3)),
        ("raid", teams[1], january(3), None),
    ]


def test_guilds(village):
    assert ask(village, "guilds") == [("Bears", 2), ("Wolves", 2)]
    assert ask(village, "guilds", at="2024-01-02") == [("Wolves", 3), ("Bears", 1)]


def test_guild_members(village):
    assert ask(village, "guild-members", guild="Bears") == [
        ("cat", january(3)),
        ("dan", january(1)),
    ]
    left = ask(village, "guild-members", guild="Wolves", at="2024-01-02T12:00")
    assert left == [("ann", january(1)), ("bob", january(1))]


def test_guild_split(village, teams):
    assert ask(village, "guild-split", guild="Wolves", at="2024-01-02") == [
        ("raid", teams[0], 3, 1)
    ]
    assert ask(village, "guild-split", guild="Bears") == [("raid", teams[1], 2, 1)]


def test_guild_split_counts_members_who_take_no_part(world):
    ties = pd.DataFrame({"time": "2024-01-01", "source": ["a", "c"], "target": ["b", "x"]})
    gg.load_interactions(ties, world=world, activity="trade")
    gg.load_roster(pd.DataFrame({"player": list("abcd"), "guild": "G"}), world=world)
    gg.detect(world=world, window="all")
    assert [row[2:] for row in ask(world, "guild-split", guild="G")] == [(2, 0.5), (1, 0.25)]
    assert ask(world, "player-guilds", player="a") == [("G", None, None)]


def test_guild_changes(village):
    assert ask(village, "guild-changes") == [("cat", "Wolves", january(2, 12), "Bears", january(3))]
    assert ask(village, "guild-changes", from_="2024-01-03") == []


def test_communities(village, teams):
    assert ask(village, "communities") == [
        ("raid", teams[1], 3, 1, "Bears", 2 / 3),
        ("raid", teams[0], 2, 1, "Wolves", 1),
    ]


def test_community_members(village, teams):
    assert ask(village, "community-members", community=str(teams[1]), at="2024-01-02T23:59") == [
        ("raid", "dan", "Bears", january(2)),
        ("raid", "eve", None, january(2)),
    ]


def test_recruits(village, teams):
    assert ask(village, "recruits", guild="Bears") == [("eve", "raid", teams[1], 2)]
    assert ask(village, "recruits", guild="Wolves") == []


def test_busiest_zones(village):
    assert ask(village, "busiest-zones") == [
        ("raid", "Gruul", 2, 2.5, 60),
        ("raid", "Karazhan", 2, 2.5, 90),
    ]


def test_predicted_members(village):
    predicted = gg.predict(world=village, activities="raid").set_index("player")
    confidence = pytest.approx(predicted.loc["eve", "confidence"])
    assert ask(village, "predicted-members", guild="Bears") == [("eve", confidence)]


def test_guild_graph(village, teams):
    paths = ask(village, "guild-graph", guild="Wolves")
    assert [[node["id"] for node in left + right] for left, right, *_ in paths] == [
        ["Wolves", "ann", "ann", teams[0]],
        ["Wolves", "bob", "bob", teams[0]],
    ]


def test_guild_graph_names_its_activity_and_whom_it_leaves_out(world):
    members = [f"p{number:02}" for number in range(15)]
    gg.load_roster(pd.DataFrame({"player": members, "guild": "G"}), world=world)
    gg.load_interactions(clique(members[9:], 1), activity="mail", world=world)
    gg.load_interactions(clique(members[:2], 1), activity="gifts", world=world)
    gg.detect(world=world, window="all")
    rows = gg.query("guild-graph", {"guild": "G"}, world=world)
    assert set(rows["shows"]) == {"12 of 15 members, and their largest communities in mail"}
    assert rows["left_out"][0] == ["p08", "p13", "p14"]
    assert {path[1]["activity"] for path in rows["community"].dropna()} == {"mail"}


@pytest.mark.parametrize(
    ("name", "given", "reason"),
    [
        ("guild-members", {"guild": "Wolfes"}, "Did you mean 'Wolves'?"),
        ("communities", {"activity": "rade"}, "has no activity 'rade'"),
        ("guild-leaders", {"guild": "Wolves"}, "It needs `guildgraph analyze leaders`."),
        ("communities", {"at": "2020-01-01"}, "The data runs from"),
        ("contacts", {"player": "ann", "activity": "raid"}, "nothing in it matches"),
        ("contacts", {"player": "ann", "from": "2030-01-01"}, "The data runs from"),
    ],
)
def test_a_query_without_rows_says_why(village, caplog, name, given, reason):
    with caplog.at_level("INFO", "guildgraph"):
        assert gg.query(name, given, world=village).empty
    assert reason in caplog.text


def test_player_graph(village):
    paths = [f"{p['id']} {s['id']}" for ((p, s),) in ask(village, "player-graph", player="eve")]
    assert paths == ["cat g2", "dan g2", "eve g2", "dan g1", "eve g1"]


def test_time_online(town):
    assert ask(town, "time-online") == [("ann", 2, 2), ("bob", 1, 0.5)]
    assert ask(town, "time-online", from_="2024-01-02") == [("ann", 1, 1)]


def test_daily_players(town):
    assert ask(town, "daily-players") == [(january(1), 2, 1.5, 1), (january(2), 1, 1, 1)]


def test_lineage_follows_links_only_forward_in_time(server, world):
    links = [(1, 2, 2, "split"), (2, 3, 4, "merge"), (3, 4, 5, "split"), (3, 5, 3, "split")]
    cypher(
        server,
        """UNWIND $links AS link
        MERGE (a:Community {world: $world, activity: 'raid', id: link[0]})
        MERGE (b:Community {world: $world, activity: 'raid', id: link[1]})
        WITH a, b, link, datetime({year: 2024, month: 1, day: link[2], timezone: 'Z'}) AS at
        CREATE (a)-[:BECAME {at: at, kind: link[3], players: 5}]->(b)""",
        links=links,
        world=world,
    )
    assert ask(world, "lineage", community=2) == [
        ("raid", -1, january(2), "split", 1, 2, 5),
        ("raid", 1, january(4), "merge", 2, 3, 5),
        ("raid", 2, january(5), "split", 3, 4, 5),
    ]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({}, "needs --param guild=VALUE"),
        ({"guild": "Bears", "date": "2024-01-02"}, r"no parameter 'date'.*guild \[at\]"),
        ({"guild": "Bears", "at": "yesterday"}, "--param at must be an ISO 8601 time"),
    ],
)
def test_a_wrong_parameter_is_named(parameters, message):
    with pytest.raises(gg.UsageError, match=message):
        gg.query("guild-members", parameters)


def test_every_query_opens_with_its_question():
    assert {query.question[-1:] for query in named_queries().values()} == {"?"}


def test_a_world_that_does_not_exist_is_named(village, caplog):
    with pytest.raises(gg.NoDataError, match=f"no world 'typo'.*{village}"):
        gg.query("guilds", world="typo")
    assert gg.query("MATCH (g:Guild {world: $world}) RETURN g", world="typo").empty
    assert "no world 'typo'" in caplog.text


@pytest.mark.parametrize("guild", [103, 103.0, np.int64(103)])
def test_an_id_may_be_given_as_a_number(world, guild):
    gg.load_roster(pd.DataFrame({"player": ["7"], "guild": ["103"]}), world=world)
    assert ask(world, "guild-members", guild=guild) == [("7", None)]
    assert ask(world, "player-guilds", player=7) == [("103", None, None)]
