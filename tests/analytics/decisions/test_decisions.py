"""The mathematics of decisions, against plain references and planted answers."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from guildgraph.analytics.chance.shuffles import shift_days
from guildgraph.analytics.decisions import experiments
from guildgraph.analytics.decisions.alts import HANDOFF, find_alts
from guildgraph.analytics.decisions.compare import compare
from guildgraph.analytics.decisions.measures import Play
from guildgraph.analytics.decisions.retention import follow, retention, segments
from guildgraph.analytics.guilds.active import ActiveDays
from guildgraph.loaders.groups.online import all_spells, sighted_spells
from guildgraph.model.time import DAY, HOUR, MINUTE, Period

START = 20_000 * DAY


def clustered(random, whales=False):
    """Arms, each player's earlier play, and an outcome with a shock for each cluster."""
    cluster = np.repeat(np.arange(40), random.integers(3, 30, 40))
    ids = pd.Index(np.arange(len(cluster)).astype(str))
    arm = np.array(experiments.ARMS)[random.permutation(40) % 2][cluster]
    keen = random.lognormal(2, 1.5 if whales else 0.8, len(ids))
    outcome = random.poisson(keen * random.lognormal(0, 0.2, 40)[cluster])
    arms = pd.DataFrame({"player": ids, "cluster": cluster, "arm": arm})
    return arms, pd.DataFrame({"x": random.poisson(keen)}, ids), pd.Series(outcome, ids)


@pytest.mark.parametrize("whales", [False, True])
def test_intervals_cover_no_effect_and_a_planted_one(whales):
    random, found = np.random.default_rng(0), []
    for _ in range(30):
        arms, earlier, outcome = clustered(random, whales)
        more = outcome * np.where(arms["arm"] == "treatment", 1.5, 1)
        found.append(experiments.effects(arms, pd.DataFrame({0: outcome, 0.5: more}), earlier))
    found = pd.concat(found)
    assert found["metric"].between(found["low"], found["high"]).mean() >= 0.85
    rises = found[found["metric"] > 0]
    assert (rises["low"] > 0).mean() >= 0.9
    assert rises["effect"].mean() == pytest.approx(0.5, abs=0.05)


def test_earlier_activity_narrows_the_interval():
    arms, earlier, outcome = clustered(np.random.default_rng(1), whales=True)
    plain, adjusted = (
        experiments.effects(arms, outcome.to_frame(), x).iloc[0] for x in (earlier * 0, earlier)
    )
    assert adjusted["high"] - adjusted["low"] < (plain["high"] - plain["low"]) / 2


def test_outcomes_that_are_zero_negative_or_empty():
    arms, earlier, outcome = clustered(np.random.default_rng(2))
    losses = -outcome * np.where(arms["arm"] == "treatment", 2, 1)
    outcomes = pd.DataFrame({"zero": outcome * 0, "losses": losses, "empty": np.nan})
    found = experiments.effects(arms, outcomes, earlier).set_index("metric")
    assert found.loc[["zero", "empty"], "effect"].isna().all()
    assert found.loc["losses", "low"] < -1 < found.loc["losses", "high"] < 0


def weeks(count, random):
    """Three metrics for the weeks before day 0 and one after, with busy weekends."""
    days = np.arange(-7 * count, 7)
    values = random.normal(100, 3, (len(days), 3)) * np.where(days % 7 > 4, 2, 1)[:, None]
    return pd.DataFrame(values, days, [*"abc"])


def test_compare_finds_a_planted_change_and_few_others():
    random, verdicts = np.random.default_rng(0), []
    for _ in range(30):
        daily = weeks(6, random)
        daily.loc[0:, "a"] *= 0.7
        verdicts.append(compare(daily)["verdict"].tolist())
    assert {first for first, *_ in verdicts} == {"below ordinary"}
    assert sum(others != ["ordinary"] * 2 for _, *others in verdicts) <= 3


def test_a_lost_weekend_is_no_change():
    found = compare(weeks(6, np.random.default_rng(0)).drop([5, 6]))
    assert set(found["verdict"]) == {"ordinary"}
    assert found["before"].max() < 110


def test_the_first_day_alone_has_a_wider_range():
    daily = weeks(6, np.random.default_rng(0))
    day, week = compare(daily.loc[:0]), compare(daily)
    assert set(day["days"]) == {1}
    assert (day["high"] - day["low"] > 2 * (week["high"] - week["low"])).all()


def test_compare_says_when_it_cannot_tell():
    daily = weeks(2, np.random.default_rng(0))
    assert set(compare(daily)["verdict"]) == {"too few ordinary weeks"}
    assert set(compare(daily.loc[:-1])["verdict"]) == {"not watched"}


def play_of(played):
    player, day = np.nonzero(played)
    time = START + day * DAY
    rows = pd.DataFrame({"source": 0, "day": time, "player": player, "first": time, "last": time})
    return Play(ActiveDays(pd.Index(np.arange(len(played)).astype(str)), rows))


