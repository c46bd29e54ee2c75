"""Guilds from attendance: a mixture in which each guild has its own chance of each session.

The game gives a whole crowd to one guild. This keeps apart the guilds that share a session, as
those of an open battle do, by the sessions that they did not share.
"""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from ...model.ties import NONE
from ..compiled import Int32s
from ..network.adjacency import degrees, owners, reweigh
from .choice import Guess
from .diffusion import as_shares, diffuse, likeliest, pinned, row_maxima
from .inputs import GameInputs

_ROUNDS = 3
_BASE_RATE = 0.005
"""The chance of being at a session without one's guild."""

_ABSENCE_POWER = 0.4
"""The power of the chance of missing a session. Absences are not independent."""

_PRIOR_ABSENT = 1.5
"""Absent members added to each guild, so that one member's sessions are not taken for certain."""

_GUESS_WEIGHT = 0.1
"""What a guessed member counts for beside a known one."""

_LEAST_SHARE = 0.05


def by_attendance(inputs: GameInputs, weights: Mapping[str, float], seeds: Int32s) -> Guess:
    """A few rounds of expectation and maximisation. The ties place whom the sessions do not."""
    graph, parts = inputs.blend(seeds, weights), [*inputs.sessions.values()]
    attendance = csr_array(hstack(parts))
    weight = np.repeat([weights[name] for name in inputs.sessions], [x.shape[1] for x in parts])
    weight = weight / max(weights.values())
    members = known = pinned(seeds)
    for _ in range(_ROUNDS):
        size, present = members.sum(axis=0), csr_array(attendance.T @ members)
        chance = present.data / (size[present.indices] + _PRIOR_ABSENT)
        counts = weight[owners(present)]
        absent = counts * _ABSENCE_POWER * np.log1p(-chance)
        odds = attendance @ reweigh(present, counts * np.log1p(chance / _BASE_RATE) - absent)
        odds.data += np.bincount(present.indices, absent)[odds.indices] + np.log(size[odds.indices])
        odds.data = np.exp(odds.data - np.repeat(row_maxima(odds), degrees(odds)))
        shares = as_shares(odds)
        guessed = (seeds[owners(shares)] == NONE) & (shares.data >= _LEAST_SHARE)
        members = known + reweigh(shares, _GUESS_WEIGHT * shares.data * guessed)
    shares = shares + diags_array(1.0 * (degrees(shares) == 0)) @ diffuse(graph, seeds)
    return Guess(seeds, graph, csr_array(shares).sorted_indices(), likeliest(shares, seeds))
