"""Whether communities look too coarse or too fine for the ties that they divide."""

from typing import Literal

import numpy as np

from ...model.ties import Unit
from ..compiled import Int32s
from .graph import Graph
from .partition import renumbered
from .rng import PlayerRng
from .subgroups import RANDOM_CONTRAST, Subgraph
from .voting import Scratch

Scale = Literal["coarse", "fine"] | None

_SAMPLE = 60
"""Players whose surroundings are judged."""

_LARGE = 60
"""Smaller communities are not called coarse, since any guild has circles inside it."""

_CLEAR_CONTRAST = 1.5


def judge_scale(graph: Graph, unit: Unit, label: Int32s, rng: PlayerRng) -> Scale:
    """`coarse` if two players in three are in large communities with clear groups inside.

    `fine` if communities merge into wider groups that they divide no better than they would random
    ties, and so part the average player from 30% of such a group.
    """
    players = rng.shuffle(graph.tied())
    if len(players) <= _LARGE:
        return None
    scratch = Scratch.of(graph.size, graph.size)
    own = renumbered(label[players])
    wider = Subgraph(graph.rows, unit, players, scratch).merged(own)

    coarse = fine = 0.0
    for community, sampled in zip(*np.unique(own[:_SAMPLE], return_counts=True), strict=True):
        if len(members := players[own == community]) > _LARGE:
            inside = Subgraph(graph.rows, unit, members, scratch)
            coarse += sampled * (inside.contrast(inside.divide()) > _CLEAR_CONTRAST)
    for group, sampled in zip(*np.unique(wider[:_SAMPLE], return_counts=True), strict=True):
        if (parts := renumbered(own[wider == group])).any():
            inside = Subgraph(graph.rows, unit, players[wider == group], scratch)
            if inside.contrast(parts) <= RANDOM_CONTRAST:
                fine += sampled * (1 - ((np.bincount(parts) / len(parts)) ** 2).sum())
    return "coarse" if coarse > 2 / 3 * _SAMPLE else "fine" if fine > 0.3 * _SAMPLE else None
