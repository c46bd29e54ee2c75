"""What results show in the graph. Each replaces the last of its kind.

Their nodes refer to players and guilds only by relationships, so none outlives those that it names.
"""

import pandas as pd

from ..model.time import FOREVER
from .columns import BATCH, batches
from .database import Database
from .jobs import Job, step
from .results import ResultWriter


def replace_relations(writer: ResultWriter, relations: pd.DataFrame) -> None:
    with writer.replacing_graph():
        _add(writer.job, "relations.add", relations, forever=FOREVER)


def replace_moves(writer: ResultWriter, moves: pd.DataFrame) -> None:
    numbered = moves.assign(id=range(1, len(moves) + 1))
    movers = [
        (move, guild, player, player in first)
        for move, guild, members, first in zip(
            numbered["id"], moves["guild"], moves["members"], moves["first_movers"], strict=True
        )
        for player in members
    ]
    with writer.replacing_graph():
        _add(writer.job, "moves.add", numbered.drop(columns=["members", "first_movers"]))
        _add(
            writer.job,
            "moves.add_movers",
            pd.DataFrame(movers, columns=["id", "guild", "player", "first"]),
        )


def replace_leaders(writer: ResultWriter, leaders: pd.DataFrame) -> None:
    followers = leaders[["player", "followers"]].explode("followers").dropna()
    with writer.replacing_graph():
        _add(writer.job, "leaders.add", leaders.drop(columns="followers"))
        _add(writer.job, "leaders.add_followers", followers)


def replace_events(writer: ResultWriter, events: pd.DataFrame, links: pd.DataFrame) -> None:
    """`CHANGED` for each event, and `BECAME` between two communities.

    A window's events go when it is redone, so those that are there still hold.
    """
    job, activities = writer.job, sorted(set(events["activity"]))
    job.lock("activity", activities)
    with writer.replacing_graph(lasting=True, extending=True):
        for activity, at in job.read("events.latest", activities=activities):
            events, links = (
                x[x["activity"].ne(activity) | x["at"].gt(at)] for x in (events, links)
            )
        _add(job, "events.add", events.drop(columns=["other", "moved"]))
        _add(job, "events.add_links", links)


def replace_forecast(
    writer: ResultWriter, properties: pd.DataFrame, summary: pd.DataFrame, horizon: int
) -> None:
    """The Forecast node is `modelled` if its first question was answered by a model."""
    said, at = summary.to_dict("list"), writer.provenance.period.end
    node = {
        "at": at,
        "horizon": horizon,
        "summary": said["summary"],
        "modelled": said["modelled"][0],
    }
    writer.set_properties(properties, step("forecasts.record", kind=writer.kind, **node))


def read_cores(database: Database, world: str) -> pd.DataFrame:
    """A row for every team there has been: `team`, `activity`, `current` and a list, `player`."""
    rows = [tuple(record) for record in database.read("teams.cores", world=world)]
    return pd.DataFrame(rows, columns=["team", "activity", "current", "player"])


def replace_teams(writer: ResultWriter, teams: pd.DataFrame, members: pd.DataFrame) -> None:
    """Old cores go last, so that a crash loses no id."""
    job, rows = writer.job, teams.rename(columns={"team": "id"}).to_dict("records")
    with writer.replacing_graph(lasting=True):
        for first in range(0, len(rows), BATCH):
            job.run("teams.set", teams=rows[first : first + BATCH])
        _add(job, "teams.add_members", members.drop(columns="activity"))
        job.repeat("teams.forget_earlier_cores", team=teams["team"].tolist())


def _add(job: Job, statement: str, rows: pd.DataFrame, **parameters: int) -> None:
    for batch in batches(rows.astype(object).where(rows.notna(), None)):
        job.run(statement, **batch, **parameters)
