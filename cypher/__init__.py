"""All that touches Neo4j: statements, schema, reads, writes and the local server."""
