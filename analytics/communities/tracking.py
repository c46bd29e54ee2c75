"""Communities that follow a changing graph and keep their ids."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from ...model.ties import NONE, UNIT, Ties, Unit
from ..compiled import Int32s, Int64s
from ..scores import graph_modularity
from .detector import Detector
from .graph import Change, Graph
from .options import METHODS, DetectionOptions
from .partition import Partition
from .pieces import Splitter
from .rng import PlayerRng
from .scale import Scale, judge_scale
from .size_cap import SizeCap


@dataclass(frozen=True, slots=True)
class Step:
    """The players whose community changed, ascending. Community -1 means that they have no tie."""

    players: Int32s
    communities: Int64s
    converged: bool


@dataclass(frozen=True, slots=True)
class Summary:
    players: int = 0
    communities: int = 0
    modularity: float = 0.0
    largest_share: float = 0.0


class Tracker:
    """One activity's graph and its communities, moved forward a window at a time.

    `players` are sorted ids, which ties index into. Results do not depend on the order or splitting
    of a change's rows, on players who have no ties, or on whether the run was restored.
    """

    def __init__(self, players: Sequence[str], unit: Unit, options: DetectionOptions) -> None:
        module, name = METHODS[options.method]
        method: type[Detector] = getattr(import_module(f".{module}", __package__), name)
        self._unit, self._rng = unit, PlayerRng.of(players, options.seed)
        self.graph, self._found = Graph(len(players)), Partition(len(players))
        self._splitter = Splitter(self.graph, self._found)
        self._detector = method(self.graph, self._found, unit, options.resolution)
        self._cap, self._partition = None, self._found
        if options.max_size:
            self._cap = SizeCap(self.graph, self._found, unit, options.max_size, self._rng)
            self._partition = self._cap.partition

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
        self._found.move(net.players[self.graph.rows.degree[net.players] == 0], NONE)
        converged = self._detector.relabel(net, self._rng.fork(window))
        self._splitter.split(net)
        players = self._found.commit()
        if self._cap:
            players = self._cap.follow(net, players)
        return Step(players, self._partition.communities[players], converged)

    def summary(self) -> Summary:
        """The current window. Modularity is by the ties' own weights, at resolution 1."""
        sizes = self._partition.size[self._partition.occupied_labels()]
        players = int(sizes.sum())
        if not players:
            return Summary()
        modularity = graph_modularity(self.graph.rows, self._partition.label)
        return Summary(players, len(sizes), modularity, int(sizes.max()) / players)

    def scale(self) -> Scale:
        """Whether the current window's communities look too coarse or too fine."""
        return judge_scale(self.graph, self._unit, self._partition.label, self._rng)

    def checkpoint(self) -> bytes:
        """What `restore` needs besides the window's ties and each player's community."""
        capped = self._partition.checkpoint() if self._cap else np.empty(0, np.int64)
        state, found = np.array(self._detector.state, np.int64), self._found.checkpoint()
        numbers = np.concatenate([[len(state), len(found)], state, found, capped])
        return zlib.compress(numbers.astype("<i8").tobytes(), level=1)

    def restore(self, ties: Ties, communities: Int64s, checkpoint: bytes) -> None:
        """Put a new tracker where another stood when it made this checkpoint."""
        numbers = np.frombuffer(zlib.decompress(checkpoint), "<i8")
        state, found, capped = np.split(numbers[2:], np.cumsum(numbers[:2]))
        whole = self.graph.apply(ties)
        if not np.array_equal(whole.players, np.flatnonzero(communities != NONE)):
            raise ValueError("The ties and the communities are not of one window.")
        if self._cap:
            self._partition.restore(communities, capped)
            holders = self._partition.label_data[self._partition.label]
            communities = np.where(communities == NONE, NONE, holders)
        self._found.restore(communities, found)
        # Taking in the ties counts as a change to every label, which the checkpoint overrules.
        label_data = self._found.label_data.copy()
        self._detector.apply_change(whole)
        self._found.label_data[:] = label_data
        self._detector.state = state.tolist()


def warm_up(method: str) -> None:
    """Compile a method's kernels, or load them from disk, by running it on a toy graph."""
    ends = np.array([[0, 0, 1, 2, 3, 3, 4], [1, 2, 2, 3, 4, 5, 5]], np.int32)
    ties = Ties(ends[0], ends[1], np.full(7, UNIT, np.int64))
    tracker = Tracker(list("abcdef"), "minutes", DetectionOptions(method))
    tracker.update(ties, 1)
    tracker.update(-ties[:1], 2)
    tracker.summary()
