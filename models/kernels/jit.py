"""Compiling kernels with Numba: at once for trainers, and for queries only when it pays.

Loading Numba takes longer than a whole query command. So a tiered kernel first runs in the interpreter, on
memoryviews, whose items are plain Python numbers. Write one so that both tiers agree: use `len` and indexing
alone on arrays, calculate in 64 bits, and `wrap` whatever may overflow. Compiled, it checks no bounds.
"""

import atexit
import math
import os
import sys
import threading
import zlib
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Ints

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

# Without Numba's runtime a kernel cannot allocate, and threads do not fight over arrays' reference counts.
OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

interpreter_budget = 1_000_000
"""The steps of inner loops that this process will still interpret: about 0.1 s."""
HURRIED_STEPS, LONGEST_INTERPRETED = 1_000_000, 10_000_000
"""What a job that must not wait may interpret in all, and what a call may that could wait for the compiler."""
_OTHER_TYPES = "No matching definition"
"""How Numba says that a kernel is not compiled for arguments of these types."""
_helpers: list[tuple[Callable[..., Any], bool]] = []
"""Those that Numba does not know yet, and whether to inline each."""
_compiling = threading.RLock()
_registered: set[Callable[..., Any]] = set()
_one_aside = threading.Lock()
_allowances: dict[int, float] = {}
"""For each thread that serves a request: the steps that it may still interpret, once the budget is spent."""

if sys.platform != "win32":  # A fork waits for a compilation, whose lock nobody would release in the child.
    os.register_at_fork(
        before=_compiling.acquire, after_in_parent=_compiling.release, after_in_child=_compiling.release
    )
atexit.register(_compiling.acquire)  # Or the process could end under a thread that is inside LLVM.


class Held(int, Generic[Result]):
    """A named tuple that a kernel is given again and again. Numba reads its arrays once, instead of at each call.

    The number is the address of the memory where it keeps what it has read.
    """

    value: Result
    _memory: Ints

    def __new__(cls, value: Result) -> Self:
        memory = np.zeros(1 + _words_of(value), np.int64)
        held = super().__new__(cls, memory.ctypes.data)
        held.value, held._memory = value, memory
        return held

    def __reduce__(self) -> tuple[type[Self], tuple[Result]]:
        return type(self), (self.value,)


def _words_of(value: Any) -> int:
    """At least as many as Numba's form of it takes."""
    return sum(map(_words_of, value)) if isinstance(value, tuple) else 5 + 2 * np.ndim(value)


class NotCompiledError(Exception):
    """Raised inside `without_compiling`."""


def stamp_of(files: Iterable[Path]) -> str:
    """Numba's cache notices an edit to a kernel's own file only. This covers the files that kernels share."""
    return f"{zlib.crc32(b''.join(file.read_bytes() for file in sorted(files))):08x}"


def compiled(function: Function, stamp: str = "") -> Function:
    """It runs without the GIL, and is cached on disk. `stamp` covers what it shares outside this folder."""
    from numba import njit

    _register_helpers()
    function.__qualname__ += f"_{_own_stamp()}{stamp}"
    try:
        return cast(Function, njit(cache=True, **OPTIONS)(function))
    except RuntimeError:  # No folder for the cache is writable.
        return cast(Function, njit(**OPTIONS)(function))


def helper(function: Function) -> Function:
    """A function that kernels inline, and that stays plain Python for other callers."""
    _helpers.append((function, True))
    return function


def nested(kernel: Function) -> Function:
    """A tiered kernel as other kernels call it."""
    function = cast(TieredKernel, kernel).function
    _helpers.append((function, False))
    return cast(Function, function)


def tiered(steps: Callable[..., int]) -> Callable[[Function], Function]:
    """Declare a query kernel. `steps` estimates its inner loops' steps, from whichever arguments it names."""

    def declare(function: Function) -> Function:
        return cast(Function, TieredKernel(function, steps))

    return declare


