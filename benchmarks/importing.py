"""Import beside gensim, as whole processes.

python -m benchmarks.importing table VECTORS.npy WORDS.json   a table as word2vec text and binary
python -m benchmarks.importing memory                         a made-up fastText file of 2M words and buckets
"""

import argparse
import json
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

import wordwell

GENSIM = (
    "import sys; from gensim.models import KeyedVectors as K; "
    "K.load_word2vec_format(sys.argv[1], binary=sys.argv[2] == 'word2vec-binary')"
)


def measure(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak of anonymous memory in MB: what is resident and not backed by a file."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(process.returncode)
    return time.perf_counter() - start, peak / 1e6


def run_import(file: Path, *options: object) -> tuple[float, float]:
    with tempfile.TemporaryDirectory(dir=file.parent) as out:
        return measure("-m", "wordwell", "-q", "import", file, "--out", out, *options)


def table(folder: Path, vectors: Path, words: Path) -> None:
    model = wordwell.WordVectors.from_array(json.loads(words.read_bytes()), np.load(vectors))
    for format in ("word2vec-text", "word2vec-binary"):
        start = time.perf_counter()
        wordwell.export(model, folder / format, format)
        seconds, size = time.perf_counter() - start, (folder / format).stat().st_size
        print(f"{format}, {size / 1e6:.0f} MB: export {seconds:.1f} s")
        run_import(folder / format, "--limit", 100)  # Fills Numba's cache.
        theirs, their_memory = measure("-c", GENSIM, folder / format, format)
        print(f"  gensim load: {theirs:.1f} s, {their_memory:.0f} MB")
        for options in (["--no-subwords"], []):
            ours, memory = run_import(folder / format, *options)
            print(f"  import {' '.join(options)}: {ours:.1f} s, {theirs / ours:.1f}x, {memory:.0f} MB")


def write_fasttext(path: Path, count: int, dim: int) -> None:
    """Random words of 5 to 12 letters with 3-6-grams, and rows from a space of 24 dimensions."""
    random = np.random.default_rng(0)
    letters = random.integers(97, 123, (count + count // 10, 12), np.uint8)
    letters[np.arange(12) >= random.integers(5, 13, (len(letters), 1))] = 0
    words = list(dict.fromkeys(letters.view("S12").ravel().tolist()))[:count]
    basis = random.standard_normal((24, dim), np.float32)
    with path.open("wb") as file:
        file.write(struct.pack("<14id", 793712314, 12, dim, 5, 5, 5, 5, 1, 2, 2, count, 3, 6, 100, 1e-4))
        file.write(struct.pack("<3i2q", count, count, 0, count, -1))
        file.writelines(word + struct.pack("<xqx", count - rank) for rank, word in enumerate(words))
        for rows in (2 * count, count):
            file.write(struct.pack("<x2q", rows, dim))
            for start in range(0, rows, 10_000):
                file.write(random.standard_normal((min(10_000, rows - start), 24), np.float32) @ basis)


def memory(folder: Path, count: int) -> None:
    write_fasttext(folder / "model.bin", count, 300)
    size = (folder / "model.bin").stat().st_size / 1e6
    seconds, peak = run_import(folder / "model.bin")
    print(f"fastText, {size:,.0f} MB: {seconds:.0f} s, {peak:,.0f} MB private, {peak / size:.0%} of the file")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["table", "memory"])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--words", type=int, default=2_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.what == "table":
            table(Path(folder), *options.files)
        else:
            memory(Path(folder), options.words)


if __name__ == "__main__":
    main()
