"""The kinds of data that a world is loaded from. Each module here declares one."""

from . import interactions, players, presence, roster, sessions
from .kind import Kind

__all__ = ["KINDS", "Kind"]

KINDS = {each.KIND.name: each.KIND for each in (presence, sessions, interactions, roster, players)}
