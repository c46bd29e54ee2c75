"""Earlier releases stored times in the server's `db.temporal.timezone`."""

from .jobs import Job
from .statements import statement


def convert_to_utc(job: Job) -> None:
    """Neo4j orders one instant by its zones, so other times would fall outside a range's edge."""
    if job.read("time_zone.any_other"):
        with job.database.session() as session:
            session.run(statement("time_zone.convert"), world=job.world).consume()
