"""What a method of finding communities must offer to be tracked through windows."""

from typing import Protocol

from ...model.ties import Unit
from .graph import Change, Graph
from .partition import Partition
from .rng import PlayerRng


class Detector(Protocol):
    """Moves players between labels. The tracker does the rest: it applies changes to the graph,
    splits labels that have come apart, and matches labels to lasting ids.

    A restored run must equal an uninterrupted one. So results may depend only on the graph, on who
    shares a label, on `label_data`, on `state` and on `rng`. The order of players' indices
    is that of their ids and may be used; their values and their number may not.
    """

    state: list[int]
    """A few numbers that checkpoints keep."""

    def __init__(
        self, graph: Graph, partition: Partition, unit: Unit, resolution: float | None
    ) -> None: ...

    def apply_change(self, change: Change) -> None:
        """Bring whatever is derived from the graph up to date. A restore calls only this."""

    def relabel(self, change: Change, rng: PlayerRng) -> bool:
        """Update the labels after a change, and say whether they converged within the cap.

        Players who lost their last tie already have the label `NONE`. So do those who gained their
        first, and they must be given one. The simplest way is `partition.regroup(players,
        groups)`, with any numbering of groups.
        """
