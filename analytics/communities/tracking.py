"""Communities that follow a changing graph and keep their ids."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from ...model.errors import UsageError
from ...model.ties import NONE, UNIT, Ties
from ..compiled import Int32s, Int64s
from ..scores import graph_modularity
from .detector import Detector
from .graph import Change, Graph
from .partition import Partition
from .pieces import Splitter
from .rng import PlayerRng

METHODS = {
    "propagation": ("propagation", "Propagation"),
    "pang-chen": ("pang_chen", "PangChen"),
    "game": (".game.detector", "FormationGame"),
}
"""Each method's module and `Detector`. Only the one in use is imported."""


def check_method(method: str) -> None:
    if method not in METHODS:
        raise UsageError(f"--method must be one of {', '.join(METHODS)}, not {method!r}.")


@dataclass(frozen=True, slots=True)
class Step:
    """The players whose community changed, ascending. Community -1 means that they have no tie."""

    players: Int32s
    communities: Int64s
    converged: bool


@dataclass(frozen=True, slots=True)
class Summary:
    players: int
    communities: int
    modularity: float
    largest_share: float


class Tracker:
    """One activity's graph and its communities, moved forward a window at a time.

    `players` are sorted ids, which ties index into. `timed` says that weights are time spent
    together and not counts. Results do not depend on the order or splitting of a change's rows, on
    players who have no ties, or on whether the run was restored from a checkpoint.
    """

    def __init__(
        self,
        players: Sequence[str],
        method: str = "propagation",
        seed: int = 0,
        timed: bool = False,
    ) -> None:
        check_method(method)
        module, name = METHODS[method]
        self._method: type[Detector] = getattr(import_module(f".{module}", __package__), name)
        self._rng = PlayerRng.of(players, seed)
        self._timed = timed
        self._reset(len(players))

    def _reset(self, size: int) -> None:
        self.graph, self._partition = Graph(size), Partition(size)
        self._splitter = Splitter(self.graph, self._partition)
        self._detector = self._method(self.graph, self._partition, timed=self._timed)

    @property
    def communities(self) -> Int64s:
        """Each player's community, or -1. A copy."""
        return self._partition.communities.copy()

    def update(self, change: Ties, window: int) -> Step:
        """Apply the difference from the last window to the one numbered `window`."""
        return self.follow(self.graph.apply(change), window)

    def follow(self, net: Change, window: int) -> Step:
        """The second half of `update`: respond to a change that `graph` has already taken."""
        if not len(net.players):
            return Step(np.empty(0, np.int32), np.empty(0, np.int64), converged=True)
        self._detector.apply_change(net)
        self._partition.move(net.players[self.graph.rows.degree[net.players] == 0], NONE)
        converged = self._detector.relabel(net, self._rng.fork(window))
        self._splitter.split(net)
        players = self._partition.commit()
        return Step(players, self._partition.communities[players], converged)

    def summary(self) -> Summary:
        """The current window. Modularity is by the ties' own weights, at resolution 1."""
        sizes = self._partition.size[self._partition.occupied_labels()]
        players = int(sizes.sum())
        if not players:
            return Summary(0, 0, 0.0, 0.0)
        modularity = graph_modularity(self.graph.rows, self._partition.label)
        return Summary(players, len(sizes), modularity, int(sizes.max()) / players)

    def checkpoint(self) -> bytes:
        """What `restore` needs besides the window's ties and each player's community."""
        partition, state = self._partition, self._detector.state
        head = np.array([partition.next_id, len(state), *state], np.int64)
        numbers = np.concatenate([head, partition.label_data[partition.occupied_labels()]])
        return zlib.compress(numbers.astype("<i8").tobytes(), level=1)

    def restore(self, ties: Ties, communities: Int64s, checkpoint: bytes) -> None:
        """Go back to where a tracker stood when it made this checkpoint."""
        numbers = np.frombuffer(zlib.decompress(checkpoint), "<i8")
        state, label_data = np.split(numbers[2:], [numbers[1]])
        self._reset(self.graph.size)
        self._partition.restore(communities, next_id=int(numbers[0]))
        whole = self.graph.apply(ties)
        labels = self._partition.occupied_labels()
        if len(labels) != len(label_data) or not np.array_equal(
            whole.players, np.flatnonzero(communities != NONE)
        ):
            raise ValueError("The ties, communities and checkpoint are not of one window.")
        self._detector.apply_change(whole)
        self._partition.label_data[labels] = label_data
        self._detector.state = state.tolist()


def warm_up(method: str = "propagation") -> None:
    """Compile a method's kernels, or load them from disk, by running it on a toy graph."""
    ends = np.array([[0, 0, 1, 2, 3, 3, 4], [1, 2, 2, 3, 4, 5, 5]], np.int32)
    ties = Ties(ends[0], ends[1], np.full(7, UNIT, np.int64))
    tracker = Tracker(list("abcdef"), method)
    tracker.update(ties, 1)
    tracker.update(-ties[:1], 2)
    tracker.summary()
