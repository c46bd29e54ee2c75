"""Incremental label propagation with votes corrected for chance."""

from .compiled import distinct
from .graph import Change, Graph
from .luck import Luck
from .partition import NONE, Partition
from .voting import Ballots, Electorate


class Propagation:
    """Each player takes the label with the most votes above those expected by chance."""

    def __init__(self, graph: Graph, partition: Partition, *, timed: bool) -> None:
        self.memory: list[int] = []
        self._graph, self._partition = graph, partition
        self._ballots = Ballots(graph.size, partition.slots)
        self._total = 0

    def absorb(self, change: Change) -> None:
        gain = change.after - change.before
        self._partition.strengthen(change.source, gain)
        self._partition.strengthen(change.target, gain)
        self._total += 2 * int(gain.sum())

    def relabel(self, change: Change, luck: Luck) -> bool:
        partition, rows = self._partition, self._graph.rows
        changed = change.players[rows.degree[change.players] > 0]
        if not len(changed):
            return True
        labels = partition.label[changed]
        region = distinct(changed[labels == NONE], partition.members(labels[labels != NONE]))
        partition.move(region, partition.open(len(region)))
        voters = Electorate(
            rows, partition.strength, partition.label, partition.volume, self._ballots
        )
        moved, converged = voters.spread(luck.shuffle(region), 1 / self._total)
        for players in moved:
            partition.record(players)
        return converged
