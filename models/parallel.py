"""Running kernels on plain threads, while the main thread stays free for Ctrl-C."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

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
        pending: deque[Future[Result]] = deque()
        for task in tasks:
            pending.append(self._pool.submit(work, task))
            if len(pending) > 2 * self.count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def run(self, work: Callable[[Task], object], tasks: Iterable[Task]) -> None:
        deque(self.map(work, tasks), maxlen=0)
