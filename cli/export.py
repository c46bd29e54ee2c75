"""`guildgraph export`."""

from .. import api
from .options import Format, Output, Pseudonyms, group
from .output import show
from .scope import Scope, takes_period

app = group("Take results to other tools.")


@app.command()
@takes_period
def communities(
    period: Scope, pseudonyms: Pseudonyms = False, output: Output = Format.TABLE
) -> None:
    """Print each player's community in every window of the latest detection.

    Example: guildgraph export communities --activity raid --format csv > raids.csv
    """
    show(api.communities(**period, pseudonyms=pseudonyms), output)
