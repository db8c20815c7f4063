"""How training scales with text, settings, processor and workers: `python -m benchmarks.scaling PART...`."""

import argparse
import os
import re
import tempfile
from pathlib import Path

import wordwell
from benchmarks import quality
from benchmarks.processes import prepared, report, train, warm
from benchmarks.training import FASTTEXT, GLOVE, SKIPGRAM

NARROW = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": "+avx2,+fma"}


def tenfold(corpus, junk):
    """Ten copies, with at least `junk` distinct tokens among their lines."""
    path, lines = corpus.with_name(f"tenfold-{junk}.txt"), corpus.read_bytes().splitlines() * 10
    each = -(-junk // len(lines))
    if not path.exists():
        with path.open("wb") as out:
            for number, line in enumerate(lines):
                out.write(line + b"".join(b" junk%dx%d" % (number, i) for i in range(each)) + b"\n")
    return path


def length(corpus, folder):
    """One epoch each, so that reading and counting weigh the most. A tenfold min count keeps the vocabulary."""
    texts = [(corpus, 5), (tenfold(corpus, 0), 50), (tenfold(corpus, 20_000_000), 5)]
    for arguments in (SKIPGRAM, GLOVE):
        warm(arguments, corpus, folder)
        for text, min_count in texts:
            result = train(f"{arguments} --epochs 1 --min-count {min_count}", text, folder)
            report(f"{arguments.split()[0]}, {text.name}", result)


def kernel(corpus, folder):
    """Words a second in one epoch of skip-gram."""
    short = folder / "short.txt"
    short.write_bytes(re.sub(rb"((?:\S+ ){4}\S+) ", rb"\1\n", corpus.read_bytes()))
    cases = [(f"--dim {dim} --negatives {n}", corpus, {}) for dim in (50, 100, 300) for n in (5, 15)]
    for settings, text, flags in [*cases, ("--threads 1", corpus, {}), ("", short, {}), ("", corpus, NARROW)]:
        arguments, options = f"{SKIPGRAM} --epochs 1 {settings}", {"env": os.environ | flags}
        if flags or "--negatives 5" in settings:
            warm(arguments, corpus, folder, **options)
        rate = re.search(r"Trained in .* at (\S+)", train(arguments, text, folder, **options).log)[1]
        print(f"{settings:28}{text.name:12}{'AVX2' if flags else '':6}{rate} words/s", flush=True)


def on_workers(arguments, corpus, folder, workers):
    result = train(f"{arguments} --scheduler local --workers {workers} --threads 1", corpus, folder)
    report(
        f"{arguments.split()[0]}, {workers} workers", result, quality.english(wordwell.load(folder / "model"))
    )
    print("   ", *re.findall(r"(?:Trained in|A typical).*", result.log), flush=True)


def workers(corpus, folder):
    for arguments in (SKIPGRAM, FASTTEXT, GLOVE):
        for count in (2, 8):
            on_workers(arguments, corpus, folder, count)


def speedup(corpus, folder):
    """On the benchmark's five epochs, and on a run long enough for the merges to matter less."""
    for epochs in (5, 40):
        for count in (1, 2):
            on_workers(f"{SKIPGRAM} --epochs {epochs}", corpus, folder, count)


def main():
    parts = {part.__name__: part for part in (length, kernel, workers, speedup)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--work-dir", type=Path, help="keeps the prepared corpora between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.work_dir or Path(scratch)
        for name in options.parts:
            parts[name](prepared("en-17m", folder), folder)


if __name__ == "__main__":
    main()
