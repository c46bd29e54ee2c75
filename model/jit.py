"""Compiling with Numba, whether or not there is a folder to keep the result in."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_njit(function: Function, **options: Any) -> Function:
    """Compile on first use, and keep the result on disk if any cache folder can be written."""
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        _warn_once()
        return cast(Function, numba.njit(**options)(function))


@cache
def _warn_once() -> None:
    logging.getLogger("guildgraph").warning(
        "Numba has no folder to write to, so every run compiles again. Set NUMBA_CACHE_DIR to one."
    )
