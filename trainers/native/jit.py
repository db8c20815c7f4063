"""How the vector trainers' kernels are compiled."""

import threading
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from wordwell.models.kernels.jit import OPTIONS, Function, compiled, stamp_of

_STAMP = stamp_of(Path(__file__).with_name(name) for name in ("jit.py", "simd.py"))
_imported = threading.Event()
_imported.set()


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's own imports its whole compiler, and SciPy's BLAS, before it loads a kernel that needs neither."""

    def load_overload(self, types: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            if loaded := self._load_overload(types, context):
                return loaded
        # Two threads that import SciPy's packages at once can each find the other's half done. The wait is
        # bounded, since this thread holds Numba's lock.
        _imported.wait(5)
        return super().load_overload(types, context)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    dispatcher: Any = compiled(function, _STAMP)
    if dispatcher.stats.cache_path:
        dispatcher._cache.__class__ = _QuickCache
    return cast(Function, dispatcher)


def import_beside_kernels(*modules: str) -> None:
    """For a thread that imports these while others run kernels, and perhaps compile them."""
    _imported.clear()
    try:
        for module in modules:
            import_module(module)
    finally:
        _imported.set()


def inlined(function: Function) -> Function:
    """Compile a helper into the kernels that call it. Keep it in their file, or the cache misses edits to it."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)(function))
