"""The errors that callers may catch."""

from ..model.errors import (
    BusyError,
    DatabaseError,
    GuildgraphError,
    InputError,
    LimitError,
    NoDataError,
    UsageError,
)

__all__ = [
    "BusyError",
    "DatabaseError",
    "GuildgraphError",
    "InputError",
    "LimitError",
    "NoDataError",
    "UsageError",
]
