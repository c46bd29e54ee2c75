"""Spreading the known members' guilds over the ties, as shares and not as single labels.

Zhu and Ghahramani, "Learning from labeled and unlabeled data with label propagation", 2002.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from ...model.ties import NONE
from ..compiled import Floats, Int32s
from ..network.adjacency import Adjacency, degrees, owners, reweigh

_STEPS = 6
_SHARPNESS = 1.5
_LEAST_SHARE = 0.01
"""Smaller shares are not passed on, so that memory follows the ties and not players by guilds."""


def diffuse(
    graph: Adjacency, seeds: Int32s, steps: int = _STEPS, sharpen: bool = True
) -> csr_array:
    """For each player (rows) and guild, the share of their ties that leads to it.

    In each step players take the mean of their contacts' shares. Sharpening raises those to a power
    and scales them to a sum of one, so that a team comes to agree. Without it, a share is the
    chance that a random walk of that many steps first meets a known member of the guild.
    """
    held = known = pinned(seeds)
    walk = as_shares(graph)
    free = csr_array(diags_array((seeds == NONE) * 1.0) @ walk)
    for _ in range(steps - 1):
        shares = free @ held
        if sharpen:
            shares.data **= _SHARPNESS
            shares = as_shares(shares)
        shares.data[shares.data < _LEAST_SHARE] = 0
        held = shares + known
    return csr_array(walk @ held).sorted_indices()


def likeliest(shares: csr_array, seeds: Int32s) -> Int32s:
    """Each player's known guild, or else the one with their largest share, or else `NONE`."""
    guilds, player = seeds.copy(), owners(shares)
    best = (shares.data == row_maxima(shares)[player]) & (seeds[player] == NONE)
    np.maximum.at(guilds, player[best], shares.indices[best].astype(np.int32))
    return guilds


def pinned(seeds: Int32s) -> csr_array:
    """Each known member's whole share in their guild."""
    known, shape = np.flatnonzero(seeds != NONE), (len(seeds), seeds.max() + 1)
    return csr_array((np.ones(len(known)), (known, seeds[known])), shape=shape)


def row_maxima(matrix: csr_array) -> Floats:
    largest, filled = np.zeros(matrix.shape[0]), degrees(matrix) > 0
    largest[filled] = np.maximum.reduceat(matrix.data, matrix.indptr[:-1][filled])
    return largest


def as_shares(matrix: csr_array) -> csr_array:
    return reweigh(matrix, matrix.data / np.repeat(matrix.sum(axis=1), degrees(matrix)))
