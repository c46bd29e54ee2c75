"""`init`, `update` and `status`, as a studio runs them each night."""

import tomllib
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.engine.analyses import ANALYSES
from guildgraph.loaders.simulate.events import EventfulWorld
from support.commands import call
from support.graph import assert_same, rows, snapshot
from support.interruptions import cut_short, cut_short_until_done
from support.results import assert_same_tables, stored_tables
from support.samples import clique


def write(path, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    rows.to_csv(path, index=False)


def states(table):
    return table.set_index("result")["state"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def project(world):
    """Mail within abc and within xyz on two days, and one roster."""
    for day in (1, 2):
        write(
            f"exports/mail/2024-01-0{day}.csv", pd.concat([clique("abc", day), clique("xyz", day)])
        )
    write("exports/roster.csv", pd.DataFrame({"player": [*"abxy"], "guild": [*"RRBB"]}))
    gg.init("exports", world=world)
    return Path("guildgraph.toml")


@pytest.fixture
def without_report(project):
    project.write_text(project.read_text().replace('report = "report.html"', ""))


def test_init_says_what_it_understood_and_what_to_fill_in():
    for name in ("raids/2024-01-01.csv", "mail-2024-01-01.csv", "kills-2024-01-01.csv"):
        write(f"data/{name}", clique("abc", 1))
    write("data/shop/1.csv", pd.DataFrame({"item": ["sword"], "price": [3]}))
    assert gg.init("data")["kind"].isna().tolist() == [False, False, False, True]
    text = Path("guildgraph.toml").read_text()
    assert [(x["path"], x["activity"], x["stance"]) for x in tomllib.loads(text)["source"]] == [
        ("data/kills-[0-9]*.csv", "kills", "hostile"),
        ("data/mail-[0-9]*.csv", "mail", "friendly"),
        ("data/raids", "raids", "friendly"),
    ]
    assert '# path = "data/shop"' in text
    assert "price" in text
    with pytest.raises(gg.InputError, match="--overwrite"):
        gg.init("data")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('wrold = "x"', "`wrold`.*`world`"),
        ("[detect]\nwindow = 7", "`window` of .detect. cannot be 7"),
        ('[detect]\nwindow = "7 years"', "--window"),
        ("[detect]\nseed = true", "`seed` of .detect. cannot be"),
        ("[analyze.leaders]\ntpo = 1", r"`tpo`.*\[analyze.leaders\]"),
        ('[[source]]\npath = "x"', "needs the key `kind`"),
        ('[[source]]\npath = "x"\nkind = "roster"\nmap = {}', "`map`.*number 1"),
        ('world = "x"\nreport', "line 2|end of document"),
    ],
)
def test_a_mistake_in_the_file_is_named(text, said):
    Path("guildgraph.toml").write_text(text)
    with pytest.raises(gg.UsageError, match=f"guildgraph.toml: .*({said})"):
        gg.status()


def test_a_night_from_the_command_line(project, world, capsys):
    assert set(states(gg.status())) == {"stale", "missing"}
    first = call(capsys, "update")
    assert (first.status, len(first.out.splitlines())) == (0, 2)
    assert "Who plays with whom" in Path("report.html").read_text()
    assert call(capsys, "query", "guilds", "--format", "csv").out == "guild,members\nB,2\nR,2\n"

    write("exports/mail/2024-01-03.csv", clique("abz", 3))
    Path("exports/mail/2024-01-04.csv").write_text("source,target,time\na,b,teatime\n")
    waiting = gg.status().set_index("result")
    assert "2 files not loaded" in waiting.loc["files", "reason"]
    assert "fresh" not in set(waiting["state"])
    second = call(capsys, "update")
    assert second.status == 1
    assert "2024-01-04.csv" in second.err
    assert "Stale: files." in second.out
    assert len(gg.loads(world=world)) == 4

    Path("exports/mail/2024-01-04.csv").unlink()
    before = snapshot(world)
    gg.drop_world(world)
    Path("report.html").unlink()
    assert call(capsys, "watch", "--once", "--settle", "1s").status == 0
    assert Path("report.html").exists()
    assert_same(snapshot(world), before)


@pytest.mark.usefixtures("without_report")
def test_stored_options_hold_unless_the_file_sets_them(project, world, caplog):
    gg.update()
    gg.detect(world=world, window="1d", method="game")
    gg.forecast_leavers(world=world, horizon="2d")
    gg.forecast_guilds(world=world, horizon="2d")
    project.write_text(project.read_text() + '[forecast.guilds]\nhorizon = "3d"\n')
    assert states(gg.status())[["leavers", "guilds"]].tolist() == ["fresh", "stale"]

    write("exports/mail/2024-01-03.csv", clique("abz", 3))
    gg.update()
    caplog.clear()
    gg.detect(world=world)
    assert "replace" not in caplog.text
    horizons = "MATCH (f:Forecast {world: $world}) RETURN f.horizon.hours ORDER BY f.kind"
    assert rows(world, horizons) == [[72], [48], [168]]
    run = "MATCH (r:Run {world: $world}) RETURN r.method, r.window_seconds / 86400"
    assert rows(world, run) == [["game", 1]]
    gg.detect(world=world, defaults=True)
    assert "replace the communities" in caplog.text
    assert rows(world, run) == [["propagation", 7]]