def test_curves_are_kaplan_and_meiers():
    random = np.random.default_rng(0)
    arrives, lasts = random.integers(0, 30, (400, 1)), random.geometric(0.04, (400, 1))
    followed, earlier = follow(
        play_of((np.arange(42) >= arrives) & (np.arange(42) < arrives + lasts)), Period()
    )
    stayed, watched = followed["stayed"], followed["watched"]
    data = stats.CensoredData(stayed[stayed < watched] + 1, right=watched[stayed == watched])
    found = retention(followed, earlier)
    assert watched.nunique() > 1
    assert len(found) == watched.max()
    assert found["retained"].tolist() == pytest.approx(stats.ecdf(data).sf.evaluate(found["day"]))
    assert found["retained"].between(found["low"], found["high"]).all()


def test_an_outage_makes_nobody_quit():
    played = np.ones((20, 30), bool)
    played[:, 10:20] = False
    assert set(retention(*follow(play_of(played), Period()))["retained"]) == {1}


@pytest.mark.parametrize("effect", [0, 0.2])
def test_the_adjusted_gap_is_the_effect_without_the_confounding(effect):
    random, rows, day = np.random.default_rng(0), [], np.arange(21)
    for _ in range(10):
        days = random.integers(1, 8, 2000)
        pays = pd.Series(random.random(2000) < days / 8, np.arange(2000).astype(str)) * 1
        stays = random.random(2000) < days / 10 + effect * pays.to_numpy()
        play = play_of(np.where(day < 7, day < days[:, None], stays[:, None]))
        rows.append(retention(*follow(play, Period(), lambda _, pays=pays: pays)))
    found = pd.concat(rows).query("segment == '1' and day == 7")
    assert found["gap"].min() > effect + 0.1
    assert found["adjusted_gap"].mean() == pytest.approx(effect, abs=0.02)
    assert ((found["adjusted_low"] < effect) & (effect < found["adjusted_high"])).sum() >= 8


def test_a_character_stays_while_the_account_plays_on():
    play = play_of(np.arange(21) < np.array([[3], [3], [21]]))
    followed, _ = follow(play, Period(), accounts=pd.Series({"1": "x", "2": "x"}))
    assert followed["stayed"].tolist() == [0, 8, 8]


def test_segments_of_spending_and_of_many_countries():
    spending = segments(pd.Series([0] * 20 + [*range(1, 10), None], dtype="Int64"))
    assert spending.unique().tolist() == ["0", "1 to 3", "4 to 6", "7 to 9", "(none)"]
    assert segments(pd.Series([*"abcdefghijklmn"])).tolist()[-3:] == ["l", "(other)", "(other)"]


@pytest.fixture(scope="module")
def spells():
    """An hour a day each. `alt` follows `main`, and `friend` comes and goes beside `mate`."""
    random, rows = np.random.default_rng(0), []
    for day in range(40):
        for player in ["main", "mate", *map(str, range(60))]:
            start = START + day * DAY + random.integers(10 * HOUR, 19 * HOUR)
            rows.append((player, start, start + HOUR))
            if player == "main":
                rows.append(("alt", start + HOUR + MINUTE, start + 2 * HOUR))
            if player == "mate":
                rows += [("friend", start - HOUR, start), ("friend", start + 600, start + HOUR)]
    return pd.DataFrame(rows, columns=["player", "start", "end"]).sort_values(["player", "start"])


def test_alts_hand_over_and_friends_do_not_count(spells):
    found = find_alts(spells)
    assert found.iloc[:, :4].to_numpy().tolist() == [["alt", "main", 40, 0]]
    assert find_alts(shift_days(spells, np.random.default_rng(1))).empty
    assert find_alts(spells[:0]).empty


def test_handoffs_agree_with_a_plain_count(spells, monkeypatch):
    module = "guildgraph.analytics.decisions.alts"
    monkeypatch.setattr(f"{module}.discoveries", lambda p, *_: p <= 1)
    for name, value in {"_LEAST_HANDOFFS": 1, "_MOST_TOGETHER": 1, "_BATCH": 3}.items():
        monkeypatch.setattr(f"{module}.{name}", value)
    few, plain = spells[spells["player"] >= "5"], {}
    for (one, a), (other, b) in combinations(few.groupby("player"), 2):
        both = a.merge(b, how="cross")
        waits = np.append(both["start_x"] - both["end_y"], both["start_y"] - both["end_x"])
        shared = np.minimum(both["end_x"], both["end_y"]) - np.maximum(both.start_x, both.start_y)
        if count := ((waits >= 0) & (waits < HANDOFF)).sum():
            plain[one, other] = (count, pytest.approx(shared.clip(0).sum() / HOUR))
    assert len(plain) > 10
    assert {
        (x.player, x.other): (x.handoffs, x.together) for x in find_alts(few).itertuples()
    } == plain


def test_spells_join_across_midnight_and_come_from_logs_too():
    times = START + 23 * HOUR + np.arange(12) * 10 * MINUTE
    seen = pd.DataFrame({"time": times, "player": "ann", "event": None})
    log = pd.DataFrame({"time": times[[1, 4]], "player": "bob", "event": ["start", "end"]})
    found = all_spells([sighted_spells(seen)], log.assign(zone="", since=0), HANDOFF)
    assert found.to_numpy().tolist() == [
        ["ann", times[0], times[0] + 2 * HOUR],
        ["bob", times[1], times[4]],
    ]
