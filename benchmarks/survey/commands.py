"""Whole commands beside a peer's short script. A first run has an empty Numba cache, as after an install."""

import os
import re
import shutil
import sys

import wordwell
from benchmarks.processes import WORDWELL, run
from benchmarks.quality import data
from benchmarks.survey.inputs import LANGUAGES, TABLES, texts
from benchmarks.survey.timing import show

GENSIM = "from gensim.models import *; "
PEER = "from pathlib import Path; from benchmarks.survey.peers import *; "
SHARED = "--dim 100 --window 5 --epochs 5 --min-count 5"
TRAINERS = {
    f"word2vec {SHARED} --no-subwords": "Word2Vec(corpus_file='{}', sg=1, sample=1e-4, workers=2).save('{}')",
    f"fasttext {SHARED}": "FastText(corpus_file='{}', sg=1, sample=1e-4, workers=2).save('{}')",
    "lsa --dim 100 --min-count 5 --no-subwords": (
        "from sklearn import decomposition as d, feature_extraction as f; import numpy as n; "
        "x = f.text.TfidfVectorizer(sublinear_tf=True, min_df=3).fit_transform(open('{}')); "
        "n.save('{}', d.TruncatedSVD(100).fit(x).components_)"
    ),
    f"glove {SHARED} --no-subwords": None,
}


def queries(folder):
    yield "--help", "--help", None
    for name in TABLES:
        path, peer = folder / "models" / name, f"{PEER}p = Peer(Path('{folder}'), '{name}'); "
        a, b, c = (wordwell.load(path).words[row] for row in (500, 600, 700))
        yield f"info, {name}", f"info {path}", peer + "p.gensim"
        yield f"vector, {name}", f"vector {path} {a}", peer + f"p.vector('{a}')"
        yield f"neighbors, {name}", f"neighbors {path} {a}", peer + f"p.neighbors('{a}')"
        yield f"analogy, {name}", f"analogy {path} {a} {b} {c}", peer + f"p.analogy(['{b}', '{c}'], ['{a}'])"
        yield f"odd-one-out, {name}", f"odd-one-out {path} {a} {b} {c}", peer + f"p.odd_one_out({[a, b, c]})"


def classifiers(folder):
    for language in LANGUAGES:
        path, lines = folder / f"models/{language}-labels", folder / f"{language}.lines"
        lines.write_text("\n".join(texts(language, 10)[:50_000]), "utf-8")
        peer = f"{PEER}p = Peer(Path('{folder}'), '{path.name}'); "
        yield f"classify a text, {language}", f"classify {path} hello", peer + "p.classify(['hello'])"
        yield (
            f"classify 50,000 lines, {language}",
            f"classify {path} -i {lines}",
            peer + f"print(*p.classify(open('{lines}').read().splitlines())[0], sep='\\n')",
        )
        yield (
            f"train classifier, {language}",
            f"train classifier {folder}/{language}.tsv --out {folder}/out",
            f"{PEER}train_supervised('{folder}/peers/{language}.labelled', '{folder}/out')",
        )


def trainers(folder):
    for language in LANGUAGES:
        for size, length in {"small": 300_000, "large": 12_000_000}.items():
            corpus = folder / f"{language}-{size}.txt"
            with (folder / f"{language}-more.txt").open("rb") as file:
                corpus.write_bytes(b"".join(file.readlines(length)))
            for arguments, peer in TRAINERS.items():
                imports = "" if arguments.startswith("lsa") else GENSIM
                yield (
                    f"train {arguments.split()[0]}, {language}, {size}",
                    f"train {arguments} {corpus} --out {folder}/out",
                    peer and imports + peer.format(corpus, folder / "out"),
                )


def conversions(folder):
    sets = {name: data(f"eval/{name}") for name in ("questions-words.txt", "simlex-999.tsv")}
    for name in TABLES:
        path, peer = folder / "models" / name, f"{PEER}g = Peer(Path('{folder}'), '{name}').gensim; "
        for format in ("word2vec-binary", "word2vec-text")[: 1 if name == "2m" else 2]:
            file, binary = folder / f"{name}.{format}", format.endswith("binary")
            if not file.exists():
                wordwell.export(wordwell.load(path), file, format)
            yield (
                f"export {format}, {name}",
                f"export {path} --format {format} --out {folder}/out",
                peer + f"g.save_word2vec_format('{folder}/out', binary={binary})",
            )
            yield (
                f"import {format}, {name}",
                f"import {file} --no-subwords --out {folder}/out",
                f"{GENSIM}KeyedVectors.load_word2vec_format('{file}', binary={binary}).save('{folder}/out')",
            )
    for language in LANGUAGES:
        file = folder / f"peers/{language}.bin"
        yield (
            f"import fastText, {language}",
            f"import {file} --out {folder}/out",
            f"{GENSIM}fasttext.load_facebook_vectors('{file}').save('{folder}/out')",
        )
        yield (
            f"compress, {language}",
            f"compress {folder}/models/{language} --max-mb 10 --out {folder}/out",
            None,
        )
    yield (
        "evaluate, en",
        "evaluate {}/models/en --analogies {} --similarity {}".format(folder, *sets.values()),
        f"{PEER}g = Peer(Path('{folder}'), 'en').gensim; "
        + "g.evaluate_word_analogies('{}'); g.evaluate_word_pairs('{}')".format(*sets.values()),
    )


def seconds(command, folder, repeat, **environment):
    """The best of a few runs where one is short."""
    times = []
    while len(times) < repeat and sum(times) < 2:
        for out in folder.glob("out*"):
            if out.name != "output":
                shutil.rmtree(out) if out.is_dir() else out.unlink()
        times.append(run(command, folder, env=os.environ | environment).seconds)
    return min(times)


def run_all(folder, only):
    compiled = set()
    for rows in (queries, classifiers, trainers, conversions):
        for title, arguments, script in rows(folder):
            if not re.search(only, title):
                continue
            theirs = script and seconds([sys.executable, "-c", script], folder, 3)
            kind, command = title.split(",")[0], [*WORDWELL, *arguments.split()]
            cache = {"NUMBA_CACHE_DIR": str(folder / "numba" / kind)}
            if kind not in compiled:
                shutil.rmtree(cache["NUMBA_CACHE_DIR"], ignore_errors=True)
            first = None if kind in compiled else seconds(command, folder, 1, **cache)
            if first and os.path.exists(cache["NUMBA_CACHE_DIR"]):  # noqa: PTH110
                compiled.add(kind)
                show(f"{title}, first run", first, theirs)
            show(title, seconds(command, folder, 3, **cache), theirs)
