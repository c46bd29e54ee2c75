"""`guildgraph forecast`."""

from typing import TYPE_CHECKING, Annotated

import typer

from .. import api
from .option_sets import option_set
from .options import Format, Output, Pseudonyms, Seed, Store, World, group
from .output import show
from .scope import Scope
from .status import notice

if TYPE_CHECKING:
    from ..api import Forecast

app = group("Look ahead, with models learnt from the world's own history.")

_TABLE_ROWS = 20

Horizon = Annotated[str, typer.Option(metavar="LENGTH", help="How far ahead, such as 3d or 2w.")]
Moment = Annotated[
    str | None,
    typer.Option("--to", metavar="TIME", help="Forecast from here, using only earlier data."),
]
Backtest = Annotated[
    bool, typer.Option("--backtest", help="Print how it did on earlier days. Stores nothing.")
]
Features = Annotated[
    bool, typer.Option("--features", help="Print the models' inputs and labels. Stores nothing.")
]
Dictionary = Annotated[
    bool, typer.Option("--dictionary", help="Print what each column of --features holds.")
]
AllRows = Annotated[
    bool, typer.Option("--all", help=f"Do not cut a table at {_TABLE_ROWS} rows, as CSV never is.")
]


class _Options:
    def __init__(
        self,
        horizon: Horizon = "7d",
        end: Moment = None,
        backtest: Backtest = False,
        features: Features = False,
        dictionary: Dictionary = False,
        world: World = "default",
        seed: Seed = 0,
        store: Store = None,
        pseudonyms: Pseudonyms = False,
        output: Output = Format.TABLE,
    ) -> None:
        self.dictionary, features = dictionary, features or dictionary
        if backtest and features:
            raise typer.BadParameter("Give either --backtest or --features.")
        self.backtest, self.features, self.output = backtest, features, output
        self.shared: Scope = {"world": world, "horizon": horizon, "end": end, "seed": seed}
        self.shared |= {
            "store": bool(store) if backtest or features else store,
            "pseudonyms": pseudonyms,
        }


_takes_options = option_set("asked", _Options)


@app.command()
@_takes_options
def leavers(
    asked: _Options,
    value: Annotated[
        str | None,
        typer.Option(metavar="ATTRIBUTE", help="What is at stake. [default: last week's play]"),
    ] = None,
    all_rows: AllRows = False,
) -> None:
    """Give each player's chances of leaving their guild and of no longer playing.

    Example: guildgraph forecast leavers --horizon 14d --format csv > leavers.csv
    """
    _print(api.forecast_leavers(value=value, **asked.shared), asked, cut=not all_rows)


@app.command()
@_takes_options
def guilds(asked: _Options, all_rows: AllRows = False) -> None:
    """Give each guild's health, and its chance of losing half its members.

    Example: guildgraph forecast guilds --backtest
    """
    _print(api.forecast_guilds(**asked.shared), asked, cut=not all_rows)


@app.command()
@_takes_options
def recommend(
    asked: _Options,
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
    found = api.recommend_guilds(
        players=players, everyone=everyone, top=top, max_size=max_size, seats=seats, **asked.shared
    )
    _print(found, asked, cut=False)


def _print(found: "Forecast", asked: _Options, *, cut: bool) -> None:
    backtest, features, output = asked.backtest, asked.features, asked.output
    if asked.dictionary:
        show(found.dictionary(), output)
    elif backtest or features:
        show(found.backtest if backtest else found.features(), output)
    elif output is Format.TABLE:
        # The summary below names the model, and one column of reasons is all that a line holds.
        wordy = ["model", "leave_model", "quit_model", "leave_reasons", "world", "at"]
        rows = found.table.drop(columns=wordy, errors="ignore")
        last = rows.columns.intersection(["quit_reasons"])
        rows = rows[[*rows.columns.drop(last), *last]]
        show(rows.head(_TABLE_ROWS) if cut else rows)
        if cut and len(rows) > _TABLE_ROWS:
            notice(f"These are the first {_TABLE_ROWS} of {len(rows):,} rows. See all with --all.")
    else:
        show(found.table, output)
    notice(f"Forecast from {found.at:%Y-%m-%dT%H:%M:%SZ}.")
    for sentence in found.summary:
        notice(sentence)
