"""How good a division into communities is. A label of -1 counts as a community of one."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import entr, gammaln

from ..model.jit import kernel
from ..model.ties import NONE, Ties
from .communities.graph import Rows
from .compiled import Floats, Int32s, Int64s


def nmi(first: ArrayLike, second: ArrayLike) -> float:
    """Mutual information over the mean of the two entropies: 1 for the same division."""
    return _information(first, second, lambda rows, columns: 0.0)


def ami(first: ArrayLike, second: ArrayLike) -> float:
    """Like `nmi`, but 0 on average for unrelated divisions, however many parts they have."""
    return _information(first, second, _expected_information)


def _information(
    first: ArrayLike, second: ArrayLike, by_chance: Callable[[Int64s, Int64s], float]
) -> float:
    one, other = _numbered(first), _numbered(second)
    rows, columns = np.bincount(one), np.bincount(other)
    rows, columns = rows[rows > 0], columns[columns > 0]
    cells = np.unique(one * (other.max(initial=0) + 1) + other, return_counts=True)[1]
    if len(cells) == len(rows) == len(columns):
        return 1.0
    mean, expected = (_entropy(rows) + _entropy(columns)) / 2, by_chance(rows, columns)
    return float((max(2 * mean - _entropy(cells), 0) - expected) / (mean - expected))


def _expected_information(rows: Int64s, columns: Int64s) -> float:
    """The mean mutual information of random divisions with these sizes (Vinh et al., 2010).

    Parts of one size share a term. scikit-learn visits every pair of parts, which takes minutes for
    thousands of guilds.
    """
    total, expected = int(rows.sum()), 0.0
    sizes, counts = np.unique(columns, return_counts=True)
    for size, count in zip(*np.unique(rows, return_counts=True), strict=True):
        most = np.minimum(size, sizes)
        which = np.repeat(np.arange(len(sizes)), most)
        shared = np.arange(1, len(which) + 1) - np.repeat(np.cumsum(most) - most, most)
        other = sizes[which]
        ways = log_choose(size, shared) + log_choose(total - size, other - shared)
        chance = np.exp(ways - log_choose(total, other))
        information = shared / total * np.log(total * shared / (size * other))
        expected += count * float(counts[which] @ (chance * information))
    return expected


def log_choose(n: ArrayLike, k: ArrayLike) -> Floats:
    n, k = np.asarray(n), np.asarray(k)
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))


def _entropy(sizes: Int64s) -> float:
    return float(entr(sizes / sizes.sum()).sum())


def modularity(ties: Ties, labels: ArrayLike) -> float:
    """The share of weight inside communities, less the share expected by chance.

    `labels` has an entry for each player. Ties of a player to themselves are left out.

    Newman and Girvan, "Finding and evaluating community structure in networks", 2004.
    """
    ties, community = ties[ties.source != ties.target], _numbered(labels)
    source, target = community[ties.source], community[ties.target]
    volume = np.bincount(np.concatenate([source, target]), np.tile(ties.weight, 2))
    return _modularity(2 * int(ties.weight[source == target].sum()), volume.astype(np.int64))


def graph_modularity(rows: Rows, label: Int32s) -> float:
    """`modularity` of a graph's rows, in which everyone who has a tie has a label."""
    volume = np.zeros(label.max() + 1, np.int64)
    inside = _tally(rows, label, volume)
    return _modularity(inside, volume)


def _modularity(inside: int, volume: Int64s) -> float:
    # Python's integers make the result exact, and so the same however labels are numbered.
    volumes = volume[volume != 0].tolist()
    total: int = sum(volumes)
    squares: int = sum(each * each for each in volumes)
    return (inside * total - squares) / (total * total) if total else 0.0


@kernel
def _tally(rows: Rows, label: Int32s, volume: Int64s) -> int:
    inside = 0
    for player in range(len(label)):
        for at in range(rows.start[player], rows.start[player] + rows.degree[player]):
            volume[label[player]] += rows.weight[at]
            inside += rows.weight[at] * (label[rows.neighbour[at]] == label[player])
    return inside


def _numbered(labels: ArrayLike) -> Int64s:
    """Labels of any type as numbers from 0, with one of its own for each -1 or missing value."""
    values = np.asarray(labels)
    numbers, names = pd.factorize(values)
    alone = np.isin(numbers, [NONE, *np.flatnonzero(pd.Index(names) == NONE)])
    numbers[alone] = len(names) + np.arange(alone.sum())
    return numbers
