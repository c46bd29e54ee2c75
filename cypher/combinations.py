"""Activities that combine others."""

from collections.abc import Sequence

from .database import Database
from .jobs import Job
from .runs import RunWriter


def read_parts(database: Database, world: str) -> dict[str, list[str]]:
    return {row["name"]: row["parts"] for row in database.read("combinations.all", world=world)}


def set_parts(job: Job, activity: str, parts: Sequence[str] | None) -> None:
    """Define a combination, or with None make the name free. Its old communities go either way."""
    RunWriter(job, activity).erase()
    job.run("combinations.set", activity=activity, parts=parts)
