import io
import logging
import uuid

import pandas as pd
import pytest
from typer.testing import CliRunner

import guildgraph.api as gg
from guildgraph.cli.main import app

OFFICERS = {"a1": "007", "b1": "=1+1"}
ROSTER = {f"{side}{n}": OFFICERS[f"{side}1"] for side in "ab" for n in range(1, 6)}


def interactions(pairs, time="2024-01-02"):
    return pd.DataFrame(pairs, columns=["source", "target"]).assign(time=time)


def roster(guilds, **columns):
    return pd.DataFrame({"player": list(guilds), "guild": list(guilds.values()), **columns})


@pytest.fixture(scope="module")
def town(server):
    """Two guilds. Only their officers are on the roster in January, and everyone from February.

    `x` writes once to a2 and attacks b1 daily. `y` and `z` know only each other.
    """
    world = f"test-{uuid.uuid4().hex[:12]}"
    ring = [(1, 2), (1, 3), (1, 4), (1, 5), (2, 3), (3, 4), (4, 5)]
    mates = [(f"{side}{i}", f"{side}{j}") for side in "ab" for i, j in ring]
    messages = interactions([*mates, *mates, ("a5", "b5"), ("x", "a2"), ("y", "z")])
    later = interactions(mates, "2024-02-02")
    gg.load_interactions(pd.concat([messages, later]), activity="messages", world=world)
    gg.load_interactions(interactions([("x", "b1")] * 9), activity="attacks", world=world)
    snapshots = [roster(OFFICERS, time="2024-01-01"), roster(ROSTER, time="2024-02-01")]
    gg.load_roster(pd.concat(snapshots), world=world)
    power = [0, 1, 0, 1, 0, 9, 8, 9, 8, 9, 9]
    skills = pd.DataFrame({"player": [*ROSTER, "y"], "power": power, "motto": "hi"})
    gg.load_players(skills, world=world)
    return world


def january(town, **options):
    return gg.predict(world=town, end="2024-01-31", **options).set_index("player")


def stored(world, statement):
    return gg.query(statement, world=world)


def test_every_player_gets_a_row_with_the_users_own_guild_ids(town):
    found = january(town)
    assert list(found.columns) == ["guild", "confidence", "known"]
    assert found["guild"].dropna().to_dict() == {**ROSTER, "x": "007"}
    assert found.index[found["known"]].tolist() == list(OFFICERS)
    assert found.loc[["a1", "y"], "confidence"].tolist() == [1, 0]
    assert found.loc["a3", "confidence"] > found.loc["x", "confidence"] > 0


def test_the_prediction_replaces_the_last_one_and_leaves_the_roster(town):
    members = """MATCH (p:Player {world: $world})-[m:MEMBER_OF]->(g)
        RETURN p.id, g.id, m.start, m.end ORDER BY p.id"""
    predicted = """MATCH (p:Player {world: $world}) WHERE p.predicted_guild IS NOT NULL
        RETURN p.id AS player, p.predicted_guild AS guild, p.predicted_confidence AS confidence"""
    before = stored(town, members)
    for options in ({}, {"min_messages": 2}):
        found = january(town, store=True, **options).dropna().drop(columns="known")
        assert stored(town, predicted).set_index("player").T.to_dict() == found.T.to_dict()
    assert "x" not in found.index
    pd.testing.assert_frame_equal(stored(town, members), before)


def test_attacks_count_only_when_named_and_by_their_weight(town):
    assert january(town, activities={"messages": 1, "attacks": 1}).loc["x", "guild"] == "=1+1"
    assert january(town, activities={"messages": 1, "attacks": 0.001}).loc["x", "guild"] == "007"


def test_known_members_can_be_chosen_by_centrality(town):
    found = gg.predict(world=town, known=1, centrality="eigenvector").set_index("player")
    assert found.index[found["known"]].tolist() == list(OFFICERS)


def test_skills_place_the_unconnected_and_missing_ones_are_counted(town, caplog):
    assert january(town, skills="homophily").loc["y", "guild"] == "=1+1"
    assert "2 player(s) have no skills" in caplog.text


def test_the_method_and_its_score_are_reported(town, caplog):
    caplog.set_level(logging.INFO, "guildgraph")
    january(town)
    assert "Method: weighted. Too few known members to hide. Modularity" in caplog.text


def test_hitting_the_cap_is_reported(town, caplog):
    january(town, game="paper", max_rounds=1)
    assert "--max-rounds" in caplog.text


