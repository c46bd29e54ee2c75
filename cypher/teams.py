"""Standing teams and their players."""

from collections.abc import Collection

import pandas as pd

from .columns import BATCH, batches
from .jobs import Job
from .results import GRAPH


def read_cores(job: Job) -> pd.DataFrame:
    """A row for every team there has been: `team`, `activity`, `current` and a list, `player`."""
    rows = [tuple(record) for record in job.read("teams.cores")]
    return pd.DataFrame(rows, columns=["team", "activity", "current", "player"])


def replace_teams(
    job: Job, replaced: Collection[int], teams: pd.DataFrame, members: pd.DataFrame
) -> None:
    """Store these teams in place of those. Old cores go last, so that a crash loses no id."""
    record = {"kind": "teams", "of": GRAPH, "properties": []}
    job.run("results.record", **record, finished=False)
    job.repeat("teams.retire", team=list(replaced))
    for columns in batches(pd.DataFrame({"team": list(replaced)})):
        job.run("teams.mark_former", **columns)
    rows = teams.rename(columns={"team": "id"}).to_dict("records")
    for first in range(0, len(rows), BATCH):
        job.run("teams.set", teams=rows[first : first + BATCH])
    for columns in batches(members.drop(columns="activity")):
        job.run("teams.add_members", **columns)
    job.repeat("teams.forget_earlier_cores", team=teams["team"].tolist())
    job.run("results.record", **record, finished=True)
