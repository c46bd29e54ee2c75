"""A studio's own outcomes of an experiment: a player and a column for each metric."""

import logging
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from ..model.errors import InputError
from ..model.words import listed
from .files.header import LEFT_OUT
from .files.options import ReadOptions, Source
from .files.table import Table
from .kinds.players import Attributes

log = logging.getLogger("guildgraph")

_TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}
_OF_AN_ASSIGNMENT = ("cluster", "arm", "world", "period_start", "period_end")


class _Outcomes(Attributes):
    def places(self, table: Table, mapping: Mapping[str, str]) -> dict[str, int]:
        """Outcomes are often added to the file that `experiment assign` wrote."""
        header = [LEFT_OUT if name in _OF_AN_ASSIGNMENT else name for name in table.header]
        return super().places(replace(table, header=header), mapping)


def read_outcomes(file: Source, options: ReadOptions) -> pd.DataFrame:
    """Indexed by player. It is read as a table of players' attributes is."""
    with _Outcomes().read(file, options) as trace:
        rows = pd.concat([rows for _, rows in trace.days()]).set_index("player")
    for name, column in rows.select_dtypes(exclude="number").items():
        if (truths := column.str.lower().map(_TRUTHS)).count() == column.count():
            rows[name] = truths.astype(float)
    numbers = rows.select_dtypes("number").astype(float)
    if numbers.columns.empty:
        raise InputError(
            f"--outcome needs a column of numbers, and has only {listed(rows.columns)}."
        )
    if texts := rows.columns.difference(numbers.columns).tolist():
        log.warning("--outcome has text in %s, left out.", listed(texts))
    return numbers
