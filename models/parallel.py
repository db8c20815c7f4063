"""Running kernels on plain threads, while the main thread stays free for Ctrl-C."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, Generic, Self, TypeVar

from wordwell.models.machine import cpu_count

Task = TypeVar("Task")
Result = TypeVar("Result")


class Threads:
    """A pool for short tasks. Leaving it drops the tasks that have not started."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count, "wordwell")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self._pool.shutdown(cancel_futures=True)

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Results in order. Only a few tasks run ahead, so neither tasks nor results pile up."""
        if self.count == 1:  # Making the tasks is work too, which must not take a second core.
            yield from map(work, tasks)
            return
        pending: deque[Future[Result]] = deque()
        for task in tasks:
            pending.append(self._pool.submit(work, task))
            if len(pending) > 2 * self.count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def run(self, work: Callable[[Task], object], tasks: Iterable[Task]) -> None:
        deque(self.map(work, tasks), maxlen=0)

    def start(self, work: Callable[[], Result]) -> Callable[[], Result]:
        """Begin `work` beside the caller, and return what waits for its result. With one thread, that does it."""
        return work if self.count == 1 else self._pool.submit(work).result


class PerThread(threading.local, Generic[Result]):
    """Each thread has its own `value`, made when it first asks."""

    def __init__(self, make: Callable[[], Result]) -> None:
        self.value = make()


_may_spread = PerThread(lambda: True)


def keep_to_this_thread() -> None:
    """Stop `spread` from using other threads, for the calling thread alone."""
    _may_spread.value = False


def thread_count() -> int:
    """How many threads `spread` uses."""
    return _helpers(os.getpid())[0] if _may_spread.value else 1


def spread(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """The results of a query's batch. The caller works too, so it never waits behind another's tasks."""
    if len(tasks) < 2 or (threads := thread_count()) == 1:
        return list(map(work, tasks))
    left, results = enumerate(tasks), dict[int, Result]()

    def take_turns() -> None:
        try:
            for at, task in left:
                results[at] = work(task)
        finally:  # After an error, the other threads start no more.
            deque(left, maxlen=0)

    helpers = [_helpers(os.getpid())[1].submit(take_turns) for _ in range(min(threads, len(tasks)) - 1)]
    take_turns()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[at] for at in range(len(tasks))]


@cache
def _helpers(process: int) -> tuple[int, ThreadPoolExecutor]:
    """The cores, and a thread for all but one. There is a pool for each process, since a fork leaves its threads."""
    cores = cpu_count()
    return cores, ThreadPoolExecutor(max(1, cores - 1), "wordwell-batch", initializer=keep_to_this_thread)
