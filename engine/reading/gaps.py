"""When a source recorded nothing."""

from ...cypher import kept
from ...cypher.online import read_coverage
from ...model.time import DAY, UNDATED, Period
from .world import World


def read_gaps(world: World, stream: kept.Stream, period: Period) -> list[Period]:
    """Outages between sweeps of presence, or whole days without a row of another stream."""
    if stream == kept.PRESENCE:
        observed = read_coverage(world.database, world.name, period).observed
        starts, ends = observed["start"].tolist(), observed["end"].tolist()
    else:
        starts = [day for day in world.kept.counts(stream, period) if day != UNDATED]
        ends = [day + DAY for day in starts]
    return [Period(a, b) for a, b in zip(ends, starts[1:], strict=False) if a < b]
