"""Properties of players and guilds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .columns import BATCH, PAGE, pages
from .database import Database
from .jobs import Job, Step, step

_VALUES = 5 * BATCH
"""Written in one transaction."""


@dataclass(frozen=True)
class Changes:
    of: str
    """`player` or `guild`."""
    rows: list[tuple[str, dict[str, Any]]]
    """Each id with the values to set. None removes a property."""

    @classmethod
    def between(
        cls, of: str, stored: Mapping[str, list[Any] | None], wanted: pd.DataFrame
    ) -> "Changes":
        """From each id's stored values, if it has any, to a table with a column a property.

        Players or guilds that it lacks, and values that are missing, lose the property.
        """
        keys = [str(key) for key in wanted.columns]
        values = wanted.astype(object).where(wanted.notna(), None).to_numpy().tolist()
        new, absent = dict(zip(wanted.index.tolist(), values, strict=True)), [None] * len(keys)
        rows = [
            (name, dict(zip(keys, new.get(name, absent), strict=True)))
            for name, old in stored.items()
            if new.get(name, absent) != (old or absent)
        ]
        return cls(of, rows)

    def batches(self) -> list[list[tuple[str, dict[str, Any]]]]:
        widest = max((len(values) for _, values in self.rows), default=1)
        size = max(1, min(BATCH, _VALUES // max(widest, 1)))
        return [self.rows[first : first + size] for first in range(0, len(self.rows), size)]

    def write(self, job: Job, *then: Step) -> None:
        """Write in batches. `then` shares the transaction of the last."""
        *earlier, last = self.batches() or [[]]
        for rows in earlier:
            job.run(f"properties.set_on_{self.of}", rows=rows)
        job.write(step(f"properties.set_on_{self.of}", rows=last), *then)


def read_properties(
    database: Database, world: str, keys: Sequence[str], of: str = "player"
) -> dict[str, list[Any]]:
    paging: dict[str, Any] = {"by": "id", "first": "", "limit": PAGE // max(len(keys), 1) or 1}
    return {
        name: values
        for page in pages(database, f"properties.of_{of}", **paging, world=world, keys=list(keys))
        for name, values in zip(page["id"], page["values"], strict=True)
    }


def differences(job: Job, wanted: pd.DataFrame, of: str = "player") -> Changes:
    """What makes the world show exactly this table."""
    stored = read_properties(job.database, job.world, list(wanted.columns), of)
    return Changes.between(of, stored, wanted)
