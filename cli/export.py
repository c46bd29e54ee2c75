"""`guildgraph export`."""

from .. import api
from .options import Activities, End, Format, Output, Start, World, group
from .output import show

app = group("Take results to other tools.")


@app.command()
def communities(
    activities: Activities = None,
    world: World = "default",
    start: Start = None,
    end: End = None,
    output: Output = Format.TABLE,
) -> None:
    """Print each player's community in every window of the latest detection.

    Example: guildgraph export communities --activity raid --format csv > raids.csv
    """
    show(api.communities(world=world, activities=activities, start=start, end=end), output)
