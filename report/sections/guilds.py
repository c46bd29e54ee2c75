"""The largest guilds."""

import pandas as pd

from ...model.roles import columns
from ..blocks import Section, note
from ..columns import table_of
from ..tables import ROWS


def guilds(rows: pd.DataFrame) -> Section:
    table = table_of("guilds", "", rows, columns(guild="guild"), limit=ROWS)
    said = note("Members are those last known to be in the guild, whether or not they still play.")
    return Section("largest", "The largest guilds", [table, said] if len(rows) else [])
