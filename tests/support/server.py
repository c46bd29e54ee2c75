"""The tests' servers: their settings, and ways to them that bypass the code under test."""

import time
from contextlib import suppress

import neo4j
import psutil

from guildgraph.cypher.local import java

# These servers end too soon to repay Java's optimising compiler, which takes half their time.
QUICK_JAVA = (
    "-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=3 -XX:MetaspaceSize=300m "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)
# A small store's statistics change with every test, and each change would have Neo4j plan again.
QUICK_SETTINGS = "dbms.cypher.min_replan_interval=1h\n"
# A zone west of UTC shows up any statement that takes the server's own.
ZONE_SETTING = "db.temporal.timezone=America/New_York\n"


def kill(server):
    """End a server as a crash would, and wait until it is gone."""
    for process in java.find(server.home.neo4j):
        with suppress(psutil.NoSuchProcess):
            process.kill()
            # Its ports and file locks last until its last thread has ended.
            while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                time.sleep(0.01)


def cypher(server, statement, **parameters):
    """Run a statement straight through the driver, and return its rows as dicts."""
    settings = server.start()
    with (
        neo4j.GraphDatabase.driver(settings.uri, auth=settings.auth) as driver,
        driver.session() as session,
    ):
        return session.run(statement, parameters).data()
