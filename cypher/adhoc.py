"""Running a user's own Cypher."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, time
from typing import Any

import numpy as np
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
            result = session.run(text, _in_utc(parameters))
            return _frame(result.keys(), [[_plain(value) for value in row] for row in result])
        except exceptions.ClientError as error:
            if error.code == _WRITE_REFUSED:
                raise UsageError(
                    "This query writes to the database. Add --write to allow it."
                ) from None
            raise


def _in_utc(value: Any) -> Any:
    """Neo4j holds two times equal only if their zones are, and the graph's are UTC."""
    match value:
        case datetime() | np.datetime64():
            if pd.isna(moment := pd.Timestamp(value)):
                return None
            return moment.tz_convert(UTC) if moment.tzinfo else moment.tz_localize(UTC)
        case Mapping():
            return {key: _in_utc(item) for key, item in value.items()}
        case pd.DataFrame():
            return _in_utc(value.to_dict("list"))
        case list() | tuple() | pd.Series() | pd.Index() | np.ndarray():
            return [_in_utc(item) for item in value]
    return value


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
