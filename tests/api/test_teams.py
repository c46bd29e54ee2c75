import pandas as pd
import pytest

import guildgraph.api as gg
from support.commands import call
from support.graph import rows

LEFT = "MATCH (t:Team|FormerTeam {world: $world}) RETURN labels(t)[0], t.id ORDER BY t.id"


def load(world, *meetings):
    """Two hours from 23:00 for each (players, days of January 2024)."""
    log = [
        (f"{players}{day}", player, pd.Timestamp(2024, 1, day, 23))
        for players, days in meetings
        for day in days
        for player in players
    ]
    log = pd.DataFrame(log, columns=["session", "player", "start"])
    log = log.assign(end=log["start"] + pd.Timedelta(hours=2))
    gg.load_sessions(log, activity="raid", world=world)


def cores(table):
    return table[table["role"] == "core"].groupby("team")["player"].sum().to_dict()


@pytest.fixture
def raids(world):
    """Two teams share e. One takes a substitute once, the other stops, and a third meets once."""
    load(world, ("abcde", [2, 9, 16]), ("abcds", [23]), ("efghi", [3, 4, 6]), ("vwxyz", [5]))
    return world


def test_teams_overlap_and_are_described_and_stored(raids, capsys):
    gg.load_roster(pd.DataFrame({"player": [*"abc"], "guild": ["Red", "Red", "Blue"]}), world=raids)
    lines = call(capsys, "analyze", "teams", "--world", raids, "--format", "csv").out.splitlines()
    assert lines[0] == "team,activity,player,sessions,attendance,role"
    assert lines[5:7] == ["1,raid,e,3,0.75,core", "1,raid,s,1,0.25,fringe"]
    assert cores(gg.teams(world=raids)) == {1: "abcde", 2: "efghi"}

    columns = ["guilds", "usual_days", "usual_hours", "fading"]
    described = gg.teams(world=raids, by_team=True)[columns].to_numpy().tolist()
    assert described == [
        [["Red", "Blue"], ["Tue"], "23:00-01:00", False],
        [[], ["Wed", "Thu", "Sat"], "23:00-01:00", True],
    ]
    assert gg.query("teams", world=raids)[columns].to_numpy().tolist() == described
    assert gg.query("player-teams", {"player": "e"}, world=raids)["team"].tolist() == [2, 1]


def test_ids_last_through_new_data_and_other_periods_and_a_dropped_load(raids):
    gg.teams(world=raids)
    load(raids, ("klm", [1, 8]))
    assert gg.query("teams", world=raids)["outdated"].all()
    assert cores(gg.teams(world=raids, start="2024-01-11")) == {1: "abcd"}
    assert rows(raids, LEFT) == [["Team", 1], ["FormerTeam", 2]]
    assert cores(gg.teams(world=raids)) == {1: "abcde", 2: "efghi", 3: "klm"}
    assert gg.teams(world=raids, min_days=9).empty
    gg.teams(world=raids)

    gg.forget("a", world=raids)
    assert gg.query("teams", world=raids)["members"][0] == [*"bcde"]
    gg.query("MATCH (t:Team {world: $world}) SET t.coach = t.id", world=raids, write=True)
    gg.drop_load(gg.loads(world=raids)["load"].max(), world=raids)
    assert gg.query("teams", world=raids)["outdated"].tolist() == [True] * 3
    gg.teams(world=raids)
    assert rows(raids, "MATCH (t:Team {world: $world}) RETURN t.coach ORDER BY t.id") == [[1], [2]]
    gg.drop_world(raids)
    assert rows(raids, LEFT) == []
