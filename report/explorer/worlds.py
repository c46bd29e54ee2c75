"""The list of worlds, a world's own page, and search."""

from collections.abc import Mapping

import pandas as pd

from ...model.results import Status, Statuses
from ...model.time import Period
from ...model.words import counted, listed, span
from ..blocks import Block, Facts, Section, Text, missing, not_current, note
from ..sections import changes, forecast, guilds
from ..tables import ACTIVITY, EVIDENCE, GUILD, PLAYER, PLAYERS, Column, Table
from .page import Page, Tables
from .profiles import TEAMS

_WORLDS = {
    "world": Column("World", "world"),
    "players": PLAYERS,
    "guilds": Column("Guilds", "count"),
    "activities": Column("Activities"),
    "state": Column("State"),
}
_COMMUNITIES = {
    "community": Column("Community", "community"),
    "activity": ACTIVITY,
    "players": PLAYERS,
    "main_guild": Column("Largest guild", "guild"),
    "main_share": Column("Its share of all players in it", "bar"),
}
_TEAMS = {**TEAMS, "guilds": Column("Guilds of its core", "guild")}
_ALONE = {"player": PLAYER, "last_active": Column("Last active", "day"), "evidence": EVIDENCE}
_FOUND = {"guild": GUILD, "player": PLAYER, "team": TEAMS["team"]}
_PENDING = Text(
    "This is being worked out from the ties, and appears when it is ready.", style="pending"
)


def worlds(table: pd.DataFrame) -> Page:
    blocks: list[Block] = [Table("worlds", "", table, _WORLDS, None)]
    if table.empty:
        blocks = [
            missing("The database is empty. To load your own trace, run", "run FILE"),
            missing("To try a simulated world, run", "demo"),
        ]
    return Page("guildgraph", "Worlds", blocks, takes_period=False)


def world(
    name: str,
    period: Period,
    stored: tuple[Tables, Mapping[str, forecast.Stored], Statuses] | None,
    findings: tuple[Tables, Period] | None,
) -> Page:
    """Either part is None until it has been read."""
    found, week = findings or ({}, period)
    sections = [
        changes.changes(found.get("changes"), week)
        if findings
        else Section(changes.NAME, changes.TITLE, [_PENDING])
    ]
    lead: list[Block] = []
    if stored is None:
        sections.append(Section(forecast.NAME, forecast.TITLE, [_PENDING]))
    else:
        tables, forecasts, statuses = stored
        sizes = tables["sizes"].iloc[0]
        counts = {"Guilds": "guilds", "Standing teams": "teams", "Communities": "communities"}
        facts = {label: f"{len(tables[table]):,}" for label, table in counts.items()}
        lead = [Facts({"Players ever seen": f"{sizes['players']:,}", **facts})]
        if activities := tables["activities"]["activity"].tolist():
            lead.append(note(f"Activities: {listed(activities)}."))
        else:
            lead.append(
                missing("Nobody has played together here yet. To add play, run", "run FILE")
            )
        sections += [
            _attention(forecast.forecast(forecasts, statuses), tables["teams"], found),
            guilds.guilds(tables["guilds"]),
        ]
    if "relations" in found:
        sections.append(guilds.relations(found["relations"]))
    if "moves" in found:
        sections.append(guilds.moves(found["moves"]))
    if stored:
        if tables["activities"]["has_sessions"].any():
            sections.append(_teams(tables["teams"], statuses["teams"]))
        sections.append(_communities(tables["communities"], statuses["communities"]))
    return Page(f"World · {span(period)}" if period.start else "World", name, lead, sections)


def search(text: str, found: Tables) -> Page:
    sections = [
        Section(kind, f"{kind.capitalize()}s", [_found(kind, rows)])
        for kind, rows in found.items()
        if len(rows)
    ]
    count = sum(map(len, found.values()))
    said = f"Found {counted(count, 'name')}." if count else "No guild, player or team is named so."
    return Page("Search", text, [note(said)], sections, takes_period=False)


def _found(kind: str, rows: pd.DataFrame) -> Table:
    columns = _TEAMS if kind == "team" else {kind: _FOUND[kind]}
    return Table(f"{kind}s", "", rows, columns, 20)


def _attention(forecasts: Section, teams: pd.DataFrame, found: Tables) -> Section:
    fading = teams[teams["fading"].astype(bool)].sort_values(
        "sessions", ascending=False, kind="stable"
    )
    blocks = [
        *forecasts.blocks,
        Table("fading-teams", "Teams that are fading", fading, _TEAMS, 5),
    ]
    if "newcomers" in found:
        alone = found["newcomers"][found["newcomers"]["alone"]]
        caption = "Newcomers of the last two weeks who have found nobody"
        blocks.append(Table("newcomers", caption, alone, _ALONE, 5))
    return Section(forecast.NAME, forecast.TITLE, blocks)


def _teams(table: pd.DataFrame, status: Status) -> Section:
    busiest = table.sort_values("sessions", ascending=False, kind="stable")
    found = Table("teams", "", busiest, _TEAMS)
    return Section("teams", "Standing teams", _with_state(found, status))


def _communities(table: pd.DataFrame, status: Status) -> Section:
    largest = table.sort_values("players", ascending=False, kind="stable")
    blocks = _with_state(Table("communities", "", largest, _COMMUNITIES), status)
    said = note("Players who play mostly with each other, in the last window that was detected.")
    return Section("communities", "Communities", [*blocks, said])


def _with_state(table: Table, status: Status) -> list[Block]:
    none = table.rows.empty and status.state != "missing"
    return [note("None were found for this time.") if none else table, *not_current(status)]
