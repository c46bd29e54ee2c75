"""What happened to a run's communities: `CHANGED` for each event, and `BECAME` between two."""

import pandas as pd

from .columns import batches
from .database import Transaction
from .jobs import Job


def replace_lineage(job: Job, activity: str, events: pd.DataFrame, links: pd.DataFrame) -> None:
    """In one transaction, so that a lineage is never seen in part."""
    run = {"world": job.world, "activity": activity}

    def work(transaction: Transaction) -> None:
        transaction.run("lineage.forget", **run)
        for columns in batches(events.drop(columns=["other", "moved"])):
            transaction.run("lineage.add_events", **run, **columns)
        for columns in batches(links):
            transaction.run("lineage.add_links", **run, **columns)

    job.write(work)
