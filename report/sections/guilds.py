"""Guilds by name: their sizes, their foes and partners, and who moved between them."""

import pandas as pd

from ..blocks import Block, Section, missing, note
from ..pictures.flows import flows_picture
from ..pictures.relations import relations_picture
from ..tables import EVIDENCE, GUILD, PLAYERS, Column, Table

NO_GUILDS = missing("No guilds are known. To add them, run", "load roster FILE")

RELATIONS = {
    "guild": GUILD,
    "relation": Column("Relation"),
    "other": Column("Other guild", "guild"),
    "since": Column("Since", "day"),
    "change": Column("Last week"),
    "evidence": EVIDENCE,
}
MOVES = {
    "guild": GUILD,
    "event": Column("Event"),
    "other": Column("Went to", "guild"),
    "at": Column("Day", "day"),
    "players": PLAYERS,
    "first_movers": Column("First to go", "player"),
    "evidence": EVIDENCE,
}
_ROWS = 5


def guilds(table: pd.DataFrame) -> Section:
    columns = {
        "guild": GUILD,
        "members": Column("Members", "count"),
        "share": Column("Of all guilds' members", "bar"),
    }
    table = table.assign(share=table["members"] / max(table["members"].sum(), 1))
    blocks: list[Block] = [
        Table("guilds", "", table, columns),
        note("Members are those last known to be in the guild, whether or not they still play."),
    ]
    return Section("guilds", "The largest guilds", blocks if len(table) else [NO_GUILDS])


def relations(table: pd.DataFrame) -> Section:
    blocks: list[Block] = [note("No two guilds deal with each other clearly more than by chance.")]
    if len(table):
        blocks = [
            relations_picture("Wars, farming and partnerships", table),
            Table("relations", "The clearest first", table, RELATIONS, _ROWS),
        ]
    basis = "Without a start to the period, these come from its last four weeks."
    return Section("relations", "Foes and partners", [*blocks, note(basis, "analyze relations")])


def moves(table: pd.DataFrame) -> Section:
    blocks: list[Block] = []
    if len(transfers := table.dropna(subset="other")):
        blocks.append(flows_picture("Players who changed guild together", transfers))
    largest = table.sort_values("players", ascending=False, kind="stable")
    basis = "Players who moved alone are left out." if len(table) else "No group changed guild."
    blocks += [
        Table("moves", "The largest first", largest, MOVES, _ROWS),
        note(basis, "analyze moves"),
    ]
    return Section("moves", "Mergers, splits and other moves", blocks)
