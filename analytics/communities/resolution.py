"""How finely to divide a graph, judged from communities already found in it."""

import math

COARSE = 0.9
"""The lowest resolution ever used. It is a little under 1 so that a lone team is not split by small
differences in weight."""


def fitted_resolution(inside: float, expected: float, *, at_most: float) -> float:
    """The resolution at which modularity is the likelihood of communities like these.

    `inside` is the share of the ties' weight inside them, and `expected` the share that chance
    would put there. The result is near 1 in a world of a few large guilds, and rises with their
    number.

    Newman, "Equivalence between modularity optimization and maximum likelihood methods for
    community detection", 2016.
    """
    inside = min(inside, 0.99)
    if not 0 < expected < inside - 0.01:
        return COARSE
    within, between = inside / expected, (1 - inside) / (1 - expected)
    fitted = round((within - between) / math.log(within / between), 2)
    return min(COARSE * max(fitted, 1), at_most)
