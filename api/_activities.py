"""A world's activities, and their stances."""

import pandas as pd

from ..cypher.jobs import world_job
from ..cypher.worlds import choose_stance
from ..engine.connection import connect
from ..engine.reading.world import World, reading
from ..model.stance import Stance, check_stance
from ..model.tables import with_datetimes
from ..model.time import FOREVER


def activities(*, world: str = "default") -> pd.DataFrame:
    """Each activity, whether it ties friends or enemies, and the period that its data covers."""
    with reading(world) as source:
        rows = [
            (
                each.name,
                "hostile" if each.hostile else "friendly",
                *((FOREVER, FOREVER) if each.undated else (each.extent.start, each.extent.end)),
            )
            for each in (source.activities | source.combinations).values()
        ]
    table = pd.DataFrame(rows, columns=["activity", "stance", "start", "end"])
    return with_datetimes(table, "start", "end")


def set_stance(activity: str, stance: Stance, *, world: str = "default") -> None:
    """Say whether an activity is `friendly` or `hostile`. Nothing needs to be loaded again."""
    check_stance(stance)
    with world_job(connect(writes=True), world) as job:
        World(job.database, world).choose(activity)
        choose_stance(job, activity, stance)
