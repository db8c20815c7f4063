"""Timing two sides in turn, and the survey's rows."""

import time
from itertools import cycle
from statistics import median

ROUNDS, ROUND_SECONDS = 5, 0.06


def side_by_side(*sides, rounds=ROUNDS):
    """The seconds that each `(ask, requests)` takes for one request: the median of alternating rounds."""
    streams = [(ask, cycle(requests)) for ask, requests in sides]
    taken = [[_round(*stream) for stream in streams] for _ in range(rounds + 1)]
    return [median(times) for times in zip(*taken[1:], strict=True)]


def _round(ask, requests):
    start = time.perf_counter()
    for done, request in enumerate(requests, 1):
        ask(request)
        if (spent := time.perf_counter() - start) > ROUND_SECONDS:
            return spent / done


def show(title, ours, theirs=None):
    against = f"{_time(theirs):>10}{theirs / ours:8.2f}x" if theirs else ""
    print(f"{title:48}{_time(ours):>10}{against}", flush=True)


def _time(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    return f"{seconds * scale:.3g} {unit}"
