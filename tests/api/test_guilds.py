"""The questions about guilds and players, on a simulated world with planted answers."""

import html
import json
import re
import subprocess
import sys
from uuid import uuid4

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.engine.reading.dataset import dataset
from guildgraph.loaders.simulate.events import EventfulWorld
from guildgraph.model.time import WEEK, Period
from support.commands import call

LEFT_OVER = """
MATCH (n:Player|Guild|Move {world: $world})
RETURN sum(COUNT { (n)-[:RELATED|LEADS|RELIES_ON|MOVED|OUT_OF]->() }) + count(n.event) AS found
"""


@pytest.fixture(scope="module")
def planted():
    return EventfulWorld()


@pytest.fixture(scope="module")
def eventful(server, planted):
    world = f"test-{uuid4().hex}"
    for activity in ("messages", "trades", "attacks"):
        gg.load_interactions(getattr(planted, activity), activity=activity, world=world)
    gg.load_roster(planted.roster, world=world)
    gg.load_presence(planted.presence.assign(zone="Orgrimmar"), world=world)
    return world


@pytest.fixture(scope="module")
def stored(eventful):
    return {name: getattr(gg, name)(world=eventful) for name in ("relations", "moves", "leaders")}


def rows(table, *columns):
    return set(table[list(columns)].fillna("").itertuples(index=False, name=None))


def relations(table):
    return {
        (kind, *((a, b) if kind == "farming" else sorted([a, b])))
        for a, b, kind in rows(table, "guild", "other", "relation")
    }


def test_the_planted_relations_are_found_and_no_others(planted, stored):
    found = stored["relations"]
    assert len(planted.relations) == 3
    assert relations(found) == relations(planted.relations)
    war = found.set_index("relation").loc["war"]
    assert (war["since"], war["change"]) == (pd.Timestamp("2024-01-16", tz="UTC"), "new")


def test_the_planted_moves_are_found(planted, stored):
    assert len(planted.moves) == 5
    columns = ("guild", "other", "event")
    assert rows(planted.moves, *columns) <= rows(stored["moves"], *columns)


def test_the_planted_leaders_rank_first(planted, stored):
    first = stored["leaders"].query("rank == 1").set_index("guild")
    assert len(planted.leaders) > 1
    for guild, player, followers in planted.leaders.itertuples(index=False):
        assert first.loc[guild, "player"] == player
        assert set(followers) <= set(first.loc[guild, "followers"])
    assert len(planted.heralds) == 2
    assert not stored["leaders"]["player"].isin(planted.heralds).any()


def test_the_planted_feeders_come_first(planted, eventful, caplog):
    with caplog.at_level("INFO", "guildgraph"):
        found = gg.feeders(world=eventful).head(5)
    assert rows(found, "player", "recipient") == rows(planted.feeders, "player", "recipient")
    assert (found["ring_size"] == 4).sum() == 3
    assert "not verdicts" in caplog.text


def test_the_planted_newcomers_are_found(planted, eventful):
    found = gg.newcomers(world=eventful)
    new = planted.newcomers.merge(found.players, on="player", suffixes=("", "_found"))
    assert len(new) == len(planted.newcomers) > 30
    assert new["alone"].tolist() == (~new["company"]).tolist()
    assert new["stayed"].tolist() == new["stays"].tolist()
    assert len(found.players) == len(new)
    assert len(planted.veterans) > 5
    share = found.by_company.set_index("company")["share"]
    assert share["nobody"] < 0.5 < share["contacts"]


def test_changes_name_the_war_and_the_merger(planted, eventful):
    found = gg.changes(world=eventful)
    merged = planted.moves.set_index("event").loc["merged"]
    assert f"{merged['guild']} merged into {merged['other']}." in found["finding"].tolist()
    assert found["finding"].str.contains("went to war").sum() == 1
    rows = [planted.presence.rename(columns={"player": "source"}), planted.messages]
    rows = pd.concat([*rows, planted.trades, planted.attacks])
    active = rows["source"][rows["time"] >= found.attrs["start"]]
    assert found["finding"][0].startswith(f"{active.nunique()} players were active. In the hours")


