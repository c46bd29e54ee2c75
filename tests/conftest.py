import os
import uuid
from pathlib import Path

import pytest
from hypothesis import settings

from guildgraph.cypher.local.server import LocalServer

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if "GUILDGRAPH_DATA" not in os.environ:
        pytest.skip("set GUILDGRAPH_DATA to the folder of public traces")
    return Path(os.environ["GUILDGRAPH_DATA"])


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Keep every test, and every process that it starts, away from the user's own databases.

    Set GUILDGRAPH_TEST_HOME to keep the tests' server running from one run to the next.
    """
    kept = os.environ.get("GUILDGRAPH_TEST_HOME")
    home = Path(kept or tmp_path_factory.mktemp("guildgraph home"))
    with pytest.MonkeyPatch.context() as patch:
        for name in ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"):
            patch.delenv(name, raising=False)
        patch.setenv("GUILDGRAPH_HOME", str(home))
        yield home
    if not kept:
        LocalServer(home).stop()


@pytest.fixture(scope="session")
def server(home):
    """The real Neo4j that the tests share."""
    server = LocalServer(home)
    server.start()
    return server


@pytest.fixture
def world(server):
    """The name of an empty world on that server."""
    return f"test-{uuid.uuid4().hex[:12]}"
