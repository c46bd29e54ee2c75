import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.analytics.communities.options import METHODS
from guildgraph.cypher.runs import RunWriter
from support.graph import assert_same, rows, snapshot
from support.samples import clique, small_world

STAYS = """
MATCH (:Player {world: $world, id: 'a'})-[m:IN_COMMUNITY]->(c:Community)-[:FOUND_BY]->(:Run)
RETURN c.id, m.start, m.end ORDER BY m.start
"""


def load(world, *frames):
    gg.load_interactions(pd.concat(frames), activity="mail", world=world)


def teams(world):
    """For each window's last day of the month, its communities."""
    found = gg.communities(world=world)
    joined = found.groupby([found["window_end"].dt.day - 1, "community"])["player"].sum()
    return {day: sorted(names) for day, names in joined.groupby(level=0)}


@pytest.fixture
def defector(world):
    """Two cliques for four days, but for an empty third. On the fourth, `a` changes sides."""
    before = [clique(team, day) for team in ("abcd", "wxyz") for day in (1, 2)]
    load(world, *before, clique("bcd", 4), clique("awxyz", 4))
    return world


def test_labels_hold_from_a_window_s_end_and_only_changes_are_written(defector):
    summary = gg.detect(world=defector, window="1d").iloc[0]

    assert summary[["windows", "players", "communities"]].tolist() == [4, 8, 2]
    assert summary["largest_share"] == 5 / 8
    assert teams(defector) == {1: ["abcd", "wxyz"], 2: ["abcd", "wxyz"], 4: ["awxyz", "bcd"]}
    first, second = rows(defector, STAYS)
    assert (first[1:], second[1:]) == (["01-02 00:00", "01-04 00:00"], ["01-05 00:00", None])
    label = "MATCH (p:Player {world: $world, id: 'a'}) RETURN p.community_mail"
    assert rows(defector, label) == [[second[0]]]


def test_an_earlier_end_rewinds_the_run_and_the_labels(defector):
    gg.detect(world=defector, window="1d", end="2024-01-04")
    expected = snapshot(defector)
    gg.detect(world=defector, window="1d")
    gg.detect(world=defector, window="1d", end="2024-01-04")
    assert_same(snapshot(defector), expected)
    assert not any("community_mail" in properties for _, properties in expected)


def test_late_data_marks_results_and_only_those_are_redone(defector, monkeypatch, caplog):
    gg.detect(world=defector, window="1d")
    load(defector, clique("pqr", 3))
    assert gg.worlds(world=defector).set_index("world").loc[defector, "detection"] == "outdated"
    gg.communities(world=defector)
    assert "outdated from 2024-01-03T12:00:00Z" in caplog.text

    written, append = [], RunWriter.append
    monkeypatch.setattr(
        RunWriter, "append", lambda self, *batch: (written.extend(batch[0]), append(self, *batch))
    )
    gg.detect(world=defector, window="1d")
    gg.detect(world=defector, window="1d")
    assert len(written) == 2
    assert teams(defector)[3] == ["pqr"]


@pytest.mark.parametrize("method", METHODS)
def test_continuing_gives_what_a_single_run_would(world, method):
    messages = small_world().messages
    options = {"window": "2d", "step": "12h", "method": method, "seed": 3}
    load(f"{world}-once", messages)
    gg.detect(world=f"{world}-once", **options)
    for part in (messages["time"] < "2024-01-05 15:00Z", messages["time"] >= "2024-01-05 15:00Z"):
        load(world, messages[part])
        gg.detect(world=world, **options)
    assert_same(snapshot(world), snapshot(f"{world}-once"))


def test_an_edited_graph_is_detected_afresh(defector, caplog):
    gg.detect(world=defector, window="1d", end="2024-01-03")
    edit = "MATCH (:Player {world: $world, id: 'b'})-[r:INTERACTED]-() DELETE r"
    gg.query(edit, world=defector, write=True)
    gg.detect(world=defector, window="1d")
    assert "starts over" in caplog.text
    assert teams(defector)[1] == ["acd", "wxyz"]


def test_an_unfinished_detection_does_not_pass_for_finished(defector, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(RunWriter, "finish", interrupt)
    with pytest.raises(KeyboardInterrupt):
        gg.detect(world=defector)
    with pytest.raises(gg.NoDataError, match="has not finished"):
        gg.communities(world=defector)


def test_a_graph_without_times_is_one_window(world):
    load(world, *(clique(team, 1).drop(columns="time") for team in ("abc", "xyz")))
    summary = gg.detect(world=world).iloc[0]
    assert summary[["windows", "communities", "modularity"]].tolist() == [1, 2, 0.5]


def test_a_collapse_is_warned_of(world, caplog):
    load(world, clique([f"p{number}" for number in range(60)], 1))
    gg.detect(world=world, method="pang-chen")
    assert "collapsed" in caplog.text


def test_an_activity_s_name_stays_text(world):
    name = "a`b' }) DETACH DELETE n //"
    gg.load_interactions(clique("abc", 1), activity=name, world=world)
    gg.detect(world=world)
    player = rows(world, "MATCH (p:Player {world: $world, id: 'a'}) RETURN p")[0][0]
    assert player[f"community_{name}"] == 0


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"activities": "raid"}, gg.NoDataError, "no activity 'raid'. It has: mail"),
        ({"start": "2025-01-01"}, gg.NoDataError, "empty"),
        ({"start": "2024-01-03", "end": "2024-01-04", "window": "all"}, gg.NoDataError, "empty"),
        ({"end": "2024-01-03"}, gg.NoDataError, "shorter --window"),
        ({"step": "1s", "end": "2025-01-01"}, gg.LimitError, "longer --step"),
        ({"window": "a week"}, gg.UsageError, "--window"),
        ({"method": "louvain"}, gg.UsageError, "--method"),
    ],
)
def test_a_mistake_is_named_and_spares_the_last_run(defector, options, error, message):
    gg.detect(world=defector)
    before = teams(defector)
    with pytest.raises(error, match=message):
        gg.detect(world=defector, **options)
    assert teams(defector) == before
