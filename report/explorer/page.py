"""What every page of the explorer has, and the pages that only say what to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from ...model import errors
from ...model.roles import Columns
from ...model.time import Period
from ...model.words import span
from ..answers import Answers, left_out, not_current
from ..blocks import INFERRED, Block, Section, Text, missing
from ..columns import table_of
from ..tables import Table

Tables = Mapping[str, pd.DataFrame]

_ROWS_A_PAGE = 200


@dataclass(frozen=True)
class Page:
    kicker: str
    title: str
    lead: Sequence[Block] = ()
    sections: Sequence[Section] = ()
    takes_period: bool = True
    closing: Sequence[Block] = ()
    period: str = ""
    steps: Mapping[str, Period] = field(default_factory=dict)
    pending: int = 0
    """The number of its parts that are still being worked out."""

    def table(self, name: str) -> Table | None:
        blocks = [*self.lead, *(x for section in self.sections for x in section.blocks)]
        return next((x for x in blocks if isinstance(x, Table) and x.name == name), None)

    def only(self, table: Table, first: int) -> "Page":
        """One of its tables from this row on, with its period and how far to trust it."""
        lead: list[Block] = [replace(table, first=first, limit=_ROWS_A_PAGE)]
        title, period = table.name.replace("-", " ").capitalize(), self.period
        for section in self.sections:
            if any(isinstance(x, Table) and x.name == table.name for x in section.blocks):
                lead[:0] = [x for x in section.blocks if isinstance(x, Text) and x.style == "trust"]
                period = section.period or period
        return Page(self.title, title, lead, period=period, steps=self.steps)


@dataclass(frozen=True)
class PageData:
    """All that a page of one world is made from."""

    tables: Tables
    roles: Columns
    answers: Answers
    period: Period
    steps: Mapping[str, Period]
    activities: Sequence[str]
    inferred: bool

    def about(self, kind: str, name: object) -> "PageData":
        return replace(self, answers={x: one.about(kind, name) for x, one in self.answers.items()})

    def table(self, name: str, caption: str = "", by: str | None = None, **how: Any) -> Table:
        rows = self.tables[name]
        rows = rows.sort_values(by, ascending=False, kind="stable") if by else rows
        return table_of(name, caption, rows, self.roles, **how)

    def page(self, kicker: str, title: str, lead: list[Block], sections: list[Section]) -> Page:
        """A section that has only notes and empty tables is left out."""

        def shows(block: Block) -> bool:
            if isinstance(block, Table):
                return len(block.rows) > 0
            return block.kind == "picture" or is_pending(block)

        def is_pending(block: Block) -> bool:
            return isinstance(block, Text) and block.style == "pending"

        waiting = [x for section in sections for x in section.blocks if is_pending(x)]
        return Page(
            kicker,
            title,
            [*lead, *not_current(self.answers), *[INFERRED] * self.inferred],
            [section for section in sections if any(map(shows, section.blocks))],
            closing=list(left_out(self.answers, sections)),
            period=span(self.period) if self.period.start else "",
            steps=self.steps,
            pending=len(waiting) + sum(answer.pending for answer in self.answers.values()),
        )


_FAILURES = {
    errors.ServerDownError: (503, "The database is stopped", "Start it, and reload this page."),
    errors.DatabaseError: (503, "The database cannot be used", None),
    errors.BusyError: (
        503,
        "This world is being changed",
        "This page reloads when the job has finished.",
    ),
    errors.UsageError: (400, "This address is not valid", None),
    errors.NoDataError: (404, "Nothing to show", None),
    errors.GuildgraphError: (500, "Nothing to show", None),
}


def failure(error: errors.GuildgraphError) -> tuple[Page, int]:
    """The error's own message with the command that helps, and the status of the reply."""
    status, title, advice = next(x for kind, x in _FAILURES.items() if isinstance(error, kind))
    said = [Text(x) for x in (str(error).replace("`", ""), advice) if x]
    busy = isinstance(error, errors.BusyError)
    return Page("guildgraph", title, said, takes_period=False, pending=busy), status


def empty_period(error: errors.GuildgraphError, nearest: Period) -> Page:
    steps = {f"The nearest week with data: {span(nearest)}": nearest, "All time": Period()}
    return Page("guildgraph", "No data in this period", [Text(str(error))], steps=steps)


def refusal(title: str, advice: str) -> Page:
    return Page("guildgraph", title, [missing(advice)], takes_period=False)
