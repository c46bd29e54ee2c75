"""Undoing loads and erasing a player on `2008-06-07`, beside loading it."""

import time
from collections.abc import Callable

import pandas as pd

import guildgraph.api as gg

from .worlds import cypher, scratch_worlds, wowah

_GRAPH = """
MATCH (n:Player|Guild|Session|OnlineDay|Activity {world: $world})
RETURN n {.*, world: null} AS node,
       [(n)-[r]->(m) | [type(r), coalesce(m.id, m.name), toString(r.start), toString(r.end)]]
"""
_DEPARTURES = """
MATCH (p)-[m:MEMBER_OF {world: $world}]->(g) WHERE m.end IS NOT NULL AND m.until IS NOT NULL
RETURN count(*) AS departures, sum(toInteger(EXISTS {
    (p)-[back:MEMBER_OF]->(g) WHERE m.end <= back.start <= m.end + duration('PT1H')
})) AS undone
"""
_GUILDS = """
MATCH (p)-[m:MEMBER_OF {world: $world}]->(g) WHERE m.until IS NOT NULL
RETURN DISTINCT p.id, g.id
"""


def run() -> pd.DataFrame:
    path = wowah("2008-06-07")
    rows = pd.read_csv(path, dtype=str)
    # Without their offset, the times depend on --timezone.
    rows["timestamp"] = pd.to_datetime(rows["timestamp"], utc=True).dt.strftime("%F %T")
    day = rows["timestamp"].str[:10] == rows["timestamp"].iloc[len(rows) // 2][:10]
    found = {}
    with scratch_worlds() as new_world:
        gg.load_presence(rows[~day], world=(split := new_world()))
        gg.load_presence(rows[day], world=split)
        world = new_world()
        found["load, seconds"] = _seconds(lambda: gg.load_presence(path, world=world))
        found["drop one day, seconds"] = _seconds(lambda: gg.drop_load(2, world=split))

        departures, undone = cypher(_DEPARTURES, world=world)[0]
        found |= {"departures": departures, "undone within an hour": undone}
        seen = set(rows[["char", "guild"]].dropna().itertuples(index=False, name=None))
        stored = set(map(tuple, cypher(_GUILDS, world=world)))
        found["pairs of player and guild that are lost"] = len(seen - stored)

        before = _graph(world)
        gg.load_presence(rows, world=world, timezone="Asia/Taipei")
        found["drop a shifted copy, seconds"] = _seconds(lambda: gg.drop_load(2, world=world))
        found["nodes that differ afterwards"] = len(before ^ _graph(world))
        busiest = rows["char"].mode()[0]
        found["forget the busiest player, seconds"] = _seconds(
            lambda: gg.forget(busiest, world=world)
        )
    return pd.Series(found).rename_axis("measure").reset_index(name="value")


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _graph(world: str) -> set[str]:
    records = cypher(_GRAPH, world=world)
    return {repr((sorted(node.items()), sorted(ties, key=repr))) for node, ties in records}
