"""The `guildgraph analyze` commands that answer questions about named guilds and players."""

import textwrap
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from .. import api
from ..model.headlines import FIRST_SEEN, NOTHING, guild_name, headline
from ..model.words import counted, percent
from .options import QUESTION, Group, option
from .output import ROWS, Format, printable, say, say_if_cut, show

if TYPE_CHECKING:
    import pandas as pd

app = Group("Questions about named guilds and players.")

Row = Mapping[Any, Any]

_NAMES = 8
_WIDTH = 100


@app.add("activities world end store pseudonyms")
def changes(output: Format, **options: Any) -> None:
    """What changed in the last week: players, newcomers, moves, relations and guilds.

    Example: guildgraph analyze changes --to 2009-12-15
    """
    found = api.changes(**options)
    if output is Format.TABLE:
        for _, topic in found.groupby("topic", sort=False):
            show_findings(topic, lambda row: str(row["finding"]), rows=5)
    else:
        show(found, output)


@app.add(QUESTION)
def relations(output: Format, **options: Any) -> None:
    """Which guilds are at war, which farms which, and which are partners.

    Without --from it covers the last four weeks.

    Example: guildgraph analyze relations --from 2009-12-08 --to 2009-12-15
    """
    found = api.relations(**options)
    if output is Format.TABLE and len(found):
        for _, kind in found.groupby("relation", sort=False):
            show_findings(kind, relation_heading, rows=ROWS // 2)
    else:
        show_findings(found, relation_heading, output)


@app.add("world start end store pseudonyms")
def moves(output: Format, **options: Any) -> None:
    """Guilds that merged, split, were poached from, were renamed or collapsed, and who went.

    Example: guildgraph analyze moves --format csv
    """
    found = api.moves(**options)
    if output is Format.TABLE:
        found = found.sort_values("players", ascending=False, kind="stable")
    show_findings(found, move_heading, output)


@app.add(QUESTION)
def leaders(
    output: Format, top: int = option("--top N", "Members of each guild.", 3), **options: Any
) -> None:
    """Who holds each guild together, and who might follow if they left.

    Without --from it covers the last four weeks.

    Example: guildgraph analyze leaders --top 1
    """
    show_findings(api.leaders(top=top, **options), leader_heading, output)


@app.add(QUESTION)
def feeders(output: Format, **options: Any) -> None:
    """Accounts that mostly give to one other account: leads to review, not verdicts.

    Without --from it covers the last four weeks.

    Example: guildgraph analyze feeders --activity trades
    """

    def heading(row: Row) -> str:
        ring = f" (ring {row['ring']}, of {row['ring_size']} accounts)" if row["ring"] else ""
        return f"{row['player']} gives mostly to {row['recipient']}{ring}."

    show_findings(api.feeders(**options), heading, output)


@app.add(QUESTION)
def newcomers(
    output: Format,
    by: Literal["player", "company", "guild"] | None = option(
        "--by", "Print only this table. [default for CSV and JSON: player]"
    ),
    **options: Any,
) -> None:
    """Newcomers who have found nobody, how company goes with staying, and who keeps theirs.

    Example: guildgraph analyze newcomers --by guild
    """
    found = api.newcomers(**options)
    tables = {"player": found.players, "company": found.by_company, "guild": found.by_guild}
    if by or output is not Format.TABLE:
        show(tables[by or "player"], output)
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
        show_findings(alone, lambda row: str(row["player"]), rows=5)
    if found.by_company.empty:
        say("None arrived early enough to tell whether they stayed, which takes ten days.")
    for name in ("company", "guild"):
        if len(tables[name]):
            say(f"Staying, by {name}:")
            show_findings(tables[name].rename(columns={name: "who"}), _stayed, rows=5)


def show_findings(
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
    say_if_cut(len(table), rows)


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
