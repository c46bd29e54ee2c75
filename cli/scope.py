"""The sets of options that say what to read."""

from typing import Annotated, Any

import typer

from .detect import MaxSize, Method, Resolution
from .option_sets import option_set
from .options import Activities, End, Pseudonyms, Seed, Start, World

Scope = dict[str, Any]


def _period(
    activities: Activities = None, world: World = "default", start: Start = None, end: End = None
) -> Scope:
    return locals()


def _scope(
    activities: Activities = None,
    world: World = "default",
    start: Start = None,
    end: End = None,
    min_level: Annotated[
        int | None, typer.Option(metavar="N", help="Keep players of this level or more.")
    ] = None,
    min_minutes: Annotated[
        float | None, typer.Option(metavar="N", help="Keep players online this long a week.")
    ] = None,
    top_guilds: Annotated[
        int | None, typer.Option(metavar="N", help="Keep members of the N largest guilds.")
    ] = None,
    method: Method = "propagation",
    resolution: Resolution = None,
    max_size: MaxSize = None,
    seed: Seed = 0,
    pseudonyms: Pseudonyms = False,
) -> Scope:
    return locals()


takes_period = option_set("period", _period)
takes_scope = option_set("scope", _scope)
