"""Running a user's own Cypher."""

from collections.abc import Mapping
from datetime import date, time
from typing import Any

from neo4j import exceptions, graph
from neo4j import time as temporal

from ..model.errors import UsageError
from .database import Database

_WRITE_REFUSED = "Neo.ClientError.Statement.AccessMode"


def run_cypher(
    database: Database, text: str, parameters: Mapping[str, Any], *, write: bool
) -> tuple[list[str], list[list[Any]]]:
    """The columns and rows of the result. Unless `write` is set, the server refuses any change."""
    with database.session(read_only=not write) as session:
        try:
            result = session.run(text, dict(parameters))
            return list(result.keys()), [[_plain(value) for value in row] for row in result]
        except exceptions.ClientError as error:
            if error.code == _WRITE_REFUSED:
                raise UsageError(
                    "This query writes to the database. Add --write to allow it."
                ) from None
            raise


def _plain(value: Any) -> Any:
    """Python's own types in place of the driver's."""
    match value:
        case str() | int() | float() | None | date() | time():
            return value
        case temporal.DateTime() | temporal.Date() | temporal.Time():
            return value.to_native()
        case temporal.Duration():
            return value.iso_format()
        case graph.Path():
            return [_plain(node) for node in value.nodes]
        case graph.Entity() | dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
    return value
