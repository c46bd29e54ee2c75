"""Seven-day windows over Travian's messages, from pull to write-back, beside GDS.

GDS projects each window, propagates from the last window's labels and writes to that same
property, which makes it write only the labels that changed. It keeps no history.
"""

import os
from collections.abc import Callable
from functools import partial

import pandas as pd

import guildgraph.api as gg
from guildgraph.model.time import DAY, HOUR, WEEK, iso, spell_duration

from . import gds, travian
from .timing import compare, ready
from .worlds import cypher, scratch_worlds

_PROJECT = """
MATCH (s)-[r:INTERACTED {world: $world, activity: 'messages'}]->(t)
WHERE datetime({epochSeconds: $start}) <= r.at < datetime({epochSeconds: $end})
WITH s, t, sum(r.count) AS weight
RETURN gds.graph.project($world, s, t, {
    sourceNodeProperties: s {.gds}, targetNodeProperties: t {.gds},
    relationshipProperties: {weight: toFloat(weight)}
}, {undirectedRelationshipTypes: ['*']})
"""
_PROPAGATE = """
CALL gds.labelPropagation.write($world, {
    seedProperty: 'gds', writeProperty: 'gds', relationshipWeightProperty: 'weight',
    concurrency: $cores
}) YIELD communityCount RETURN communityCount
"""


def run() -> pd.DataFrame:
    """Hourly steps over the four days after the first week, and daily steps over all sixteen."""
    tables = {}
    with scratch_worlds() as new_world:
        world = new_world()
        gg.load_interactions(travian.folder("messages"), activity="messages", world=world)
        for step, last_day in (HOUR, 11), (DAY, travian.DAYS):
            ends = range(travian.day_end(7), travian.day_end(last_day) + 1, step)
            contenders = {
                "guildgraph": partial(_from_scratch, world, ends),
                "GDS": ready(_with_gds, world, ends),
            }
            table = compare(contenders, repeats=3)
            tables[spell_duration(step)] = table.assign(
                ms_a_window=table.seconds / len(ends) * 1000
            )
    return pd.concat(tables, names=["step"]).reset_index(level="step")


def _from_scratch(world: str, ends: range) -> Callable[[], object]:
    detect = partial(gg.detect, world=world, start=iso(ends[0] - WEEK))
    detect(window="1h", end=iso(ends[0] - WEEK + HOUR))  # Clears the last round's history.
    return partial(detect, window="7d", step=spell_duration(ends.step), end=iso(ends[-1]))


def _with_gds(world: str, ends: range) -> None:
    cypher("MATCH (p:Player {world: $world}) WHERE p.id IS NOT NULL SET p.gds = id(p)", world=world)
    for end in ends:
        cypher(_PROJECT, world=world, start=end - WEEK, end=end)
        cypher(_PROPAGATE, world=world, cores=os.cpu_count())
        gds.drop(world)
