"""`guildgraph forecast`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import api
from .option_sets import Arguments, Command, option_set, takes
from .options import Format, Output, group
from .output import ROWS, show
from .status import notice

if TYPE_CHECKING:
    from ..api import Forecast

app = group("Look ahead, with models learnt from the world's own history.")

AllRows = Annotated[
    bool, typer.Option("--all", help=f"Do not cut a table at {ROWS} rows, as CSV never is.")
]


def _forecasting(
    horizon: Annotated[
        str, typer.Option(metavar="LENGTH", help="How far ahead, such as 3d or 2w.")
    ] = "7d",
    end: Annotated[
        str | None,
        typer.Option("--to", metavar="TIME", help="Forecast from here, using only earlier data."),
    ] = None,
    backtest: Annotated[
        bool, typer.Option("--backtest", help="Print how it did on earlier days. Stores nothing.")
    ] = False,
    features: Annotated[
        bool,
        typer.Option("--features", help="Print the models' inputs and labels. Stores nothing."),
    ] = False,
    dictionary: Annotated[
        bool, typer.Option("--dictionary", help="Print what each column of --features holds.")
    ] = False,
    output: Output = Format.TABLE,
) -> Command:
    """A function that makes a forecast with these options, and prints the table that they pick."""
    if backtest and (features or dictionary):
        raise typer.BadParameter("Give either --backtest or --features.")

    def forecast(call: Callable[..., "Forecast"], cut: bool, **given: Any) -> None:
        if backtest or features or dictionary:
            given["store"] = bool(given["store"])
        found = call(horizon=horizon, end=end, **given)
        if backtest:
            show(found.backtest, output)
        elif features or dictionary:
            show(found.dictionary() if dictionary else found.features(), output)
        elif output is Format.TABLE:
            _show_briefly(found, cut)
        else:
            show(found.table, output)
        notice(f"Forecast from {found.at:%Y-%m-%dT%H:%M:%SZ}.")
        for sentence in found.summary:
            notice(sentence)

    return forecast


def _command(command: Command) -> Command:
    shared = takes("world seed store pseudonyms")
    return app.command()(shared(option_set("forecast", _forecasting)(command)))


@_command
def leavers(
    forecast: Command,
    shared: Arguments,
    value: Annotated[
        str | None,
        typer.Option(metavar="ATTRIBUTE", help="What is at stake. [default: last week's play]"),
    ] = None,
    all_rows: AllRows = False,
) -> None:
    """Give each player's chances of leaving their guild and of no longer playing.

    Example: guildgraph forecast leavers --horizon 14d --format csv > leavers.csv
    """
    forecast(api.forecast_leavers, cut=not all_rows, value=value, **shared)


@_command
def guilds(forecast: Command, shared: Arguments, all_rows: AllRows = False) -> None:
    """Give each guild's health, and its chance of losing half its members.

    Example: guildgraph forecast guilds --backtest
    """
    forecast(api.forecast_guilds, cut=not all_rows, **shared)


@_command
def recommend(
    forecast: Command,
    shared: Arguments,
    players: Annotated[
        list[str] | None,
        typer.Option("--player", metavar="ID", help="Only this player. Repeat for several."),
    ] = None,
    everyone: Annotated[
        bool, typer.Option("--all", help="Every player, however well their guild fits.")
    ] = False,
    top: Annotated[int, typer.Option(metavar="N", help="Guilds for each player.")] = 3,
    max_size: Annotated[
        int | None, typer.Option(metavar="N", help="Only guilds with at most so many members.")
    ] = None,
    seats: Annotated[
        int | None, typer.Option(metavar="N", help="A full guild's size. [default: as observed]")
    ] = None,
) -> None:
    """Rank guilds for the active players who have none, or are closer to another than their own.

    Example: guildgraph forecast recommend --max-size 50 --format csv > matches.csv
    """
    call = partial(api.recommend_guilds, players=players, everyone=everyone, top=top)
    forecast(call, cut=False, max_size=max_size, seats=seats, **shared)


def _show_briefly(found: "Forecast", cut: bool) -> None:
    """The summary names the model, and one column of reasons is all that a line holds."""
    wordy = ["model", "leave_model", "quit_model", "leave_reasons", "world", "at"]
    rows = found.table.drop(columns=wordy, errors="ignore")
    last = rows.columns.intersection(["quit_reasons"])
    rows = rows[[*rows.columns.drop(last), *last]]
    show(rows.head(ROWS) if cut else rows)
    if cut and len(rows) > ROWS:
        notice(f"These are the first {ROWS} of {len(rows):,} rows. See all with --all.")
