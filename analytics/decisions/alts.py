"""Characters that hand over: one logs out as the other logs in, and they are seldom both online."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ...model.time import DAY, HOUR, MINUTE
from ...model.words import counted, number
from ..chance.significance import by_chance, discoveries, p_at_least
from ..compiled import Floats, Int64s

HANDOFF = 5 * MINUTE
"""A login counts from the logout until this much later. With sweeps, that is the next sweep."""

_LEAST_HANDOFFS = 4
_MOST_TOGETHER = 0.1
"""As a share of the time online of the one who plays less. A sweep may catch both of them."""
_FALSE_DISCOVERY_RATE = 0.01
_BATCH = 1_000
"""Players whose handoffs are held in memory at once."""


def find_alts(spells: pd.DataFrame) -> pd.DataFrame:
    """From `player`, `start` and `end` of the spells online, in that order. The likeliest first."""
    player, ids = pd.factorize(spells["player"], sort=True)
    start, end = spells["start"].to_numpy(), spells["end"].to_numpy()
    moments, moment = np.unique(start, return_inverse=True)
    shape = len(ids), len(moments)
    logins = csr_array((np.ones(len(start)), (player, moment)), shape=shape)
    first, last = np.searchsorted(moments, [end, end + HANDOFF])
    spell = np.repeat(np.arange(len(end)), last - first)
    following = first[spell] + np.arange(len(spell)) - np.searchsorted(spell, spell)
    logouts = csr_array((np.ones(len(spell)), (player[spell], following)), shape=shape)

    one, other, handoffs = _frequent_pairs(logouts, logins)
    expected = _expected(logouts, logins, moments, one, other)
    p = p_at_least(handoffs, expected)
    likely = discoveries(p, len(ids) * (len(ids) - 1) // 2, _FALSE_DISCOVERY_RATE)
    found = pd.DataFrame({"player": one, "other": other, "handoffs": handoffs, "p": p})
    found = found.assign(expected=expected)[likely].sort_values("p", kind="stable")

    own = np.split(np.column_stack([start, end]), np.flatnonzero(np.diff(player)) + 1)
    both = found[["player", "other"]].to_numpy()
    together = np.array([_overlap(own[a], own[b]) for a, b in both]) / HOUR
    hours = np.bincount(player, end - start)[both].min(axis=1) / HOUR
    found = found.assign(player=ids[both[:, 0]], other=ids[both[:, 1]], together=together)
    evidence = [
        f"One logged in as the other logged out {counted(count, 'time')}; {by_chance(mean)}. Both "
        f"were online for {number(shared, 1)} of the {number(least, 1)} hours that the less "
        "active one played."
        for count, mean, shared, least in zip(
            found["handoffs"], found["expected"], together, hours, strict=True
        )
    ]
    columns = ["player", "other", "handoffs", "together", "expected", "evidence"]
    apart = np.flatnonzero(together <= _MOST_TOGETHER * hours)
    return pd.DataFrame(found.assign(evidence=evidence), columns=columns).take(apart)


def _frequent_pairs(logouts: csr_array, logins: csr_array) -> Int64s:
    """Three rows: a player, a later one, and their handoffs in either direction."""
    ins, outs, parts = logins.T.tocsr(), logouts.T.tocsr(), [np.empty((3, 0), np.int64)]
    for first in range(0, logins.shape[0], _BATCH):
        rows = slice(first, first + _BATCH)
        counts = (logouts[rows] @ ins + logins[rows] @ outs).tocoo()
        kept = (counts.data >= _LEAST_HANDOFFS) & (counts.row + first < counts.col)
        parts.append(np.stack([counts.row[kept] + first, counts.col[kept], counts.data[kept]]))
    found = np.hstack(parts).astype(np.int64)
    return found[:, np.lexsort((found[1], found[0]))]


def _expected(
    logouts: csr_array, logins: csr_array, moments: Int64s, one: Int64s, other: Int64s
) -> Floats:
    """The handoffs if each kept their hours of the day, but nothing else tied their times."""
    hour = csr_array(
        (np.ones(len(moments)), (np.arange(len(moments)), moments % DAY // HOUR)),
        shape=(len(moments), DAY // HOUR),
    )
    outs, ins = (logouts @ hour).toarray(), (logins @ hour).toarray()
    everyone = (logouts.sum(axis=0) * logins.sum(axis=0)) @ hour
    outs *= everyone / np.maximum(outs.sum(axis=0) * ins.sum(axis=0), 1)
    return np.asarray((outs[one] * ins[other] + ins[one] * outs[other]).sum(axis=1))


def _overlap(ones: Int64s, others: Int64s) -> float:
    """The seconds that two lists of spells share."""
    seconds = np.diff(others).ravel()
    clock = np.column_stack([seconds.cumsum() - seconds, seconds.cumsum()])
    return float(np.diff(np.interp(ones, others.ravel(), clock.ravel())).sum())
