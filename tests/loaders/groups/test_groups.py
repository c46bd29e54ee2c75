"""Who is found to have played together."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from benchmarks import raids
from guildgraph.loaders.groups.derive import check_crowds, derive
from guildgraph.loaders.groups.familiarity import HISTORY
from guildgraph.loaders.groups.linkage import Cohorts, link
from guildgraph.loaders.simulate import SimulatedWorld
from guildgraph.model import limits
from guildgraph.model.errors import LimitError
from guildgraph.model.tables import PRESENCE, table
from guildgraph.model.tables import ZONES as ZONES_SHAPE
from guildgraph.model.time import DAY
from support.traces import (
    EVENING,
    ZONES,
    derived,
    groups,
    in_seconds,
    most_at_once,
    presence,
    stay,
    team,
    watched,
)

A, B = team("a", 5), team("b", 5)
WATCHED = watched(0, 60)


def test_two_teams_in_one_zone_stay_apart_even_if_they_would_fit_together():
    assert groups(stay(A, "Molten Core", 2, 14) + stay(B, "Molten Core", 5, 20) + WATCHED) == [A, B]


def test_the_size_limit_parts_teams_with_nearly_the_same_times():
    assert groups(stay(A, "The Nexus", 2, 9) + stay(B, "The Nexus", 2, 10) + WATCHED) == [A, B]


def test_a_raid_that_leaves_in_two_waves_is_one_group():
    assert groups(stay(A, "Karazhan", 2, 20) + stay(B, "Karazhan", 2, 21) + WATCHED) == [A + B]


def test_a_latecomer_joins_the_team_they_leave_with():
    rows = stay(A, "Karazhan", 2, 20) + stay(B, "Karazhan", 6, 25) + stay(["z"], "Karazhan", 9, 25)
    assert groups(rows + WATCHED) == [A, [*B, "z"]]


def test_a_replacement_takes_the_place_of_who_left_and_no_more_get_in():
    rows = stay(A[:4], "The Nexus", 2, 12) + stay(A[4:], "The Nexus", 2, 6) + WATCHED
    assert groups(rows + stay(["z"], "The Nexus", 6, 12)) == [[*A, "z"]]
    assert len(groups(rows + stay(["z"], "The Nexus", 4, 12))) == 2


def test_who_stays_for_half_of_a_run_is_in_it_but_a_passer_by_is_alone():
    rows = stay(A, "Karazhan", 2, 24) + WATCHED
    assert groups(rows + stay(["z"], "Karazhan", 8, 19)) == [[*A, "z"]]
    assert groups(rows + stay(["z"], "Karazhan", 12, 13)) == [A, ["z"]]


@pytest.mark.parametrize(("one", "other"), [((2, 20), (8, 20)), ((20, 32), (20, 40))])
def test_an_outage_is_no_evidence(one, other):
    rows = stay(A, "Karazhan", *one) + stay(B, "Karazhan", *other)
    assert groups(rows + WATCHED) == [A + B]
    edge = watched(0, 20) if one[0] < 20 else watched(20, 60)
    assert groups(rows + edge) == [A, B]


def test_a_raid_across_midnight_is_one_session():
    rows = stay(A, "Karazhan", 30, 44) + stay(["z"], "Karazhan", 30, 35) + WATCHED
    assert groups(rows) == [[*A, "z"]]


def test_open_and_unknown_zones_make_no_session():
    assert groups(stay(A, "Orgrimmar", 0, 9) + stay(B, "Atlantis", 0, 9)) == []


def test_guilds_are_no_evidence():
    rows = presence(stay(A + B, "The Nexus", 2, 9))
    played = derive(rows.assign(guild=rows["player"].str[0]), ZONES).played
    assert sorted(played["player"]) == A + B
    pd.testing.assert_frame_equal(played, derive(rows, ZONES).played)


def earlier(*teams, days=3, zone="Gundrak"):
    """Each team alone on an evening of its own, the first of them this many days before."""
    origins = (EVENING - (days + number) * DAY for number in itertools.count())
    return [
        row
        for players, origin in zip(teams, origins, strict=False)
        for row in stay(players, zone, 2, 20, origin=origin) + watched(0, 30, origin=origin)
    ]


def tonight(rows):
    """The players of each session of the last evening, and its certainty."""
    played = derived(rows + WATCHED).played.query(f"start >= {EVENING}").fillna({"certainty": 1})
    return sorted((sorted(x["player"]), x["certainty"].max()) for _, x in played.groupby("run"))


def test_a_crowd_that_nothing_tells_apart_stays_whole_and_is_uncertain():
    assert tonight(stay(A + B, "The Nexus", 2, 9)) == [(A + B, 4 / 9)]


def test_the_weeks_before_divide_a_crowd():
    crowd = stay(A + B, "The Nexus", 2, 9)
    assert tonight(crowd + earlier(A, B)) == [(A, 1), (B, 1)]
    assert tonight(crowd + earlier(A)) == [(A, 1), (B, 1)]
    assert tonight(crowd + earlier(A, B) + earlier(A + B, days=6, zone="Karazhan")) == [
        (A, 1),
        (B, 1),
    ]


def test_only_the_rest_of_a_crowd_is_uncertain():
    rest = B + team("c", 4)
    assert tonight(stay(A + rest, "The Nexus", 2, 9) + earlier(A)) == [(A, 1), (rest, 0.5)]


def test_what_is_too_old_or_still_to_come_is_no_evidence():
    crowd = stay(A + B, "The Nexus", 2, 9)
    assert tonight(crowd + earlier(A, B, days=HISTORY + 1)) == [(A + B, 4 / 9)]
    assert sorted(A + B) in groups(crowd + WATCHED + earlier(A, B, days=-2))


def test_mates_stay_together_though_one_has_the_other_teams_times():
    rows = stay(A[1:] + B[:1], "The Nexus", 2, 12) + stay(B[1:] + A[:1], "The Nexus", 2, 13)
    assert tonight(rows + earlier(A, B)) == [(A, 1), (B, 1)]


def test_a_latecomer_who_fits_two_groups_alike_joins_neither():
    rows = stay(A[:4] + B[:4], "The Nexus", 2, 12) + stay(["z"], "The Nexus", 4, 12)
    assert tonight(rows + earlier(A, B)) == [(A[:4], 1), (B[:4], 1), (["z"], 1)]


def test_players_ids_decide_nothing():
    rows = table(PRESENCE, dict(in_seconds(SimulatedWorld(300, days=5).presence)))
    ids = rows["player"].unique()
    renamed = pd.Series(np.random.default_rng(0).permutation(ids), ids)

    def sessions(played):
        return sorted(played.groupby("run")["player"].agg(sorted))

    played = derive(rows, ZONES).played
    other = derive(rows.assign(player=rows["player"].map(renamed)), ZONES).played
    assert sum(len(players) > 1 for players in sessions(other)) > 20
    assert sessions(played.assign(player=played["player"].map(renamed))) == sessions(other)


def test_a_session_id_follows_from_all_that_the_session_holds():
    variants = [
        stay(A, "The Nexus", 2, 9),
        stay(A, "The Nexus", 2, 10),
        stay(A, "Gundrak", 2, 9),
        stay(A[1:], "The Nexus", 2, 9),
    ]
    assert len({derived(rows).played["session"][0] for rows in variants}) == len(variants)


def test_a_crowd_past_the_stated_limits_ties_nobody():
    zones = table(ZONES_SHAPE, {"zone": ["Siege"], "activity": ["siege"]})
    assert len(groups(stay(team("p", limits.GROUP_SIZE), "Siege", 0, 2), zones)) == 1
    assert len(groups(stay(team("p", 2500), "Siege", 0, 2), zones)) == 2500
    assert len(groups(stay(team("p", 200), "The Nexus", 0, 2))) == 200


def test_only_a_crowd_in_an_instance_at_one_time_is_refused():
    crowd = team("p", limits.ZONE_CROWD + 1)
    check_crowds(presence(stay(crowd, "Orgrimmar", 0, 1)), ZONES)
    in_turn = stay(crowd[1:], "Karazhan", 0, 1) + stay(crowd[:1], "Karazhan", 1, 2)
    check_crowds(presence(in_turn), ZONES)
    with pytest.raises(LimitError, match=r"10,001 players are in 'Karazhan'.*--zones"):
        check_crowds(presence(stay(crowd, "Karazhan", 0, 1)), ZONES)


def test_no_group_in_a_busy_zone_passes_its_size():
    random = np.random.default_rng(0)
    rows = []
    for player in team("p", 1500):
        first = random.integers(40)
        rows += stay([player], "Karazhan", first, first + random.integers(1, 12))
    played = derived(rows).played
    assert played["player"].is_unique
    assert most_at_once(played[played["certainty"].isna()]).max() == 10


def plain_linkage(cohorts):
    """The rules of `link` for one block of short visits, written for reading."""
    _, first, last, arrival, departure, players, size_limit, crowded, *rows = cohorts
    mates = csr_array(tuple(rows[::-1]), shape=(len(first),) * 2).toarray()

    def likeness(a, b):
        together = min(last[a], last[b]) - max(first[a], first[b]) + 1
        arrivals, departures = abs(first[a] - first[b]), abs(last[a] - last[b])
        came = min(arrival[a], arrival[b]) / (1 + arrivals**2)
        went = min(departure[a], departure[b]) / (1 + departures**2)
        if together <= 0 or (crowded[a] and arrivals == departures == 0):
            return 0
        overlap = together / (together + min(arrivals, departures))
        ends = (1 - (1 - came) * (1 - went)) * overlap
        by_times = max(ends, 0.25 * together / (together + arrivals + departures))
        return players[a] * players[b] * by_times + mates[a, b] * overlap

    def score(guest, host):
        sizes = players[found[guest]].sum(), players[found[host]].sum()
        pairs = itertools.product(found[guest], found[host])
        mean = sum(likeness(a, b) for a, b in pairs) / np.prod(sizes)
        meet = first[host] <= (first[guest] + last[guest]) // 2 <= last[host]
        return mean * (meet and mean >= 0.4 * (1 - 1 / min(sizes)))

    def fit(guest, host):
        both = found[guest] + found[host]
        peak = max(sum(players[c] for c in both if first[c] <= s <= last[c]) for s in first[both])
        return peak <= size_limit[host]

    found = {cohort: [cohort] for cohort in range(len(first))}
    bars = [1.1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]
    for bar, guest in itertools.product(bars, range(len(first))):
        if guest in found:
            scores = {host: score(guest, host) for host in found if host < guest}
            open_to = {host: each for host, each in scores.items() if fit(guest, host)}
            best = max(open_to.values(), default=0)
            hosts = [host for host in open_to if open_to[host] == best]
            if len(hosts) == 1 and best >= max(bar, 0.9 * max(scores.values())):
                found[hosts[0]] += found.pop(guest)
    return {cohort: group for group, members in found.items() for cohort in members}


@pytest.mark.parametrize("seed", range(10))
def test_linkage_agrees_with_its_rules_written_plainly(seed):
    random, count = np.random.default_rng(seed), 30
    first = random.integers(8, size=count)
    mates = csr_array(random.random((count, count)) * (random.random((count, count)) < 0.3))
    cohorts = Cohorts(
        np.zeros(count, np.int64),
        first,
        first + random.integers(10, size=count),
        random.uniform(0.2, 0.6, count),
        random.uniform(0.2, 0.6, count),
        random.geometric(0.4, count).clip(1, 10),
        np.full(count, 10),
        random.random(count) < 0.2,
        mates.indptr.astype(np.int64),
        mates.indices.astype(np.int64),
        mates.data,
    )
    expected = plain_linkage(cohorts)
    assert 1 < len(set(expected.values())) < count
    assert dict(enumerate(link(cohorts))) == expected


@pytest.mark.parametrize(("trace", "target"), [("2006-04", 0.93), ("2008-04", 0.5)])
def test_real_raid_communities_match_guilds(real_data, server, trace, target):
    score = raids.score_trace(raids.read_trace(trace), seeds=1)
    assert score["raid_ami"] >= target
    assert max(score["largest_raid_share"], score["largest_party_share"]) <= 0.3
