"""The `guildgraph analyze` commands that answer questions about named guilds and players."""

import textwrap
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import api
from ..model.headlines import FIRST_SEEN, NOTHING, guild_name, headline
from ..model.words import counted, percent
from .options import Activities, End, Format, Output, Pseudonyms, Start, Store, World, group
from .output import printable, say, show
from .scope import Scope, asks_of_a_period

if TYPE_CHECKING:
    import pandas as pd

app = group("Questions about named guilds and players.")

Row = Mapping[Any, Any]

ROWS = 20
_NAMES = 8
_WIDTH = 100


class By(StrEnum):
    PLAYER = "player"
    COMPANY = "company"
    GUILD = "guild"


@app.command()
def changes(
    activities: Activities = None,
    world: World = "default",
    end: End = None,
    store: Store = None,
    pseudonyms: Pseudonyms = False,
    output: Output = Format.TABLE,
) -> None:
    """What changed in the last week: players, newcomers, moves, relations and guilds.

    Example: guildgraph analyze changes --to 2009-12-15
    """
    found = api.changes(
        activities=activities, world=world, end=end, store=store, pseudonyms=pseudonyms
    )
    if output is Format.TABLE:
        for _, topic in found.groupby("topic", sort=False):
            explain(topic, lambda row: str(row["finding"]), rows=5)
    else:
        show(found, output)


@app.command()
@asks_of_a_period
def relations(question: Scope, output: Output = Format.TABLE) -> None:
    """Which guilds are at war, which farms which, and which are partners.

    Without --from it covers the last four weeks.

    Example: guildgraph analyze relations --from 2009-12-08 --to 2009-12-15
    """
    found = api.relations(**question)
    if output is Format.TABLE and len(found):
        for _, kind in found.groupby("relation", sort=False):
            explain(kind, relation_heading, rows=ROWS // 2)
    else:
        explain(found, relation_heading, output)


@app.command()
def moves(
    world: World = "default",
    start: Start = None,
    end: End = None,
    store: Store = None,
    pseudonyms: Pseudonyms = False,
    output: Output = Format.TABLE,
) -> None:
    """Guilds that merged, split, were poached from, were renamed or collapsed, and who went.

    Example: guildgraph analyze moves --format csv
    """
    found = api.moves(world=world, start=start, end=end, store=store, pseudonyms=pseudonyms)
    if output is Format.TABLE:
        found = found.sort_values("players", ascending=False, kind="stable")
    explain(found, move_heading, output)


@app.command()
@asks_of_a_period
def leaders(
    question: Scope,
    top: Annotated[int, typer.Option(metavar="N", help="Members of each guild.")] = 3,
    output: Output = Format.TABLE,
) -> None:
    """Who holds each guild together, and who might follow if they left.

    Without --from it covers the last four weeks.

    Example: guildgraph analyze leaders --top 1
    """
    explain(api.leaders(top=top, **question), leader_heading, output)


@app.command()
@asks_of_a_period
def feeders(question: Scope, output: Output = Format.TABLE) -> None:
    """Accounts that mostly give to one other account: leads to review, not verdicts.

    Without --from it covers the last four weeks.

    Example: guildgraph analyze feeders --activity trades
    """

    def heading(row: Row) -> str:
        ring = f" (ring {row['ring']}, of {row['ring_size']} accounts)" if row["ring"] else ""
        return f"{row['player']} gives mostly to {row['recipient']}{ring}."

    explain(api.feeders(**question), heading, output)


@app.command()
@asks_of_a_period
def newcomers(
    question: Scope,
    by: Annotated[
        By | None, typer.Option(help="Print only this table. [default for CSV and JSON: player]")
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """Newcomers who have found nobody, how company goes with staying, and who keeps theirs.

    Example: guildgraph analyze newcomers --by guild
    """
    found = api.newcomers(**question)
    tables = {By.PLAYER: found.players, By.COMPANY: found.by_company, By.GUILD: found.by_guild}
    if by or output is not Format.TABLE:
        show(tables[by or By.PLAYER], output)
        return
    unsure = found.players["basis"] == FIRST_SEEN
    if unsure.any():
        say(
            f"{counted(unsure.sum(), 'player')} first seen may be new, or back after a break. "
            "To tell them apart, load an attribute `created` with `guildgraph load players`."
        )
    alone = found.players[found.players["alone"] & ~unsure]
    if not (len(unsure) and unsure.all()):
        say(f"Of {counted((~unsure).sum(), 'newcomer')}, {len(alone):,} found nobody so far.")
    if len(alone):
        explain(alone, lambda row: str(row["player"]), rows=5)
    if found.by_company.empty:
        say("None arrived early enough to tell whether they stayed, which takes ten days.")
    for name in (By.COMPANY, By.GUILD):
        if len(tables[name]):
            say(f"Staying, by {name}:")
            explain(tables[name].rename(columns={name: "who"}), _stayed, rows=5)


def explain(
    table: "pd.DataFrame",
    heading: Callable[[Row], str],
    output: Format = Format.TABLE,
    rows: int = ROWS,
) -> None:
    """For people, each row is a heading with its evidence below."""
    if output is not Format.TABLE:
        show(table, output)
        return
    first = table.head(rows)
    for row in first.astype(object).where(first.notna(), None).to_dict("records"):
        say(heading(row))
        evidence = printable(row.get("evidence") or row["reasons"])
        print(textwrap.fill(evidence, _WIDTH, initial_indent="  ", subsequent_indent="  "))
    if table.empty:
        say(NOTHING)
    if len(table) > rows:
        say(f"... of {len(table):,}. With --format csv, all are listed.")
    say("")


def relation_heading(row: Row) -> str:
    since = f"since {row['since']:%Y-%m-%d}" if row["since"] else None
    change = f"last week: {row['change']}" if row["change"] else None
    notes = "; ".join(filter(None, [since, change]))
    return _sentence(row, "relation") + (f" ({notes})." if notes else ".")


def move_heading(row: Row) -> str:
    first = f" First to go: {_names(row['first_movers'])}." if row["first_movers"] else ""
    return f"{row['at']:%Y-%m-%d}: {_sentence(row, 'event')}.{first}"


def leader_heading(row: Row) -> str:
    follow = f" Likeliest to follow: {_names(row['followers'])}." if row["followers"] else ""
    return f"{row['player']} is number {row['rank']} in {guild_name(row['guild'])}.{follow}"


def _stayed(row: Row) -> str:
    return f"{row['who']}: {percent(row['share'])} stayed."


def _sentence(row: Row, column: str) -> str:
    return headline(row[column], row["guild"], row["other"], row.get("players", 0))


def _names(players: list[str]) -> str:
    more = f" and {len(players) - _NAMES:,} more" if len(players) > _NAMES else ""
    return ", ".join(players[:_NAMES]) + more
