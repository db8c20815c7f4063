"""Notes and progress bars. Both show when the `wordwell` logger is at INFO, as on the command line."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

log = logging.getLogger("wordwell")

LOG_INTERVAL = 5.0
"""Seconds between progress lines where there is no terminal to draw a bar on."""


class Stage:
    """One step of a long job. Call it with the amount done so far."""

    def __init__(self, total: float | None, unit: str, show: Callable[[float, str], None]) -> None:
        self._total, self._unit, self._show = total, unit, show
        self._started = time.monotonic()

    def __call__(self, done: float, detail: str = "") -> None:
        rate = done / max(time.monotonic() - self._started, 1e-6)
        parts = [f"{rate:,.0f} {self._unit}/s" if self._unit else "", detail]
        if self._total and done:
            parts.append(f"{timedelta(seconds=round(max(0, self._total - done) / rate))} left")
        self._show(done, ", ".join(filter(None, parts)))


@contextmanager
def stage(title: str, total: float | None = None, unit: str = "") -> Iterator[Stage]:
    if log.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn

        columns = ("{task.description}", BarColumn(20), TaskProgressColumn(), "{task.fields[status]}")
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(title, total=total, status="")
            yield Stage(total, unit, lambda done, status: bar.update(task, completed=done, status=status))
        return
    due = time.monotonic() + LOG_INTERVAL

    def line(done: float, status: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + LOG_INTERVAL
            log.info("%s: %s, %s", title, f"{done / total:.0%}" if total else f"{done:,.0f} {unit}", status)

    yield Stage(total, unit, line)
