"""Questions about named guilds and players. docs/guilds.md describes the methods and columns.

Each table's `attrs` hold the `start` and `end` of the period that it covers.
"""

import logging
from typing import Unpack

import pandas as pd

from ..analytics.guilds.newcomers import Newcomers as Newcomers
from ..engine.analyses.guilds import LEADERS, MOVES, RELATIONS
from ..engine.analyses.players import CHANGES, FEEDERS, NEWCOMERS
from ..engine.reading.world import Names
from ..engine.runner import answer
from ..model.time import Moment, Period, to_datetime
from ._arguments import PeriodQuestion, Question

log = logging.getLogger("guildgraph")


def relations(**question: Unpack[PeriodQuestion]) -> pd.DataFrame:
    """Wars, farming and partnerships between guilds, by default in the last four weeks."""
    return answer(RELATIONS, **question)["relations"]


def moves(*, start: Moment | None = None, **question: Unpack[Question]) -> pd.DataFrame:
    """Guilds that merged, split, were poached from, were renamed or collapsed, and who went.

    All moves up to the period's end are stored. Those within it are returned.
    """
    since = Period.parse(start, question.get("end")).start
    found = answer(MOVES, **question).clip(Period(since))["moves"]
    return found[found["at"] >= to_datetime(since)].reset_index(drop=True)


def leaders(*, top: int = 3, **question: Unpack[PeriodQuestion]) -> pd.DataFrame:
    """Who holds each guild together and who might follow, by default in the last four weeks."""
    return answer(LEADERS, top=top, **question)["leaders"]


def feeders(**question: Unpack[PeriodQuestion]) -> pd.DataFrame:
    """Accounts that mostly give to one other account, by default in the last four weeks.

    These are leads for a person to review, not verdicts, and no player's node is marked.
    """
    return answer(FEEDERS, **question)["feeders"]


def newcomers(**question: Unpack[PeriodQuestion]) -> Newcomers:
    """Who arrived, by default in the last season, and how their company goes with staying."""
    found = answer(NEWCOMERS, **question)
    since = found["warm_up"]["counted_from"][0]
    log.info("Players known before %s were already there, and are not counted.", since.date())
    return Newcomers(found["players"], found["by_company"], found["by_guild"], since)


def changes(*, activities: Names = None, **question: Unpack[Question]) -> pd.DataFrame:
    """What changed in the last week of the data, or in the week before `end`."""
    return answer(CHANGES, activities=activities, **question)["changes"]
