"""`guildgraph init`, `update` and `status`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import api
from .options import AnyWorld, Format, Output, Scheduler, Worlds
from .output import say, show
from .status import notice

if TYPE_CHECKING:
    import pandas as pd

ProjectPath = Annotated[
    Path | None,
    typer.Argument(metavar="[PROJECT]", help="A project file or its folder. [default: here]"),
]


def init(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER")],
    world: Annotated[
        str | None, typer.Option(metavar="NAME", help="[default: the folder's name]")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
    output: Output = Format.TABLE,
) -> None:
    """Look at a folder of exports, and write guildgraph.toml here. It loads nothing.

    Example: guildgraph init exports --world eu-1
    """
    found = api.init(folder, world=world, overwrite=overwrite)
    show(found, output)
    unplaced = " Its comments say what to fill in for the rest." * bool(found["kind"].isna().any())
    notice(f"Wrote guildgraph.toml.{unplaced} Check it, and run `guildgraph update`.")


def update(
    projects: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PROJECT]...", help="Project files or their folders. [default: here]"
        ),
    ] = None,
    worlds: Worlds = None,
    scheduler: Scheduler = None,
    output: Output = Format.TABLE,
) -> None:
    """Load new and changed files, make every result fresh, and write the report.

    It exits with 1 if anything is left stale or missing.

    Example: guildgraph update /srv/eu-1/guildgraph.toml
    """
    found = api.update(projects, world=worlds, scheduler=scheduler)
    summarise(found) if output is Format.TABLE else show(found, output)
    raise typer.Exit(int(found["state"].isin(["stale", "missing"]).any()))


def status(
    project: ProjectPath = None, world: AnyWorld = None, output: Output = Format.TABLE
) -> None:
    """Say whether each result is fresh, stale, missing or unavailable, and why.

    Example: guildgraph status --format json
    """
    show(api.status(project, world=world), output)


def summarise(found: "pd.DataFrame") -> None:
    found = found.assign(world=found["world"] + ": " if "world" in found else "")
    for (world, state), results in found.groupby(["world", "state"])["result"]:
        more = "" if state == "fresh" else " `guildgraph status` says why."
        say(f"{world}{str(state).capitalize()}: {', '.join(results)}.{more}")
