"""The few ties that are worth a line in a picture of some players."""

from collections.abc import Sequence

import pandas as pd

_CONTACTS = 2


def closest_contacts(meetings: Sequence[Sequence[str]]) -> pd.DataFrame:
    """Each `player`'s closest `contact`s. A meeting of n players adds 1/(n - 1) to the `weight`."""
    rows = pd.DataFrame({"player": meetings}, dtype=object).explode("player")
    rows = rows.assign(weight=1 / (rows.groupby(level=0)["player"].transform("size") - 1))
    rows["player"] = rows["player"].astype("category")
    pairs = rows.join(rows["player"].rename("contact")).query("player != contact")
    summed = pairs.groupby(["player", "contact"], observed=True)["weight"].sum().reset_index()
    strongest = summed.sort_values("weight", ascending=False, kind="stable")
    closest = strongest.groupby("player", observed=True).head(_CONTACTS)
    return closest.astype({"player": object, "contact": object, "weight": float})
