"""`guildgraph watch`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import api
from .detect import show_detection, tracks
from .options import AnyWorld, Format, project_world
from .reading import Reading, reads_files
from .run import loads_any_kind
from .update import summarise


@reads_files
@loads_any_kind
@tracks
def watch(
    reading: Reading,
    meaning: dict[str, Any],
    tracking: dict[str, Any],
    folder: Annotated[Path | None, typer.Argument(metavar="[FOLDER]")] = None,
    world: AnyWorld = None,
    settle: Annotated[
        str, typer.Option(metavar="LENGTH", help="How long a file must stand unchanged.")
    ] = "5s",
    once: Annotated[bool, typer.Option("--once", help="Stop when nothing new is left.")] = False,
) -> None:
    """Repeat `update` as the project's files arrive.

    Given a folder, it loads that folder's files and advances only the communities. They are
    presence, unless --kind, --activity or --layout says otherwise.

    Example: guildgraph watch --settle 1m
    """
    options, world = meaning | tracking | reading, world or project_world()
    for found in api.watch(folder, world=world, settle=settle, once=once, **options):
        show_detection(found, Format.TABLE) if folder else summarise(found)
        sys.stdout.flush()
