"""How the detectors' inner loops are compiled, and the arrays that they see."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..model.jit import Function, cached_njit

Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_njit: Any = numba.njit
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk.

    A kernel cannot allocate: its caller hands it every array. That spares it reference counting,
    which is slow both to compile and to run. Numba's cache misses edits to other files, so a kernel
    takes from them only helpers that cannot change a result.
    """
    return cached_njit(function, **_OPTIONS)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


unsigned = np.uint64
"""Numba tests every signed index for being negative. The hottest loops avoid that with this."""


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # To read, often, as data.

    return types.void(array, types.int64), generate


prefetch = cast(Callable[[NDArray[Any], int], None], intrinsic(_prefetch))
"""Ask the processor to start loading an element. An index past the end is harmless."""


def distinct(*parts: Int32s) -> Int32s:
    """Each value once, ascending. Several times faster than `np.unique`."""
    values = np.concatenate([np.empty(0, np.int32), *parts])
    if len(values) > 10_000 and values.min() >= 0 and (highest := values.max()) < 4 * len(values):
        present = np.zeros(highest + 1, np.bool_)
        present[values] = True
        return np.flatnonzero(present).astype(np.int32)
    values.sort()
    first = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return values[first]
