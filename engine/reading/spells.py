"""Reading when players were online."""

import pandas as pd

from ...analytics.decisions.alts import HANDOFF
from ...cypher import kept
from ...loaders.groups.online import all_spells, sighted_spells
from ...model.tables import PRESENCE
from ...model.time import Period
from .world import World


def read_spells(world: World, period: Period) -> pd.DataFrame:
    """The `SPELLS` of the period's presence."""

    def within(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[rows["time"].between(period.start, period.end - 1)]

    chunks = world.kept.chunks(sorted(world.kept.counts(kept.PRESENCE, period)), kept.PRESENCE)
    sighted = [sighted_spells(within(world.kept.rows(kept.PRESENCE, PRESENCE, x))) for x in chunks]
    return all_spells(sighted, within(world.kept.events(kept.PRESENCE, period)), HANDOFF)
