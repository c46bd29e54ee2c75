"""Run the tests on a calendar release of Neo4j: `python -m support.newest_neo4j VERSION ARGS...`.

An empty VERSION is the latest. It is started as the tests' shared server, with Cypher 25 as its
default language. Tests that start a server themselves are left out, since they get the pinned one.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from jgo.maven import MavenContext

from guildgraph.cypher.local import jars, java
from guildgraph.cypher.local.server import LocalServer
from support.server import QUICK_JAVA, QUICK_SETTINGS, kill

SETTINGS = """
server.fleet_discovery.enabled=false
dbms.fleet_manager.enabled=false
db.query.default_language=CYPHER_25
"""


def resolve(version):
    """The jars of a release. Resolving them takes minutes, so the list is kept."""
    maven = MavenContext(repo_cache=jars.cache().with_name("maven"), timeout=60)
    if not version:
        project = maven.project("org.neo4j", "neo4j")
        project.update()
        version = project.release
    print(f"Neo4j {version}", flush=True)
    listing = maven.repo_cache / f"neo4j-{version}.txt"
    if not listing.exists():
        # Neo4j's Parquet reader is in another repository, and only its importer needs it.
        left_out = [maven.project("blue.strategic.parquet", "*")]
        root = maven.create_dependency(f"org.neo4j:neo4j:{version}", left_out)
        roots, others = maven.resolver.resolve([root])
        listing.write_text("\n".join(str(each.artifact.resolve()) for each in [*roots, *others]))
    return listing.read_text().splitlines()


def start(server, class_path):
    spawn = java.spawn

    def spawn_newest(folder, arguments, log):
        options = [word for word in arguments if word.startswith(("--home", "--con"))]
        main = [f"--class-path={os.pathsep.join(class_path)}", "org.neo4j.server.Neo4jCommunity"]
        return spawn(folder, ["-Xmx2g", *main, *options], log)

    server.home.overrides.write_text(QUICK_SETTINGS + SETTINGS)
    with mock.patch.object(java, "spawn", spawn_newest):
        server.start()


if __name__ == "__main__":
    version, *arguments = sys.argv[1:]
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"GUILDGRAPH_TEST_HOME": home, "JAVA_TOOL_OPTIONS": QUICK_JAVA}
        server = LocalServer(Path(home))
        try:
            start(server, resolve(version))
            command = [sys.executable, "-m", "pytest", "-m", "not local_server", *arguments]
            sys.exit(subprocess.call(command))
        finally:
            kill(server)
