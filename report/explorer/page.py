"""What every page of the explorer has, and the pages that only say what to do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from ...model.errors import BusyError, DatabaseError, GuildgraphError, ServerDownError, UsageError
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

    @property
    def blocks(self) -> Iterator[Block]:
        yield from self.lead
        for section in self.sections:
            yield from section.blocks

    def table(self, name: str) -> Table | None:
        return next((x for x in self.blocks if isinstance(x, Table) and x.name == name), None)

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
class Reading:
    """All that a page of one world is made from."""

    tables: Tables
    roles: Columns
    answers: Answers
    period: Period
    steps: Mapping[str, Period]
    activities: Sequence[str]
    inferred: bool

    def about(self, kind: str, name: object) -> "Reading":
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


def failure(error: GuildgraphError) -> Page:
    """The error's own message, and the command that helps."""
    said = Text(str(error).replace("`", ""))
    busy = isinstance(error, BusyError)
    match error:
        case ServerDownError():
            title, advice = "The database is stopped", [Text("Start it, and reload this page.")]
        case DatabaseError():
            title, advice = "The database cannot be used", []
        case BusyError():
            title = "This world is being changed"
            advice = [Text("This page reloads when the job has finished.")]
        case UsageError():
            title, advice = "This address is not valid", []
        case _:
            title, advice = "Nothing to show", []
    return Page("guildgraph", title, [said, *advice], takes_period=False, pending=busy)


def empty_period(error: GuildgraphError, nearest: Period) -> Page:
    steps = {f"The nearest week with data: {span(nearest)}": nearest, "All time": Period()}
    return Page("guildgraph", "No data in this period", [Text(str(error))], steps=steps)


def refusal(title: str, advice: str) -> Page:
    return Page("guildgraph", title, [missing(advice)], takes_period=False)
