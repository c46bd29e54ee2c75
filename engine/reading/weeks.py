"""The weeks that a page can step to."""

from ...cypher import kept
from ...model.errors import NoDataError
from ...model.time import DAY, UNDATED, WEEK, Period
from ...model.words import span
from .world import World


class EmptyPeriodError(NoDataError):
    def __init__(self, message: str, nearest: Period) -> None:
        super().__init__(message)
        self.nearest = nearest


def steps(world: World, asked: Period) -> dict[str, Period]:
    """By what a link to each says. A period without data is an error that names the nearest."""
    if not world.is_dated:
        return {}
    extent = world.extent
    if asked == Period():
        return {"The last week": Period(extent.end - WEEK, extent.end)}
    _check_has_data(world, asked)
    end = min(asked.end, extent.end)
    start = asked.start or end - WEEK
    weeks = {"Week before": Period(start - WEEK, start), "Week after": Period(end, end + WEEK)}
    return {x: week for x, week in weeks.items() if week.clip(extent).seconds} | {
        "All time": Period()
    }


def _check_has_data(world: World, asked: Period) -> None:
    streams = [*world.streams(), kept.ROSTER]
    dated = Period(UNDATED + DAY)
    if asked.clip(world.extent).seconds and any(world.kept.packs(x, asked) for x in streams):
        return
    days = {day for stream in streams for day in world.kept.counts(stream, dated)}
    day = min(days or [world.extent.start], key=lambda x: max(asked.start - x - DAY, x - asked.end))
    start = day + DAY - WEEK if day < asked.start else day
    raise EmptyPeriodError(
        f"World {world.name!r} has no data in this period. It covers {span(world.extent)}.",
        Period(start, start + WEEK),
    )
