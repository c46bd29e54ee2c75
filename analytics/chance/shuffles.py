"""Null models: the same data with one kind of structure shuffled away."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from ...model.ties import Ties
from ...model.time import DAY
from ..compiled import Int64s
from ..network.encounters import Encounters


def permutation_within(groups: Int64s, random: Generator) -> Int64s:
    """For each row, a random row of the same group. Each is taken once."""
    rows = np.empty(len(groups), np.int64)
    rows[np.argsort(groups, kind="stable")] = np.lexsort((random.random(len(groups)), groups))
    return rows


def shuffle_partners(met: Encounters, random: Generator) -> Encounters:
    """Everyone sends, receives and plays as much on each day, but with others at random."""
    ties, stays, links = met.ties, met.stays, met.links.ties
    target = ties.target[permutation_within(met.times // DAY, random)]
    other = ties.source != target
    player = stays.player[permutation_within(stays.time // DAY, random)]
    linked = replace(met.links, ties=replace(links, target=random.permutation(links.target)))
    return Encounters(
        met.times[other],
        Ties(ties.source, target, ties.weight)[other],
        stays._replace(player=player),
        linked.take(linked.ties.source != linked.ties.target),
    )


def shuffle_times(met: Encounters, random: Generator) -> Encounters:
    """The same interactions, each at the time of another."""
    return replace(met, ties=met.ties[random.permutation(len(met.ties))])


def shuffle_guilds(memberships: pd.DataFrame, random: Generator) -> pd.DataFrame:
    """Players join and leave at the same times, but guilds at random."""
    return memberships.assign(
        guild=memberships["guild"].array[random.permutation(len(memberships))]
    )


def shift_days(spells: pd.DataFrame, random: Generator) -> pd.DataFrame:
    """Each player keeps their hours, but moves by whole days in a circle of the days recorded."""
    days, day = np.unique(spells["start"] // DAY, return_inverse=True)
    player, ids = pd.factorize(spells["player"])
    moved = days[(day + random.integers(max(len(days), 1), size=len(ids))[player]) % len(days)]
    shift = (moved - days[day]) * DAY
    shifted = spells.assign(start=spells["start"] + shift, end=spells["end"] + shift)
    return shifted.sort_values(["player", "start"], ignore_index=True)
