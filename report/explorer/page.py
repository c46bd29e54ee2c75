"""What every page of the explorer has, and the pages that only say what to do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ...model.errors import BusyError, DatabaseError, GuildgraphError, ServerDownError, UsageError
from ..blocks import Block, Section, Text, missing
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

    @property
    def blocks(self) -> Iterator[Block]:
        yield from self.lead
        for section in self.sections:
            yield from section.blocks

    @property
    def pending(self) -> bool:
        return any(isinstance(block, Text) and block.style == "pending" for block in self.blocks)

    def table(self, name: str) -> Table | None:
        return next((x for x in self.blocks if isinstance(x, Table) and x.name == name), None)

    def only(self, table: Table, first: int) -> "Page":
        """One of its tables by itself, from this row on."""
        rows = replace(table, first=first, limit=_ROWS_A_PAGE)
        return Page(self.title, table.name.replace("-", " ").capitalize(), [rows])


def failure(error: GuildgraphError) -> Page:
    """The error's own message, and the command that helps."""
    said = Text(str(error).replace("`", ""))
    match error:
        case ServerDownError():
            title, advice = "The database is stopped", [Text("Start it, and reload this page.")]
        case DatabaseError():
            title, advice = "The database cannot be used", []
        case BusyError():
            title = "This world is being changed"
            advice = [Text("This page reloads when the job has finished.", style="pending")]
        case UsageError():
            title, advice = "This address is not valid", []
        case _:
            title, advice = "Nothing to show", []
    return Page("guildgraph", title, [said, *advice], takes_period=False)


def refusal(title: str, advice: str) -> Page:
    return Page("guildgraph", title, [missing(advice)], takes_period=False)
