"""Running a user's own Cypher."""

from collections.abc import Mapping, Sequence
from datetime import date, time
from typing import Any

import pandas as pd
from neo4j import exceptions, graph
from neo4j import time as temporal

from ..model.errors import UsageError
from .database import Database

_WRITE_REFUSED = "Neo.ClientError.Statement.AccessMode"


def run_cypher(
    database: Database, text: str, parameters: Mapping[str, Any], *, write: bool
) -> pd.DataFrame:
    """Unless `write` is set, the server refuses any change."""
    with database.session(read_only=not write) as session:
        try:
            result = session.run(text, dict(parameters))
            return _frame(result.keys(), [[_plain(value) for value in row] for row in result])
        except exceptions.ClientError as error:
            if error.code == _WRITE_REFUSED:
                raise UsageError(
                    "This query writes to the database. Add --write to allow it."
                ) from None
            raise


def _frame(columns: Sequence[str], rows: list[list[Any]]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=list(columns))
    for place, name in enumerate(columns):
        # Beside a null, pandas would turn whole numbers into floats.
        if frame[name].dtype == float and not any(isinstance(row[place], float) for row in rows):
            frame[name] = pd.array([row[place] for row in rows], dtype="Int64")
    return frame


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
