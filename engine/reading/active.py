"""Reading who was active when."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...analytics.guilds.active import ACTIVE_DAYS, FIRST_SIGHTINGS, ActiveDays
from ...cypher import kept
from ...loaders.kinds import KINDS
from ...model.tables import NO_GUILD, stack, table
from ...model.ties import NONE
from ...model.time import DAY, FOREVER, HOUR, UNDATED, Period
from .world import World


def read_active_days(world: World, period: Period) -> ActiveDays:
    """From the kept rows, which also hold players who met nobody. Undated rows do not count."""
    parts, sightings = [], []
    for source, stream in enumerate(world.streams()):
        kind = KINDS[stream.source]
        for rows in world.kept.within(stream, period.clip(Period(UNDATED + DAY))):
            player = world.numbers(rows[kind.players[0]])
            (places,) = np.nonzero(player != NONE)
            parts.append(_by_player(kind.time(rows)[places], player[places]).assign(source=source))
            if stream == kept.PRESENCE:
                first = places[~pd.Series(player[places]).duplicated()]
                sightings.append(_first_sightings(rows.take(first).assign(player=player[first])))
    first_sightings = stack(FIRST_SIGHTINGS, sightings).drop_duplicates("player")
    return ActiveDays(world.players, stack(ACTIVE_DAYS, parts), first_sightings)


def _by_player(time: NDArray[np.int64], player: NDArray[np.int32]) -> pd.DataFrame:
    players = int(player.max(initial=0)) + 1
    row, cells = pd.factorize(time // DAY * players + player, sort=True)
    first, (last, hours) = np.full(len(cells), FOREVER), np.zeros((2, len(cells)), np.int64)
    np.minimum.at(first, row, time)
    np.maximum.at(last, row, time)
    np.bitwise_or.at(hours, row, 1 << time % DAY // HOUR)
    who = {"day": cells // players * DAY, "player": cells % players}
    return pd.DataFrame({**who, "first": first, "last": last, "hours": hours})


def _first_sightings(rows: pd.DataFrame) -> pd.DataFrame:
    return table(FIRST_SIGHTINGS, {**rows, "guilded": rows["guild"].fillna(NO_GUILD) != NO_GUILD})
