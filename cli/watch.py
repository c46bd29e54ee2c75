"""`guildgraph watch`."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from .. import api
from .activities import StanceOption
from .detect import show_detection
from .options import Format, World
from .reading import Reading, Zones, reads_files
from .run import detects


@reads_files
@detects
def watch(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER")],
    reading: Reading,
    detection: dict[str, Any],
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
    stance: StanceOption = None,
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
        stance=stance,
        settle=settle,
        once=once,
        **detection,
        **reading,
    ):
        show_detection(found, Format.TABLE)
        sys.stdout.flush()
