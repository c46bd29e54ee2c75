"""Rounds of label propagation on several cores, with a result that does not depend on them.

A large round is cut into blocks. All of a block's players choose from the same labels, so it does
not matter which thread takes whom, and then they move together. Neighbours who do so may undo each
other's gain, so only the first rounds go this way. The rest, one player at a time, are sure to end.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from ..compiled import Flags, Int32s

LEAST_PLAYERS = 30_000
"""In a smaller round, waiting for threads costs more than they gain."""

THREADS = min(os.cpu_count() or 1, 8)
_BLOCKS = 8
_ROUNDS = 12

Choose = Callable[[int, Int32s, Int32s, Flags], None]
"""Given a thread's number and its players, fills in their labels and flags the movers' neighbours.

If the flags are empty, it flags nobody.
"""


def rounds_in_blocks(
    order: Int32s,
    label: Int32s,
    choose: Choose,
    move: Callable[[Int32s, Int32s], None],
    whole: bool,
) -> tuple[list[Int32s], Int32s]:
    """Who moved in each round, and who is left to visit. `whole` says that nobody else can move."""
    moved: list[Int32s] = []
    # Each thread has flags of its own, or the cores would fight over their cache lines.
    flags, everyone = np.zeros((THREADS, len(label)), np.bool_), order
    blocks = [np.sort(order[first::_BLOCKS]) for first in range(_BLOCKS)]
    while len(order) >= LEAST_PLAYERS and len(moved) < _ROUNDS:
        # While most move, nearly all would be flagged.
        flagging = not whole or (bool(moved) and 2 * len(moved[-1]) < len(everyone))
        movers = []
        for players in blocks:
            for own in flags if flagging else ():
                own[players] = False
            chosen = _choose_in_parts(players, choose, flags if flagging else flags[:, :0])
            moving = np.flatnonzero(chosen != label.take(players))
            movers.append(players.take(moving))
            move(movers[-1], chosen.take(moving))
        moved.append(np.concatenate(movers))
        if flagging:
            flags[0, moved[-1]] = True
            order = np.flatnonzero(flags.any(axis=0)).astype(np.int32)
            blocks = [order[first::_BLOCKS].copy() for first in range(_BLOCKS)]
    return moved, order


def _choose_in_parts(players: Int32s, choose: Choose, flags: Flags) -> Int32s:
    chosen = np.empty_like(players)
    parts = zip(
        np.array_split(players, THREADS), np.array_split(chosen, THREADS), flags, strict=True
    )
    own, *others = ((thread, *part) for thread, part in enumerate(parts))
    waiting = [_pool().submit(choose, *part) for part in others]
    choose(*own)
    for future in waiting:
        future.result()
    return chosen


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS)
