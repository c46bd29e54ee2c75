"""Sets of options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

Command = Callable[..., None]


def option_set(name: str, gather: Callable[..., object]) -> Callable[[Command], Command]:
    """A decorator that gives a command `gather`'s options, and their result as argument `name`."""
    shared = inspect.signature(gather).parameters

    def decorate(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        both = [*own, *shared.values()]

        @wraps(command)
        def with_options(**given: Any) -> None:
            gathered = gather(**{option: given.pop(option) for option in shared})
            command(**given, **{name: gathered})

        with_options.__signature__ = inspect.Signature(both)  # type: ignore[attr-defined]
        with_options.__annotations__ = {p.name: p.annotation for p in both}
        return with_options

    return decorate
