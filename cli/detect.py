"""`guildgraph detect`."""

from typing import TYPE_CHECKING, Annotated

import typer

from .. import api
from .option_sets import Arguments, takes, takes_tracking
from .options import Format, Output, Worlds, pairs, project_world
from .output import show

if TYPE_CHECKING:
    import pandas as pd


@takes("activities start end jobs scheduler")
@takes_tracking
def detect(
    tracking: Arguments,
    shared: Arguments,
    together: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="Detect these activities as one, called NAME."),
    ] = None,
    defaults: Annotated[
        bool, typer.Option("--defaults", help="Do not keep the last run's other options.")
    ] = False,
    worlds: Worlds = None,
    all_worlds: Annotated[bool, typer.Option("--all-worlds", help="Cover every world.")] = False,
    output: Output = Format.TABLE,
) -> None:
    """Find communities in each window, and store their history.

    Options that are left out stay as they were last time, and it continues where it stopped. It
    prints the figures of each activity's last window.

    Example: guildgraph detect --activity raid --window 14d --step 7d
    """
    if all_worlds and worlds:
        raise typer.BadParameter("Give either --world or --all-worlds.")
    found = api.detect(
        world=None if all_worlds else worlds or project_world() or "default",
        together=pairs(together, "--together"),
        defaults=defaults,
        **shared,
        **tracking,
    )
    show_detection(found, output)


def show_detection(found: "pd.DataFrame", output: Format) -> None:
    if output is Format.TABLE:
        found = found.drop(columns=["method", "window_start"])
    show(found, output)
