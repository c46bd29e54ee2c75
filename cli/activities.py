"""`guildgraph activities`."""

from typing import Annotated

import typer

from .. import api
from ..model.stance import Stance
from .options import Format, Output, World, group
from .output import show
from .status import notice

app = group("List a world's activities, or say which are hostile.")


StanceOption = Annotated[
    Stance | None,
    typer.Option(help="Whether it ties friends or enemies. [default: as it is, or by its name]"),
]


@app.command("list")
def list_activities(world: World = "default", output: Output = Format.TABLE) -> None:
    """Show each activity with its stance."""
    show(api.activities(world=world), output)


@app.command("set")
def set_stance(
    activity: Annotated[str, typer.Argument(metavar="ACTIVITY")],
    stance: Annotated[Stance, typer.Option(help="Whether it ties friends or enemies.")],
    world: World = "default",
) -> None:
    """Change an activity's stance, without loading it again.

    Example: guildgraph activities set sieges --stance hostile
    """
    api.set_stance(activity, stance, world=world)
    notice(f"Activity {activity!r} is now {stance}.")