class TieredKernel:
    def __init__(self, function: Callable[..., Any], steps: Callable[..., int]) -> None:
        self.function, self._steps = function, steps
        self._measured = list(map(function.__code__.co_varnames.index, steps.__code__.co_varnames))
        self._compiled: Any = None
        self._loader: threading.Thread | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled:
            try:
                return self._compiled(*arguments)
            except TypeError as error:
                if not str(error).startswith(_OTHER_TYPES):
                    raise
        return self._uncompiled(arguments)

    def _uncompiled(self, arguments: tuple[Any, ...]) -> Any:
        global interpreter_budget
        plain = [argument.value if isinstance(argument, Held) else argument for argument in arguments]
        steps = self._steps(*[plain[at] for at in self._measured]) + 100
        interpreter_budget -= steps
        if interpreter_budget > 0 or self._goes_on_interpreted(arguments, steps):
            return self.function(*map(_viewed, plain))
        return self.compile(self._types(arguments))(*arguments)

    def _goes_on_interpreted(self, arguments: tuple[Any, ...], steps: int) -> bool:
        """A thread that serves requests has the kernel compiled aside, and waits for that only with much work."""
        if (thread := threading.get_ident()) not in _allowances:
            return False
        if not (loader := self._loader) or not loader.is_alive():
            loader = threading.Thread(None, self._load, "wordwell-compile", [arguments], daemon=True)
            loader.start()
            self._loader = loader
        _allowances[thread] -= steps
        if _allowances[thread] < 0:
            raise NotCompiledError
        if steps > LONGEST_INTERPRETED:
            loader.join()
        return steps <= LONGEST_INTERPRETED

    def _load(self, arguments: tuple[Any, ...]) -> None:
        from wordwell.models.kernels.aside import fill_cache

        with _one_aside:
            with _compiling:
                kernel, types = self._dispatcher, self._types(arguments)
                is_missing = kernel.stats.cache_path and not kernel._cache.load_overload(
                    types, kernel.targetctx
                )
            if is_missing:
                fill_cache(self.function, types)
            self.compile(types)

    @cached_property
    def _dispatcher(self) -> Any:
        return compiled(self.function)

    def _types(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        with _compiling:
            return tuple(map(self._dispatcher.typeof_pyval, arguments))

    def compile(self, types: tuple[Any, ...]) -> Any:
        """Calls go to a second dispatcher that cannot compile, or one with other types would wait wherever it is."""
        from numba import njit

        with _compiling:
            _register_helpers()
            self._dispatcher.compile(types)
            kernel = self._compiled or njit(**OPTIONS)(self.function)
            if types not in kernel.overloads:
                kernel.add_overload(self._dispatcher.overloads[types])
            kernel.disable_compile()
            self._compiled = kernel
        return kernel


def pinned(kernel: Callable[..., Result]) -> Callable[..., Result]:
    """`kernel` for a caller whose arguments always have the same types, down to an array's being writable.

    Those are checked once, since with many arrays the check takes longer than a small call's work.
    So each model pins its own: another's arrays may differ in type, as labels do from 257 on.
    """
    tiers, entry, owner = cast(TieredKernel, kernel), None, None

    def call(*arguments: Any) -> Any:
        nonlocal entry, owner
        if entry and owner is tiers._compiled:
            return entry(*arguments)
        found = tiers._compiled
        if overload := found and found.overloads.get(tuple(map(found.typeof_pyval, arguments))):
            entry, owner = overload.entry_point, found
            return overload.entry_point(*arguments)
        return tiers._uncompiled(arguments)

    return call


def compiling_aside(job: Callable[[], Result], allowance: float = math.inf) -> Result:
    """For a thread that serves requests: kernels are interpreted while another process compiles them."""
    _allowances[thread := threading.get_ident()] = allowance
    try:
        return job()
    finally:
        del _allowances[thread]


def without_compiling(job: Callable[[], Result]) -> Result:
    """For such a thread that must not wait. A job that is too much to interpret can be repeated on another."""
    return compiling_aside(job, HURRIED_STEPS)


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """A model's array as a mapped file gives it, so that one compiled kernel serves both."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def _viewed(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return tuple.__new__(type(argument), map(_viewed, argument))
    return argument.data if isinstance(argument, np.ndarray) else argument


@cache
def _own_stamp() -> str:
    return stamp_of(Path(__file__).parent.rglob("*.py"))


def _register_helpers() -> None:
    from numba.extending import register_jitable

    for module in ("intrinsics", "holding"):
        import_module(f"wordwell.models.kernels.{module}")
    with _compiling:
        while _helpers:
            function, inline = _helpers.pop()
            if function not in _registered:
                _registered.add(function)
                register_jitable(forceinline=inline, **OPTIONS)(function)
