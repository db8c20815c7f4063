"""The default classifier beside tuned fastText and a scikit-learn SVM.

python -m benchmarks.classification [clinc150 trec 20ng nsmc]    accuracy, calibration and speed
python -m benchmarks.classification few-shot                     what --vectors adds to 10 examples a class
python -m benchmarks.classification rows labels                  peak memory at a million rows, 2,000 labels
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import wordwell
from wordwell.trainers.classify.calibration import calibration_error
from wordwell.trainers.inputs.labelled import Layout, read_labelled

SETS = ("clinc150", "trec", "20ng", "nsmc")


def read(name, split):
    (path,) = (Path(os.environ["WORDWELL_DATA"]) / "classify" / name).glob(f"{split}.tsv*")
    data = read_labelled(path, Layout())
    return data.texts, [label for (label,) in data.labels]


def train_ours(name, texts, labels):
    model = wordwell.train_classifier(texts, labels)
    return lambda batch: model.classify(batch, 1), lambda r: [(x.label, x.predictions[0][1]) for x in r]


def train_fasttext(name, texts, labels):
    """Its input is tokenised, shuffled and written outside the timing. Below 12 threads it is unsound."""
    import fasttext

    tokenizer = wordwell.Tokenizer()
    lines = [f"__label__{y} {' '.join(tokenizer(x))}\n" for x, y in zip(texts, labels, strict=True)]
    random.Random(0).shuffle(lines)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(lines)
        file.flush()
        seconds, model = timed(
            fasttext.train_supervised, file.name, epoch=25, lr=0.5, wordNgrams=2, thread=12, verbose=0
        )

    def answers(result):
        return [(y[0].removeprefix("__label__"), min(p[0], 1)) for y, p in zip(*result, strict=True)]

    return lambda batch: model.predict([" ".join(tokenizer(x)) for x in batch]), answers, seconds


def train_svm(name, texts, labels):
    from benchmarks.teams import label_peers

    pipeline = label_peers.pipeline((1, 3), 0.3) if name == "nsmc" else label_peers.pipeline()
    seconds, _ = timed(pipeline.fit, texts, labels)
    return pipeline.predict, lambda result: [(label, np.nan) for label in result], seconds


TOOLS = {"wordwell": train_ours, "fasttext": train_fasttext, "svm": train_svm}


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def compare(name, tools):
    (texts, labels), (tests, truth) = read(name, "train"), read(name, "test")
    for tool in tools:
        whole, (predict, answers, *own) = timed(TOOLS[tool], name, texts, labels)
        runs = [timed(predict, tests)]
        while len(runs) < 3 and runs[0][0] < 4:
            runs.append(timed(predict, tests))
        predicted, confidence = zip(*answers(runs[0][1]), strict=True)
        correct = np.array(predicted, object) == np.array(truth, object)
        error = "" if tool == "svm" else f"{calibration_error(np.array(confidence), correct):.3f}"
        seconds, rate = own[0] if own else whole, len(tests) / min(seconds for seconds, _ in runs)
        print(
            f"| {name} | {tool} | {100 * correct.mean():.1f} | {error} | {seconds:.2f} | {rate:,.0f} |",
            flush=True,
        )


def few_shot(model):
    by_label, (tests, truth) = defaultdict(list), read("clinc150", "test")
    for text, label in zip(*read("clinc150", "train"), strict=True):
        by_label[label].append((text, label))
    for draw in range(3):
        pairs = [pair for own in by_label.values() for pair in random.Random(draw).sample(own, 10)]
        for vectors in (None, wordwell.load(model)):
            results = wordwell.train_classifier(pairs, vectors=vectors).classify(tests, 1)
            accuracy = np.mean([result.label == label for result, label in zip(results, truth, strict=True)])
            print(f"draw {draw}, {'with' if vectors else 'without'} vectors: {100 * accuracy:.1f}")


def at_scale(rows, labels):
    """Texts of 30 words: two thirds drawn by Zipf's law from 200,000 made-up words, the rest the label's own."""
    generator = np.random.default_rng(0)
    letters = generator.integers(97, 123, (200_000, 9), np.uint8)
    words = np.array([row[: 3 + at % 7].tobytes().decode() for at, row in enumerate(letters)], object)
    with tempfile.TemporaryDirectory() as folder:
        with (data := Path(folder, "data.tsv")).open("w") as file:
            for _ in range(rows // 10_000):
                label = generator.integers(labels, size=(10_000, 1))
                ids = (len(words) ** generator.random((10_000, 30))).astype(int) - 1
                ids = np.where(generator.random(ids.shape) < 1 / 3, (ids + 97 * label) % len(words), ids)
                file.writelines(f"c{y}\t{' '.join(x)}\n" for (y,), x in zip(label, words[ids], strict=True))
        command = [
            sys.executable,
            "-m",
            "wordwell",
            "train",
            "classifier",
            data,
            "--out",
            Path(folder, "model"),
        ]
        seconds, (_, status, usage) = timed(lambda: os.wait4(subprocess.Popen(command).pid, 0))
    assert status == 0
    print(f"{rows:,} rows, {labels:,} labels: {seconds:.0f} s, peak memory {usage.ru_maxrss / 1e6:.2f} GB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=SETS)
    parser.add_argument("--tools", nargs="+", default=list(TOOLS), choices=TOOLS)
    parser.add_argument("--vectors", default="en", help="For few-shot.")
    options = parser.parse_args()
    texts = [f"word{at % 20} text{at}" for at in range(6000)]  # Enough work to load the kernels.
    wordwell.train_classifier(texts, [text.split()[0] for text in texts]).classify(texts)
    others = {
        "few-shot": lambda: few_shot(options.vectors),
        "rows": lambda: at_scale(10**6, 20),
        "labels": lambda: at_scale(10**5, 2000),
    }
    if set(options.parts) & set(SETS):
        print("| Set | Tool | Accuracy | Calibration error | Training, s | Texts a second |")
    for part in options.parts:
        others[part]() if part in others else compare(part, options.tools)


if __name__ == "__main__":
    main()
