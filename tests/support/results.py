"""A world's stored results, so that two worlds' can be compared."""

import pandas as pd

from guildgraph.engine.analyses import ANALYSES
from guildgraph.engine.reading.world import reading
from guildgraph.engine.runner import read_result


def stored_tables(world):
    """By analysis and table. A team goes by its players, since its id depends on earlier runs."""
    with reading(world) as source:
        results = filter(None, (read_result(source, each) for each in ANALYSES.values()))
        tables = {(x.name, name): table for x in results for name, table in x.tables.items()}
    if ("teams", "members") in tables:
        members = tables["teams", "members"]
        names = (members["activity"] + members["player"]).groupby(members["team"]).sum()
        for key in [key for key in tables if "team" in tables[key]]:
            named = tables[key].assign(team=tables[key]["team"].map(names))
            tables[key] = named.sort_values("team", kind="stable", ignore_index=True)
    return tables


def assert_same_tables(found, expected):
    assert found.keys() == expected.keys()
    for key, table in expected.items():
        pd.testing.assert_frame_equal(found[key], table, obj=str(key))
