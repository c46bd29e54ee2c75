"""Compiling inner loops with Numba."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Any = numba.njit
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk if any cache folder can be written.

    A kernel cannot allocate: its caller hands it every array. That spares it reference counting,
    which is slow both to compile and to run. Numba's cache misses edits to other files, so a kernel
    takes from them only helpers that cannot change a result.
    """
    try:
        return cast(Function, _njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        _warn_once()
        return cast(Function, _njit(**_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


@cache
def _warn_once() -> None:
    logging.getLogger("guildgraph").warning(
        "Numba has no folder to write to, so every run compiles again. Set NUMBA_CACHE_DIR to one."
    )
