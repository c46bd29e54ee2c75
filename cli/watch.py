"""`guildgraph watch`."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from .. import api
from .detect import show_detection
from .options import Format, World
from .reading import Reading, reads_files
from .run import detects, loads_any_kind


@reads_files
@loads_any_kind
@detects
def watch(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER")],
    reading: Reading,
    meaning: dict[str, Any],
    detection: dict[str, Any],
    kind: Annotated[
        Literal["presence", "sessions", "interactions", "roster", "players"] | None,
        typer.Option(
            help="What the files hold. [default: presence, or what --activity or --layout implies]"
        ),
    ] = None,
    world: World = "default",
    settle: Annotated[
        str, typer.Option(metavar="LENGTH", help="How long a file must stand unchanged.")
    ] = "5s",
    once: Annotated[bool, typer.Option("--once", help="Stop when nothing new is left.")] = False,
) -> None:
    """Load a folder's files as they arrive, and advance the communities.

    Example: guildgraph watch /srv/exports --world eu-1 --settle 1m
    """
    options = meaning | detection | reading
    for found in api.watch(folder, kind=kind, world=world, settle=settle, once=once, **options):
        show_detection(found, Format.TABLE)
        sys.stdout.flush()