def test_named_queries_give_what_was_stored(eventful, stored):
    for name in ("relations", "moves"):
        columns = ("guild", "other", "evidence")
        assert (found := rows(gg.query(name, world=eventful), *columns))
        assert found == rows(stored[name], *columns)


def test_the_report_s_relations_and_moves_are_those_of_their_commands(eventful, stored, tmp_path):
    page = gg.report(tmp_path / "report.html", world=eventful).read_text(encoding="utf-8")
    moves = stored["moves"].sort_values("players", ascending=False, kind="stable")
    for name, table in {"relations": stored["relations"], "moves": moves}.items():
        body = re.search(f'data-name="{name}">.*?<tbody>(.*?)</tbody>', page, re.DOTALL)[1]
        last_cells = re.findall(r".*<td[^>]*>(.*)</td></tr>", body)
        shown = [html.unescape(re.sub("<[^>]*>", "", cell)) for cell in last_cells]
        assert len(shown) >= 3
        assert shown[:5] == table["evidence"].head(5).tolist()


def test_a_guild_is_shown(planted, eventful, stored):
    guild, leader, _ = planted.leaders.iloc[0]
    shown = gg.guild(guild, world=eventful)
    assert set(shown["members"]["player"]) == set(planted.guilds().loc[lambda x: x == guild].index)
    assert shown["leaders"]["player"][0] == leader
    assert shown["relations"]["relation"].tolist() == ["partners"]
    assert shown["contacts"]["other"][0] == planted.leaders["guild"][1]
    summary = shown["summary"].iloc[0]
    assert summary["first_seen"] + summary["joined"] - summary["left"] == summary["members"]
    assert summary["first_seen"] > summary["joined"]
    with dataset(eventful) as data:
        week = Period(data.period.end - WEEK, data.period.end)
        assert summary["active_last_week"] == (data.guilds[data.active.during(week)] == guild).sum()


def test_a_player_is_shown(eventful, stored):
    move = stored["moves"].query("event == 'merged'").iloc[-1]
    shown = gg.player(move["members"][-1], world=eventful)
    assert shown["summary"]["guild"][0] == move["other"]
    assert move["evidence"] in shown["moves"]["evidence"].tolist()
    assert move["guild"] in shown["guilds"]["guild"].tolist()


def test_showing_a_guild_imports_no_kernel(planted, eventful):
    script = "import sys, guildgraph.api as gg; gg.guild(sys.argv[1], world=sys.argv[2])"
    command = [sys.executable, "-c", f"{script}; print(*sys.modules)"]
    loaded = subprocess.check_output([*command, planted.leaders["guild"][0], eventful], text=True)
    assert not {"numba", "scipy"} & set(loaded.split())


def test_a_mistyped_name_gets_near_matches(planted, eventful):
    guild = planted.leaders["guild"][0]
    with pytest.raises(gg.NoDataError, match=f"Did you mean '{guild}'"):
        gg.guild(guild.lower()[:-1], world=eventful)


@pytest.mark.parametrize(
    "command", ["relations", "moves", "leaders", "feeders", "newcomers", "guild", "player"]
)
def test_pseudonyms_hide_every_player(planted, eventful, stored, capsys, command):
    guild, leader, _ = planted.leaders.iloc[0]
    words = {"guild": ["show", "guild", guild], "player": ["show", "player", leader]}
    words = words.get(command, ["analyze", command])
    for output in ("table", "json"):
        done = call(capsys, *words, "--world", eventful, "--pseudonyms", "--format", output)
        assert done.status == 0, done.err
        assert len(done.out) > 200
        assert not pd.Series([done.out]).str.contains(r"\bp\d{3}\b")[0]


