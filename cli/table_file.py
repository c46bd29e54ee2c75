"""`--out`: any command's table as a file for a dashboard."""

import json
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import api
from ..model.errors import UsageError
from ..model.files import atomic_write
from ..model.time import FOREVER, UNDATED, Period, parse_moment, to_datetime
from .output import Format, show
from .status import notice

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class TableFile:
    path: Path
    options: Mapping[str, Any]
    """Those that the command was given."""

    def __post_init__(self) -> None:
        out, output = self.path, self.options["output"]
        if out.suffix.lower() not in (".csv", ".json", ".parquet"):
            raise UsageError(f"--out must end in .csv, .json or .parquet, not {out.name!r}.")
        if output is not Format.TABLE and f".{output}" != out.suffix.lower():
            raise UsageError(
                f"--format {output} does not fit --out {out.name}. Leave --format out."
            )
        if not out.parent.is_dir():
            raise UsageError(f"--out names the folder {out.parent}, which does not exist.")

    def __call__(self, table: "pd.DataFrame") -> None:
        scope = {name: value for name, value in self._scope(table).items() if name not in table}
        table = table.assign(**scope)
        suffix = self.path.suffix.lower()
        with atomic_write(self.path) as part:
            if suffix == ".parquet":
                _of_one_type_a_column(table).to_parquet(part, index=False)
            else:
                with part.open("w", encoding="utf-8", newline="") as file, redirect_stdout(file):
                    show(table, Format(suffix[1:]))
        notice(f"Wrote {len(table):,} row(s) to {self.path}")

    def _scope(self, table: "pd.DataFrame") -> dict[str, Any]:
        """The world, and the period that the table names or else the data within the options."""
        import pandas as pd

        if not (world := self.options.get("world")):
            return {}
        given: dict[Any, Any] = {**self.options, **table.attrs}
        period = Period.parse(given.get("start"), given.get("end"))
        data = api.worlds(world=world).reindex(index=[0], columns=["start", "end"]).iloc[0]
        if data.notna().all() and not table.attrs:
            period = period.clip(Period(*(parse_moment(edge, "") for edge in data)))
        edges = {"period_start": period.start, "period_end": period.end}
        return {"world": world} | {
            name: pd.Series(
                None if edge in (UNDATED, FOREVER) else to_datetime(edge),
                table.index,
                "datetime64[us, UTC]",
            )
            for name, edge in edges.items()
        }


def _of_one_type_a_column(table: "pd.DataFrame") -> "pd.DataFrame":
    """A query may give values of several types in one column. Those become JSON text."""
    import pyarrow as pa

    for name in table.columns[table.dtypes == "object"]:
        try:
            pa.array(table[name], from_pandas=True)
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            table = table.assign(**{name: [json.dumps(x, default=str) for x in table[name]]})
    return table