def test_an_explanation_gives_candidates_utilities_and_contacts(town):
    rows = gg.explain("a5", world=town, end="2024-01-31")
    assert rows["guild"].tolist() == ["007", "=1+1"]
    assert rows["chosen"].tolist() == [True, False]
    assert rows["contacts"].tolist() == [["a1", "a4"], ["b5"]]
    assert rows["known_contacts"].tolist() == [1, 0]
    assert rows["utility"][0] > 0 > rows["utility"][1]
    assert gg.explain("z", world=town).empty
    with pytest.raises(gg.NoDataError, match="no player 'nobody'"):
        gg.explain("nobody", world=town)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"activities": "trades"}, gg.NoDataError, "no activity 'trades'"),
        ({"start": "2025-01-01"}, gg.NoDataError, "--from"),
        ({"end": "2023-01-01"}, gg.NoDataError, "load roster"),
        ({"min_messages": 99}, gg.NoDataError, "--min-messages"),
        ({"skills": "diversity", "attributes": "motto"}, gg.NoDataError, "may be: power"),
        ({"alpha": 0.5}, gg.UsageError, "--skills"),
        ({"centrality": "degree"}, gg.UsageError, "--known"),
        ({"known": 1, "centrality": "fame"}, gg.UsageError, "--centrality"),
        ({"activities": {"messages": -1}}, gg.UsageError, "weight"),
        ({"activities": {"messages": 0}}, gg.UsageError, "above 0"),
        ({"activities": {"messages": 2}, "game": "paper"}, gg.UsageError, "no weights"),
    ],
)
def test_a_mistake_names_its_cause(town, options, error, cause):
    with pytest.raises(error, match=cause):
        gg.predict(world=town, **options)


def test_a_world_of_attacks_without_skills(world):
    gg.load_interactions(interactions([("a1", "x")]), activity="attacks", world=world)
    gg.load_roster(roster(OFFICERS), world=world)
    with pytest.raises(gg.NoDataError, match="only hostile"):
        gg.predict(world=world)
    with pytest.raises(gg.NoDataError, match="load players"):
        gg.predict(world=world, activities="attacks", skills="homophily")
    with pytest.raises(gg.NoDataError, match="left to hide"):
        gg.evaluate(world=world, activities="attacks")


def test_evaluation_hides_members_and_scores_them(town):
    table = gg.evaluate(world=town).set_index("known")
    assert table["hidden"].to_dict() == {1: 8, 4: 2, 10: 0}
    assert table.loc[1, ["accuracy", "baseline", "vote", "ami"]].tolist() == pytest.approx([1] * 4)
    assert pd.isna(table.loc[10, "accuracy"])


def test_the_seed_experiment_is_the_same_on_any_number_of_threads(town, tmp_path):
    options = {"world": town, "experiment": "seeds", "known": [1, 2], "runs": 2}
    table = gg.evaluate(**options, jobs=1, plot=tmp_path / "seeds.png")
    pd.testing.assert_frame_equal(table, gg.evaluate(**options, jobs=3))
    assert table.groupby("centrality")["accuracy_sd"].count().tolist() == [2] * 4
    assert (tmp_path / "seeds.png").read_bytes().startswith(b"\x89PNG")


def test_the_alpha_experiment_covers_both_uses_of_skills(town, tmp_path):
    plot = tmp_path / "alpha.svg"
    table = gg.evaluate(world=town, experiment="alpha", known=[0, 1], runs=1, plot=plot)
    skills_alone = table.query("alpha == 0 and known == 1").set_index("skills")["accuracy"]
    assert len(table) == 2 * 5 * 2
    assert skills_alone["homophily"] == 1 > skills_alone["diversity"]
    assert "Skill homophily" in plot.read_text()


def test_the_network_with_and_without_the_unguilded(town, tmp_path):
    def counts(**options):
        table = gg.evaluate_network(world=town, **options)
        return table.set_index(["measure", "value"])["count"]

    assert counts()["degree"].to_dict() == {1: 3, 2: 1, 3: 7, 4: 2}
    guilded = counts(guilded_only=True, plot=tmp_path / "network.svg")
    assert guilded["degree"].to_dict() == {2: 2, 3: 6, 4: 2}
    assert guilded["guild_size"].to_dict() == {5: 2}
    assert "Contacts" in (tmp_path / "network.svg").read_text()


def test_a_detection_is_scored_against_each_windows_roster(town):
    with pytest.raises(gg.NoDataError, match="guildgraph detect"):
        gg.evaluate_communities(world=town)
    period = {"start": "2024-01-01", "end": "2024-03-01", "window": "30d", "step": "30d"}
    gg.detect(world=town, activities="messages", method="game", **period)
    windows = gg.evaluate_communities(world=town, by_window=True)
    assert windows["players"].tolist() == [2, 10]
    (row,) = gg.evaluate_communities(world=town).to_dict("records")
    assert (row["method"], row["windows"]) == ("game", 2)
    assert row["nmi"] == pytest.approx(windows["nmi"].mean())
    assert row["steadiness"] == windows["steadiness"][1]


def test_the_commands_print_one_table(town, monkeypatch):
    monkeypatch.setattr(logging.getLogger("guildgraph"), "handlers", [])

    def run(*words):
        result = CliRunner().invoke(app, [*words, "--world", town, "--format", "csv"])
        assert result.exit_code == 0, result.exception
        return pd.read_csv(io.StringIO(result.stdout), dtype=str)

    found = run("predict", "--activity", "messages", "--activity", "attacks=2").set_index("player")
    assert found.loc["x", "guild"] == "'=1+1"
    assert run("predict", "--explain", "x")["contacts"].tolist() == ['["a2"]']
    assert run("evaluate", "--known", "2")["hidden"].tolist() == ["6"]
    assert set(run("evaluate", "network")["measure"]) == {"guild_size", "degree"}
    misplaced = CliRunner().invoke(app, ["evaluate", "--world", town, "network"])
    assert isinstance(misplaced.exception, gg.UsageError)
