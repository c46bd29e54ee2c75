import uuid

import pytest

import guildgraph.api as gg
from support.small_world import MARKED, PLAYER, presence


@pytest.fixture(scope="session")
def small(server):
    """`small_world`, with names for a and b that try to be more than text."""
    world = f"test-{uuid.uuid4().hex[:12]} <i>&"
    gg.load_presence(presence().replace({"player": {"a": PLAYER, "b": MARKED}}), world=world)
    gg.detect(world=world, window="1d", jobs=1)
    for analysis in (gg.teams, gg.leaders, gg.moves, gg.relations):
        analysis(world=world)
    return world
