"""Experiments, the table of players, retention and comparisons, through a real store."""

import uuid

import pandas as pd
import pytest
from typer.testing import CliRunner

import guildgraph.api as gg
from guildgraph.cli.main import app
from support.samples import clique, frame, presence

CIRCLES = [[f"{letter}{number}" for number in range(4)] for letter in "abcdefgh"]
PLAYERS = [player for circle in CIRCLES for player in circle]


def load_mail(world, days):
    rows = pd.concat(clique(circle, day) for circle in CIRCLES for day in days)
    return gg.load_interactions(rows, activity="mail", world=world)["load"][0]


def refresh(world, monkeypatch):
    """An update of only the results that were asked for."""
    with monkeypatch.context() as patch:
        patch.setattr("guildgraph.engine.analyses.ANALYSES", {})
        patch.setattr("guildgraph.engine.update.Update.detect", lambda _: None)
        return gg.update(world=world).set_index("result")["state"].drop("communities").to_dict()


@pytest.fixture(scope="module")
def town(server):
    """Eight circles write daily for 15 days. a0 is online on two, and moves guild on the ninth."""
    world = f"test-{uuid.uuid4().hex}"
    load_mail(world, range(1, 16))
    visits = [(["a0"], "Durotar", f"01-{day} 20:00", f"01-{day} 21:20") for day in ("02", "09")]
    gg.load_presence(presence(*visits), world=world)
    members = [("2024-01-01", "a0", "Owls"), ("2024-01-01", "a1", "Owls")]
    members += [("2024-01-09", "a0", "Foxes"), ("2024-01-09", "a1", "Owls")]
    gg.load_roster(frame("time player guild", *members), world=world)
    gg.load_players(frame("player country account", ("a0", "NZ", "mail@x")), world=world)
    return world


def test_a_row_a_player_a_week(town):
    table = gg.players(world=town, every="7d")
    own = table.query("player == 'a0'")
    assert own["start"].dt.day.tolist() == [1, 8, 15]
    assert own["hours_online"].tolist() == [1.5, 1.5, 0]
    assert own["sent_mail"].tolist() == [21, 21, 3]
    assert own[["guild", "guild_contacts"]].to_numpy().tolist()[:2] == [["Owls", 1], ["Foxes", 0]]
    assert (set(own["contacts_mail"]), set(own["country"])) == ({3}, {"NZ"})
    assert set(table.groupby(["start", "community"]).size()) == {4}

    earlier = gg.players(world=town, every="7d", end="2024-01-08")
    pd.testing.assert_frame_equal(earlier, table[: len(PLAYERS)])
    assert gg.players(world=town, dictionary=True)["column"].tolist() == list(table)
    hidden = gg.players(world=town, pseudonyms=True)
    assert len(hidden) == len(PLAYERS)
    assert not hidden.isin([*PLAYERS, "mail@x", "NZ"]).any(axis=None)
    with pytest.raises(gg.UsageError, match="whole days"):
        gg.players(world=town, every="12h")


def test_daily_players_count_any_activity(town):
    days = gg.query("daily-players", world=town)
    assert days["players"].tolist() == [24] * 15  # The last of each circle only receives.
    assert days["hours"].count() == 2


def test_retention_takes_a_group_a_measure_or_an_attribute(town):
    def segments(by):
        return set(gg.retention(world=town, by=by, store=False)["segment"]) - {"all"}

    assert segments("guild") == {"with guild", "without guild"}
    assert segments("sent_mail") == {"7", "14", "21"}
    assert segments("country") == {"NZ", "(none)"}
    assert segments("account") == {"with account", "without account"}
    with pytest.raises(gg.NoDataError, match=r"--by takes guild, .*country"):
        segments("contry")


def test_an_outcome_file(town, tmp_path, caplog):
    arms = gg.assign_experiment("gifts", world=town).set_index("player")
    spent = arms["arm"].map({"control": 10, "treatment": 15}) + arms["cluster"] / 100
    spent = spent.drop("a0").reindex([*PLAYERS[1:], "x", "y"], fill_value=1)
    spent.to_frame("spent").assign(note="hi", world=town, cluster=1).to_csv(
        file := tmp_path / "spent.csv"
    )
    found = gg.measure_experiment("gifts", world=town, outcome=file).effects
    assert found["metric"].tolist() == ["spent"]
    assert 0 < found["low"][0] < 0.5 < found["high"][0]
    assert "2 unknown" in caplog.text
    assert "missing 1 assigned player" in caplog.text
    assert "experiment gifts" not in set(gg.status(world=town)["result"])
    with pytest.raises(gg.InputError, match="None of the 1 player"):
        gg.measure_experiment("gifts", world=town, outcome=frame("player spent", ("x", 1)))
    with pytest.raises(gg.NoDataError, match="no data from"):
        gg.measure_experiment("gifts", world=town)
    with pytest.raises(gg.NoDataError, match=r"no experiment 'gift'\. It has: .*gifts"):
        gg.measure_experiment("gift", world=town)


def test_the_commands(town):
    def lines(command):
        done = CliRunner().invoke(app, [*command.split(), "--world", town, "--format", "csv"])
        assert done.exit_code == 0, done.exception
        return done.stdout.splitlines()

    one, two = (lines(f"experiment assign {x} --seed 3 --to 2024-01-08") for x in ("one", "two"))
    assert one == two
    assert one[0] == "player,cluster,arm"
    assert lines("experiment measure one --no-store")[0].startswith("metric,effect,low,high")
    assert lines("analyze alts --no-store")[0].startswith("player,other,handoffs,together")
    assert lines("export players --every 7d")[0].startswith("player,start,end,")


def test_what_was_asked_is_renewed_and_an_assignment_lasts(world, monkeypatch):
    def stored():
        return gg.query("experiment-arms", world=world)[["player", "cluster", "arm"]]

    first = load_mail(world, range(1, 8))
    arms = gg.assign_experiment("gifts", world=world, seed=1)
    assert arms.groupby("cluster")["player"].agg(list).sort_values().tolist() == CIRCLES
    assert arms["arm"].value_counts().tolist() == [16, 16]
    assert refresh(world, monkeypatch) == {}

    second = load_mail(world, range(8, 14))
    gg.measure_experiment("gifts", world=world)
    compared = gg.compare(at="2024-01-08", world=world).set_index("metric")
    assert compared.loc["sent_mail", ["before", "after"]].tolist() == [48, 48]
    third = gg.load_interactions(clique(["0new", "a0"], 14), activity="mail", world=world)
    asked = gg.status(world=world).set_index("result")["state"][["compare", "experiment gifts"]]
    assert set(asked) == {"stale"}
    assert refresh(world, monkeypatch) == {"compare": "fresh", "experiment gifts": "fresh"}
    found = gg.measure_experiment("gifts", world=world)
    assert found.arms["players"].tolist() == [16, 16, 1]
    assert found.contact["crossed"].tolist() == [0]
    with pytest.raises(gg.InputError, match="never changes"):
        gg.assign_experiment("gifts", world=world, seed=2)

    for load in (third["load"][0], second, first):
        gg.drop_load(load, world=world)
    assert refresh(world, monkeypatch) == dict.fromkeys(asked.index, "unavailable")
    pd.testing.assert_frame_equal(gg.assign_experiment("gifts", world=world), arms)
    gg.forget("a0", world=world)
    assert stored().to_numpy().tolist() == arms.query("player != 'a0'").to_numpy().tolist()
    gg.drop_world(world)
    assert gg.query("MATCH (n {world: $world}) RETURN count(n) AS n", world=world)["n"][0] == 0
