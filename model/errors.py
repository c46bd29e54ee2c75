"""Failures that a user can mend. Each message names the cause and, where there is one, the fix."""


class GuildgraphError(Exception):
    """Base of every failure that is reported without a traceback."""


class UsageError(GuildgraphError):
    """An option's value is wrong whatever the data holds."""


class InputError(GuildgraphError):
    """A file or frame cannot be read as it is."""


class LimitError(GuildgraphError):
    """The input is past a stated limit."""


class NoDataError(GuildgraphError):
    """The world lacks what the job needs."""


class BusyError(GuildgraphError):
    """Another job holds the world."""


class DatabaseError(GuildgraphError):
    """Neo4j cannot be reached, started or used."""


class ServerDownError(DatabaseError):
    """Neo4j does not answer. The same job may succeed once it is back."""
