"""How numba functions are declared.

A kernel is compiled for one signature when its module is imported, and cached on disk, so no job can trigger a
compilation. It releases the GIL: parallelism comes from `Context.map`, over pieces that ignore the thread count.
"""

import fcntl
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordered sums vectorise. The flags that assume no NaN or infinity are left out.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def reads(dtype: str, dimensions: int = 1, layout: str = "C") -> Any:
    """The type of an array argument that is only read; it also accepts the read-only arrays of pandas and Arrow."""
    return numba.types.Array(getattr(numba, dtype), dimensions, layout, readonly=True)


def writes(dtype: str, dimensions: int = 1, layout: str = "C") -> Any:
    """The type of an array argument that the kernel fills."""
    return numba.types.Array(getattr(numba, dtype), dimensions, layout)


def kernel(*argument_types: Any, fast_math: bool = False, allocates: bool = True) -> Callable[[Function], Function]:
    """A function that Python calls. One that makes no arrays can skip reference counts, which survive inlining."""
    options = {"fastmath": FAST_MATH if fast_math else False, "_nrt": allocates}
    compiler = numba.njit([argument_types], cache=True, nogil=True, error_model="numpy", **options)

    def compile_once(function: Function) -> Function:
        # Processes that start together wait here for the first one's cache.
        with Path(function.__code__.co_filename).open("rb") as source:
            fcntl.flock(source, fcntl.LOCK_EX)
            return cast("Function", compiler(function))

    return compile_once


def step(function: Function, *, allocates: bool = True) -> Function:
    """A function that only kernels call. LLVM inlines it, and it inherits its caller's `fast_math`."""
    compiler = numba.njit(forceinline=True, error_model="numpy", no_cpython_wrapper=True, _nrt=allocates)
    return cast("Function", compiler(function))


def bare_step(function: Function) -> Function:
    """A step that makes no arrays."""
    return step(function, allocates=False)
