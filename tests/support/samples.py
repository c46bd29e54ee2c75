"""Small simulated data to load."""

from functools import cache

import pandas as pd

from guildgraph.loaders.simulate import SimulatedWorld


@cache
def small_world():
    return SimulatedWorld(players=80, days=8, seed=1)


def presence(*visits):
    """Rows every ten minutes for each (players, zone, first, last [, guild])."""
    return pd.DataFrame(
        {"time": time, "player": player, "zone": zone, **({"guild": guild[0]} if guild else {})}
        for players, zone, first, last, *guild in visits
        for time in pd.date_range(f"2024-{first}", f"2024-{last}", freq="10min")
        for player in players
    )


def clique(players, day):
    """A message between each pair, at noon on that day of January 2024."""
    pairs = [(a, b) for a in players for b in players if a < b]
    return pd.DataFrame(pairs, columns=["source", "target"]).assign(time=f"2024-01-{day:02} 12:00")


def frame(columns, *rows):
    return pd.DataFrame(rows, columns=columns.split())
