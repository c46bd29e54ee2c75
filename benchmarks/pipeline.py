"""From a trace file to labels in weekly windows, beside the script that an analyst would write."""

from functools import partial
from itertools import combinations

import networkx as nx
import pandas as pd

import guildgraph.api as gg
from guildgraph.analytics.scores import ami
from guildgraph.loaders.groups.zones import wow_zones

from .timing import compare
from .worlds import cypher, scratch_worlds, wowah

TRACE = "2008-06-07"
_SWEEP = 600
_BATCH = 5_000

_PLAYERS = "UNWIND $ids AS id MERGE (:Player {world: $world, id: id})"
_MEMBERS = """
UNWIND $rows AS row
MATCH (p:Player {world: $world, id: row.char})
MERGE (g:Guild {world: $world, id: row.guild})
CREATE (p)-[:MEMBER_OF]->(g)
"""
_SESSIONS = """
MERGE (a:Activity {world: $world, name: $activity})
WITH a UNWIND $rows AS row
CREATE (s:Session {
    world: $world, id: row.id, activity: $activity, zone: row.zone,
    start: datetime({epochSeconds: row.start}), end: datetime({epochSeconds: row.end})
})-[:OF]->(a)
WITH s, row UNWIND row.players AS id
MATCH (p:Player {world: $world, id: id})
CREATE (p)-[:PLAYED {start: s.start, end: s.end}]->(s)
"""
_WINDOW = """
MATCH (s:Session {world: $world, activity: $activity})<-[:PLAYED]-(p)
WHERE datetime({epochSeconds: $start}) < s.end <= datetime({epochSeconds: $end})
WITH s, collect(p.id) AS players
RETURN players, s.end.epochSeconds - s.start.epochSeconds AS seconds
"""
_LABELS = """
UNWIND $rows AS row MATCH (p:Player {world: $world, id: row[0]}) SET p[$key] = row[1]
"""


def run() -> pd.DataFrame:
    """Quality is the AMI of the last week's raid labels against the raiders' last guilds."""
    guilds = pd.read_csv(wowah(TRACE), dtype=str).groupby("char")["guild"].last().dropna()

    def quality(world: str) -> dict[str, float]:
        found = gg.query(
            "MATCH (p:Player {world: $world}) RETURN p.id AS id, p.community_raid AS label",
            world=world,
        )
        truth, labels = guilds.align(found.set_index("id")["label"].dropna(), join="inner")
        return {"raid_ami": ami(truth, labels)}

    with scratch_worlds() as new_world:
        contenders = {
            "guildgraph": lambda: partial(_ours, new_world()),
            "script": lambda: partial(_script, new_world()),
        }
        return compare(contenders, repeats=3, quality=quality)


def _ours(world: str) -> str:
    gg.load_presence(wowah(TRACE), world=world)
    gg.detect(world=world, window="7d", step="7d")
    return world


def _script(world: str) -> str:
    """Those who arrive and leave in the same sweeps are a group. Each week overwrites the last."""
    rows = pd.read_csv(wowah(TRACE), dtype=str)
    rows["time"] = pd.to_datetime(rows["timestamp"]).dt.as_unit("s").astype("int64")
    cypher(_PLAYERS, world=world, ids=rows["char"].unique().tolist())
    members = rows.groupby("char", as_index=False)["guild"].last().dropna()
    cypher(_MEMBERS, world=world, rows=members.to_dict("records"))

    inside = rows.merge(wow_zones().query("activity != 'world'")).sort_values(["char", "time"])
    moved = inside[["char", "zone"]].ne(inside[["char", "zone"]].shift()).any(axis=1)
    visit = (moved | (inside["time"].diff() > 1.5 * _SWEEP)).cumsum()
    firsts = {name: (name, "first") for name in ("char", "zone", "activity")}
    visits = inside.groupby(visit).agg(**firsts, start=("time", "min"), end=("time", "max"))
    visits["end"] += _SWEEP
    sessions = visits.groupby(["activity", "zone", "start", "end"])["char"].agg(list)
    sessions = sessions.reset_index(name="players").reset_index(names="id")

    week = 7 * 86_400
    for activity, own in sessions.groupby("activity"):
        for first in range(0, len(own), _BATCH):
            batch = own[first : first + _BATCH].to_dict("records")
            cypher(_SESSIONS, world=world, activity=activity, rows=batch)
        for start in range(rows["time"].min() // week * week, rows["time"].max(), week):
            graph = nx.Graph()
            pulled = cypher(_WINDOW, world=world, activity=activity, start=start, end=start + week)
            for players, seconds in pulled:
                for a, b in combinations(players, 2):
                    so_far = graph.get_edge_data(a, b, {"weight": 0})["weight"]
                    graph.add_edge(a, b, weight=so_far + seconds)
            found = nx.community.fast_label_propagation_communities(graph, weight="weight", seed=0)
            labels = [[player, label] for label, some in enumerate(found) for player in some]
            cypher(_LABELS, world=world, key=f"community_{activity}", rows=labels)
    return world
