from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score
from threadpoolctl import threadpool_limits

from guildgraph.analytics.forecast import jobs
from guildgraph.analytics.forecast.backtest import Resamples, ranking_scores, score_chances
from guildgraph.analytics.forecast.dictionary import DEFINITIONS, describe_features
from guildgraph.analytics.forecast.history import SIGHTINGS, History
from guildgraph.analytics.forecast.meanings import MEANINGS
from guildgraph.analytics.forecast.signals import Signal, reasons
from guildgraph.analytics.forecast.splits import TrainingSplits
from guildgraph.model.errors import NoDataError
from guildgraph.model.tables import INTERACTIONS, MEMBERSHIPS, OBSERVED, table
from guildgraph.model.time import DAY, FOREVER, HOUR, WEEK

pytestmark = pytest.mark.filterwarnings("error")

START = 20_000 * DAY


def day(number):
    return START + int(number * DAY)


def rows(shape, records):
    return table(shape, dict(pd.DataFrame(records, columns=list(shape))))


def history(days, spells, chats, **more):
    """Spells are (player, guild, first day, last day or None), and chats (day, source, target)."""
    spells = [
        (player, guild, day(start), FOREVER if end is None or end >= days else day(end))
        for player, guild, start, end in spells
        if start < days
    ]
    chats = [(day(when), source, target, 1) for when, source, target in chats if when < days]
    talk = {"chat": rows(INTERACTIONS, chats)}
    return History(day(days), rows(MEMBERSHIPS, spells), talk, **more)


def features(result, at):
    return result.features().query(f"time == {day(at)}")


