"""`guildgraph worlds` and `guildgraph activities`."""

from typing import Annotated, Any

import typer

from .. import api
from ..model.errors import UsageError
from ..model.stance import Stance
from .options import YES, Group, option
from .output import Format, show
from .status import confirm, notice

app = Group("List or drop worlds.")
activities = Group("List a world's activities, or say which are hostile.")


@app.add(name="list")
def list_worlds(output: Format) -> None:
    """Show every world, and whether its loads and detections are finished."""
    show(api.worlds(), output)


@app.command()
def drop(
    name: Annotated[str | None, typer.Argument(metavar="WORLD")] = None,
    world: str | None = option("--world NAME", "The same as WORLD."),
    yes: bool = YES,
) -> None:
    """Delete a world with all its data and results.

    Example: guildgraph worlds drop demo
    """
    named = {name, world} - {None}
    if len(named) != 1:
        raise UsageError("Name one world to drop. `guildgraph worlds list` shows them.")
    world = str(named.pop())
    if not yes:
        confirm(f"Delete world {world!r} with all its data and results")
    api.drop_world(world)
    notice(f"Dropped world {world!r}.")


@activities.add("world", name="list")
def list_activities(output: Format, **options: Any) -> None:
    """Show each activity with its stance."""
    show(api.activities(**options), output)


@activities.add("world", name="set")
def set_stance(
    activity: Annotated[str, typer.Argument(metavar="ACTIVITY")],
    stance: Stance = option("--stance", "Whether it ties friends or enemies.", ...),
    **options: Any,
) -> None:
    """Change an activity's stance, without loading it again.

    Example: guildgraph activities set sieges --stance hostile
    """
    api.set_stance(activity, stance, **options)
    notice(f"Activity {activity!r} is now {stance}.")
