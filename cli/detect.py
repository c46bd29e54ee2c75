"""`guildgraph detect`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from .. import api
from .options import Activities, End, Format, Jobs, Output, Scheduler, Seed, Start, pairs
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


def detect(
    activities: Activities = None,
    together: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="Detect these activities as one, called NAME."),
    ] = None,
    window: Window = "7d",
    step: Step = None,
    method: Method = "propagation",
    resolution: Resolution = None,
    max_size: MaxSize = None,
    worlds: Annotated[
        list[str] | None,
        typer.Option("--world", metavar="NAME", help="Repeat for several. [default: default]"),
    ] = None,
    all_worlds: Annotated[bool, typer.Option("--all-worlds", help="Cover every world.")] = False,
    start: Start = None,
    end: End = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    output: Output = Format.TABLE,
) -> None:
    """Find communities in each window, and store their history.

    With the same options as last time it continues where it stopped. It prints the figures of
    each activity's last window.

    Example: guildgraph detect --activity raid --window 14d --step 7d
    """
    if all_worlds and worlds:
        raise typer.BadParameter("Give either --world or --all-worlds.")
    found = api.detect(
        world=None if all_worlds else worlds or "default",
        activities=activities,
        together=pairs(together, "--together"),
        window=window,
        step=step,
        method=method,
        resolution=resolution,
        max_size=max_size,
        start=start,
        end=end,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
    )
    show_detection(found, output)


def show_detection(found: "pd.DataFrame", output: Format) -> None:
    if output is Format.TABLE:
        found = found.drop(columns=["method", "window_start"])
    show(found, output)