def test_out_writes_types_world_and_period(eventful, stored, capsys, tmp_path):
    for suffix in ("parquet", "json", "csv"):
        words = ["analyze", "moves", "--no-store", "--world", eventful, "--from", "2024-01-05"]
        assert call(capsys, *words, "--out", tmp_path / f"moves.{suffix}").out == ""
    table = pd.read_parquet(tmp_path / "moves.parquet")
    assert table["at"].dtype.kind == table["period_end"].dtype.kind == "M"
    assert len(table["members"][0]) == table["players"][0]
    first = json.loads((tmp_path / "moves.json").read_text())[0]
    assert (first["world"], first["period_start"]) == (eventful, "2024-01-05T00:00:00Z")
    assert list(pd.read_csv(tmp_path / "moves.csv")) == list(table)

    call(capsys, "query", "guilds", "--world", eventful, "--out", tmp_path / "guilds.csv")
    assert pd.read_csv(tmp_path / "guilds.csv")["period_start"][0].startswith("2024-01-01T04")
    call(capsys, "query", "UNWIND [1, 'a'] AS x RETURN x", "--out", tmp_path / "mixed.parquet")
    assert pd.read_parquet(tmp_path / "mixed.parquet")["x"].tolist() == ["1", '"a"']
    assert call(capsys, "worlds", "list", "--out", tmp_path / "worlds.xlsx").status == 2


def test_each_question_says_what_to_load(world):
    chat = pd.DataFrame({"time": "2024-01-01", "source": ["a", "b"], "target": "c"})
    gg.load_interactions(chat, activity="chat", world=world)
    needs = {"relations": "load roster", "moves": "load roster", "leaders": "load roster"}
    for name, advice in (
        needs | {"feeders": "--activity trades", "newcomers": "more days"}
    ).items():
        with pytest.raises(gg.NoDataError, match=advice):
            getattr(gg, name)(world=world)
    assert gg.changes(world=world)["finding"].tolist() == ["2 players were active."]


def test_stored_results_follow_forget_and_drops(world):
    red, blue = list("abcdef"), list("uvwxyz")
    guilds = dict.fromkeys(red, "Red") | dict.fromkeys(blue, "Blue")
    for day, known in (("2024-01-01", guilds), ("2024-01-03", dict.fromkeys(guilds, "Blue"))):
        gg.load_roster(
            pd.DataFrame({"time": day, "player": [*known], "guild": [*known.values()]}), world=world
        )
    chat = pd.DataFrame({"time": "2024-01-02", "source": "a", "target": red[1:] + blue})
    replies = chat.rename(columns={"source": "target", "target": "source"})
    others = [(f"p{one}", f"p{other}") for one in range(15) for other in range(15) if one != other]
    others = pd.DataFrame(others, columns=["source", "target"]).assign(time="2024-01-02")
    gg.load_interactions([chat, replies, others], activity="chat", world=world)
    assert gg.relations(world=world).empty
    assert gg.moves(world=world)["event"].tolist() == ["merged"]
    assert gg.leaders(world=world)["player"].tolist() == ["a"]

    gg.forget("a", world=world)
    assert gg.query("guild-leaders", {"guild": "Blue"}, world=world).empty
    movers = "MATCH (p:Player {world: $world})-[:MOVED]->() RETURN p.id AS id ORDER BY id"
    assert gg.query(movers, world=world)["id"].tolist() == red[1:]

    assert gg.query(LEFT_OVER, world=world)["found"][0] > 0
    gg.drop_load(gg.loads(world=world)["load"].iloc[-1], world=world)
    assert gg.query(LEFT_OVER, world=world)["found"][0] == 0
    assert len(gg.moves(world=world)) == 1
    gg.drop_world(world)
    assert gg.query(LEFT_OVER, world=world)["found"][0] == 0


def test_nobody_is_active_on_a_day_without_their_row(world):
    times = pd.date_range("2024-01-01 23:05", periods=12, freq="10min")
    seen = [(time, "late") for time in times] + [(time, "early") for time in times[:6]]
    gg.load_presence(
        pd.DataFrame(seen, columns=["time", "player"]).assign(zone="Durotar"), world=world
    )
    days = gg.query("daily-players", world=world)
    assert (days["players"].tolist(), days["hours"].sum()) == ([2, 1], 3)
