"""`guildgraph forecast`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import typer

from .. import api
from .options import Group, flag, option
from .output import ROWS, Format, show
from .status import notice

if TYPE_CHECKING:
    from ..api import Forecast

app = Group("Look ahead, with models learnt from the world's own history.")

_ALL_ROWS = flag("--all", f"Do not cut a table at {ROWS} rows, as CSV never is.")
_SHARED = "world seed store pseudonyms"


def _forecast_options(
    horizon: str = option("--horizon LENGTH", "How far ahead, such as 3d or 2w.", "7d"),
    end: str | None = option("--to TIME", "Forecast from here, using only earlier data."),
    backtest: bool = flag("--backtest", "Print how it did on earlier days. Stores nothing."),
    features: bool = flag("--features", "Print the models' inputs and labels. Stores nothing."),
    dictionary: bool = flag("--dictionary", "Print what each column of --features holds."),
) -> None: ...


def _recommend_options(
    players: list[str] | None = option("--player ID", "Only this player. Repeat for several."),
    everyone: bool = flag("--all", "Every player, however well their guild fits."),
    top: int = option("--top N", "Guilds for each player.", 3),
    max_size: int | None = option("--max-size N", "Only guilds with at most so many members."),
    seats: int | None = option("--seats N", "A full guild's size. [default: as observed]"),
) -> None: ...


@app.add(_forecast_options, _SHARED)
def leavers(
    output: Format,
    value: str | None = option(
        "--value ATTRIBUTE", "What is at stake. [default: last week's play]"
    ),
    all_rows: bool = _ALL_ROWS,
    **options: Any,
) -> None:
    """Give each player's chances of leaving their guild and of no longer playing.

    Example: guildgraph forecast leavers --horizon 14d --format csv > leavers.csv
    """
    _forecast(api.forecast_leavers, output, cut=not all_rows, value=value, **options)


@app.add(_forecast_options, _SHARED)
def guilds(output: Format, all_rows: bool = _ALL_ROWS, **options: Any) -> None:
    """Give each guild's health, and its chance of losing half its members.

    Example: guildgraph forecast guilds --backtest
    """
    _forecast(api.forecast_guilds, output, cut=not all_rows, **options)


@app.add(_recommend_options, _forecast_options, _SHARED)
def recommend(output: Format, **options: Any) -> None:
    """Rank guilds for the active players who have none, or are closer to another than their own.

    Example: guildgraph forecast recommend --max-size 50 --format csv > matches.csv
    """
    _forecast(api.recommend_guilds, output, cut=False, **options)


def _forecast(call: Callable[..., "Forecast"], output: Format, cut: bool, **options: Any) -> None:
    """Make a forecast, and print the table that the options pick."""
    backtest, features = options.pop("backtest", False), options.pop("features", False)
    dictionary = options.pop("dictionary", False)
    if backtest and (features or dictionary):
        raise typer.BadParameter("Give either --backtest or --features.")
    if backtest or features or dictionary:
        options.setdefault("store", False)
    found = call(**options)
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


def _show_briefly(found: "Forecast", cut: bool) -> None:
    """The summary names the model, and one column of reasons is all that a line holds."""
    wordy = ["model", "leave_model", "quit_model", "leave_reasons", "world", "at"]
    rows = found.table.drop(columns=wordy, errors="ignore")
    last = rows.columns.intersection(["quit_reasons"])
    rows = rows[[*rows.columns.drop(last), *last]]
    show(rows.head(ROWS) if cut else rows)
    if cut and len(rows) > ROWS:
        notice(f"These are the first {ROWS} of {len(rows):,} rows. See all with --all.")
