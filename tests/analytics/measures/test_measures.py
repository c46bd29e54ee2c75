"""Each measure on a case small enough to work out by hand. Players are single letters."""

from itertools import combinations
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest

from guildgraph.analytics.measures.bridges import bridge_impact, bridge_players
from guildgraph.analytics.measures.crews import cross_guild_crews
from guildgraph.analytics.measures.engagement import time_by_activities
from guildgraph.analytics.measures.events import life_events, lineage
from guildgraph.analytics.measures.guild_fit import guild_fit, shuffled_guild_fit
from guildgraph.analytics.measures.layers import describe_communities, describe_layers
from guildgraph.analytics.measures.overlap import overlaps
from guildgraph.analytics.network.encounters import Encounters
from guildgraph.analytics.network.network import Layer, Network
from guildgraph.analytics.teams.find import find_teams
from guildgraph.model.ties import UNIT, Ties
from guildgraph.model.time import DAY, FOREVER

PLAYERS = list(ascii_lowercase)


def ties(groups):
    ends = [pair for group in groups.split() for pair in combinations(map(PLAYERS.index, group), 2)]
    source, target = np.array(ends, np.int32).T
    return Ties(source, target, np.full(len(ends), UNIT))


def layer(activity, *days, hostile=False):
    times = np.repeat(DAY * np.arange(1, len(days) + 1), [len(ties(day)) for day in days])
    return Layer(
        activity, pd.Index(PLAYERS), [Encounters(times, ties(" ".join(days)))], "minutes", hostile
    )


def guilds(**members):
    guild_of = {player: guild for guild, players in members.items() for player in players}
    return pd.Series(guild_of, dtype="str").reindex(PLAYERS)


def rows(table, *columns):
    chosen = table[list(columns)].astype(object)
    return [tuple(row) for row in chosen.where(chosen.notna(), None).to_numpy()]


@pytest.fixture
def network():
    """Two raids that only an arena team joins, and another arena team apart."""
    layers = [layer("arena", "cdex yz"), layer("raid", "abcd efg")]
    return Network(guilds(Red="abcd", Blue="efy", Green="g"), layers)


def test_layers(network):
    table = describe_layers(network)
    sizes = ("activity", "players", "ties", "components", "largest_component", "guilded")
    assert rows(table, *sizes) == [
        ("arena", 6, 7, 2, 4, 4),
        ("raid", 7, 9, 2, 4, 7),
        ("all", 10, 15, 2, 8, 8),
    ]
    arena, raid, whole = table.itertuples()
    assert arena.clustering == pytest.approx(4 / 6)
    assert raid.modularity == pytest.approx(1 - (6 / 9) ** 2 - (3 / 9) ** 2)
    assert raid.guild_coefficient == pytest.approx((1 + 2 / 3 / 2) / 2)
    assert raid.main_guild_share == pytest.approx(6 / 7)
    # Of 28 pairs, 14 are tied, and only those of a or b with f or g are three steps apart.
    assert whole.mean_path == pytest.approx((14 + 10 * 2 + 4 * 3) / 28)


def test_communities_are_numbered_by_size(network):
    table = describe_communities(network).query("activity == 'arena'")
    columns = ("community", "players", "guilds", "main_guild", "guild_coefficient", "clustering")
    assert rows(table, *columns) == [(1, 4, 2, "Red", 1 / 3, 1), (2, 2, 1, "Blue", None, 0)]


def test_clustering_of_a_community_counts_only_ties_inside_it():
    table = describe_communities(Network(guilds(), [layer("raid", "abcd bcde wxyz aw")]))
    # a and e are the one untied pair, among the six pairs of contacts of b, of c and of d.
    assert list(table["clustering"]) == pytest.approx([(2 + 3 * 5 / 6) / 5, 1])


def test_guild_fit_leaves_out_the_unguilded_and_lone_members():
    communities = np.array([1, 1, 1, 1, 1, 2, 2, 3, 3, -1])
    guild_codes = np.array([0, 0, 0, 1, -1, 2, 2, 1, -1, 0])
    assert guild_fit(communities, guild_codes) == pytest.approx(((3 / 4 / 2 + 1) / 2, 5 / 6))
    assert np.isnan(guild_fit(communities, np.full(10, -1))).all()


def test_shuffled_guild_fit_is_what_chance_gives():
    # Pairs from two equal guilds match half of the time and score 1; the others score 1/2/2.
    communities = np.arange(2000) // 2
    assert guild_fit(communities, communities % 2) == (1, 1)
    chance = shuffled_guild_fit(communities, communities % 2, seed=0)
    assert chance == pytest.approx(((1 + 1 / 4) / 2, (1 + 1 / 2) / 2), abs=0.01)


def test_overlap(network):
    table = overlaps(network, top=5)
    assert rows(table, "community", "other_community", "shared", "overlap") == [
        (1, 1, 2, 2 / 6),
        (1, 2, 1, 1 / 6),
    ]
    assert set(rows(table, "maximum", "mean")) == {(2 / 6, (2 / 6 + 1 / 6) / 4)}
    assert len(overlaps(network, top=1)) == 1


