"""A worker under the worst that its limits permit: python -m benchmarks.limits [PART_OF_A_NAME ...]

It serves the starters and a collection on 127.0.0.1, and exits with 1 if time grows out of proportion, /healthz is
slow, or memory passes the bound in docs/api.md.
"""

import http.client
import multiprocessing
import re
import resource
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.limits import worst_inputs
from benchmarks.limits.worst_inputs import BODY, post, raw
from benchmarks.processes import WORDWELL

GROWTH = 25
"""Ten times the input may take this many times as long, since it also fits the caches less well."""
SHORTEST = 0.01
"""Seconds. CPU time is counted no finer."""
HEALTH_SECONDS = 0.5
MEMORY_MB = 2500
"""Beyond what the worker holds when idle."""
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"


def connect(port, timeout=120):
    return socket.create_connection(("127.0.0.1", port), timeout)


def ask(port, request):
    with connect(port) as connection:
        connection.sendall(request)
        response = http.client.HTTPResponse(connection)
        response.begin()
        while response.read(1 << 20):
            pass
        return response.status


def private_mb(process):
    memory = process.memory_info()
    return (memory.rss - memory.shared) / 1e6


def watch(port, pid, worst):
    """In its own process, so that the clients' work does not count as the server's delay."""
    process = psutil.Process(pid)

    def sample_memory():
        while True:
            worst[1] = max(worst[1], private_mb(process))
            time.sleep(0.01)

    ThreadPoolExecutor(1).submit(sample_memory)
    while True:
        started = time.perf_counter()
        try:
            answered = ask(port, HEALTH) == 200
        except OSError:
            answered = False
        worst[0] = max(worst[0], time.perf_counter() - started if answered else float("inf"))
        time.sleep(0.05)


class Worker:
    def __init__(self, process, port, worst):
        self.process, self.port, self._worst = process, port, worst
        self.idle_mb, self.failures = private_mb(process), []

    def seconds(self, case, share):
        """Of the server's CPU."""
        request, before = case.request(share), sum(self.process.cpu_times()[:2])
        if (status := ask(self.port, request)) != case.status:
            self.failures.append(f"{case.name}: status {status}")
        return sum(self.process.cpu_times()[:2]) - before

    def report(self, name, result, in_proportion=True):
        time.sleep(0.06)
        health, memory = self._worst[0], self._worst[1] - self.idle_mb
        self._worst[:] = [0, 0]
        checks = {
            "growth": in_proportion,
            "/healthz": health <= HEALTH_SECONDS,
            "memory": memory <= MEMORY_MB,
        }
        failed = [check for check, passed in checks.items() if not passed]
        self.failures += [f"{name}: {check}" for check in failed]
        print(f"{name:38}{result:30}{health:7.2f} s{memory:7.0f} MB  {' '.join(failed)}", flush=True)


@contextmanager
def serving(collection):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        log = Path(folder, "log")
        collection.save(served := Path(folder, "documents"))
        command = [*WORDWELL, "serve", served, "--starter", "--port", "0", "--no-access-log"]
        process = psutil.Popen(command, stderr=stack.enter_context(log.open("w")), stdout=subprocess.DEVNULL)
        stack.callback(process.wait)
        stack.callback(process.terminate)
        port = None
        while not port:
            if process.poll() is not None:
                raise RuntimeError(log.read_text())
            time.sleep(0.1)
            if found := re.search(r"127\.0\.0\.1:(\d+)", log.read_text()):
                with suppress(OSError):
                    port = ask(int(found[1]), HEALTH) and int(found[1])
        for route in worst_inputs.TEXT_ROUTES.values():  # Has the kernels compiled.
            ask(port, route([worst_inputs.TEXTS["unknown words"](200_000)]))
        worst = multiprocessing.Array("d", 2)
        watcher = multiprocessing.Process(target=watch, args=(port, process.pid, worst))
        watcher.start()
        stack.callback(watcher.terminate)
        yield Worker(process, port, worst)


def hold(port, stack, request, count):
    """Clients that send this and then do nothing, not even read. They arrive over three seconds."""
    for _ in range(count):
        time.sleep(3 / count)
        with suppress(OSError):  # The server may have dropped it already.
            stack.enter_context(connect(port, 5)).sendall(request)


def rush(port, request, count):
    with ThreadPoolExecutor(count) as pool:
        return Counter(pool.map(lambda _: ask(port, request), range(count)))


def crowds(worker, cases):
    """Each crowd stays while the next comes, so the last line has them all at once."""
    port, named = worker.port, {case.name: case for case in cases}
    upload = raw("/v1/models/en/vectors", b'{"words": ["king"]}'.ljust(BODY))
    words = post("en/vectors", words=["king"] * 2048)
    tokens = post("en/tokenize", texts=["\x01" * 10**6])
    with ExitStack() as stack:
        for name, request, count in [
            ("3,000 silent", b"", 3000),
            ("3,000 half-sent heads", b"GET / HTTP/1.1\r\nA: " + b"a" * 32_000, 3000),
            ("10 headers of 64 MB", b"GET / HTTP/1.1\r\nA: " + b"a" * (64 << 20), 10),
            ("100 pipelines of 5,000", HEALTH * 5000, 100),
            ("3,000 stalled small uploads", upload[:65_000], 3000),
            ("300 unread answers", words, 300),
            ("60 unread large answers", tokens, 60),
            ("60 stalled 16 MB uploads", upload[:-1], 60),
        ]:
            hold(port, stack, request, count)
            status = ask(port, upload)
            worker.report(f"crowd: {name}", f"then a 16 MB upload: {status}")
            if status != 200:
                worker.failures.append(f"{name}: another client got {status}")
        for name, count in [
            ("many numbers", 30),
            ("unknown fields", 30),
            ("tokenize: most work", 30),
            ("neighbors: most results", 5),
            ("search: most results", 5),
        ]:
            statuses = rush(port, named[name].request(1), count)
            worker.report(
                f"crowd: {count} x {name}", ", ".join(f"{n} x {s}" for s, n in sorted(statuses.items()))
            )
            if not set(statuses) <= {named[name].status, 429} or not statuses[named[name].status]:
                worker.failures.append(f"{name}: {statuses}")


def main(wanted):
    _, files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(files, 20_000), files))
    cases = worst_inputs.cases(collection := worst_inputs.collection())
    with serving(collection) as worker:
        print(f"Idle: {worker.idle_mb:.0f} MB\n{'':38}{'A tenth    At the limit':30} /healthz    Memory")
        for case in cases:
            if not wanted or any(part in case.name for part in wanted):
                tenth, whole = worker.seconds(case, 0.1), worker.seconds(case, 1)
                in_proportion = whole <= GROWTH * (tenth + SHORTEST)
                worker.report(case.name, f"{tenth:5.2f} s {whole:8.2f} s", in_proportion)
        if not wanted or "crowd" in wanted:
            crowds(worker, cases)
    print("\n".join(worker.failures) or "Every check passed.")
    return bool(worker.failures)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
