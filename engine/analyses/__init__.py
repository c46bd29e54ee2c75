"""One declaration for each analysis.

`status` and named queries read the declarations, and must start quickly. So these modules import
the mathematics, and with it Numba and SciPy, only inside the functions that compute.
"""

from collections.abc import Iterable
from typing import Any

from .analysis import Analysis
from .decisions import ALTS, COMPARE, RETENTION
from .events import EVENTS
from .experiments import measurement
from .forecasts import GUILDS, LEAVERS, RECOMMEND
from .guilds import LEADERS, MOVES, RELATIONS
from .networks import BRIDGES, ENGAGEMENT, LAYERS, OVERLAP
from .players import CHANGES, FEEDERS, NEWCOMERS
from .prediction import PREDICTION
from .teams import CREWS, TEAMS

# The longest periods come first, so that later ones cut their weeks from ties that are in hand.
_IN_ORDER: list[Analysis[Any]] = [
    LAYERS,
    OVERLAP,
    BRIDGES,
    ENGAGEMENT,
    TEAMS,
    CREWS,
    EVENTS,
    RELATIONS,
    MOVES,
    LEADERS,
    FEEDERS,
    NEWCOMERS,
    CHANGES,
    RETENTION,
    ALTS,
    PREDICTION,
    LEAVERS,
    GUILDS,
    RECOMMEND,
]
ANALYSES = {each.name: each for each in _IN_ORDER}
"""Those that need no argument, and that every world therefore has."""


def analyses_of(stored: Iterable[str]) -> dict[str, Analysis[Any]]:
    """`ANALYSES`, and those among these stored results that exist only once they are asked for."""
    asked: list[Analysis[Any]] = []
    for name in sorted(stored):
        match name.split(" ", 1):
            case [COMPARE.name]:
                asked.append(COMPARE)
            case ["experiment", experiment]:
                asked.append(measurement(experiment))
    return ANALYSES | {each.name: each for each in asked}
