"""What holds for every analysis. A new declaration is covered as soon as it is listed."""

import uuid
from dataclasses import replace

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.cypher.results import read_records
from guildgraph.engine.analyses import ANALYSES
from guildgraph.engine.reading.dataset import dataset
from guildgraph.engine.reading.shuffled import ShuffledDataset
from guildgraph.engine.reading.world import reading
from guildgraph.engine.runner import answer, read_result, run
from guildgraph.engine.staleness import result_status
from guildgraph.loaders.simulate.events import EventfulWorld
from guildgraph.model.roles import OTHERS, Role, role_of
from support.results import assert_same_tables, stored_tables
from support.samples import clique

every_analysis = pytest.mark.parametrize("analysis", ANALYSES.values(), ids=ANALYSES)

WITHOUT_FINDINGS = {
    *("layers", "overlap", "bridges", "engagement", "events", "retention"),
    *("prediction", "leavers", "guilds", "recommend"),
}
"""These describe the data, or are judged on held-out cases."""

KINDS = {
    Role.TIME: "M",
    Role.FLAG: "b",
    **dict.fromkeys([Role.COUNT, Role.TEAM, Role.COMMUNITY], "i"),
    **dict.fromkeys([Role.NUMBER, Role.SHARE], "f"),
}


def secret(rows):
    ids = rows.columns.intersection(["player", "source", "target"])
    return rows.assign(**{name: "secret-" + rows[name] for name in ids})


def states(world):
    return gg.status(world=world).set_index("result")["state"][list(ANALYSES)]


def stamps(world):
    with reading(world) as source:
        return {x.kind: x.stamp for x in read_records(source.database, world).values()}


def all_tables(result):
    return {name: result[name] for name in result.columns}


def check_columns(result):
    for name, table in all_tables(result).items():
        declared = result.columns[name]
        assert OTHERS in declared or set(table) == set(declared)
        for column, values in table.items():
            assert values.dtype.kind == KINDS.get(role_of(column, declared), "O"), column


@pytest.fixture(scope="module")
def realm(server):
    """A simulated world after an update. Every player's id starts with `secret`."""
    world, planted = f"contract-{uuid.uuid4().hex}", EventfulWorld(150, 16, seed=2)
    gg.load_presence(secret(planted.presence), world=world)
    for activity in ("messages", "trades", "attacks"):
        gg.load_interactions(secret(getattr(planted, activity)), activity=activity, world=world)
    assert set(gg.update(world=world)["state"]) == {"fresh"}
    return world


@pytest.fixture(scope="module")
def empty(server):
    gg.load_players(
        pd.DataFrame({"player": ["a"], "skill": [1]}), world=(world := uuid.uuid4().hex)
    )
    return world


@pytest.fixture(scope="module")
def one_activity(server):
    rows = pd.concat(clique("abc", day) for day in range(1, 11))
    gg.load_interactions(rows, activity="mail", world=(world := uuid.uuid4().hex))
    gg.load_roster(pd.DataFrame({"player": [*"ab"], "guild": "Owls"}), world=world)
    return world, gg.update(world=world).set_index("result")


@every_analysis
def test_an_empty_world_says_what_it_lacks(empty, analysis):
    with pytest.raises(gg.NoDataError, match="`guildgraph load"):
        answer(analysis, world=empty)


def test_an_update_of_an_empty_world_is_no_failure(empty):
    assert set(gg.status(world=empty)["state"]) == {"unavailable"}
    assert set(gg.update(world=empty)["state"]) == {"unavailable"}


@every_analysis
def test_one_activity_gives_an_answer_or_the_reason(one_activity, analysis):
    world, updated = one_activity
    state, reason = updated.loc[analysis.name, ["state", "reason"]]
    if state == "fresh":
        check_columns(answer(analysis, world=world))
    else:
        with pytest.raises(gg.NoDataError) as error:
            answer(analysis, world=world)
        assert (state, reason) == ("unavailable", str(error.value))


@every_analysis
def test_a_question_gives_the_stored_tables_and_pseudonyms_name_nobody(realm, analysis):
    with reading(realm) as source:
        stored = read_result(source, analysis)
    hidden = answer(analysis, world=realm, store=False, pseudonyms=True)
    check_columns(hidden)
    for table in all_tables(hidden).values():
        assert "secret-" not in table.to_csv()
    for name, table in stored.tables.items():
        text, masked = table.to_csv(), hidden[name]
        assert masked.to_csv().count("player-") == text.count("secret-")
        numbers = [x.select_dtypes("number") for x in (table, masked)]
        ordered = (x.sort_values(list(x), ignore_index=True) for x in numbers)
        pd.testing.assert_frame_equal(*ordered)
    assert hidden.provenance == stored.provenance


@every_analysis
def test_it_finds_next_to_nothing_in_shuffled_data(realm, analysis):
    assert (analysis.null is None) == (analysis.name in WITHOUT_FINDINGS)
    if analysis.null:
        with dataset(realm) as real:
            shuffled = ShuffledDataset(real, analysis.null.shuffle)
            result = run(analysis, shuffled, analysis.options(), store=False)
        assert len(analysis.null.findings(result.tables)) <= 1


@every_analysis
def test_a_new_version_makes_it_stale(realm, analysis):
    with reading(realm) as source:
        record = read_records(source.database, realm)[analysis.name]
        newer = replace(analysis, version=analysis.version + 1)
        found = [result_status(each, source, record).state for each in (analysis, newer)]
    assert found == ["fresh", "stale"]


@every_analysis
def test_a_question_about_the_past_replaces_nothing_unless_told_to(one_activity, analysis):
    world, updated = one_activity
    if updated.loc[analysis.name, "state"] == "fresh":
        before = stamps(world)
        answer(analysis, world=world, end="2024-01-10")
        assert stamps(world) == before
        answer(analysis, world=world, end="2024-01-10", store=True)
        assert stamps(world)[analysis.name] != before[analysis.name]
        assert states(world)[analysis.name] == "stale"


def test_a_load_makes_all_stale_and_undoing_it_gives_the_same_results(realm):
    before, written = stored_tables(realm), stamps(realm)
    assert {name for name, _ in before} == set(ANALYSES)
    gg.update(world=realm)
    assert stamps(realm) == written

    (load,) = gg.load_interactions(clique("xyz", 9), activity="messages", world=realm)["load"]
    assert set(states(realm)) == {"stale"}
    gg.leaders(world=realm)
    gg.teams(world=realm)
    gg.drop_load(load, world=realm)
    assert states(realm)[["leaders", "teams"]].tolist() == ["missing", "stale"]
    assert set(gg.update(world=realm)["state"]) == {"fresh"}
    assert_same_tables(stored_tables(realm), before)
