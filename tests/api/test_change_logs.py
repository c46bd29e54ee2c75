"""Sides, spells and change logs, from rows to the graph and its analyses."""

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.model.errors import LimitError
from guildgraph.model.limits import ZONE_CROWD
from support.graph import assert_same, rows, snapshot


def log(columns, *events):
    frame = pd.DataFrame(events, columns=["time", *columns.split(), "event"])
    return frame.assign(time="2025-02-" + frame["time"])


FRIENDS = log(
    "source target",
    ("03 20:00", "a", "b", "add"),
    ("03 20:00", "a", "c", "add"),
    ("04 20:00", "d", "e", "add"),
    ("12 09:00", "c", "a", "block"),
    ("26 20:00", "f", "g", "add"),
)
LOGINS = log(
    "player zone",
    *[("03 20:00", player, "Karazhan", "login") for player in "ab"],
    *[("09 10:00", player, "Karazhan", "logout") for player in "ab"],
)
PARTIES = log(
    "session player side",
    *[("03 23:00", "g", player, side, "join") for player, side in ("ax", "bx", "cy")],
    *[("08 01:00", "g", player, "", "leave") for player in "abc"],
)


def pairs(world, **period):
    return sorted(map(sorted, gg.graph(world=world, **period).edges))


def test_a_friendship_holds_until_it_is_removed(world):
    gg.load_interactions(FRIENDS, activity="friends", layout="changes", world=world)
    assert pairs(world, start="2025-02-08", end="2025-02-09") == [
        ["a", "b"],
        ["a", "c"],
        ["d", "e"],
    ]
    assert pairs(world, start="2025-02-20", end="2025-02-21") == [["a", "b"], ["d", "e"]]

    sizes = "MATCH (w:RunWindow {world: $world}) RETURN w.players ORDER BY w.end"
    gg.detect(world=world, window="4d", step="2d")
    found = [players for (players,) in rows(world, sizes)]
    assert found == [5] * 3 + [4] * 7 + [6]

    late = log("source target", ("20 12:00", "e", "d", "remove"))
    gg.load_interactions(late, activity="friends", layout="changes", world=world)
    gg.detect(world=world, window="4d", step="2d")
    assert [players for (players,) in rows(world, sizes)] == [5] * 3 + [4] * 4 + [2] * 3 + [4]


@pytest.mark.slow
def test_a_log_split_between_loads_gives_one_graph_and_can_be_taken_back(world):
    def load(world, part):
        options = {"layout": "changes", "world": world}
        return [
            gg.load_presence(LOGINS[part(LOGINS)], **options),
            gg.load_sessions(PARTIES[part(PARTIES)], activity="party", **options),
            gg.load_interactions(FRIENDS[part(FRIENDS)], activity="friends", **options),
        ]

    load(world, lambda frame: frame["time"] > "2025-02-05")
    ends_alone = snapshot(world)
    starts = load(world, lambda frame: frame["time"] < "2025-02-05")
    load(f"{world}-whole", lambda frame: frame["time"].notna())
    assert_same(snapshot(world), snapshot(f"{world}-whole"))

    assert gg.query("time-online", world=world)["hours"].tolist() == [134, 134]
    faced = gg.query("opponents", {"player": "c"}, world=world)
    assert faced[["opponent", "hours"]].to_numpy().tolist() == [["a", 98], ["b", 98]]

    for summary in starts:
        gg.drop_load(int(summary["load"].iloc[0]), world=world)
    assert_same(snapshot(world), ends_alone)


def test_run_takes_a_match_table_and_a_message_log(world, tmp_path):
    players = pd.DataFrame({"player": list("abcd"), "team": list("xxyy")})
    matches = players.assign(match=1, map="Keep", time="2025-02-03 20:00")
    matches.to_csv(tmp_path / "ranked.csv", index=False)
    FRIENDS.drop(columns="event").to_csv(tmp_path / "mail.csv", index=False)
    options = {"world": world, "out": tmp_path / "report.html", "window": "all"}
    gg.run(tmp_path / "ranked.csv", **options)
    _, found = gg.run(tmp_path / "mail.csv", **options)
    assert found[["activity", "communities"]].to_numpy().tolist() == [["mail", 3], ["ranked", 2]]


def test_a_dry_run_refuses_a_crowd_as_the_load_does(world):
    crowd = pd.DataFrame(
        {"time": "2025-02-03", "player": range(ZONE_CROWD + 1), "zone": "Karazhan"}
    )
    with pytest.raises(LimitError, match="10,001 players"):
        gg.load_presence(crowd, world=world, dry_run=True)
    assert len(gg.load_presence(crowd.assign(zone="Nagrand"), world=world, dry_run=True)) == 1


def test_call_of_duty_teams(real_data, world):
    from sklearn.metrics import adjusted_mutual_info_score

    path = min((real_data / "cwl").glob("*.csv.gz"))
    gg.load_sessions(path, activity="match", world=world)
    gg.detect(world=world, window="all")
    found = dict(rows(world, "MATCH (p:Player {world: $world}) RETURN p.id, p.community_match"))
    teams = pd.read_csv(path).groupby("player")["team"].last()
    assert adjusted_mutual_info_score(teams, teams.index.map(found)) >= 0.97
