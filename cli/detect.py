"""`guildgraph detect`."""

from typing import TYPE_CHECKING, Any

import typer

from .. import api
from .options import TRACKING, WORLDS, flag, option, pairs, project_world, takes
from .output import Format, show

if TYPE_CHECKING:
    import pandas as pd


@takes(TRACKING, "activities start end jobs scheduler")
def detect(
    output: Format,
    together: list[str] | None = option(
        "--together NAME=A,B", "Detect these activities as one, called NAME."
    ),
    defaults: bool = flag("--defaults", "Do not keep the last run's other options."),
    worlds: list[str] | None = WORLDS,
    all_worlds: bool = flag("--all-worlds", "Cover every world."),
    **options: Any,
) -> None:
    """Find communities in each window, and store their history.

    Options that are left out stay as they were last time, and it continues where it stopped. It
    prints the figures of each activity's last window.

    Example: guildgraph detect --activity raid --window 14d --step 7d
    """
    if all_worlds and worlds:
        raise typer.BadParameter("Give either --world or --all-worlds.")
    world = None if all_worlds else worlds or project_world() or "default"
    combined = pairs(together, "--together")
    found = api.detect(world=world, together=combined, defaults=defaults, **options)
    show_detection(found, output)


def show_detection(found: "pd.DataFrame", output: Format) -> None:
    if output is Format.TABLE:
        found = found.drop(columns=["method", "window_start"])
    show(found, output)
