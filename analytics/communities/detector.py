"""What a method of finding communities must offer to be tracked through windows."""

from typing import Protocol

from .graph import Change, Graph
from .partition import Partition
from .rng import Luck


class Detector(Protocol):
    """Moves players between labels. The tracker does the rest: it applies changes to the graph,
    splits labels that have come apart, and matches labels to lasting ids.

    A restored run must equal an undisturbed one. So results may depend only on the graph, on who
    shares a label, on the labels' notes, on `memory` and on `luck`. The order of players' indices
    is that of their ids and may be used; their values and their number may not.
    """

    memory: list[int]
    """A few numbers that checkpoints keep."""

    def __init__(self, graph: Graph, partition: Partition, *, timed: bool) -> None: ...

    def absorb(self, change: Change) -> None:
        """Bring whatever is derived from the graph up to date. A restore calls only this."""

    def relabel(self, change: Change, luck: Luck) -> bool:
        """Answer a change, and say whether the labels came to rest within the cap on work.

        Players who lost their last tie already have the label `NONE`. So do those who gained their
        first, and they must be given one. The simplest answer is `partition.regroup(players,
        groups)`, with any numbering of groups.
        """
