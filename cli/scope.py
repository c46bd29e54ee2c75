"""The sets of options that say what to read."""

from typing import Annotated, Any

import typer

from .detect import method_options
from .option_sets import option_set
from .options import Activities, End, Pseudonyms, Start, Store, World

Scope = dict[str, Any]


def _period(
    activities: Activities = None, world: World = "default", start: Start = None, end: End = None
) -> Scope:
    return locals()


def _answer(store: Store = None, pseudonyms: Pseudonyms = False) -> Scope:
    return locals()


def _core(
    min_level: Annotated[
        int | None, typer.Option(metavar="N", help="Keep players of this level or more.")
    ] = None,
    min_minutes: Annotated[
        float | None, typer.Option(metavar="N", help="Keep players online this long a week.")
    ] = None,
    top_guilds: Annotated[
        int | None, typer.Option(metavar="N", help="Keep members of the N largest guilds.")
    ] = None,
) -> Scope:
    return locals()


takes_period = option_set("period", _period)
takes_scope = option_set("scope", _period, _core, method_options)
asks_of_a_period = option_set("question", _period, _answer)
asks_of_the_core = option_set("question", _period, _core, method_options, _answer)
