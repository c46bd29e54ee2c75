"""Reading what players did, for measures and for alts."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ...analytics.decisions.alts import HANDOFF
from ...analytics.decisions.measures import Play
from ...analytics.network.network import Layer
from ...cypher import kept
from ...loaders.groups.online import all_spells, sighted_spells
from ...model.errors import NoDataError
from ...model.tables import PRESENCE
from ...model.time import DAY, Period
from .dataset import Dataset
from .world import Names, World


def read_play(data: Dataset, names: Names = None) -> Play:
    """A world without ties has measures too. Hostile activities count as friendly if named."""
    world, layers, online = data.world, list[Layer](), None
    if names:
        world.choose(names)  # A mistyped name is no quiet period.
    with suppress(NoDataError):
        network = data.network(names)
        layers = [replace(x, hostile=False) if names else x for x in network.layers]
    if len(rows := data.online):
        time = np.minimum(rows["day"] + DAY, world.extent.end) - 1
        online = rows.assign(player=world.numbers(rows["player"]), time=time)
    return Play(data.active, layers, data.memberships, online)


def read_spells(world: World, period: Period) -> pd.DataFrame:
    """The `SPELLS` of the period's presence."""

    def within(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[rows["time"].between(period.start, period.end - 1)]

    chunks = world.kept.chunks(sorted(world.kept.counts(kept.PRESENCE, period)), kept.PRESENCE)
    sighted = [sighted_spells(within(world.kept.rows(kept.PRESENCE, PRESENCE, x))) for x in chunks]
    return all_spells(sighted, within(world.kept.events(kept.PRESENCE, period)), HANDOFF)
