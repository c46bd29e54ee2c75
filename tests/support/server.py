"""A way into a test server that bypasses the code under test."""

import neo4j


def cypher(server, statement, **parameters):
    """Run a statement straight through the driver, and return its rows as dicts."""
    settings = server.start()
    with (
        neo4j.GraphDatabase.driver(settings.uri, auth=settings.auth) as driver,
        driver.session() as session,
    ):
        return session.run(statement, parameters).data()
