"""Every analysis's result as a section, or as a word in the line that says why it has none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ..model.results import Result, Status
from ..model.roles import Role
from ..model.words import listed
from .blocks import Block, Finding, Section, Text, note
from .sections.results import VIEWS, View
from .tables import Table

NAMING = {
    "guild": (Role.GUILD, Role.GUILDS),
    "player": (Role.PLAYER, Role.PLAYERS, Role.RANKED_PLAYERS),
    "team": (Role.TEAM,),
}
"""The roles of the columns that name such a thing."""


@dataclass(frozen=True)
class Answer:
    """What a page has of one analysis."""

    status: Status
    command: str = ""
    caution: str | None = None
    result: Result | None = None
    pending: bool = False

    @property
    def view(self) -> View:
        name = self.status.result
        return VIEWS.get(name) or View(name[0].upper() + name[1:])

    def about(self, kind: str, name: object) -> "Answer":
        """Only the rows that name a guild, player or team. A forecast's `summary` holds for all."""
        if not (result := self.result):
            return self

        def naming(key: str, rows: pd.DataFrame) -> pd.DataFrame:
            found = set(rows.index if key == "summary" else ())
            for column, role in result.columns[key].items():
                if role in NAMING[kind] and column in rows:
                    own = rows[column]
                    own = own.explode() if own.dtype == object else own
                    found.update(own.index[own.isin([name])])
            return rows.loc[sorted(found)]

        tables = {key: naming(key, rows) for key, rows in result.tables.items()}
        return replace(self, result=replace(result, tables=tables))


Answers = Mapping[str, Answer]


def lay_out(answers: Answers, *, whole_world: bool = True) -> list[Section]:
    """Those that found something. Findings are of the whole world only."""
    sections = []
    for name, answer in answers.items():
        result = answer.result
        if not (result and any(len(result[key]) for key in result.tables if key != "summary")):
            continue
        parts = list(answer.view.parts(result))
        if not any(isinstance(x, Table) and len(x.rows) for x in parts):
            continue
        blocks: list[Block] = [x for x in parts if not isinstance(x, Finding)]
        given = result.provenance.options
        spelt = {x: ", ".join(map(str, y)) if isinstance(y, list) else y for x, y in given.items()}
        options = "; ".join(f"{x} = {spelt[x]}" for x in spelt if x not in ("start", "at"))
        said = [answer.caution, options and f"With {options}."]
        blocks.append(note(" ".join(filter(None, [*said, "From"])), answer.command))
        findings = [x for x in parts if isinstance(x, Finding) and whole_world]
        period = answer.view.period(result)
        period += " · stale" if answer.status.state == "stale" else ""
        sections.append(Section(name, answer.view.title, blocks, findings, period))
    return sections


def teams_first(sections: Sequence[Section]) -> list[Section]:
    """A world of matches leads with its line-ups, unless it has guilds to speak of."""
    tables = {
        x.name for each in sections for x in each.blocks if isinstance(x, Table) and len(x.rows)
    }
    of_matches = "matches" in tables and not tables & {"relations", "moves"}
    return sorted(sections, key=lambda each: not (of_matches and each.name == "teams"))


def not_current(answers: Answers) -> Iterator[Text]:
    """For the top of a page."""
    if pending := [x.view.title for x in answers.values() if x.pending]:
        yield Text(f"{_names(pending)}.", style="pending")
    ready = [x for x in answers.values() if not x.pending]
    if stale := [x for x in ready if x.status.state == "stale"]:
        said = f"{_names([x.view.title for x in stale])}. {stale[0].status.reason} Run"
        yield Text(said, "update", "stale")
    if missing := [x.view.title for x in ready if x.status.state == "missing"]:
        yield Text(f"{_names(missing)}. Run", "update", "uncomputed")


def left_out(answers: Answers, sections: Sequence[Section]) -> Iterator[Text]:
    """For the end of a page. A section without blocks is one that the data cannot support."""
    shown = {section.name for section in sections}
    if none := [x.view.title for name, x in answers.items() if x.result and name not in shown]:
        yield Text(f"{_names(none)}.", style="none")
    lacking = [x.view.title for x in answers.values() if x.status.state == "unavailable"]
    if lacking := [*lacking, *(x.title for x in sections if not x.blocks)]:
        yield note(f"The data cannot support {_names(lacking)}. For reasons, run", "status")


def _names(titles: Sequence[str]) -> str:
    return listed(title[0].lower() + title[1:] for title in titles)
