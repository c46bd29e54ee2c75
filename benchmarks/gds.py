"""Neo4j's Graph Data Science library, as a peer on the benchmarks' own server."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from guildgraph.cypher.local import jars
from guildgraph.cypher.local.server import LocalServer
from guildgraph.model.ties import Ties

from .worlds import cypher

_STAGE = "CREATE (:BenchmarkEdges {name: $name, source: $source, target: $target})"
_PROJECT = """
MATCH (e:BenchmarkEdges {name: $name})
WITH e.source AS source, e.target AS target
UNWIND range(0, size(source) - 1) AS i
RETURN gds.graph.project($name, source[i], target[i], {}, {undirectedRelationshipTypes: ['*']})
"""
_CHUNK = 500_000


def install(server: LocalServer) -> None:
    """To be called before the server starts."""
    jars.fetch(jars.pinned(Path(__file__).with_name("gds_jars.txt")), server.home.plugins)
    server.home.overrides.write_text("dbms.security.procedures.unrestricted=gds.*\n")


@contextmanager
def projected(ties: Ties) -> Iterator[str]:
    """The name of this graph in GDS's memory. Getting it there is not part of any timing."""
    name = uuid4().hex
    for first in range(0, len(ties), _CHUNK):
        part = ties[first : first + _CHUNK]
        cypher(_STAGE, name=name, source=part.source.tolist(), target=part.target.tolist())
    cypher(_PROJECT, name=name)
    cypher("MATCH (e:BenchmarkEdges {name: $name}) DELETE e", name=name)
    try:
        yield name
    finally:
        drop(name)


def propagate(name: str, cores: int) -> str:
    """Label propagation whose result stays in the server, so no transfer is timed."""
    cypher("CALL gds.labelPropagation.stats($name, {concurrency: $cores})", **locals())
    return name


def labels(name: str, cores: int) -> NDArray[np.int64]:
    (row,) = cypher(
        """CALL gds.labelPropagation.stream($name, {concurrency: $cores})
        YIELD nodeId, communityId WITH * ORDER BY nodeId RETURN collect(communityId)""",
        **locals(),
    )
    return np.array(row[0])


def drop(name: str) -> None:
    cypher("CALL gds.graph.drop($name) YIELD graphName RETURN graphName", name=name)
