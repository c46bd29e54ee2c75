"""From what players did together in each activity to how close they are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import add

import numpy as np

from ...model.ties import Ties
from ...model.time import UNDATED
from ..compiled import Int64s
from .graphs import Adjacency, adjacency, reweigh, shared_neighbours
from .kernel import Floats

_SLICES = 7
"""A period is cut into this many equal slices, so that regular and recent ties can count more."""

_HALF_LIFE = 2
"""In slices. Players change guilds, and a prediction is for the period's end."""

_HOSTILE = re.compile(
    r"(?<![a-z])(assault|attack|block|duel|enemy|gank|hostile|ignore|insult|kill|murder|pillage"
    r"|plunder|steal|theft|war)(s|es|ed|ing)?(?![a-z])"
)


def is_hostile(activity: str) -> bool:
    """Whether a word of the name, as in `attacks` or `PvpKill`, says that it ties enemies."""
    return bool(_HOSTILE.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", activity).lower()))


@dataclass(frozen=True, slots=True)
class Layer:
    """One activity's ties: their `total` in messages or minutes, and their `closeness`.

    Closeness averages one. `weight` is the user's, or `None` to have it learned.
    """

    activity: str
    total: Adjacency
    closeness: Adjacency
    weight: float | None = None

    @classmethod
    def of(
        cls,
        activity: str,
        slices: Sequence[Ties],
        players: int,
        *,
        timed: bool = False,
        weight: float | None = None,
        minimum: float = 0,
    ) -> "Layer":
        """Build from each slice's ties, oldest first, without pairs whose total is under `minimum`.

        As in the paper, a tie is worth more for each neighbour that its ends share.
        """
        graphs = [adjacency(ties, players) for ties in slices]
        total = reduce(add, graphs)
        steady = reduce(
            add,
            (
                reweigh(graph, dampen(graph, timed=timed) * 0.5 ** (age / _HALF_LIFE))
                for age, graph in enumerate(reversed(graphs))
            ),
        )
        # Totals are whole thousandths, but their sum over slices is rounded.
        weak = total.data < minimum - 1e-6
        if weak.any():
            for graph in (total, steady):
                graph.data[weak] = 0
                graph.eliminate_zeros()
        closeness = steady.data * (1 + shared_neighbours(steady))
        if len(closeness):
            closeness /= closeness.mean()
        return cls(activity, total, reweigh(steady, closeness), weight)


def cut(dated: Sequence[tuple[Int64s, Ties]]) -> list[list[Ties]]:
    """Each activity's ties, in order of time, cut into the same slices. Undated ones are newest."""
    spans = [times[times != UNDATED] for times, _ in dated]
    first = min((int(times[0]) for times in spans if len(times)), default=UNDATED)
    last = max((int(times[-1]) for times in spans if len(times)), default=UNDATED)
    bounds = first + (last - first) * np.arange(1, _SLICES) // _SLICES
    layers = []
    for times, ties in dated:
        undated = np.count_nonzero(times == UNDATED)
        ends = [undated, *np.maximum(undated, np.searchsorted(times, bounds)), len(times)]
        *older, newest = (ties[start:end] for start, end in pairwise(ends))
        layers.append([*older, Ties.join([newest, ties[:undated]])])
    return layers


def dampen(graph: Adjacency, *, timed: bool) -> Floats:
    """A long exchange says little more than one message does. Time together says somewhat more."""
    root = np.sqrt(graph.data)
    return root if timed else np.sqrt(root)


def union(layers: Sequence[Layer]) -> Adjacency:
    """Who is tied to whom in any activity."""
    return reduce(add, (layer.total for layer in layers))


def blend(layers: Sequence[Layer], weights: Sequence[float]) -> Adjacency:
    """Closeness over all activities."""
    parts = (weight * layer.closeness for layer, weight in zip(layers, weights, strict=True))
    return reduce(add, parts)
