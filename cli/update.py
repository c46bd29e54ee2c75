"""`guildgraph init`, `update` and `status`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import api
from .options import ANY_WORLD, WORLDS, flag, option, takes
from .output import Format, say, show
from .status import notice

if TYPE_CHECKING:
    import pandas as pd

ProjectPath = Annotated[
    Path | None,
    typer.Argument(metavar="[PROJECT]", help="A project file or its folder. [default: here]"),
]


@takes()
def init(
    output: Format,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER")],
    world: str | None = option("--world NAME", "[default: the folder's name]"),
    overwrite: bool = flag("--overwrite", "Replace the file."),
) -> None:
    """Look at a folder of exports, and write guildgraph.toml here. It loads nothing.

    Example: guildgraph init exports --world eu-1
    """
    found = api.init(folder, world=world, overwrite=overwrite)
    show(found, output)
    unplaced = " Its comments say what to fill in for the rest." * bool(found["kind"].isna().any())
    notice(f"Wrote guildgraph.toml.{unplaced} Check it, and run `guildgraph update`.")


@takes("scheduler")
def update(
    output: Format,
    projects: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PROJECT]...", help="Project files or their folders. [default: here]"
        ),
    ] = None,
    worlds: list[str] | None = WORLDS,
    **options: Any,
) -> None:
    """Load new and changed files, make every result fresh, and write the report.

    It exits with 1 if anything is left stale or missing.

    Example: guildgraph update /srv/eu-1/guildgraph.toml
    """
    found = api.update(projects, world=worlds, **options)
    summarise(found) if output is Format.TABLE else show(found, output)
    raise typer.Exit(int(found["state"].isin(["stale", "missing"]).any()))


@takes()
def status(output: Format, project: ProjectPath = None, world: str | None = ANY_WORLD) -> None:
    """Say whether each result is fresh, stale, missing or unavailable, and why.

    Example: guildgraph status --format json
    """
    show(api.status(project, world=world), output)


def summarise(found: "pd.DataFrame") -> None:
    found = found.assign(world=found["world"] + ": " if "world" in found else "")
    for (world, state), results in found.groupby(["world", "state"])["result"]:
        more = "" if state == "fresh" else " `guildgraph status` says why."
        say(f"{world}{str(state).capitalize()}: {', '.join(results)}.{more}")
