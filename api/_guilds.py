"""Questions about named guilds and players. docs/guilds.md describes the methods and columns.

Each table's `attrs` hold the `start` and `end` of the period that it covers.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pandas as pd

from ..analytics.guilds import feeders as feeding
from ..analytics.guilds import newcomers as arriving
from ..analytics.guilds.leaders import find_leaders
from ..analytics.guilds.newcomers import Newcomers as Newcomers
from ..cypher import findings
from ..cypher.jobs import Job
from ..engine.reading.guild_questions import GuildQuestions
from ..engine.reading.scope import at_least
from ..engine.reading.world import Names, World, reading, writing
from ..model.errors import NoDataError
from ..model.headlines import ACTIVE
from ..model.tables import with_datetimes
from ..model.time import UNDATED, Moment, Period, iso
from ..model.words import span

log = logging.getLogger("guildgraph")


def relations(
    *,
    world: str = "default",
    activities: Names = None,
    start: Moment | None = None,
    end: Moment | None = None,
    store: bool = True,
    pseudonyms: bool = False,
) -> pd.DataFrame:
    """Wars, farming and partnerships between guilds, by default in the last four weeks."""
    asked = Period.parse(start, end)
    with _opened(world, store) as (source, job):
        questions = GuildQuestions(source, asked, activities)
        questions.need_guilds("Finding relations")
        period, (network, found) = questions.recent, questions.current_relations()
        if not any(layer.hostile for layer in network.layers):
            log.warning(
                "Wars and farming need a hostile activity, so only partners are sought. "
                "Run `guildgraph load interactions --stance hostile` to add one."
            )
        if job:
            findings.replace_relations(job, found, period)
        return _shown(source, with_datetimes(found, "since"), period, pseudonyms)


def moves(
    *,
    world: str = "default",
    start: Moment | None = None,
    end: Moment | None = None,
    store: bool = True,
    pseudonyms: bool = False,
) -> pd.DataFrame:
    """Guilds that merged, split, were poached from, were renamed or collapsed, and who went.

    All moves up to the period's end are stored. Those within it are returned.
    """
    asked = Period.parse(start, end)
    with _opened(world, store) as (source, job):
        questions = GuildQuestions(source, asked)
        questions.need_guilds("Finding moves")
        spells, period = questions.memberships, questions.period
        if spells["start"].nunique() == 1 and spells["end"].min() >= source.extent.end:
            log.warning("Moves need guilds at several times. Run `guildgraph load roster` again.")
        found = questions.moves
        if job:
            findings.replace_moves(job, found, Period(source.extent.start, period.end))
        found = found[found["at"] >= period.start].reset_index(drop=True)
        return _shown(source, with_datetimes(found, "at"), period, pseudonyms)


def leaders(
    *,
    world: str = "default",
    activities: Names = None,
    start: Moment | None = None,
    end: Moment | None = None,
    top: int = 3,
    store: bool = True,
    pseudonyms: bool = False,
) -> pd.DataFrame:
    """Who holds each guild together and who might follow, by default in the last four weeks."""
    asked = Period.parse(start, end)
    at_least(1, top, "--top")
    with _opened(world, store) as (source, job):
        questions = GuildQuestions(source, asked, activities)
        questions.need_guilds("Finding leaders")
        period = questions.recent
        found = find_leaders(questions.network(period.start, with_hostile=False), top)
        if job:
            findings.replace_leaders(job, found, period)
        # Pseudonyms keep only an order that a column explains.
        shown = _shown(source, found.reset_index(names="place"), period, pseudonyms)
        return shown.drop(columns="place")


def feeders(
    *,
    world: str = "default",
    activities: Names = None,
    start: Moment | None = None,
    end: Moment | None = None,
    pseudonyms: bool = False,
) -> pd.DataFrame:
    """Accounts that mostly give to one other account, by default in the last four weeks.

    These are leads for a person to review, not verdicts, and they are never stored.
    """
    asked = Period.parse(start, end)
    with reading(world) as source:
        directed = [x for x in source.choose(activities) if not x.has_sessions]
        names = [x.name for x in directed if activities or not x.hostile]
        if not (names := names if activities else feeding.giving_activities(names)):
            raise NoDataError(
                "Finding feeders needs trades, gifts or transfers from one player to another. Run "
                "`guildgraph load interactions --activity trades` first, or name such "
                "interactions with --activity."
            )
        period = GuildQuestions(source, asked, names).recent
        friendly = [x.name for x in source.choose(None) if not x.hostile]
        network = GuildQuestions(source, asked, [*names, *friendly]).network(period.start)
        found = feeding.find_feeders(network, names, period)
        log.info(feeding.CAUTION)
        return _shown(source, found, period, pseudonyms)


def newcomers(
    *,
    world: str = "default",
    activities: Names = None,
    start: Moment | None = None,
    end: Moment | None = None,
    pseudonyms: bool = False,
) -> Newcomers:
    """Who arrived in the period, what company they found, and how that goes with staying."""
    with reading(world) as source:
        questions = GuildQuestions(source, Period.parse(start, end), activities)
        period, shown = questions.period, source.shown(pseudonyms)
        found = questions.newcomers(questions.network(UNDATED), period.start)
        players = with_datetimes(found.players, "last_active", "arrived")
        log.info(
            "%s Players known before %s were already there, and are not counted. %s",
            ACTIVE,
            f"{found.counted_from:%Y-%m-%d}",
            arriving.CAUTION,
        )
        return replace(
            found,
            players=_covering(shown.table(players), period),
            by_company=_covering(found.by_company, period),
            by_guild=_covering(shown.table(found.by_guild), period),
        )


def changes(
    *,
    world: str = "default",
    activities: Names = None,
    end: Moment | None = None,
    pseudonyms: bool = False,
) -> pd.DataFrame:
    """What changed in the last week of the data, or in the week before `end`."""
    with reading(world) as source:
        questions = GuildQuestions(source, Period.parse(None, end), activities)
        return _shown(source, questions.changes(), questions.last_week, pseudonyms)


@contextmanager
def _opened(world: str, store: bool) -> Iterator[tuple[World, Job | None]]:
    if store:
        with writing(world, "findings") as opened:
            yield opened
    else:
        with reading(world) as source:
            yield source, None


def _shown(world: World, table: pd.DataFrame, period: Period, pseudonyms: bool) -> pd.DataFrame:
    if period.start > UNDATED:
        log.info("This covers %s.", span(period))
    return _covering(world.shown(pseudonyms).table(table), period)


def _covering(table: pd.DataFrame, period: Period) -> pd.DataFrame:
    if period.start > UNDATED:
        table.attrs = {"start": iso(period.start), "end": iso(period.end)}
    return table
