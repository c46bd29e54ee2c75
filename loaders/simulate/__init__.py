"""A seeded, simulated game world whose guilds and teams are known, to try and to test with."""

from .traits import Skills
from .world import SimulatedWorld

__all__ = ["SimulatedWorld", "Skills"]
