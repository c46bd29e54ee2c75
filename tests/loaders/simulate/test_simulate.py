import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from guildgraph.loaders.groups.derive import derive
from guildgraph.loaders.groups.zones import unknown_zones
from guildgraph.loaders.simulate import SimulatedWorld
from guildgraph.loaders.simulate.play import ACTIVITIES
from guildgraph.model.errors import LimitError, UsageError
from guildgraph.model.frames import TEXT
from guildgraph.model.tables import PRESENCE, table
from support.traces import ZONES, in_seconds, most_at_once

FRAMES = ["presence", "messages", "attacks", "players", "roster", "sessions"]


@pytest.fixture(scope="module")
def simulated():
    return SimulatedWorld()


def share_within_guilds(world, rows):
    guilds = world.guilds()
    return (rows["source"].map(guilds) == rows["target"].map(guilds)).mean()


def test_a_seed_gives_one_world_whatever_is_asked_for_first():
    one, same, other = (SimulatedWorld(60, 3, seed) for seed in (1, 1, 2))
    expected = {name: getattr(one, name) for name in FRAMES}
    for name in reversed(FRAMES):
        pd.testing.assert_frame_equal(getattr(same, name), expected[name])
        assert not getattr(other, name).equals(expected[name])


@pytest.mark.parametrize("seed", range(-1, 5))
def test_the_smallest_world_has_every_frame(seed):
    world = SimulatedWorld(10, 1, seed)
    assert len(world.presence) > 0
    assert len(world.players) == 10
    assert [name for name in FRAMES if getattr(world, name).isna().any(axis=None)] == []


def test_impossible_worlds_are_refused():
    with pytest.raises(UsageError, match="--players"):
        SimulatedWorld(players=3)
    with pytest.raises(UsageError, match="homophily"):
        SimulatedWorld(skills="sameness")
    with pytest.raises(LimitError, match="--days"):
        SimulatedWorld(players=10**9)


def test_the_true_runs_keep_the_rules_of_the_game(simulated):
    runs = in_seconds(simulated.sessions).sort_values(["player", "start"])
    assert set(runs["activity"]) == set(ACTIVITIES)
    assert not (runs["start"] < runs.groupby("player")["end"].shift()).any()
    limit = runs.groupby("session")["zone"].first().map(ZONES.set_index("zone")["size"])
    assert (most_at_once(runs.assign(run=runs["session"])) <= limit).all()
    assert unknown_zones(simulated.presence["zone"].unique(), ZONES) == []


def test_teams_lie_within_guilds_and_crews_across_them(simulated):
    guilds = simulated.guilds()
    assert guilds.groupby(simulated.teams("raid")).nunique().max() == 1
    assert guilds.groupby(simulated.teams("battleground")).nunique().min() > 2
    assert share_within_guilds(simulated, simulated.messages) > 0.4
    assert share_within_guilds(simulated, simulated.attacks) < 0.05


def test_some_have_no_guild_some_change_and_some_quit(simulated):
    first, last = simulated.guilds(0), simulated.guilds()
    assert len(first) < len(simulated.players)
    assert 0.05 < (last.reindex(first.index) != first).mean() < 0.5
    last_seen = in_seconds(simulated.presence).groupby("player")["time"].max()
    assert 0.02 < (last_seen < simulated.period.end - simulated.period.seconds // 3).mean() < 0.2


@pytest.mark.parametrize(
    ("skills", "low", "high"), [("diversity", 0, 0.05), ("none", 0.7, 1.4), ("homophily", 5, 50)]
)
def test_skills_differ_between_guilds_as_planted(skills, low, high):
    world = SimulatedWorld(1500, 2, skills=skills)
    guilds = world.guilds()
    members = world.players.set_index("player").loc[guilds.index].groupby(guilds)
    between = (members.mean() - 50).pow(2).mul(members.size(), axis=0).mean(axis=None)
    assert low <= between / np.nanmean(members.var()) < high


def test_the_outage_and_the_runs_are_recovered_from_presence(simulated):
    found = derive(table(PRESENCE, dict(in_seconds(simulated.presence))), ZONES)
    gaps = found.observed["start"] - found.observed["end"].shift()
    assert gaps.max() == pytest.approx(simulated.outage.seconds, abs=600)

    true = in_seconds(simulated.sessions).astype({"player": TEXT}).sort_values("start")
    stays = found.played.assign(start=found.played["start"] + 300).sort_values("start")
    matched = pd.merge_asof(stays, true, on="start", by="player", suffixes=("", "_true"))
    assert set(matched["activity"]) == set(ACTIVITIES)
    for _, rows in matched.groupby("activity"):
        assert 0.75 < adjusted_rand_score(rows["session_true"], rows["session"]) < 1
