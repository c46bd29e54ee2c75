"""What a caller may say about how files are to be read."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

Source = str | os.PathLike[str] | pd.DataFrame
"""A file, a folder of files, or a frame."""
Sources = Source | Sequence[Source]


@dataclass(frozen=True)
class ReadOptions:
    columns: Sequence[str] | None = None
    """Names for the columns of a file without a header, or `"a,b"`. `-` leaves a column out."""
    mapping: Mapping[str, str] = field(default_factory=dict)
    """Our name for a column, to the file's."""
    encoding: str = "utf-8"
    timezone: str = "UTC"
    """The zone of times that do not state their own."""
    time_format: str | None = None
    sql: str | None = None
    """A query that reshapes the files, which are its table `input`."""
    skip_bad_rows: bool = False
    rejects: Path | None = None
    """Where skipped rows are saved. By default `NAME.rejects.csv` in the working folder."""
    partition: Mapping[str, str] = field(default_factory=dict)
    """Columns that the file's name and folders give it. The reader sets this for each file."""

    def __post_init__(self) -> None:
        if isinstance(self.columns, str):
            object.__setattr__(self, "columns", [name.strip() for name in self.columns.split(",")])

    @property
    def whole_lines(self) -> bool:
        return list(self.columns or ()) == ["line"]
