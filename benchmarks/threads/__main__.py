"""How training uses its cores: `python -m benchmarks.threads [PART...]`, by default `reading alone lines`."""

import argparse
import lzma
import os
import resource
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from unittest import mock

import numpy as np
import psutil

import wordwell
from benchmarks import quality
from benchmarks.processes import WORDWELL, prepared, warm
from benchmarks.training import SKIPGRAM
from wordwell.trainers.native.simd import CACHE_LINE
from wordwell.trainers.settings import CorpusSettings
from wordwell.trainers.vectors.reading import read_corpus
from wordwell.trainers.vectors.word2vec import word2vec
from wordwell.trainers.vectors.word2vec.hot_rows import HotRows
from wordwell.trainers.vectors.word2vec.kernels import POOL, STRETCH, plan_windows
from wordwell.trainers.vectors.word2vec.network import parts_of
from wordwell.trainers.vectors.word2vec.replicas import Replicas
from wordwell.trainers.vectors.word2vec.sampling import Hogwild

SAMPLING = {"dim": 100, "window": 5, "negatives": 5, "sample": 1e-4, "epochs": 5, "subwords": False}
METHODS = {
    "skip-gram": (wordwell.train_word2vec, SAMPLING | {"lr": 0.025}),
    "fastText": (wordwell.train_fasttext, SAMPLING | {"lr": 0.05, "ngrams": "3-6"}),
}
CORES = 16
"""The machine for which `lines` counts."""


def reading(corpus, folder):
    """The median of nine alternating rounds, on the prepared corpus and on the corpora as they come."""
    files = [corpus]
    for name in ("en-17m", "ko-8m"):
        files.append(folder / f"{name}-raw.txt")
        if not files[-1].exists():
            files[-1].write_bytes(lzma.decompress(quality.data(f"corpora/{name}.txt.xz").read_bytes()))
    read_corpus(["to load the kernels, café"], CorpusSettings())
    for file in files:
        seconds, checksums = {1: [], 2: []}, set()
        for threads in (1, 2) * 9:
            started = time.perf_counter()
            read = read_corpus(file, CorpusSettings(threads=threads))
            seconds[threads].append(time.perf_counter() - started)
            checksums.add(read.checksum())
            del read
        assert len(checksums) == 1
        one, two = map(median, seconds.values())
        print(f"Reading {file.name:16}{one:5.2f} s on one thread, {two:5.2f} s on two: {one / two:.2f}x")


def alone(corpus, folder):
    """The share of the run in which a core is idle, by the system's count and by the process's processor time.

    The second also counts the time that the host or other processes took. Libraries' threads are told not to spin
    while they wait, and nothing watches the process, since either would pass for work.
    """
    assert psutil.cpu_count() == 2, "This part needs an otherwise idle machine of two cores."
    warm(SKIPGRAM, corpus, folder)
    method, *settings = SKIPGRAM.split()
    command = [*WORDWELL, "-q", "train", method, corpus, "--out", folder / "model", "--force", *settings]
    no_spinning = os.environ | {"OPENBLAS_THREAD_TIMEOUT": "4", "OMP_WAIT_POLICY": "passive"}
    runs = []
    for _ in range(5):
        before = _clocks()
        subprocess.run(command, env=no_spinning, check=True)
        seconds, idle, busy, stolen = _clocks() - before
        runs.append([seconds, idle / seconds, 2 - busy / seconds, stolen / seconds])
    for title, row in [*zip(range(1, 6), runs, strict=True), ("median", np.median(runs, axis=0))]:
        print(
            "{:6} {:.1f} s, a core idle for {:.1%}; by processor time {:.1%}, with {:.1%} stolen".format(
                title, *row
            )
        )


def _clocks():
    machine, children = psutil.cpu_times(), resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([time.perf_counter(), machine.idle + machine.iowait, sum(children[:2]), machine.steal])


