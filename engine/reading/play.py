"""Reading what players did."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...analytics.decisions.measures import Play
from ...analytics.network.network import Layer
from ...model.errors import NoDataError
from ...model.time import DAY
from .dataset import Dataset
from .world import Names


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
