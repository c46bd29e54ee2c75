import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

import guildgraph.api as gg
from support.interruptions import cut_short, cut_short_until_done
from support.server import cypher, kill

NODES = """
MATCH (n {world: $world}) WHERE NOT n:World|Load|TraceDay|Result|WorldKey
RETURN labels(n)[0] AS label, n {.*, revision: null, stance: null, asked: null} AS properties
"""
RELATIONSHIPS = """
MATCH (a {world: $world})-[r]->(b)
RETURN type(r) AS label, r {.*, from: [a.activity, a.id, a.start],
                            to: [b.activity, coalesce(b.id, b.name), b.start]} AS properties
"""


def stored(server):
    """The graph of `realm` less bookkeeping, read past guildgraph so that nothing is upgraded."""
    return Counter(
        (row["label"], repr(sorted(row["properties"].items())))
        for statement in (NODES, RELATIONSHIPS)
        for row in cypher(server, statement, world="realm")
    )


@pytest.fixture(scope="module")
def upgraded(own_server, request):
    """`realm` before and after an upgrade from the module's `OLD_FORMAT` that is often cut short.

    GUILDGRAPH_OLD_HOME names a store to use in place of the backup.
    """
    number = request.module.OLD_FORMAT
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GUILDGRAPH_HOME", str(own_server.home.root))
        if old := os.environ.get("GUILDGRAPH_OLD_HOME"):
            shutil.copytree(old, own_server.home.root, dirs_exist_ok=True)
        else:
            gg.db_restore(Path(__file__).with_name(f"format-{number}.dump"))
        own_server.start()
        assert gg.db_status().loc[0, "state"] == "running"
        assert cypher(own_server, "MATCH (g:Guildgraph) RETURN g.format AS n") == [{"n": number}]
        before = stored(own_server)
        cut_short(gg.worlds, writes=8)
        if old:
            kill(own_server)
        assert cut_short_until_done(gg.worlds, step=1 if old else 8) > 1
        yield before, stored(own_server)
