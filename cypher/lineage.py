"""What happened to a run's communities: `CHANGED` for each event, and `BECAME` between two."""

import pandas as pd

from .columns import batches
from .jobs import Job


def replace_lineage(job: Job, activity: str, events: pd.DataFrame, links: pd.DataFrame) -> None:
    """Replace the run's events, in batches. If that is cut short, the next call starts anew."""
    job.repeat("lineage.forget", activity=activity)
    for columns in batches(events.drop(columns=["other", "moved"])):
        job.run("lineage.add_events", activity=activity, **columns)
    for columns in batches(links):
        job.run("lineage.add_links", activity=activity, **columns)
