"""What the layouts of all kinds share."""

from collections.abc import Mapping, Sequence

import pandas as pd
import pyarrow as pa

from ...model.errors import InputError
from ...model.tables import Shape
from ..files.header import LEFT_OUT, plain
from ..files.options import ReadOptions
from ..files.rows import Column
from ..files.table import Table
from ..files.times import looks_like_time
from ..files.trace import Layout
from ..sorting import distinct


class KindLayout(Layout):
    shape: Shape

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        places = super().places(table, options)
        name = table.header[places["player"]] if "player" in places else ""
        others = len(places) < len(table.header) and not self.fields.attributes
        if others and plain(name) in ("id", "name") and "player" not in options.mapping:
            table.warnings.append(f"{name!r} is read as the player; --map player=NAME changes that")
        return places

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        return distinct(to_frame(rows.select(list(self.shape))))


def to_frame(rows: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = rows.combine_chunks().to_pandas(use_threads=False)
    for name in {"level", "size"} & set(frame):
        frame[name] = rows[name].to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    return frame


def spare_columns(table: Table, places: Mapping[str, int]) -> dict[str, list[str]]:
    """The first values of each column that no field uses, unless `--columns` left it out."""
    spare = [
        at for at, name in enumerate(table.header) if at not in places.values() and name != LEFT_OUT
    ]
    batch = next(table.batches(), None) if spare else None
    if batch is None:
        return {}
    values = {table.header[at]: Column.of(batch.columns[at][:1000]).values for at in spare}
    return {name: [text for text in each.to_pylist() if text] for name, each in values.items()}


def spare_times(table: Table, places: Mapping[str, int]) -> str | None:
    """The name of an unused column that holds times."""
    for name, values in spare_columns(table, places).items():
        # Long ids pass for Unix times, but their names give them away.
        if values and not name.lower().endswith("id") and all(map(looks_like_time, values[:5])):
            return name
    return None


def refuse_overlooked_times(table: Table, places: Mapping[str, int], options: ReadOptions) -> None:
    """Times are optional in some files, but a column of them must not be missed for its name."""
    if "time" not in {*places, *options.mapping} and (name := spare_times(table, places)):
        raise InputError(
            f"{table.name} has no time column, but {name!r} holds times. Use it with "
            f"--map 'time={name}', or load the rows as undated with --map time={LEFT_OUT}."
        )


def refuse_clashes(rows: pd.DataFrame, key: str, names: Sequence[str]) -> None:
    """Rows may repeat a key, but not disagree about it."""
    repeated = rows[rows.duplicated(key, keep=False)]
    for column, counts in repeated.groupby(key).nunique().items():
        if (counts > 1).any():
            which = counts.idxmax()
            values = repeated.loc[repeated[key] == which, str(column)].dropna().unique().tolist()
            where = names[0] if len(names) == 1 else "The files"
            raise InputError(
                f"{where}: {key} {which!r} has both {values[0]!r} and {values[1]!r} as {column}. "
                f"Keep one row for each {key}."
            )