def test_activities_without_a_common_player_overlap_by_zero():
    apart = Network(guilds(), [layer("arena", "ab"), layer("raid", "cd")])
    assert rows(overlaps(apart, top=5), "maximum", "mean", "community") == [(0, 0, None)]
    assert bridge_players(apart).empty


def test_bridges(network):
    assert rows(bridge_players(network), "player", "communities", "sole_links", "cut_off") == [
        ("e", "arena #1, raid #2", 1, 2),
        ("c", "arena #1, raid #1", 0, 0),
        ("d", "arena #1, raid #1", 0, 0),
    ]
    assert bridge_players(network)["community_names"][0] == "arena: around c; raid: guild Blue"
    impact = rows(bridge_impact(network), "removed", "players", "components", "largest_component")
    assert impact[:2] == [("nobody", 10, 2, 8), ("bridges", 7, 4, 2)]  # ab, fg, x and yz are left
    assert impact[2][:2] == ("random", 7)


def test_engagement():
    table = time_by_activities(np.array([0, 0, 1, 1, 1, 2]), np.array([0.0, 5, 10, 20, 60, 100]))
    assert rows(table, *table.columns) == [
        (0, 1, 5, 5, 5),
        (1, 3, 90, 30, 20),
        (2, 1, 100, 100, 100),
    ]


def history(*windows):
    """Intervals from each window's communities, given as {id: members}. Windows end at 1, 2, ..."""
    intervals, current = [], {}
    for end, window in enumerate(windows, 1):
        now = {(player, number) for number, members in window.items() for player in members}
        intervals += [(*stay, current.pop(stay), end) for stay in set(current) - now]
        current = dict.fromkeys(now, end) | current
    intervals += [(*stay, start, FOREVER) for stay, start in current.items()]
    return pd.DataFrame(intervals, columns=["player", "community", "start", "end"])


def test_events_and_lineage():
    events = life_events(
        history(
            {1: "abcdef", 2: "ghi", 3: "jk"},
            {1: "abcd", 4: "ef", 2: "ghi", 3: "jk", 5: "xyz"},
            {1: "abcd", 4: "ef", 2: "ghijk"},
        ),
        first_window=1,
    )
    assert rows(events, *events.columns) == [
        (2, "shrink", 1, 6, 4, None, None),
        (2, "split", 4, 0, 2, 1, 2),
        (2, "born", 5, 0, 3, None, None),
        (3, "grow", 2, 3, 5, None, None),
        (3, "merge", 3, 2, 0, 2, 2),
        (3, "end", 5, 3, 0, None, None),
    ]
    links = lineage(events)
    assert rows(links, *links.columns) == [(1, 4, "split", 2, 2), (3, 2, "merge", 3, 2)]


def test_small_changes_and_even_scatters_are_not_growth_or_merges():
    big, other = "abcdefghijk", "lmnopqrstuv"
    events = life_events(history({1: big, 2: other, 3: "yz"}, {1: big + "y", 2: other + "z"}), 1)
    assert rows(events, "event", "community") == [("end", 3)]
    assert life_events(history({1: "ab"}, {1: "ab"}), 1).empty


def crews_of(network, min_days):
    return cross_guild_crews(network, min_days, lambda x: find_teams(x, network.guilds, FOREVER))


def test_one_players_regular_partners_are_no_crew():
    network = Network(guilds(Red="ab", Blue="cd"), [layer("trades", *["ab ac ad"] * 3)])
    assert crews_of(network, 3).empty


def test_crews_are_lasting_and_cross_guilds():
    days = ["abc def ghi"] * 2 + ["abc def", "abcm"] + ["jx ky lz"] * 4
    network = Network(guilds(Red="adefgj", Blue="bhk", Green="cil"), [layer("arena", *days)])
    crews = crews_of(network, min_days=3)
    # def is one guild, ghi met twice, m was a guest, and j, k and l play in pairs.
    assert rows(crews, *crews.columns) == [
        ("arena", 3, 4, DAY, 4 * DAY, ["Blue", "Green", "Red"], ["a", "b", "c"])
    ]
    assert crews_of(network, 9).empty


def test_communities_are_named_by_their_guild_or_else_their_best_connected_player():
    raids = layer("raid", "abcde fghi jkl lm mj xy")
    table = describe_communities(Network(guilds(Red="abcfgh", Blue="km"), [raids]))
    assert list(table["community_name"]) == [
        "guild Red",
        "guild Red, around f",
        "around j",
        "around x",
    ]


def test_hostile_ties_are_described_but_join_nobody_unless_they_are_named(network):
    at_war = Network(network.guilds, [*network.layers, layer("kills", "ay bz gq", hostile=True)])
    for measure in (bridge_players, bridge_impact, lambda each: overlaps(each, top=None)):
        pd.testing.assert_frame_equal(measure(at_war), measure(network))
    table = describe_layers(at_war)
    assert rows(table, "activity", "players", "stance")[2:] == [
        ("kills", 6, "hostile"),
        ("all", 10, "friendly"),
    ]
    assert len(Network(at_war.guilds, at_war.layers, count_hostile=True).whole.members) == 11