def lines(corpus, folder):
    """Cache lines of the shared network that are written for each word of the corpus."""
    read = read_corpus(corpus, CorpusSettings())
    for name, (method, settings) in METHODS.items():
        with mock.patch.object(word2vec, "_learner", wraps=word2vec._learner) as learner:
            with mock.patch.object(word2vec, "descend", return_value=[]):
                method(read, **settings)
            job, scaled, network, sampler = learner.call_args.args
        local = Hogwild(read, network, sampler, scaled, job.threads)
        hot = HotRows(local, read.counts, CORES).hot
        private = np.append(hot["input"], len(network.input) + hot["output"])
        for title, rows in (("every row shared", private[:0]), (f"{private.size:,} rows private", private)):
            written, contended = _count_lines(local, rows)
            print(f"{name + ', ' + title:34}{written:6.1f} lines a word, {contended:5.1f} contended")


def _count_lines(local, private):
    """A row counts once a stretch. It is contended if one of the other stretches then under way wrote it too.

    Each task ends by writing all the private rows, and those count as contended.
    """
    network, sampler, parts = local.network, local.runner.sampler, parts_of(local.network)
    last = np.full(len(network.input) + len(network.output), -CORES)
    words = np.zeros(local.sections.longest + 1, np.uint32)
    spans, random = np.zeros((words.size, 2), np.int32), np.random.default_rng(0)
    tasks, tokens, stretches = local.tasks(0)[:20], 0, 0
    written = contended = len(tasks) * private.size
    for start, stop, seed in np.concatenate([task.sections for task in tasks]):
        count = plan_windows(local.runner.ids[start:stop], sampler, np.uint64(seed), words, spans)
        tokens += stop - start
        for centres in np.split(words[:count], range(STRETCH, count, STRETCH)):
            noise = random.choice(sampler.noise, min(POOL, centres.size) * sampler.negatives)
            outputs = len(network.input) + np.append(centres, noise)
            rows = np.setdiff1d(np.append(parts[centres].indices, outputs), private)
            written, contended = written + rows.size, contended + np.sum(stretches - last[rows] < CORES)
            last[rows], stretches = stretches, stretches + 1
    return np.array([written, contended]) * (network.input.shape[1] / CACHE_LINE / tokens)


def schemes(corpus, folder):
    """The training loop on two threads, by how they share the network."""
    read = read_corpus(corpus, CorpusSettings())
    ways = {"whole copies": Replicas, "hot rows": HotRows, "every row shared": lambda local, *_: local}
    for name, (method, settings) in METHODS.items():
        for title, way in ways.items():
            with mock.patch.object(word2vec, "_learner", partial(_learner, way)):
                method(["to load the kernels"] * 9000, **settings | {"threads": 2})
                started = time.perf_counter()
                model = method(read, threads=2, **settings)
            print(
                f"{name}, {title}: {time.perf_counter() - started:.1f} s", quality.english(model), flush=True
            )


def _learner(way, job, settings, network, sampler, copies=2):
    return way(Hogwild(job.corpus, network, sampler, settings, job.threads), job.corpus.counts, copies)


def many(corpus, folder):
    """Quality with many threads' private rows. Two real threads take those in turn, so they are just as stale.

    Each line has the mean and the range of four seeds, since one run's Rare Words can be a point or two off.
    """
    read = read_corpus(corpus, CorpusSettings())
    for name, (method, settings) in METHODS.items():
        for way, copies in ((Replicas, 2), (HotRows, 16), (HotRows, 64)):
            with mock.patch.object(word2vec, "_learner", partial(_learner, way, copies=copies)):
                runs = [
                    quality.english(method(read, threads=2, seed=seed, **settings)) for seed in range(1, 5)
                ]
            scores = {measure: [run[measure] for run in runs] for measure in runs[0]}
            shown = (f"{measure} {np.mean(of):.1f} ({min(of)}-{max(of)})" for measure, of in scores.items())
            print(f"{name}, {way.__name__} x {copies}:", *shown, flush=True)


def main():
    parts = {part.__name__: part for part in (reading, alone, lines, schemes, many)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}")
    parser.add_argument("--work-dir", type=Path, help="keeps the prepared corpora between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.work_dir or Path(scratch)
        for name in options.parts or ("reading", "alone", "lines"):
            parts[name](prepared("en-17m", folder), folder)


if __name__ == "__main__":
    main()
