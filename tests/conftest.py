import os
import tempfile
import uuid
from pathlib import Path

import pytest
from hypothesis import settings

from guildgraph.cypher.local.server import LocalServer
from support.server import QUICK_JAVA, QUICK_SETTINGS, ZONE_SETTING, kill

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Keep every test, and every process that it starts, away from the user's own databases.

    Set GUILDGRAPH_TEST_HOME to keep the tests' server running from one run to the next.
    """
    if hasattr(config, "workerinput"):
        return  # Workers inherit the environment, and so share one server.
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    if kept := os.environ.get("GUILDGRAPH_TEST_HOME"):
        os.environ["GUILDGRAPH_HOME"] = kept
        return
    folder = tempfile.TemporaryDirectory(prefix="guildgraph home ")
    os.environ |= {"GUILDGRAPH_HOME": folder.name, "JAVA_TOOL_OPTIONS": QUICK_JAVA}
    server = LocalServer.default()
    server.home.overrides.write_text(QUICK_SETTINGS + ZONE_SETTING)
    config.add_cleanup(folder.cleanup)
    config.add_cleanup(server.stop)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the files with a server of their own. They start first, and those without any last."""
    slow = {item.path for item in items if "own_server" in item.fixturenames}
    served = {item.path for item in items if "server" in item.fixturenames}
    items.sort(key=lambda item: (item.path not in slow, item.path not in served))
    for item in items:
        if item.path in slow:
            item.add_marker("local_server")


@pytest.fixture(scope="session")
def real_data():
    if "GUILDGRAPH_DATA" not in os.environ:
        pytest.skip("set GUILDGRAPH_DATA to the folder of public traces")
    return Path(os.environ["GUILDGRAPH_DATA"])


@pytest.fixture(scope="session")
def server():
    """The real Neo4j that the tests share. Whichever worker needs it first starts it."""
    server = LocalServer.default()
    server.start()
    return server


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """A server for one file's tests to stop, kill or restore. It has not been started."""
    server = LocalServer(tmp_path_factory.mktemp("a home with spaces"))
    server.home.overrides.write_text(f"{QUICK_SETTINGS}server.http.enabled=false\n")
    yield server
    kill(server)


@pytest.fixture
def world(server):
    """The name of an empty world on that server."""
    return f"test-{uuid.uuid4().hex[:12]}"
