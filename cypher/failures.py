"""The driver's failures as guildgraph's own errors, each with its cause and cure."""

import re
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from ..model.errors import BusyError, DatabaseError, GuildgraphError, ServerDownError
from .local.disk import is_full
from .settings import Settings

DRIVER_ERRORS = (exceptions.Neo4jError, exceptions.DriverError)
_Failure = exceptions.Neo4jError | exceptions.DriverError

_STORE_FAILURE = re.compile(
    r"Could not append transaction|The database has encountered a critical error"
    r"|.*IOException: No space left on device"
)

_TLS_ADVICE = {
    "+s": "requires TLS. To use it",
    "+ssc": "uses TLS with a certificate that this machine cannot verify. If you trust it anyway",
    "": "does not use TLS. To send the password and data unencrypted",
}


class StoreFailedError(DatabaseError):
    """Neo4j could not write to its disk, and does nothing more until it is restarted."""


def is_passing(error: _Failure) -> bool:
    """Whether it is worth another try, as after a deadlock or a cluster's change of leader."""
    return error.is_retryable() and not isinstance(error, exceptions.ServiceUnavailable)


def is_store_failure(error: _Failure) -> bool:
    return isinstance(error, exceptions.Neo4jError) and bool(_STORE_FAILURE.match(error.message))


def explain(error: _Failure, settings: Settings) -> GuildgraphError:
    uri = settings.uri
    match error:
        case _ if is_store_failure(error):
            if settings.home and is_full(settings.home):
                return StoreFailedError(
                    f"The disk that holds {settings.home} is full. Nothing that was stored is "
                    "lost. Free some space, and run the command again."
                )
            return StoreFailedError(
                f"Neo4j at {uri} could not write, most often because its disk is full. Free some "
                f"space, {'' if settings.home else 'restart it, '}and run the command again."
            )
        case exceptions.AuthError():
            return DatabaseError(
                f"Neo4j at {uri} refused the user name or password. "
                "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        case (
            exceptions.ServiceUnavailable()
            | exceptions.SessionExpired()
            | exceptions.DatabaseUnavailable()
        ):
            return ServerDownError(
                f"Cannot reach Neo4j at {uri}: the server is down or the address is wrong."
            )
        case exceptions.Neo4jError(code=str(code)) if code.endswith("LockAcquisitionTimeout"):
            return BusyError("Another transaction holds a lock. Try again when it has ended.")
        case exceptions.Neo4jError(code=str(code)) if "Memory" in code:
            return DatabaseError(
                f"Neo4j ran out of memory: {error.message}\nRaise that limit or the server's heap "
                "(for the local server, in GUILDGRAPH_HOME/neo4j.conf), and run the command again."
            )
        case exceptions.Neo4jError(code=str(code)) if code.endswith("DatabaseNotFound"):
            return DatabaseError(f"Neo4j: {error.message} Name another with NEO4J_DATABASE.")
        case exceptions.Neo4jError():
            return DatabaseError(f"Neo4j: {error.message}")
    return DatabaseError(f"Neo4j: {error}")


def wrong_scheme(uri: str) -> DatabaseError | None:
    """The error to raise if the server answers, but only with another kind of encryption."""
    address = urlsplit(uri)
    protocol, plus, security = address.scheme.partition("+")
    given = plus + security
    for suffix in dict.fromkeys([given, *_TLS_ADVICE]):
        if _is_reachable(f"bolt{suffix}://{address.netloc}"):
            if suffix == given:
                return None
            return DatabaseError(
                f"Neo4j at {uri} {_TLS_ADVICE[suffix]}, "
                f"set NEO4J_URI to {protocol}{suffix}://{address.netloc}"
            )
    return None


def _is_reachable(uri: str) -> bool:
    """Whether Neo4j answers at an address. No password is sent, so a refusal counts."""
    try:
        with neo4j.GraphDatabase.driver(uri, connection_acquisition_timeout=3) as driver:
            driver.verify_connectivity()
    except DRIVER_ERRORS as error:
        return isinstance(error, exceptions.Neo4jError)
    return True
