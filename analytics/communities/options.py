"""The methods of detection and their options."""

import math
from dataclasses import dataclass, fields

from ...model.errors import UsageError

METHODS = {
    "propagation": ("propagation", "Propagation"),
    "pang-chen": ("pang_chen", "PangChen"),
    "game": (".game.detector", "FormationGame"),
}
"""Each method's module and `Detector`. Only the one in use is imported."""


@dataclass(frozen=True)
class DetectionOptions:
    """All that shapes communities besides the ties."""

    method: str = "propagation"
    seed: int = 0
    resolution: float | None = None
    """That of modularity. Without one, the method fits its own."""
    max_size: int | None = None

    @property
    def detection(self) -> "DetectionOptions":
        """Without what a subclass adds."""
        return DetectionOptions(*(getattr(self, each.name) for each in fields(DetectionOptions)))

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise UsageError(f"--method must be one of {', '.join(METHODS)}, not {self.method!r}.")
        if self.resolution is not None and not 0 < self.resolution < math.inf:
            raise UsageError(f"--resolution must be a number above 0, not {self.resolution}.")
        if self.resolution is not None and self.method == "pang-chen":
            raise UsageError(
                "--method pang-chen has no --resolution. Give --max-size, or another method."
            )
        if self.max_size is not None and not 2 <= self.max_size < 2**63:
            raise UsageError(f"--max-size must be 2 or more, not {self.max_size}.")
