"""Prometheus metrics. With several workers they are kept in shared files, and any worker reports the sum."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)


class Metrics:
    """No label takes its value from a request: routes are templates, and models are those served."""

    def __init__(self) -> None:
        self._own = CollectorRegistry()
        common: dict[str, Any] = {"namespace": "wordwell", "registry": self._own}
        self._requests = Counter("requests", "Requests.", ["method", "route", "model", "status"], **common)
        self._seconds = Histogram(
            "request_duration_seconds", "Time to answer.", ["method", "route"], buckets=BUCKETS, **common
        )
        self.jobs = Gauge(
            "jobs", "Requests running or queued.", ["lane"], multiprocess_mode="livesum", **common
        )
        self.loads = Counter("model_loads", "Models put into service, by each worker.", **common)
        self.failures = Counter(
            "model_load_failures", "Broken models and unreadable folders, seen by each worker.", **common
        )
        self._series: dict[tuple[str, str, str, int], tuple[Counter, Histogram]] = {}

    def record(self, method: str, route: str, model: str, status: int, seconds: float) -> None:
        key = (method, route, model, status)
        if not (series := self._series.get(key)):
            series = self._series[key] = self._requests.labels(*key), self._seconds.labels(method, route)
        series[0].inc()
        series[1].observe(seconds)

    def render(self, models: Iterable[tuple[str, str, str]]) -> bytes:
        """`models` holds the name, kind and version of each model in service."""
        source: Collector = self._own
        if folder := os.environ.get(SHARED_FOLDER):
            _forget_dead_workers(Path(folder))
            source = multiprocess.MultiProcessCollector(None)  # type: ignore[no-untyped-call]
        return generate_latest(_WithModels(source, models))


class _WithModels:
    def __init__(self, source: Collector, models: Iterable[tuple[str, str, str]]) -> None:
        self._source, self._models = source, models

    def collect(self) -> Iterator[Metric]:
        yield from self._source.collect()
        info = GaugeMetricFamily(
            "wordwell_model_info", "Models in service.", labels=["model", "kind", "version"]
        )
        for labels in self._models:
            info.add_metric(labels, 1)
        yield info


def _forget_dead_workers(folder: Path) -> None:
    """Their counters stay in the sums, but their gauges must not."""
    import psutil

    for file in folder.glob("gauge_livesum_*.db"):
        if not psutil.pid_exists(int(file.stem.rpartition("_")[2])):
            file.unlink(missing_ok=True)
