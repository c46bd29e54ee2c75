"""Simulated worlds for the tests of upgrades, in calls that every release has.

`python old_store.py FILE`, run by an earlier release, makes the backup that the tests restore.
`make upgrade` does so afresh.
"""

import sys

import pandas as pd

import guildgraph.api as gg

DAYS = pd.date_range("2024-03-01 20:00", periods=12, freq="D", tz="UTC")
TEAMS = {"Larks": "abcde", "Owls": "fghij"}
ZONES = pd.DataFrame({"zone": ["Larks' Keep", "Owls' Keep"], "activity": "raid", "size": 10})

ANNOTATIONS = """
MATCH (p:Player {world: $world, id: 'a'}), (g:Guild {world: $world, id: 'Larks'})
SET p:Vip, p.note = 'streamer', g.motto = 'Early'
CREATE (:Ticket {text: 'help'})-[:ABOUT]->(p)
WITH p
MATCH (p)-[m:MEMBER_OF]->() WHERE m.end IS NULL
SET m.rank = 'officer'
WITH p
MATCH (p)-[:PLAYED]->(s:Session {activity: 'raid'})
SET s.boss = 'down'
WITH DISTINCT p
MATCH (p)-[:IN_COMMUNITY]->(c:Community {activity: 'raid'})
SET c.nickname = 'first team'
"""


def presence():
    """Two teams raid each evening. a's guild is blank for one sweep, and j really leaves."""
    rows = pd.DataFrame(
        (day + pd.Timedelta(minutes=10 * sweep), player, f"{guild}' Keep", guild, 10 + day.day)
        for day in DAYS
        for sweep in range(4)
        for guild, players in TEAMS.items()
        for player in players
    ).set_axis(["time", "player", "zone", "guild", "level"], axis=1)
    flicker = (rows["player"] == "a") & (rows["time"] == DAYS[2] + pd.Timedelta(minutes=10))
    gone = (rows["player"] == "j") & (rows["time"] >= DAYS[8])
    return rows.assign(guild=rows["guild"].mask(flicker | gone, ""))


def load(world):
    rows = presence()
    gg.load_presence(rows[rows["time"] < DAYS[6]], world=world, zones=ZONES)
    gg.load_presence(rows[rows["time"] >= DAYS[5]], world=world)
    for activity, pairs in {"mail": ["ab", "bc", "ac", "fg", "kf"], "attacks": ["af"]}.items():
        ties = [(day, *pair) for day in DAYS for pair in pairs]
        frame = pd.DataFrame(ties, columns=["time", "source", "target"])
        gg.load_interactions(frame, activity=activity, world=world)
    logged = [
        (f"{activity}-{day.day}", player, activity, day, day + pd.Timedelta(hours=1))
        for day in DAYS[:3]
        for activity, players in {"heist": "abk", "race": "fg"}.items()
        for player in players
    ]
    columns = ["session", "player", "activity", "start", "end"]
    gg.load_sessions(pd.DataFrame(logged, columns=columns), world=world)
    gg.load_roster(pd.DataFrame({"player": ["k"], "guild": ["Owls"]}), world=world)
    gg.load_players(pd.DataFrame({"player": ["a", "z"], "mining": [3, 7]}), world=world)


def write_store():
    """A world with results and a user's own data, and one each in mid-load and in mid-drop."""
    for world in ("realm", "mid-load", "mid-drop"):
        load(world)
    gg.detect(world="realm", window="3d")
    gg.events(world="realm")
    gg.predict(world="realm", known=2)
    for forecast in (gg.forecast_leavers, gg.forecast_guilds, gg.recommend_guilds):
        forecast(world="realm", horizon="2d")
    if hasattr(gg, "teams"):  # since format 2
        gg.detect(world="realm", activities="mail", window="all", method="game")
        for analysis in (gg.events, gg.teams, gg.relations, gg.moves, gg.leaders):
            analysis(world="realm")
        gg.query("MATCH (t:Team {world: $world}) SET t.coach = 'z'", world="realm", write=True)
    gg.query(ANNOTATIONS, world="realm", write=True)

    cut_short = """
    MATCH (w:World {world: $world}) SET w.state = $state
    WITH w MATCH (d:TraceDay {world: $world, activity: 'mail'}) SET d.pending = true
    WITH count(*) AS days MATCH ()-[r:INTERACTED {world: $world, activity: 'mail'}]->() DELETE r
    """
    for world, state in {"mid-load": "loading", "mid-drop": "dropping"}.items():
        gg.query(cut_short, {"state": state}, world=world, write=True)


if __name__ == "__main__":
    write_store()
    gg.db_backup(sys.argv[1], overwrite=True)
    gg.db_stop()
