"""The life cycle of communities, read from their stored history.

Ids persist from window to window, so each event is a change between two windows in a row:

    split    a new id, more than half of whose players come from one community
    born     any other new id
    merge    an id that goes, more than half of whose players move to one community
    end      any other id that goes
    grow     an id that stays and gains a tenth or more
    shrink   an id that stays and loses a tenth or more

The six kinds are those of Palla, Barabási and Vicsek, "Quantifying social group evolution", 2007.
"""

import numpy as np
import pandas as pd

from ...model.frames import TEXT
from ...model.time import FOREVER, Period


def life_events(history: pd.DataFrame, first_window: int) -> pd.DataFrame:
    """The events in `history`, which has `player`, `community`, `start` and `end`.

    `other` is the community that one split from or merged into, and `moved` the players who went
    between the two. The communities of the first window were found there rather than born.
    """
    history = history.assign(player=pd.factorize(history["player"])[0])  # numbers merge faster
    joins = history[["player", "community", "start"]].rename(columns={"start": "at"})
    leaves = history.loc[history["end"] < FOREVER, ["player", "community", "end"]]
    leaves = leaves.rename(columns={"end": "at"})
    changes = _size_changes(joins, leaves)
    changes = changes[changes["at"] > first_window]
    before, after = changes["players_before"], changes["players_after"]

    new = _with_main_partner(changes[before == 0], joins, leaves, "players_after")
    gone = _with_main_partner(changes[after == 0], leaves, joins, "players_before")
    resized = changes[(before > 0) & (after > 0) & (10 * (after - before).abs() >= before)]
    grew = resized["players_after"] > resized["players_before"]
    events = pd.concat(
        [
            new.assign(event=np.where(new["other"].isna(), "born", "split")),
            gone.assign(event=np.where(gone["other"].isna(), "end", "merge")),
            resized.assign(event=np.where(grew, "grow", "shrink")),
        ]
    )
    columns = ["at", "event", "community", "players_before", "players_after", "other", "moved"]
    events = events[columns].astype({"event": TEXT, "other": "Int64", "moved": "Int64"})
    return events.sort_values(["at", "community"], ignore_index=True)


def _size_changes(joins: pd.DataFrame, leaves: pd.DataFrame) -> pd.DataFrame:
    steps = pd.concat([joins.assign(step=1), leaves.assign(step=-1)])
    net = steps.groupby(["community", "at"])["step"].sum()
    after = net.groupby("community").cumsum()
    return pd.DataFrame({"players_before": after - net, "players_after": after}).reset_index()


def _with_main_partner(
    changes: pd.DataFrame, own_side: pd.DataFrame, far_side: pd.DataFrame, size: str
) -> pd.DataFrame:
    """Add the community, if any, at the far end of the moves of more than half of `size`."""
    moves = own_side.merge(far_side.rename(columns={"community": "other"}), on=["player", "at"])
    flows = moves.groupby(["community", "at", "other"]).size().reset_index(name="moved")
    flows = flows.merge(changes[["community", "at", size]])
    return changes.merge(flows[2 * flows["moved"] > flows[size]], how="left")


def lineage(events: pd.DataFrame) -> pd.DataFrame:
    """Splits and merges as links from the earlier community to the later one."""
    links = events[events["other"].notna()]
    split = links["event"] == "split"
    return pd.DataFrame(
        {
            "earlier": links["other"].where(split, links["community"]),
            "later": links["community"].where(split, links["other"]),
            "kind": links["event"],
            "at": links["at"],
            "players": links["moved"],
        }
    )


def events_within(events: pd.DataFrame, period: Period) -> pd.DataFrame:
    """The events of the windows that end within the period."""
    return events[events["at"].between(period.start, period.end, inclusive="right")]
