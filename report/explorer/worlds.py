"""The list of worlds, a world's own page, and search."""

from dataclasses import replace

import pandas as pd

from ...model.roles import columns
from ...model.words import counted, listed
from ..answers import lay_out, teams_first
from ..blocks import Block, Facts, Section, Text, missing, note
from ..columns import table_of
from ..sections.guilds import guilds
from ..tables import Column, records
from .page import Page, PageData, Tables

_FOUND = columns(guild="guild", player="player", team="team", guilds="guilds", players="line_up")


def worlds(rows: pd.DataFrame) -> Page:
    table = table_of("worlds", "", rows, {}, limit=200)
    named = {**table.columns, "world": Column("World", "world")}
    blocks: list[Block] = [replace(table, columns=named)]
    if rows.empty:
        blocks = [
            missing("The database is empty. To load your own trace, run", "run FILE"),
            missing("To try a simulated world, run", "demo"),
        ]
    return Page("guildgraph", "Worlds", blocks, takes_period=False)


def world(name: str, read: PageData) -> Page:
    """`read` lacks the lists of guilds and communities until they have been read."""
    found, (known,) = teams_first(lay_out(read.answers)), records(read.tables["sizes"])
    sizes = {f"{kind.capitalize()} ever seen": size for kind, size in known.items()}
    if teams := read.answers["teams"].result:
        sizes["Standing teams"] = len(teams["teams"])
    lead: list[Block] = [Facts({label: f"{size:,}" for label, size in sizes.items() if size})]
    lists = [Section("largest", "Guilds and communities", [Text("the lists.", style="pending")])]
    if "guilds" in read.tables:
        said = "Players who play mostly with each other, in the last window that was detected."
        without = "" if known["guilds"] else "guilds"
        communities = read.table("communities", by="players", without=without, limit=10), note(said)
        lists = [guilds(read.tables["guilds"]), Section("communities", "Communities", communities)]
    if not read.activities:
        lead.append(missing("Nobody has played together here yet. To add play, run", "run FILE"))
    kicker = f"World of {listed(read.activities)}" if read.activities else "World"
    return read.page(kicker, name, lead, [*found[:3], *lists, *found[3:]])


def search(text: str, found: Tables) -> Page:
    tables = {x: table_of(f"{x}s", "", rows, _FOUND, limit=20) for x, rows in found.items()}
    sections = [Section(x, f"{x.capitalize()}s", [tables[x]]) for x in found if len(found[x])]
    count = sum(map(len, found.values()))
    said = f"Found {counted(count, 'name')}." if count else "No guild, player or team is named so."
    return Page("Search", text, [note(said)], sections, takes_period=False)
