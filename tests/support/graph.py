"""A whole world as plain values, so that two can be compared."""

from collections import Counter

import guildgraph.api as gg
from guildgraph.cypher import kept
from guildgraph.cypher.database import connect

NODES = """
MATCH (n:Player|Guild|Activity|Session|Community|Run|RunWindow|OnlineDay|Forecast {world: $world})
RETURN labels(n)[0] AS label, n {.*, world: null, revision: null, asked: null} AS properties
"""
RELATIONSHIPS = """
MATCH (a:Player|Session|Community {world: $world})-[r]->(b)
RETURN type(r) AS label, r {.*, world: null, from: [a.activity, a.id, a.start],
                            to: [b.activity, coalesce(b.id, b.name), b.start]} AS properties
"""


def snapshot(world, teams=True):
    """Every node and relationship with all its properties, less bookkeeping and `world`."""
    return Counter(
        (label, repr(sorted(properties.items())))
        for statement in (NODES, RELATIONSHIPS)
        for label, properties in gg.query(statement, world=world).itertuples(index=False)
        if teams or not label.endswith("IN_TEAM")
    )


def assert_same(found, expected):
    extra, missing = sorted(found - expected), sorted(expected - found)
    assert (extra[:3], missing[:3]) == ([], []), f"{len(extra)} extra, {len(missing)} missing"


def rows(world, statement):
    """The result of a query as lists, with times as `MM-DD HH:MM` and nulls as None."""
    frame = gg.query(statement, world=world)
    for name in frame.select_dtypes("datetimetz"):
        frame[name] = frame[name].dt.strftime("%m-%d %H:%M")
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def everything(world):
    """All that the world stores, kept rows included, as text."""
    database = connect()
    packs = kept.read_packs(database, kept.all_packs(database, world))
    graph = """
    MATCH (n {world: $world})
    RETURN n {.*, rows: null, secret: null}, [(n)-[r]->() | properties(r)]
    """
    stored = rows(world, graph)
    tables = rows(world, "MATCH (p:ResultPart {world: $world}) RETURN p.rows")
    stored += [kept.from_parquet(parquet).to_pylist() for (parquet,) in tables]
    return repr(stored) + repr([table.to_pylist() for _, table in packs])
