"""How the vector trainers' kernels are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba's cache notices an edit to a kernel's own file only. This stamp covers the files that kernels share.
_STAMP = zlib.crc32(b"".join(Path(__file__).with_name(name).read_bytes() for name in ("jit.py", "simd.py")))

# Without Numba's runtime a kernel cannot allocate, and threads do not fight over arrays' reference counts.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL, and is cached on disk."""
    function.__qualname__ += f"_{_STAMP:08x}"
    return cast(Function, njit(cache=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a piece of a kernel. Keep it in the kernel's file, or the cache will miss edits to it."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))