@pytest.fixture(scope="module")
def courtship():
    """Ten guilds of twenty. Whoever moves has been writing to the new guild for four days."""
    random = np.random.default_rng(0)
    guild = np.arange(200) % 10
    movers = random.permutation(200)[:120]
    moves = {
        p: (2 + i // 4, (guild[p] + random.integers(1, 10)) % 10) for i, p in enumerate(movers)
    }
    spells = [(str(p), f"g{guild[p]}", 0, moves.get(p, [None])[0]) for p in range(200)]
    spells += [(str(p), f"g{new}", when, None) for p, (when, new) in moves.items()]
    chats = []
    for today in range(24):
        for player, (when, new) in moves.items():
            guild[player] = new if when == today else guild[player]
        for player in range(200):
            when, new = moves.get(player, (np.inf, None))
            courted = new if 0 < when - today <= 4 else guild[player]
            for other in random.choice(np.flatnonzero(guild == courted), 3):
                chats.append((today + random.random(), str(player), str(other)))
    courting = {str(p): f"g{new}" for p, (when, new) in moves.items() if 24 <= when <= 26}
    return spells, chats, courting


def test_a_planted_sign_of_leaving_is_learnt_and_given_as_the_reason(courtship):
    spells, chats, courting = courtship
    result = jobs.leavers(TrainingSplits(history(24, spells, chats), 3 * DAY))
    riskiest = result.table.head(16).set_index("player")
    for player, guild in courting.items():
        assert f"raises: recent chat with guild {guild}" in riskiest.loc[player, "leave_reasons"]
    assert result.table["leave_reasons"].iloc[-1].startswith("lowers: ")
    assert result.table["leave_probability"].sum() == pytest.approx(len(courting), rel=0.4)
    scores = result.validations[0].backtest.query("measure == 'auc'").set_index("predictor")
    assert scores.loc["forecast", "low"] > 0.9 > scores.loc["guild size", "high"]
    assert scores.loc["signal rival_lately_chat", "value"] > 0.9
    assert f"AUC of {scores.loc['forecast', 'value']:.2f}" in result.validations[0].summary


def test_a_backtest_is_the_forecast_made_again_on_an_earlier_day(courtship):
    spells, chats, _ = courtship
    tested = jobs.leavers(TrainingSplits(history(16, spells, chats), WEEK)).validations[0].backtest
    then = jobs.leavers(TrainingSplits(history(9, spells, chats), WEEK)).table
    left = then["player"].isin([player for player, _, _, end in spells if end in range(9, 16)])
    assert tested.loc[0, "events"] == left.sum()
    auc = roc_auc_score(left, then["leave_probability"])
    assert tested.loc[0, "value"] == pytest.approx(auc, abs=1e-3)


def test_the_courted_guild_is_recommended_first(courtship):
    spells, chats, courting = courtship
    splits = TrainingSplits(history(24, spells, chats), WEEK)
    everyone = jobs.recommend(splits, everyone=True).table
    assert everyone.groupby("player")["rank"].agg(tuple).tolist() == [(1, 2, 3)] * 200
    assert (everyone["guild"] != everyone["present_guild"]).all()
    best = everyone[everyone["rank"] == 1].set_index("player")["guild"]
    assert best[list(courting)].to_dict() == courting

    limit = int(everyone["members"].median()) - 1
    assert jobs.recommend(splits, everyone=True, max_size=limit).table["members"].max() <= limit
    with pytest.raises(NoDataError, match="--max-size"):
        jobs.recommend(splits, max_size=1)


def test_neither_threads_nor_the_order_of_rows_matter(courtship):
    spells, chats, _ = courtship
    with threadpool_limits(1):
        one = jobs.leavers(TrainingSplits(history(12, spells, chats), WEEK))
    with threadpool_limits(2):
        other = jobs.leavers(TrainingSplits(history(12, spells[::-1], chats[::-1]), WEEK))
    pd.testing.assert_frame_equal(one.table, other.table, check_exact=True)


def test_a_short_history_gives_the_labelled_baseline(courtship):
    spells, chats, _ = courtship
    splits = TrainingSplits(history(4, spells, chats), WEEK)
    result = jobs.leavers(splits)
    assert set(result.table["leave_model"]) == {"baseline: contacts in the guild"}
    assert "needs 5.5 watched days" in result.validations[0].summary
    assert "only 4.0 days" in result.validations[0].summary
    ranked = result.table.sort_values("leave_probability", ascending=False)
    contacts = ranked["leave_reasons"].str.removeprefix("contacts in the guild: ").astype(int)
    assert contacts.is_monotonic_increasing
    assert set(jobs.recommend(splits, everyone=True).table["model"]) == {
        result.validations[0].model
    }


def test_what_an_operator_can_act_on_comes_first(courtship):
    spells, chats, _ = courtship
    spells = [*spells, ("visitor", "solo", 0, None)]
    splits = TrainingSplits(history(24, spells, [*chats, (23.5, "visitor", "7")]), WEEK)
    players, guilds = jobs.leavers(splits).table, jobs.guilds(splits).table
    assert players["at_stake"].is_monotonic_decreasing
    visitor = players.set_index("player").loc["visitor"]
    assert (players["established"].sum(), visitor["established"]) == (200, False)
    assert (visitor["value"], visitor["at_stake"]) == (1, visitor["quit_probability"])
    assert guilds["members_at_stake"].is_monotonic_decreasing
    solo = guilds.set_index("guild").loc["solo"]
    assert solo["fail_probability"] == pytest.approx(visitor["leave_probability"], abs=2e-5)
    by_value = jobs.leavers(splits, pd.Series({"7": 50.0}, name="spent")).table.iloc[0]
    assert by_value[["player", "value", "value_unit"]].tolist() == ["7", 50, "spent"]


def test_a_character_whose_account_plays_on_has_not_quit(courtship):
    spells, chats, _ = courtship
    early = [(day + 0.5, player, "7") for day in range(10) for player in ("alt", "other")]
    known = replace(
        history(24, spells, [*chats, *early]), accounts=pd.Series({"alt": "x", "7": "x"})
    )
    features = jobs.leavers(TrainingSplits(known, WEEK)).features()
    assert features.groupby("player")["quit"].any()[["alt", "other"]].tolist() == [False, True]
    assert set(features.query("account_play > 0")["player"]) == {"alt", "7"}
    described = describe_features(features.columns).set_index("column")
    assert described["unit"]["days_played"] == "days of seven"
    assert set(MEANINGS) <= set(DEFINITIONS)


def test_full_guilds_are_not_recommended():
    sizes = {"a": 6, "b": 6, "c": 6, "d": 5, "e": 2}
    spells = [(f"{x}{n}", x, 0, None) for x, size in sizes.items() for n in range(size)]
    chats = [(day + 0.5, "new", player) for day in range(4) for player, *_ in spells]
    splits = TrainingSplits(history(4, spells, chats), WEEK)

    def offered(**options):
        return set(jobs.recommend(splits, named=["new"], top=5, **options).table["guild"])

    assert (offered(), offered(seats=5), offered(seats=7)) == ({"d", "e"}, {"e"}, set(sizes))


def test_a_row_gives_one_reason_for_each_topic():
    names = ["days_played", "play", "lags_guild", "guild_losses"]
    signals = [Signal(name, np.ones(1)) for name in names]
    high = np.array([[False, False, True, True]])
    assert reasons(signals, np.array([[4.0, 3, 2, 1]]), high, ["raises: "]) == [
        "raises: plays 1 of 7 days; raises: guild is losing members"
    ]


def test_guild_health_by_hand():
    # Guild A is a triangle and a separate pair, and f has gone quiet. c also writes to guild B.
    spells = [(p, "A", 0, None) for p in "abcdef"] + [(p, "B", 0, None) for p in "xyz"]
    before = [(when, p, "z") for when in range(7) for p in "abcdefx"]
    pairs = ["ab", "bc", "ca", *["de", "ed", "de"] * 3, "xy", "yz", "zx", "cx"]
    chats = before + [(when, *pair) for when in range(7, 14) for pair in pairs]
    found = jobs.guilds(TrainingSplits(history(14, spells, chats), WEEK)).table.set_index("guild")
    # With 7 messages as one unit of strength, the pair's 63 are three.
    assert found.loc["A", "members":"trend"].to_dict() == pytest.approx(
        {
            "members": 6,
            "active_members": 5,
            "cohesion": 12 / 13,
            "communities": 2,
            "largest_community": 3 / 5,
            "dependence": 5 / 6,
            "trend": -1,
        },
        abs=1e-5,
    )
    assert found.loc["B", "trend"] == 2


def test_labels_by_hand():
    spells = [
        *[("switches", "A", 0, 9), ("switches", "B", 9, None)],
        *[("returns", "A", 0, 8), ("returns", "A", 8.5, None)],
        *[("drops", "B", 0, 13.9), ("late", "A", 0, 14), ("stops", "A", 0, None)],
    ]
    players = ["switches", "returns", "drops", "late", "loner"]
    chats = [(when, player, "stops") for when in range(16) for player in players]
    splits = TrainingSplits(history(16, spells, [*chats, (6, "stops", "late")]), WEEK)
    result = jobs.leavers(splits)
    known = features(result, at=7).set_index("player")
    assert set(known.index[known["left"]]) == {"switches", "drops"}
    assert set(known.index[known["quit"]]) == {"stops"}
    assert known["left"].isna().to_dict() == {p: p == "loner" for p in known.index}
    assert features(result, at=10)[["left", "quit"]].isna().all(axis=None)
    failed = features(jobs.guilds(splits), at=7).set_index("guild")["failed"]
    assert failed.to_dict() == {"A": False, "B": True}


@pytest.mark.parametrize("outage", [range(10, 19), range(19, 28)], ids=["over", "lasting"])
@pytest.mark.parametrize("source", ["presence", "log"])
def test_an_outage_is_not_a_departure(outage, source):
    players, days = [f"p{n}" for n in range(40)], [d for d in range(28) if d not in outage]
    spells = [(player, "A", 0, None) for player in players]
    if source == "log":
        world = history(28, spells, [(d + 0.5, player, "p0") for d in days for player in players])
    else:
        seen = rows(SIGHTINGS, [(day(d + 0.5), p, HOUR, None) for d in days for p in players])
        observed = rows(OBSERVED, [(day(d), day(d + 1)) for d in days])
        world = history(28, spells, [], sightings=seen, observed=observed)
    result = jobs.leavers(TrainingSplits(world, WEEK))
    assert len(result.table) == 40
    assert (result.table["quit_probability"] < 0.03).all()
    assert not result.features()["quit"].any()
    assert (features(result, at=28)["days_played"] == 7).all()


player_ids = st.sampled_from("abcdef")


@given(
    guilds=st.dictionaries(player_ids, st.tuples(st.sampled_from("AB"), st.integers(1, 30))),
    chats=st.lists(st.tuples(st.integers(0, 2), player_ids, player_ids), min_size=1, max_size=8),
    days=st.sampled_from([2.01, 3, 10]),
    horizon=st.sampled_from([HOUR, 36 * HOUR, WEEK]),
)
def test_any_tiny_world_gets_an_answer(guilds, chats, days, horizon):
    spells = [(player, guild, 0, end) for player, (guild, end) in guilds.items()]
    splits = TrainingSplits(history(days, spells, chats), horizon)
    members = {player for player, (_, end) in guilds.items() if end >= days}
    leavers = jobs.leavers(splits)
    assert set(leavers.table.dropna(subset="guild")["player"]) == members
    assert leavers.table["leave_probability"].between(0, 1).all()
    assert len(leavers.features()) >= len(leavers.table)
    if members:
        assert jobs.guilds(splits).table["fail_probability"].between(0, 1).all()
        recommended = jobs.recommend(splits, everyone=True)
        assert (recommended.table["guild"] != recommended.table["present_guild"]).all()
        assert len(recommended.features()) >= len(recommended.table)
    else:
        with pytest.raises(NoDataError, match="load roster"):
            jobs.guilds(splits)


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), max_size=30))
def test_scores_agree_with_scikit_learn(cases):
    scores, happened = map(np.array, zip(*cases, (2, True), (3, False), strict=True))
    resamples = Resamples(np.arange(len(scores)) // 3, seed=0)
    auc, precision = ranking_scores(scores / 5, happened, resamples)
    assert auc[0] == pytest.approx(roc_auc_score(happened, scores))
    assert precision[0] == pytest.approx(average_precision_score(happened, scores))


def test_intervals_widen_when_rows_share_their_fate():
    random = np.random.default_rng(0)
    chance = random.random(40)
    happened = np.repeat(random.random(40) < chance, 25)
    chance = np.repeat(chance, 25)

    def scores(cluster):
        rules = {"backwards": -chance}
        return score_chances("leave", chance, rules, happened, Resamples(cluster, seed=0))

    apart, together = scores(np.arange(1000)), scores(np.arange(1000) // 25)
    assert (together["high"] - together["low"])[0] > 3 * (apart["high"] - apart["low"])[0]
    assert together["value"][0] == together["value"][1]
    fifths = together[together["measure"] == "calibration"]
    assert fifths["value"].mean() == pytest.approx(happened.mean(), abs=1e-4)
    assert fifths["expected"].mean() == pytest.approx(chance.mean(), abs=1e-4)
