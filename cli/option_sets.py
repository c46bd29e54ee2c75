"""Options that several commands share."""

from collections.abc import Callable, Iterable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, Literal

import typer

from .options import Pseudonyms, Scheduler, World, is_given

Command = Callable[..., None]
Arguments = dict[str, Any]
"""Those of an `api` call, by name."""

PERIOD = "activities world start end"
QUESTION = f"{PERIOD} store pseudonyms"
METHOD = "method resolution max_size seed"
CORE = f"min_level min_minutes top_guilds {METHOD}"

_CONTEXT = Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context)


def with_parameters(command: Command, parameters: Iterable[Parameter]) -> Command:
    """Typer reads a command's options from its signature."""
    keywords = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    command.__signature__ = Signature(keywords)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in keywords}
    return command


def option_set(
    name: str, gather: Callable[..., Any], *, only: str = "", given_only: bool = False
) -> Callable[[Command], Command]:
    """A decorator that gives a command the options of `gather`, and its result as one argument.

    If that is a dictionary of them, `only` may name some, and `given_only` keeps those that the
    user has set.
    """
    offered = signature(gather).parameters
    shared = [offered[x] for x in only.split() or offered]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**given: Any) -> None:
            gathered = gather(**{x.name: given.pop(x.name) for x in shared})
            if only:
                gathered = {x.name: gathered[x.name] for x in shared}
            if given_only:
                context = given.pop("context")
                gathered = {x: value for x, value in gathered.items() if is_given(context, x)}
            command(**given, **{name: gathered})

        own = [x for x in signature(command).parameters.values() if x.name != name]
        return with_parameters(with_options, [*own, *shared, *[_CONTEXT] * given_only])

    return decorate


def _shared(
    activities: Annotated[
        list[str] | None,
        typer.Option("--activity", metavar="NAME", help="Repeat for several. [default: all]"),
    ] = None,
    world: World = "default",
    start: Annotated[
        str | None, typer.Option("--from", metavar="TIME", help="Start of the period, in ISO 8601.")
    ] = None,
    end: Annotated[
        str | None,
        typer.Option("--to", metavar="TIME", help="End of the period, which it excludes."),
    ] = None,
    store: Annotated[
        bool | None,
        typer.Option(
            "--store/--no-store",
            help="Replace the stored result. [default: if the period reaches the data's end]",
        ),
    ] = None,
    pseudonyms: Pseudonyms = False,
    min_level: Annotated[
        int | None, typer.Option(metavar="N", help="Keep players of this level or more.")
    ] = None,
    min_minutes: Annotated[
        float | None, typer.Option(metavar="N", help="Keep players online this long a week.")
    ] = None,
    top_guilds: Annotated[
        int | None, typer.Option(metavar="N", help="Keep members of the N largest guilds.")
    ] = None,
    window: Annotated[
        str, typer.Option(metavar="LENGTH", help="Such as 12h or 7d, or all.")
    ] = "7d",
    step: Annotated[
        str | None,
        typer.Option(metavar="LENGTH", help="Between windows. [default: 1d, or a shorter window]"),
    ] = None,
    method: Annotated[
        Literal["propagation", "pang-chen", "game"], typer.Option(help="How to find communities.")
    ] = "propagation",
    resolution: Annotated[
        float | None,
        typer.Option(
            metavar="R", help="Higher gives smaller communities. Try 1. [default: fitted]"
        ),
    ] = None,
    max_size: Annotated[
        int | None,
        typer.Option(metavar="N", help="The guild or raid cap. Larger communities are divided."),
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Fixes all random choices.")
    ] = 0,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Tasks to run at once. [default: one a core]"),
    ] = None,
    scheduler: Scheduler = None,
) -> Arguments:
    return locals()


def takes(*names: str) -> Callable[[Command], Command]:
    """Gives a command these shared options, as its argument `shared`."""
    return option_set("shared", _shared, only=" ".join(names))


# Only those that the user has set, so that the stored ones hold.
takes_tracking = option_set("tracking", _shared, only=f"window step {METHOD}", given_only=True)
