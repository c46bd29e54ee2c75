"""How the detectors' inner loops are compiled, and the arrays that they see."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Any = numba.njit
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk.

    A kernel cannot allocate: its caller hands it every array. That spares it reference counting,
    which is slow both to compile and to run. Numba's cache misses edits to other files, so a kernel
    calls only helpers in its own file.
    """
    return cast(Function, _njit(cache=True, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def distinct(*parts: Int32s) -> Int32s:
    """Each value once, ascending. Several times faster than `np.unique`."""
    values = np.sort(np.concatenate([np.empty(0, np.int32), *parts]))
    first = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return values[first]
