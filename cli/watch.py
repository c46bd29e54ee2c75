"""`guildgraph watch`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from .. import api
from .detect import Method, Step, Window, show_detection
from .options import Format, Seed, World
from .reading import Reading, Zones, reads_files


@reads_files
def watch(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER")],
    reading: Reading,
    kind: Annotated[
        Literal["presence", "sessions", "interactions", "roster", "players"] | None,
        typer.Option(help="What the files hold. [default: presence]"),
    ] = None,
    activity: Annotated[
        str | None, typer.Option(metavar="NAME", help="They hold interactions of this activity.")
    ] = None,
    layout: Annotated[
        Literal["members", "changes", "groups"] | None,
        typer.Option(help="They hold a roster in this layout."),
    ] = None,
    world: World = "default",
    zones: Zones = None,
    window: Window = "7d",
    step: Step = None,
    method: Method = "propagation",
    seed: Seed = 0,
    settle: Annotated[
        str, typer.Option(metavar="LENGTH", help="How long a file must stand unchanged.")
    ] = "5s",
    once: Annotated[bool, typer.Option("--once", help="Stop when nothing new is left.")] = False,
) -> None:
    """Load a folder's files as they arrive, and advance the communities.

    Example: guildgraph watch /srv/exports --world eu-1 --settle 1m
    """
    for found in api.watch(
        folder,
        kind=kind,
        world=world,
        activity=activity,
        layout=layout,
        zones=zones,
        window=window,
        step=step,
        method=method,
        seed=seed,
        settle=settle,
        once=once,
        **reading,
    ):
        show_detection(found, Format.TABLE)
        sys.stdout.flush()