@pytest.mark.usefixtures("without_report")
def test_what_is_read_says_when_it_is_stale(project, world, caplog):
    gg.update()
    gg.load_interactions(clique("abz", 3), activity="mail", world=world)
    needing = {"communities", "relations", "likely-leavers", "forecasts", "guilds-at-risk"}
    for name in [*needing, "guilds"]:
        caplog.clear()
        gg.query(name, world=world)
        assert ("is stale" in caplog.text) == (name in needing)
    gg.guild("R", world=world)
    assert "is stale" in caplog.text
    assert "Stale:" in gg.report("old.html", world=world).read_text()

    assert cut_short(lambda: gg.load_interactions(clique("ab", 4), activity="mail", world=world), 5)
    gg.query("guilds", world=world)
    assert "has not finished" in caplog.text
    assert set(states(gg.status())) == {"stale"}


def test_one_failing_analysis_does_not_stop_the_others(project, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setitem(ANALYSES, "moves", replace(ANALYSES["moves"], compute=lambda *_: 1 / 0))
        failed = call(capsys, "update")
    assert failed.status == 1
    assert "Missing: moves." in failed.out
    assert "ZeroDivisionError" in failed.err
    assert states(gg.status())["recommend"] == "fresh"


@pytest.mark.slow
def test_the_same_command_finishes_after_a_kill(project, world):
    gg.update()
    expected = snapshot(world), stored_tables(world)
    gg.drop_world(world)
    assert cut_short_until_done(gg.update, step=2) > 5
    assert set(states(gg.update())) == {"fresh", "unavailable"}
    assert_same(snapshot(world), expected[0])
    assert_same_tables(stored_tables(world), expected[1])


@pytest.mark.usefixtures("without_report")
def test_a_source_that_is_renamed_does_not_count_twice(project, world):
    gg.update()
    project.write_text(project.read_text().replace('activity = "mail"', 'activity = "chat"'))
    assert "would count twice" in gg.update().set_index("result").loc["files", "reason"]
    assert gg.activities(world=world)["activity"].tolist() == ["mail"]


def test_equal_rows_in_two_partitions_add_up_as_in_one_load(world):
    for day, realm in [(1, "eu"), (1, "us"), (2, "eu")]:
        write(f"mail/dt=2024-01-0{day}/realm={realm}/part-0.csv", clique("ab", day))
    next(gg.watch("mail", activity="mail", world=world, settle="1s"))
    counts = "MATCH (:Player {world: $world})-[r:INTERACTED]->() RETURN r.count ORDER BY r.at"
    assert rows(world, counts) == [[2], [1]]
    assert len(gg.loads(world=world)) == 2


def test_run_takes_a_folder_of_several_kinds(project, world):
    write("exports/attacks/attacks-2024-01-01.csv", clique("ax", 1))
    loaded, _ = gg.run("exports", world=world)
    assert sorted(loaded["loaded"]) == ["attacks", "mail", "roster"]
    assert gg.activities(world=world)["stance"].tolist() == ["hostile", "friendly"]
    project.unlink()
    assert set(states(gg.status(world=world))) == {"fresh", "unavailable"}


@pytest.mark.parametrize(
    ("seed", "nights"),
    [(0, [5, 6]), *(pytest.param(x, range(1, 15), marks=pytest.mark.slow) for x in (1, 2, 3))],
)
def test_night_after_night_gives_what_a_fresh_start_does(world, seed, nights):
    planted = EventfulWorld(70, nights[-1], seed)
    logs = {name: getattr(planted, name) for name in ("presence", "messages", "trades", "attacks")}
    for night in nights:
        for name, log in logs.items():
            for day, own in log.groupby(pd.to_datetime(log["time"], unit="s").dt.day):
                if day <= night and not (path := Path(f"exports/{name}/{day:02}.csv")).exists():
                    write(path, own)
        gg.init("exports", world=world, overwrite=True)
        assert set(states(gg.update())) <= {"fresh", "unavailable"}
    gg.run("exports", world=f"{world}-fresh")
    assert_same_tables(stored_tables(world), stored_tables(f"{world}-fresh"))
    assert_same(snapshot(world, teams=False), snapshot(f"{world}-fresh", teams=False))
