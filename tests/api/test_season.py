"""Without a start, questions about habits cover the last 84 days with play."""

import uuid

import pandas as pd
import pytest

import guildgraph.api as gg
from support.commands import call
from support.samples import clique, frame

FIRST = pd.Timestamp("2024-01-01 12:00")


def on(days, rows):
    return pd.concat(rows.assign(time=FIRST + pd.Timedelta(days=day)) for day in days)


@pytest.fixture(scope="module")
def long(server):
    """Mail on every other day: among abc on 10, and then among wxyz on 84. Trades end early.

    Someone writes to `old` on the first day. `old` and `new` both write first on the last.
    """
    world, last = f"test-{uuid.uuid4().hex[:12]}", 186
    mail = [
        on(range(0, 20, 2), clique("abc", 1)),
        on(range(20, last + 1, 2), clique("wxyz", 1)),
        on([0], frame("source target", ("a", "old"))),
        on([last], frame("source target", ("old", "w"), ("new", "w"))),
    ]
    gg.load_interactions(pd.concat(mail), activity="mail", world=world)
    gg.load_interactions(on([0, 2], clique("ab", 1)), activity="trades", world=world)
    gg.load_roster(frame("player guild", ("a", "Red"), ("w", "Blue"), ("x", "Blue")), world=world)
    return world


def players(world, **question):
    return gg.layers(world=world, **question).set_index("activity")["players"].to_dict()


def test_days_without_play_do_not_count_and_a_start_reaches_further(long, caplog):
    with caplog.at_level("INFO", "guildgraph"):
        assert players(long) == {"mail": 6}
    assert "covers 21 Jan" in caplog.text
    assert players(long, start="2024-01-01") == {"mail": 9, "trades": 2, "all": 9}
    assert players(long, end="2024-03-01") == {"mail": 8, "trades": 2, "all": 8}


@pytest.mark.parametrize(
    "command", ["analyze layers --by-community", "predict", "evaluate --known 1"]
)
def test_a_file_says_what_it_covers(long, command, capsys, tmp_path):
    call(capsys, *command.split(), "--world", long, "--out", out := tmp_path / "table.csv")
    assert set(pd.read_csv(out)["period_start"]) == {"2024-01-21T00:00:00Z"}


def test_a_named_activity_has_its_own_last_days(long):
    assert players(long, activities="trades") == {"trades": 2}


def test_prediction_forgets_old_ties_and_an_export_does_not(long):
    def guilds(**question):
        return gg.predict(world=long, **question).set_index("player")["guild"]

    assert (guilds()["y"], pd.isna(guilds()["b"])) == ("Blue", True)
    assert guilds(start="2024-01-01")["b"] == "Red"
    assert len(gg.graph(world=long)) == 9


def test_whoever_was_known_at_first_is_no_newcomer_later(long):
    assert set(gg.newcomers(world=long).players["player"]) - set("wxyz") == {"new"}


def test_the_report_says_what_its_networks_cover(long, tmp_path):
    page = gg.report(tmp_path / "report.html", world=long).read_text()
    networks = page.split('<section id="networks"')[1].split("</p>")[0]
    assert "21 Jan" in networks
