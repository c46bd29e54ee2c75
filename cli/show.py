"""`guildgraph show`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import api
from ..model.errors import UsageError
from .guilds import leader_heading, move_heading, relation_heading, show_findings
from .options import Group, option
from .output import ROWS, Format, say, say_if_cut, show

if TYPE_CHECKING:
    import pandas as pd

app = Group("All that is known of one guild or player.")

Id = Annotated[str, typer.Argument(metavar="ID")]

_PART = option("--part NAME", "Print only this table, such as contacts.")
_HEADINGS = {"relations": relation_heading, "moves": move_heading, "leaders": leader_heading}


@app.add("world start end pseudonyms")
def guild(name: Id, output: Format, part: str | None = _PART, **options: Any) -> None:
    """A guild's members, leaders, teams, contacts, relations, history and forecast.

    Example: guildgraph show guild "Ashen Moths" --part members --out members.csv
    """
    _print(api.guild(name, **options), part, output)


@app.add("world start end pseudonyms")
def player(name: Id, output: Format, part: str | None = _PART, **options: Any) -> None:
    """A player's guilds, teams, contacts, moves and forecasts.

    Example: guildgraph show player p017
    """
    _print(api.player(name, **options), part, output)


def _print(tables: dict[str, "pd.DataFrame"], part: str | None, output: Format) -> None:
    import pandas as pd

    if part:
        if part not in tables:
            raise UsageError(f"--part must be one of {', '.join(tables)}, not {part!r}.")
        show(tables[part], output)
        return
    filled = {name: table for name, table in tables.items() if len(table)}
    if output is not Format.TABLE:
        # As objects, whole numbers stay whole beside the other parts' blanks.
        parts = pd.concat({name: x.astype(object) for name, x in filled.items()}, names=["part"])
        show(parts.reset_index("part").reset_index(drop=True).convert_dtypes(), output)
        return
    for name, table in filled.items():
        say(name.capitalize())
        if name in _HEADINGS:
            show_findings(table, _HEADINGS[name])
            continue
        show(table.head(ROWS).dropna(axis="columns", how="all"))
        say_if_cut(len(table), flag=f"--part {name}")
