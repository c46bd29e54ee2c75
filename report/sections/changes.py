"""What changed in the period's last week."""

import pandas as pd

from ...model.time import Period
from ...model.words import span
from ..blocks import Block, Finding, Section, missing, note
from ..tables import EVIDENCE, Column, Table

NAME, TITLE = "changes", "What changed in the last week"
_ROWS = 8

_COLUMNS = {
    "finding": Column("Finding"),
    "guilds": Column("Guilds", "guild"),
    "evidence": EVIDENCE,
}


def changes(table: pd.DataFrame | None, week: Period) -> Section:
    """The first of each topic is a finding, and the table takes the topics in turn."""
    if table is None:
        return Section(NAME, TITLE, [missing("The data has no times, so it has no last week.")])
    if table.empty:
        return Section(NAME, TITLE, [missing("Nobody was active in the last two weeks.")])
    named = table[["guild", "other"]].to_numpy(object)
    guilds = [[x for x in pair if isinstance(x, str)] or None for pair in named]
    rows = table.assign(guilds=pd.Series(guilds, table.index, object))
    first = rows.drop_duplicates("topic").to_dict("records")
    turn = table.groupby("topic").cumcount()
    rows = rows.loc[turn.where(turn > 0).sort_values(kind="stable").index]
    blocks: list[Block] = []
    if len(table) > len(first):
        shown = min(_ROWS, len(table) - len(first))
        blocks.append(Table("changes", "Further changes", rows, _COLUMNS, shown))
    blocks.append(note(f"The week of {span(week)}, against the one before.", "analyze changes"))
    findings = [Finding(x["finding"], x["evidence"], x["guilds"] or ()) for x in first]
    return Section(NAME, TITLE, blocks, findings)
