"""The stored forecasts, as pages show them."""

from ...cypher import forecasts
from ...model.time import Period
from ...report.sections.forecast import Stored
from ..pseudonyms import RealIds
from .world import World


def stored_forecasts(world: World, period: Period, shown: RealIds) -> dict[str, Stored]:
    """By kind, those that were made within the period."""
    place = (world.database, world.name)
    return {
        made.kind: Stored(
            **vars(made),
            outdated=outdated,
            rows=shown.table(forecasts.read_rows(*place, made.kind)),
        )
        for made, outdated in forecasts.read_records(*place)
        if period.start < made.at <= period.end
    }
