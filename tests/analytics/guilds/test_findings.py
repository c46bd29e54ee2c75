"""Findings on cases made to mislead."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from guildgraph.analytics.chance.shuffles import permutation_within
from guildgraph.analytics.chance.significance import discoveries
from guildgraph.analytics.guilds import changes
from guildgraph.analytics.guilds.active import FIRST_SIGHTINGS, ActiveDays
from guildgraph.analytics.guilds.feeders import find_feeders
from guildgraph.analytics.guilds.leaders import find_leaders
from guildgraph.analytics.guilds.newcomers import find_newcomers
from guildgraph.analytics.guilds.relations import Relations
from guildgraph.analytics.measures.bridges import bridge_impact
from guildgraph.analytics.network.encounters import Encounters
from guildgraph.analytics.network.network import Layer, Network
from guildgraph.model.headlines import headline
from guildgraph.model.tables import MEMBERSHIPS, table
from guildgraph.model.ties import Ties
from guildgraph.model.time import DAY, HOUR, Period

PLAYERS, GUILD = 400, 20
IDS = pd.Index([f"{n:03}" for n in range(PLAYERS)])
GUILDS = pd.Series([f"g{n // GUILD:02}" for n in range(PLAYERS)], IDS)
END = 15 * DAY
WEEK = Period(8 * DAY, END)


def layer(activity, *parts, hostile=False):
    """Each part has rows of day, source and target."""
    rows = np.vstack(parts)
    rows = rows[rows[:, 1] != rows[:, 2]]
    day, source, target = rows[np.argsort(rows[:, 0], kind="stable")].T
    met = Encounters(day * DAY, Ties.counted(source, target, np.ones(len(day))))
    return Layer(activity, IDS, [met], "interactions", hostile)


def between(sources, targets, count, days=range(1, 15), seed=0):
    random = np.random.default_rng([seed, count, *sources[:1], *targets[:1]])
    return np.column_stack([random.choice(each, count) for each in (days, sources, targets)])


def members(guild):
    return range(guild * GUILD, (guild + 1) * GUILD)


def both_ways(one, other, count, **options):
    return np.vstack([between(one, other, count, **options), between(other, one, count, **options)])


def active(times, players, sightings=()):
    rows = pd.DataFrame({"day": times // DAY * DAY, "player": players, "time": times})
    rows = rows.assign(hours=1 << (times % DAY // HOUR)).drop_duplicates(["day", "player", "hours"])
    days = rows.groupby(["day", "player"], as_index=False).agg(
        first=("time", "min"), last=("time", "max"), hours=("hours", "sum")
    )
    first = table(FIRST_SIGHTINGS, dict(pd.DataFrame(sightings, columns=list(FIRST_SIGHTINGS))))
    return ActiveDays(IDS, days.assign(source=0), first)


EVERYONE = range(PLAYERS)
CHATTER = np.vstack([between(members(x), members(x), 600) for x in range(PLAYERS // GUILD)])
SKIRMISHES = between(EVERYONE, EVERYONE, 600)


def relations(*layers, joined=0, playing=EVERYONE):
    seen = active(np.full(len(playing), 10 * DAY), playing)
    found = Relations(Network(GUILDS, layers), np.broadcast_to(joined, PLAYERS), seen, END)
    return found.current(Period(DAY, END))


@given(st.lists(st.floats(0, 0.2), min_size=1, max_size=20), st.integers(0, 30))
def test_cases_without_a_p_value_count_as_tests(p_values, more):
    adjusted = false_discovery_control([*p_values, *[1] * more])[: len(p_values)]
    clear = ~np.isclose(adjusted, 0.05)
    assert (discoveries(p_values, len(p_values) + more) == (adjusted <= 0.05))[clear].all()


@given(st.lists(st.integers(0, 3)))
def test_a_permutation_keeps_to_its_groups(groups):
    groups = np.array(groups, np.int64)
    rows = permutation_within(groups, np.random.default_rng(0))
    assert sorted(rows) == list(range(len(groups)))
    assert (groups[rows] == groups).all()


def test_neither_trade_nor_circulars_hide_a_war():
    attacks = layer("attacks", SKIRMISHES, both_ways(members(0), members(1), 20), hostile=True)
    trades = layer("trades", both_ways(members(0), members(1), 300))
    threats = layer("messages", between(members(0), members(1), 200))
    found = relations(attacks, trades, threats)
    assert found["relation"].tolist() == ["war"]
    talks = layer("messages", both_ways(members(0), members(1), 400))
    assert "war" not in relations(attacks, talks)["relation"].tolist()


def test_one_player_makes_no_partners():
    strangers = between(EVERYONE, EVERYONE, 200)
    few, one = [[1, 1, 21], [1, 2, 22], [1, 3, 23]], between([0], members(1), 100)
    assert relations(layer("messages", strangers, few, one)).empty
    many = layer("messages", strangers, between(members(0), members(1), 30))
    assert relations(many)["relation"].tolist() == ["partners"]


def test_farming_says_how_many_targets_did_not_play():
    attacks = layer("attacks", SKIRMISHES, between(members(0), range(20, 26), 60), hostile=True)
    (evidence,) = relations(attacks, playing=np.delete(EVERYONE, range(20, 24)))["evidence"]
    assert "targets, 4 did not play then" in evidence


def test_a_relation_is_new_by_its_lasting_members_and_never_steady_from_nothing():
    lately = between(members(0), members(1), 40, days=range(8, 15))
    attacks = layer("attacks", SKIRMISHES, lately, hostile=True)
    assert relations(attacks)["change"].tolist() == ["new"]
    recruits = np.where(np.arange(PLAYERS) < GUILD, 8 * DAY, 0)
    assert relations(attacks, joined=recruits)["change"].isna().tolist() == [True]
    after_an_outage = layer(
        "attacks", SKIRMISHES[SKIRMISHES[:, 0] >= 8], [[2, 90, 190]], lately, hostile=True
    )
    assert relations(after_an_outage)["change"].isna().tolist() == [True]


def test_a_leader_is_one_whom_mates_answer():
    circulars = between([0], members(0), 2000)
    talks = both_ways([20], range(21, 29), 300)
    found = find_leaders(Network(GUILDS, [layer("messages", CHATTER, circulars, talks)]), 3)
    assert found["player"].tolist() == ["020"]
    assert sorted(found["followers"][0]) == IDS[21:29].tolist()


def test_a_feeder_gives_on_three_days():
    trades = between(EVERYONE, EVERYONE, 300)
    trades = trades[trades[:, 1] > 1]
    gifts = [
        [[day, giver, 98 + giver]] * 5
        for giver, days in enumerate([2, 3])
        for day in range(1, days + 1)
    ]
    found = find_feeders(Network(GUILDS, [layer("trades", trades, *gifts)]), ["trades"], Period())
    assert found["player"].tolist() == ["001"]


def test_an_outage_makes_no_rise_in_players():
    """Each plays at an hour of the week of their own, and a tenth stop after the first week."""
    player = np.tile(np.arange(PLAYERS), 2)
    times = DAY + player % 168 * HOUR + np.repeat([0, 7 * DAY], PLAYERS)
    played = (times < WEEK.start) | (player % 10 > 0)
    (whole,) = changes.in_players(active(times[played], player[played]), WEEK)
    assert whole.finding == "360 players were active, 40 fewer than the week before."
    recorded = played & ((times < 3 * DAY) | (times >= 5 * DAY))
    (part,) = changes.in_players(active(times[recorded], player[recorded]), WEEK)
    assert part.finding.startswith("360 players were active. In the hours that both weeks")
    assert part.after / part.before == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("basis", ["created", "level", "zone", "first seen"])
def test_newcomers_are_told_from_returning_players_by_what_the_data_has(basis):
    new, back = range(300, 330), range(330, 400)
    player = np.concatenate([np.tile(np.arange(300), 14), new, back])
    times = np.append(np.repeat(np.arange(1, 15), 300), np.full(100, 10)) * DAY
    sightings = [
        (x, "Cradle" if basis == "zone" and x in new else "Town", None, False) for x in EVERYONE
    ]
    if basis == "level":
        sightings = [(x, "Town", 2 if x in new else 60, False) for x in EVERYONE]
    created = pd.Series([9 * DAY if x in new else 1 for x in EVERYONE], IDS)
    seen, network = active(times, player, sightings), Network(GUILDS, [layer("chat", CHATTER[:9])])
    created = created if basis == "created" else created[:0]
    found = find_newcomers(network, seen, table(MEMBERSHIPS), Period(DAY, END), created).players
    assert set(found["basis"]) == {basis}
    assert set(found["player"]) == set(IDS[300 : 400 if basis == "first seen" else 330])
    assert len([*changes.in_newcomers(found, seen, WEEK, DAY)]) == (basis != "first seen")


def test_hubs_that_merely_play_everything_are_not_shown_to_hold_the_network_together():
    hubs = range(40)
    layers = [layer(x, between(range(40 + n, PLAYERS, 2), hubs, 500)) for n, x in enumerate("ab")]
    largest = bridge_impact(Network(GUILDS, layers)).set_index("removed")["largest_component"]
    assert largest["bridges"] == largest["random"] == 1


def test_a_headline_does_not_leave_a_number_for_a_name():
    assert headline("poached", "103", "Foxes", 12) == "12 players moved from guild 103 to Foxes"
    assert headline("merged", "7", "owls") == "Guild 7 merged into owls"
    assert headline("collapsed", "owls", None) == "owls collapsed"
