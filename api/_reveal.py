"""From pseudonyms back to players."""

import pandas as pd

from ..engine.pseudonyms import id_mask
from ..engine.reading.world import Names, listed, reading


def reveal(pseudonyms: Names, *, world: str = "default") -> pd.DataFrame:
    """The `player` behind each `pseudonym`, missing if the world has none or has forgotten them."""
    with reading(world) as source:
        players = pd.Series(
            source.players, id_mask(source, pseudonyms=True).players(source.players)
        )
    return players.reindex(listed(pseudonyms)).rename_axis("pseudonym").reset_index(name="player")
