"""Accounts that mostly give to one other account. These are leads for a person to review."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ...model.frames import TEXT
from ...model.tables import Shape, stack, table
from ...model.time import Period
from ...model.words import counted, number, percent
from ..chance.significance import discoveries, p_at_most
from ..compiled import Floats
from ..network.network import Layer, Network
from .daily_ties import daily_ties

FEEDERS: Shape = {
    "player": TEXT,
    "recipient": TEXT,
    "activity": TEXT,
    "score": "float64",
    "given": "float64",
    "share": "float64",
    "returned": "float64",
    "days": "int64",
    "ring": "Int64",
    "ring_size": "Int64",
    "evidence": TEXT,
}

_GIVING = re.compile(r"trad|gift|give|transfer|donat|pay|gold|money|resourc|item|market", re.I)
_TALK = re.compile(r"messag|chat|whisper|talk|friend|invit|follow", re.I)
_LEAST_GIFTS = 5
"""In units of what one player usually gives another in a day."""
_LEAST_DAYS = 3
_Z_95_ONE_SIDED = 1.645


def is_giving(activity: str) -> bool:
    return bool(_GIVING.search(activity))


def giving_activities(names: Sequence[str]) -> list[str]:
    """Those whose names speak of giving, or else all whose names do not speak of talk."""
    return list(filter(is_giving, names)) or [x for x in names if not _TALK.search(x)]


def find_feeders(network: Network, activities: Sequence[str], period: Period) -> pd.DataFrame:
    """The `FEEDERS` of each of these activities, the likeliest first.

    A feeder gives over half of all that they give to one recipient, and gets under half of that
    back, on three days or more and more often than chance explains. `score` is a lower bound on the
    share that goes there unreturned, beyond the recipient's share of everyone else's giving, times
    the root of the number of days. It is halved where the two are guild-mates or have other
    friendly ties, which most innocent explanations imply. A ring is three or more accounts joined
    by feeding.
    """
    layers = [layer for layer in network.layers if layer.activity in activities]
    social = [x for x in network.layers if not x.hostile and x.activity not in activities]
    found = stack(FEEDERS, (_of_layer(network, layer, social, period) for layer in layers))
    found = found.sort_values(["score", "player"], ascending=[False, True], ignore_index=True)
    ring = found.groupby(["activity", "ring"], sort=False).ngroup()
    return found.assign(ring=(ring + 1).where(ring >= 0).astype("Int64"))


def _of_layer(network: Network, layer: Layer, social: list[Layer], period: Period) -> pd.DataFrame:
    daily, players = daily_ties(layer, period), len(network.players)
    if daily.empty:
        return table(FEEDERS)
    pairs = daily.groupby(["source", "target"])["weight"].agg(given="sum", days="size")
    sent, received = (
        np.bincount(daily[end], daily["weight"], players) for end in pairs.index.names
    )
    top = pairs.reset_index().sort_values("given", ascending=False, kind="stable")
    top = top.drop_duplicates("source")
    source, target = top["source"].to_numpy(), top["target"].to_numpy()
    back = pairs["given"].reindex(pd.MultiIndex.from_arrays([target, source]), fill_value=0)
    top = top.assign(total=sent[source], returned=back.to_numpy())
    top = top.assign(
        share=top["given"] / top["total"], gifts=top["total"] / daily["weight"].median()
    )

    # Everyone gives to a shop or an auction house. One gift to each player steadies small worlds.
    usual = (received[target] - top["given"]) / (
        sent.sum() - top["total"] + len(layer.members) * daily["weight"].median()
    )
    net = ((top["given"] - top["returned"]) / top["total"]).clip(lower=0)
    volume = np.log2(top["gifts"].clip(lower=1)).astype(int)
    # Several gifts on one day are often one delivery in parts, so days are what is counted.
    occasions = np.bincount(daily["source"], minlength=players)[source]
    mates = network.guilds.take(source).to_numpy() == network.guilds.take(target).to_numpy()
    acquainted = np.any([np.zeros(len(top)), *(x.graph[source, target] for x in social)], axis=0)
    excess = _lower_bound(net.to_numpy(), occasions.astype(np.float64)) - usual
    top = top.assign(
        score=excess * np.sqrt(top["days"]) / np.where(mates | acquainted, 2, 1),
        acquainted=acquainted if social else None,
        typical=top.groupby(volume)["share"].transform("median"),
        peers=top.groupby(volume)["share"].transform("size"),
        received=received[source],
        mates=mates,
    )
    feeds = (top["share"] > 0.5) & (top["returned"] < top["given"] / 2) & (top["score"] > 0)
    repeats, trials = top["days"].to_numpy(), occasions
    if not layer.times.any():
        repeats = (top["gifts"] * top["share"]).to_numpy(np.int64)
        trials = top["gifts"].to_numpy(np.int64)
    # The first gift chose the recipient, so only the later ones are evidence.
    p_values = p_at_most(trials - repeats, trials - 1, 1 - usual.clip(1 / players, 1))
    feeds &= (repeats >= _LEAST_DAYS) & discoveries(np.where(repeats > 1, p_values, 1))
    found = top[feeds & (top["gifts"] >= _LEAST_GIFTS)].reset_index(drop=True)

    source, target = found["source"].to_numpy(), found["target"].to_numpy()
    links = csr_array((np.ones(len(found)), (source, target)), shape=(players, players))
    ring = connected_components(links, directed=False)[1]
    size = pd.Series(np.bincount(ring)[ring[source]])
    found = found.assign(
        player=network.players[source],
        recipient=network.players[target],
        activity=layer.activity,
        ring=pd.Series(ring[source]).where(size > 2),
        ring_size=size.where(size > 2),
        others=np.bincount(target, minlength=players)[target] - 1,
        passes_on=np.isin(target, source),
    )
    return table(FEEDERS, {**found, "evidence": list(map(_evidence, found.to_dict("records")))})


def _lower_bound(share: Floats, count: Floats) -> Floats:
    """Wilson's, at 95%."""
    z = _Z_95_ONE_SIDED
    spread = z * np.sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2)
    return np.asarray((share + z**2 / (2 * count) - spread) / (1 + z**2 / count))


def _evidence(row: Mapping[Any, Any]) -> str:
    given, total, back, received = (
        number(row[name], 0 if row[name] % 1 == 0 else 2)
        for name in ("given", "total", "returned", "received")
    )
    parts = [
        f"In {row['activity']}, gave {given} of {total} ({percent(row['share'])}) to this "
        f"recipient on {counted(row['days'], 'day')}, and got {back} back. "
        f"Received {received} in all."
    ]
    if row["peers"] >= 10:
        parts.append(
            f"Those who give as much send {percent(row['typical'])} to their top recipient."
        )
    if row["others"]:
        parts.append(f"The recipient has {counted(row['others'], 'other such giver')}.")
    if row["passes_on"]:
        parts.append("The recipient in turn gives mostly to one account.")
    if row["mates"]:
        parts.append("The two are guild-mates.")
    elif row["acquainted"] is not None:
        parts.append(f"The two have {'' if row['acquainted'] else 'no '}other friendly ties.")
    return " ".join(parts)
