"""A Neo4j Community server that guildgraph downloads and runs itself, as a separate process."""

NEO4J_VERSION = "5.26.30"
