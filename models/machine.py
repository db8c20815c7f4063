"""The processors and memory this process may use: a container's limits, not the host's."""

import math
import os
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")


def cpu_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _numbers("cpu.max") or _numbers("cpu/cpu.cfs_quota_us") + _numbers("cpu/cpu.cfs_period_us")
    return min(cores, math.ceil(quota[0] / quota[1])) if len(quota) == 2 else cores


def memory_bytes() -> int:
    import psutil

    limits = _numbers("memory.max") + _numbers("memory/memory.limit_in_bytes")
    return min([psutil.virtual_memory().total, *limits])


def _numbers(name: str) -> list[int]:
    """The numbers in a cgroup v2 or v1 file. "No limit" is written `max` or -1, and is left out."""
    try:
        return [int(field) for field in (CGROUP / name).read_text("ascii").split() if field.isdigit()]
    except OSError:
        return []
