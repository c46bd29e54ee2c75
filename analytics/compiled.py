"""The arrays that kernels see, and ways to go through them quickly."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import NDArray

Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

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
