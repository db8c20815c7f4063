"""Threads for tasks of a few milliseconds, where handing them out would otherwise leave cores idle."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future

from wordwell.models.parallel import Result, Task, Threads


class Crew(Threads):
    """The caller is one of the `count` threads.

    A caller that only handed out tasks would be one thread more than there are cores. Whenever it lost its core
    while it held the interpreter lock, the others would stop.
    """

    def __init__(self, count: int) -> None:
        super().__init__(max(1, count - 1))
        self.count = count

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        if self.count == 1:
            yield from map(work, tasks)
            return
        pending: deque[tuple[Task, Future[Result]]] = deque()
        for task in tasks:
            pending.append((task, self._pool.submit(work, task)))
            while len(pending) > 3 * self.count or (pending and pending[0][1].done()):
                yield _oldest(work, pending)
        while pending:
            yield _oldest(work, pending)


def _oldest(work: Callable[[Task], Result], pending: deque[tuple[Task, Future[Result]]]) -> Result:
    """Take the first result. Until it is there, do the tasks that no thread has started."""
    for at, (task, future) in enumerate(list(pending)):
        if pending[0][1].done():
            break
        if future.cancel():
            pending[at] = task, Future()
            pending[at][1].set_result(work(task))
    return pending.popleft()[1].result()
