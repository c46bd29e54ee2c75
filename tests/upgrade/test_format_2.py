"""What the release of format 2 stored opens whole, however often its upgrade is cut short."""

import pytest

import guildgraph.api as gg
from support import old_store
from support.graph import assert_same, rows, snapshot

OLD_FORMAT = 2


def test_nothing_changes(upgraded):
    before, after = upgraded
    assert {"Team", "CHANGED", "Forecast", "IN_COMMUNITY"} <= {label for label, _ in before}
    assert_same(after, before)
    assert len(gg.loads(world="realm")) == 7


def test_its_results_are_stale_and_an_update_keeps_their_options(upgraded, caplog):
    states = gg.status(world="realm").set_index("result")["state"]
    assert set(states[["teams", "events", "leavers", "prediction", "relations"]]) == {"stale"}
    assert len(gg.query("teams", world="realm"))
    assert "stale" in caplog.text

    assert set(gg.update(world="realm")["state"]) <= {"fresh", "unavailable"}
    runs = """
    MATCH (r:Run {world: $world}) WHERE r.activity IN ['mail', 'raid']
    RETURN r.method, r.window_seconds / 86400 ORDER BY r.activity
    """
    assert rows("realm", runs) == [["game", 11], ["propagation", 3]]
    horizons = "MATCH (f:Forecast {world: $world}) RETURN DISTINCT f.horizon.hours"
    assert rows("realm", horizons) == [[48]]
    coaches = "MATCH (t:Team {world: $world, activity: 'raid'}) RETURN t.coach"
    assert rows("realm", coaches) == [["z"], ["z"]]


@pytest.mark.slow
def test_a_load_that_was_cut_short_can_be_finished(upgraded):
    old_store.load("fresh")
    old_store.load("mid-load")
    assert_same(snapshot("mid-load"), snapshot("fresh"))
