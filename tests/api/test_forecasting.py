import io
import uuid

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.loaders.simulate import SimulatedWorld
from support.chromium import open_tab
from support.commands import call

# In the thick of an evening, and in the middle of a sweep.
MOMENT = pd.Timestamp("2024-01-15T20:42Z")
NAME = "<script>{0}=1+1"

FORECASTS = (gg.forecast_leavers, gg.forecast_guilds, gg.recommend_guilds)


@pytest.fixture(scope="module")
def planted():
    world = SimulatedWorld(players=400, days=18, seed=1)
    presence = world.presence
    guild = presence["guild"].replace(world.guilds().mode()[0], NAME)
    return presence.assign(guild=guild), world.messages.iloc[::4]


@pytest.fixture(scope="module")
def realm(server, planted):
    world = f"test-{uuid.uuid4().hex[:12]}"
    load(world, *planted)
    return world


def load(world, presence, messages):
    gg.load_presence(presence, world=world)
    gg.load_interactions(messages, activity="messages", world=world)


def ask(world, cypher):
    return gg.query(f"MATCH (n:Player|Guild {{world: $world}}) {cypher}", world=world)


@pytest.mark.slow
def test_another_future_gives_the_same_forecast(realm, planted, world):
    presence, messages = planted
    before, after = presence[presence["time"] < MOMENT], presence[presence["time"] >= MOMENT]
    # From the moment on, half are new people, and all others are in one new guild and one zone.
    after = after[after["time"] < MOMENT + pd.Timedelta(days=1)]
    player = after["player"].where(after["player"] < "p200", "a" + after["player"])
    after = after.assign(player=player, guild="A new guild", zone="Karazhan", level=99)
    load(world, pd.concat([before, after]), messages[messages["time"] < MOMENT])
    late = pd.DataFrame({"time": [MOMENT], "source": ["p001"], "target": ["a stranger"]})
    gg.load_interactions(late, activity="trades", world=world)
    gg.load_roster(late.rename(columns={"source": "player", "target": "guild"}), world=world)
    gg.detect(world=world, activities="messages", step="7d", jobs=1)

    for forecast in FORECASTS:
        ours, theirs = (forecast(world=name, end=MOMENT, store=False) for name in (realm, world))
        assert "learnt from" in ours.summary[0]
        assert ours.summary == theirs.summary
        assert set(ours.table[["world", "at"]].itertuples(index=False)) == {(realm, MOMENT)}
        for one, other in zip(
            *((x.table, x.backtest, x.features()) for x in (ours, theirs)), strict=True
        ):
            pd.testing.assert_frame_equal(one, other.assign(world=realm), check_exact=True)


def test_stored_forecasts_answer_the_named_queries_and_fill_the_report(realm, tmp_path):
    gg.recommend_guilds(world=realm, everyone=True, end=MOMENT)
    leavers, guilds, recommended = (forecast(world=realm) for forecast in FORECASTS)

    stored = ask(realm, "RETURN n.id AS id, n.quit_probability AS chance").dropna()
    expected = leavers.table.set_index("player")["quit_probability"].dropna()
    assert stored.set_index("id")["chance"].to_dict() == expected.to_dict() != {}
    advised = ask(realm, "WHERE n.recommended_guilds IS NOT NULL RETURN n.id AS id")
    assert set(advised["id"]) == set(recommended.table["player"])

    members = leavers.table.dropna(subset="guild")
    members = members.sort_values(["leave_probability", "player"], ascending=[False, True])
    columns = ["player", "guild", "leave_probability", "quit_probability", "leave_reasons"]
    likely = gg.query("likely-leavers", world=realm)
    assert likely.to_csv(index=False, header=False) == members.head(50)[columns].to_csv(
        index=False, header=False
    )
    at_risk = gg.query("guilds-at-risk", world=realm).set_index("guild")["fail_probability"]
    sizeable = guilds.table[guilds.table["members"] >= 5].set_index("guild")
    assert at_risk.to_dict() == sizeable["fail_probability"].to_dict() != {}
    suited = recommended.table[recommended.table["guild"] == NAME].sort_values(["rank", "player"])
    found = gg.query("recommended-players", {"guild": NAME}, world=realm)
    assert len(found) > 0
    assert found.to_numpy().tolist() == suited[["player", "rank", "reasons"]].to_numpy().tolist()
    records = gg.query("forecasts", world=realm)
    assert set(records["summary"]) == {*leavers.summary, *guilds.summary, *recommended.summary}
    assert set(records["at"]) == {leavers.at}

    with open_tab() as tab:
        tab.page.goto(gg.report(tmp_path / "report.html", world=realm).as_uri())
        section = " ".join(tab.page.locator("#guilds, #leavers, #recommend").all_inner_texts())
        assert tab.page.locator("script").count() == 0
    likeliest = members[members["established"]].nlargest(1, "leave_probability")
    for text in (likeliest["leave_reasons"].item(), NAME, *records["summary"]):
        assert text in section


