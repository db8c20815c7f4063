"""Timing whole processes, and the corpora that they read."""

import lzma
import re
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from benchmarks.quality import data

WORDWELL = [sys.executable, "-m", "wordwell"]


class Run(NamedTuple):
    seconds: float
    private_mb: float
    log: str


def prepared(name, folder):
    """A corpus in lower case and split alike for every tool."""
    path, token = folder / f"{name}.txt", re.compile(r"\w+(?:'\w+)?")
    if not path.exists():
        with lzma.open(data(f"corpora/{name}.txt.xz"), "rt", encoding="utf-8") as lines:
            path.write_text("".join(" ".join(token.findall(line.lower())) + "\n" for line in lines), "utf-8")
    return path


def run(command, folder, **options):
    """Wall time, and the peak of memory that no file backs, over the process and its children."""
    with (folder / "output").open("w+", errors="replace") as log:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=subprocess.STDOUT, **options)
        while process.poll() is None:
            with suppress(psutil.Error):
                memories = [member.memory_info() for member in [process, *process.children(recursive=True)]]
                peak = max(peak, sum(memory.rss - memory.shared for memory in memories))
                process.wait(0.1)
        seconds = time.perf_counter() - started
        log.seek(0)
        text = log.read()
    if process.returncode:
        raise RuntimeError(text)
    return Run(seconds, peak / 1e6, text)


def train(arguments, corpus, folder, **options):
    """`wordwell train` into `folder/model`."""
    method, *settings = arguments.split()
    return run(
        [*WORDWELL, "train", method, corpus, "--out", folder / "model", "--force", *settings],
        folder,
        **options,
    )


def warm(arguments, corpus, folder, **options):
    """The same command on the start of the corpus, which fills Numba's cache."""
    with corpus.open("rb") as text:
        (folder / "start.txt").write_bytes(b"".join(text.readlines(400_000)))
    train(arguments, folder / "start.txt", folder, **options)


def report(name, result, scores=None):
    quality = "  ".join(f"{measure} {score}" for measure, score in (scores or {}).items())
    print(f"{name:46}{result.seconds:7.1f} s {result.private_mb:6.0f} MB  {quality}", flush=True)
