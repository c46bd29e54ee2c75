"""Where things go in a network picture. Points are complex numbers.

Thousands of players under one force layout make a hairball. So each community is a disc, tied
discs lie close together, and the members fill their disc evenly.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

Points = NDArray[np.complex128]
Floats = NDArray[np.float64]

WIDE, NARROW = 800, 340
"""A picture's two widths. The style sheet shows one, and scales it to the page."""

_DIRECTIONS = np.exp(2j * np.pi * np.arange(36) / 36)
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_ROUNDS = 200


def strongest(weights: Floats) -> Floats:
    """Keep each node's strongest tie, and its second if that is half as strong or more.

    Nearly every community has some tie to every other, and drawing all would hide these.
    """
    rank = np.argsort(np.argsort(-weights, kind="stable"))
    kept = (rank < 2) & (2 * weights >= weights.max(axis=1, keepdims=True))
    return np.where(kept | kept.T, weights, 0)


def place_discs(radii: Floats, ties: Floats, gap: float, aspect: float = 2) -> Points:
    """The centres of discs that stay `gap` apart, with tied ones close together.

    From the largest, each takes the free spot nearest to where a layout of points would put it.
    The whole comes out about `aspect` times as wide as it is tall.
    """
    if len(radii) == 1:
        return np.zeros(1, np.complex128)
    reach = radii + gap / 2
    wanted = _spread(_by_stress(reach, ties), reach, aspect)
    centres = wanted.copy()
    order = np.argsort(-radii, kind="stable")
    for turn, disc in enumerate(order[1:], 1):
        placed, clearance = centres[order[:turn]], reach[order[:turn]] + reach[disc]
        spots = np.append(wanted[disc], placed[:, None] + clearance[:, None] * _DIRECTIONS)
        spots = spots[(np.abs(spots[:, None] - placed) > clearance * 0.999).all(axis=1)]
        centres[disc] = spots[np.argmin(np.abs(spots - wanted[disc]))]
    return centres


def _by_stress(reach: Floats, ties: Floats) -> Points:
    """Points whose distances are near those along the ties.

    Gansner, Koren and North, "Graph Drawing by Stress Majorization", 2004.
    """
    touching = reach[:, None] + reach
    distances = shortest_path(np.where(ties > 0, touching, 0), directed=False)
    apart = np.isinf(distances)
    distances[apart] = (touching + 0.6 * distances[~apart].max())[apart]
    pull = (distances + np.diag(np.full(len(reach), np.inf))) ** -2

    # Starting from classical scaling avoids most crossings. The spiral parts points that coincide.
    centring = np.eye(len(reach)) - 1 / len(reach)
    variances, axes = np.linalg.eigh(-0.5 * centring @ distances**2 @ centring)
    points: Points = axes[:, -2:] * np.sqrt(np.abs(variances[-2:])) @ [1j, 1]
    points += fill_disc(len(reach)) * reach.min() / 100
    for _ in range(_ROUNDS):
        away = np.sign(points[:, None] - points)
        points += 0.8 * ((pull * (points + distances * away)).sum(1) / pull.sum(1) - points)
    return points


def _spread(points: Points, reach: Floats, aspect: float) -> Points:
    """Turn and stretch the points to cover an ellipse that the discs would about fill."""
    points = points - points.mean()
    points *= np.exp(-0.5j * np.angle((points**2).sum()))
    spread = 0.5 * np.sqrt((reach**2).sum())
    across, up = (part / max(part.std(), reach.min()) for part in (points.real, points.imag))
    if aspect < 1:
        across, up = up, across
    return np.asarray(spread * (across * aspect**0.5 + 1j * up / aspect**0.5))


def fill_disc(count: int) -> Points:
    """Evenly spread points within a radius of `sqrt(count)`, clockwise from the top.

    Members who are next to each other in this order form a wedge. The spiral is Vogel's, "A better
    way to construct the sunflower head", 1979.
    """
    step = np.arange(count)
    angle = step * _GOLDEN_ANGLE % (2 * np.pi)
    points: Points = 1j * np.sqrt(step + 0.5) * np.exp(-1j * angle)
    points -= points.mean()
    return points[np.argsort(angle)]
