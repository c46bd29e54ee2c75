"""What several analyses need of a world."""

from ...model.errors import NoDataError
from ..options import OfActivities, Options
from ..reading.dataset import Dataset


def activities(data: Dataset, options: OfActivities) -> None:
    data.world.choose(options.activities)


def times(data: Dataset, _: Options) -> None:
    if not data.world.is_dated:
        raise NoDataError(
            f"This needs times, and the data of world {data.world.name!r} has none. Run "
            "`guildgraph load presence`, `load sessions` or `load interactions` first."
        )


def guilds(data: Dataset, _: Options) -> None:
    if data.memberships.empty:
        raise NoDataError(
            "This needs guilds, and nobody has one in this period. Run `guildgraph load roster` "
            "first, or `load presence` on a file with a guild column."
        )


def time_online(data: Dataset, _: Options) -> None:
    if data.observed(data.asked).empty:
        raise NoDataError(
            "This needs time online, and this period has none. Run `guildgraph load presence` "
            "first."
        )
