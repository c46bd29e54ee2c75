"""Sets of options that several commands share."""

import inspect
from collections.abc import Callable
from functools import reduce, wraps
from operator import or_
from typing import Any

import typer

from .options import is_given

Command = Callable[..., None]

_CONTEXT = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)


def option_set(
    name: str, *gathers: Callable[..., Any], given_only: bool = False
) -> Callable[[Command], Command]:
    """A decorator that gives a command the options of `gathers`, and their results as one argument.

    Several must return dictionaries. With `given_only`, options that the user left out are too.
    """
    shared = [inspect.signature(gather).parameters for gather in gathers]

    def decorate(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        both = [*own, *(p for each in shared for p in each.values()), *[_CONTEXT] * given_only]

        @wraps(command)
        def with_options(**given: Any) -> None:
            parts = zip(gathers, shared, strict=True)
            gathered = reduce(
                or_, (gather(**{x: given.pop(x) for x in own}) for gather, own in parts)
            )
            if given_only:
                context = given.pop("context")
                gathered = {x: value for x, value in gathered.items() if is_given(context, x)}
            command(**given, **{name: gathered})

        keywords = [p.replace(kind=p.KEYWORD_ONLY) for p in both]
        with_options.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
        with_options.__annotations__ = {p.name: p.annotation for p in both}
        return with_options

    return decorate