def test_csv_covers_everyone_and_a_backtest_stores_nothing(realm, planted, capsys):
    def table(*arguments):
        to = ("--to", MOMENT.isoformat(), "--world", realm, "--format", "csv")
        outcome = call(capsys, "forecast", *arguments, *to)
        assert outcome.status == 0
        assert "In its backtest" in outcome.err
        return pd.read_csv(io.StringIO(outcome.out))

    presence = planted[0][planted[0]["time"] < MOMENT]
    guilds = presence.groupby("player")["guild"].last()
    leavers = table("leavers").dropna(subset="guild")
    assert leavers.set_index("player")["guild"].to_dict() == guilds[guilds != ""].to_dict()
    ranks = table("recommend", "--all", "--top", "4")
    assert set(ranks["player"]) >= set(guilds.index)
    assert set(ranks.groupby("player")["rank"].agg(tuple)) == {(1, 2, 3, 4)}
    assert (ranks["guild"] != ranks["player"].map(guilds)).all()

    before = ask(realm, "RETURN n.id, properties(n) ORDER BY n.id")
    scores = table("leavers", "--backtest", "--horizon", "3d")
    baselines = {"contacts in the guild", "recent activity", "guild size"}
    signal = scores["predictor"].str.startswith("signal ")
    assert set(scores["predictor"][~signal]) == {"forecast", *baselines}
    assert set(scores["forecast"][signal]) == {"leave", "quit"}
    assert {"auc", "auc gain", "calibration"} <= set(scores["measure"])
    assert set(table("recommend", "--player", "p007")["player"]) == {"p007"}
    assert ask(realm, "RETURN n.id, properties(n) ORDER BY n.id").equals(before)


def test_logged_sessions_and_a_roster_without_times(world, tmp_path):
    start = pd.date_range("2024-01-01T20:00", periods=3).repeat(3)
    sessions = {"session": "run", "player": list("abc") * 3, "activity": "raid", "start": start}
    gg.load_sessions(pd.DataFrame(sessions).assign(end=start + pd.Timedelta(hours=1)), world=world)
    gg.load_roster(pd.DataFrame({"player": list("abxy"), "guild": list("AABB")}), world=world)
    assert "Not computed" in gg.report(tmp_path / "1.html", world=world).read_text()

    found = gg.recommend_guilds(world=world)
    assert found.table[["player", "guild", "reasons"]].to_numpy().tolist() == [
        ["c", "A", "contacts there: 2"],
        ["c", "B", "contacts there: 0"],
    ]
    assert "plain baseline" in found.summary[0]
    assert not gg.query("forecasts", world=world)["outdated"].any()
    gg.load_roster(pd.DataFrame({"player": ["c"], "guild": ["A"]}), world=world)
    assert gg.query("forecasts", world=world)["outdated"].all()
    assert "The data has changed since" in gg.report(tmp_path / "2.html", world=world).read_text()
    assert gg.recommend_guilds(world=world).table.empty
    assert ask(world, "WHERE n.recommended_guilds IS NOT NULL RETURN n.id").empty


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"horizon": "soon"}, gg.UsageError, "--horizon must be a length"),
        ({"horizon": "91d"}, gg.LimitError, "at most 90d"),
        ({"end": "2023-01-01"}, gg.NoDataError, "--to must be after the data's start"),
        ({"end": "2025-01-01"}, gg.NoDataError, "Nobody played"),
        ({"top": 0}, gg.UsageError, "--top"),
        ({"max_size": 0}, gg.UsageError, "--max-size"),
        ({"players": "p001", "everyone": True}, gg.UsageError, "either --player or --all"),
        ({"players": "nobody"}, gg.NoDataError, "'nobody'"),
    ],
)
def test_a_wrong_option_is_named(realm, options, error, message):
    with pytest.raises(error, match=message):
        gg.recommend_guilds(world=realm, store=False, **options)


def test_ties_without_times_cannot_be_forecast(world):
    gg.load_interactions(
        pd.DataFrame({"source": ["a"], "target": ["b"]}), activity="x", world=world
    )
    with pytest.raises(gg.NoDataError, match="needs times"):
        gg.forecast_leavers(world=world)
