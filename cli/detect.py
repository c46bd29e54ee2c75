"""`guildgraph detect`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from .. import api
from .option_sets import Command, option_set
from .options import (
    Activities,
    End,
    Format,
    Jobs,
    Output,
    Scheduler,
    Seed,
    Start,
    pairs,
    project_world,
)
from .output import show

if TYPE_CHECKING:
    import pandas as pd

Window = Annotated[str, typer.Option(metavar="LENGTH", help="Such as 12h or 7d, or all.")]
Step = Annotated[
    str | None,
    typer.Option(metavar="LENGTH", help="Between windows. [default: 1d, or a shorter window]"),
]
Method = Annotated[
    Literal["propagation", "pang-chen", "game"], typer.Option(help="How to find communities.")
]
Resolution = Annotated[
    float | None,
    typer.Option(metavar="R", help="Higher gives smaller communities. Try 1. [default: fitted]"),
]
MaxSize = Annotated[
    int | None,
    typer.Option(metavar="N", help="The guild or raid cap. Larger communities are divided."),
]


def method_options(
    method: Method = "propagation",
    resolution: Resolution = None,
    max_size: MaxSize = None,
    seed: Seed = 0,
) -> dict[str, Any]:
    return locals()


def _windows(window: Window = "7d", step: Step = None) -> dict[str, Any]:
    return locals()


def tracks(command: Command) -> Command:
    """Gives a command those options of `detect` that the user has set, so that stored ones hold."""
    return option_set("tracking", _windows, method_options, given_only=True)(command)


@tracks
def detect(
    tracking: dict[str, Any],
    activities: Activities = None,
    together: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="Detect these activities as one, called NAME."),
    ] = None,
    defaults: Annotated[
        bool, typer.Option("--defaults", help="Do not keep the last run's other options.")
    ] = False,
    worlds: Annotated[
        list[str] | None,
        typer.Option(
            "--world", metavar="NAME", help="Repeat for several. [default: the project's]"
        ),
    ] = None,
    all_worlds: Annotated[bool, typer.Option("--all-worlds", help="Cover every world.")] = False,
    start: Start = None,
    end: End = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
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
        world=None if all_worlds else worlds or project_world(),
        activities=activities,
        together=pairs(together, "--together"),
        start=start,
        end=end,
        defaults=defaults,
        jobs=jobs,
        scheduler=scheduler,
        **tracking,
    )
    show_detection(found, output)


def show_detection(found: "pd.DataFrame", output: Format) -> None:
    if output is Format.TABLE:
        found = found.drop(columns=["method", "window_start"])
    show(found, output)
