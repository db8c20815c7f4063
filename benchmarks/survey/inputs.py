"""Texts and models for the survey. They come from `en-more` and `ko-more`, on which nothing was tuned."""

import lzma
import random
from functools import cache

import numpy as np

import wordwell
from benchmarks.processes import prepared
from benchmarks.quality import data
from benchmarks.survey import peers

LANGUAGES = ("en", "ko")
TABLES = {"1k": "en", "en": "en", "ko": "ko", "2m": "en"}
"""Each model of vectors, and the language of its words."""
LABELS, EXAMPLES = 20, 10_000


@cache
def paragraphs(language):
    with lzma.open(data(f"corpora/{language}-more.txt.xz"), "rt", encoding="utf-8") as file:
        return [line.strip() for line in file.readlines(12_000_000)]


def texts(language, words):
    """Raw texts of this many words, in the order of the corpus."""
    every = " ".join(paragraphs(language)[-20_000:]).split()
    return [" ".join(every[start : start + words]) for start in range(0, len(every) - words, words)]


def labelled(language):
    """Texts of 30 words. A label is a stretch of the corpus, and so a few articles."""
    chosen = texts(language, 30)[:EXAMPLES]
    pairs = [(f"part{number * LABELS // len(chosen)}", text) for number, text in enumerate(chosen)]
    random.Random(0).shuffle(pairs)
    return pairs


def compounds(model, count):
    """A large table: each made-up word is two real ones, and its vector their noisy sum."""
    draw = np.random.default_rng(0)
    pairs = np.unique(draw.integers(0, len(model), (count + count // 100, 2)), axis=0)
    pairs, words = draw.permutation(pairs)[: count - len(model)], list(model.words)
    rows = model.rows[pairs[:, 0]] + model.rows[pairs[:, 1]] / 2
    rows += draw.standard_normal(rows.shape, np.float32) * (model.rows[:].std() / 3)
    names = words + [f"{words[a]}_{words[b]}" for a, b in pairs.tolist()]
    first = list(dict(zip(names, range(len(names)), strict=True)).items())
    rows = np.concatenate([model.rows[:], rows])[[row for _, row in first]]
    return wordwell.WordVectors.from_array([name for name, _ in first], rows)


def prepare(folder):
    if (folder / "ready").exists():
        return
    for name in ("models", "peers"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    models = {}
    for language in LANGUAGES:
        corpus, pairs = prepared(f"{language}-more", folder), labelled(language)
        models[language] = wordwell.train_fasttext(corpus, dim=100, epochs=2)
        peers.save_fasttext(corpus, pairs, folder / "peers", language)
        (folder / f"{language}.tsv").write_text("".join(f"{y}\t{x}\n" for y, x in pairs), "utf-8")
        wordwell.train_classifier(folder / f"{language}.tsv").save(
            folder / f"models/{language}-labels", force=True
        )
    models["1k"] = wordwell.train_fasttext(paragraphs("en"), dim=100, epochs=2, max_vocab=1000)
    models["2m"] = compounds(models["en"], 2_000_000)
    for name, model in models.items():
        model.save(folder / "models" / name, force=True)
        peers.save_gensim(model, folder / "peers" / name)
    wordwell.import_model(data("formats/fasttext/lid.176.ftz")).save(folder / "models/lid", force=True)
    (folder / "ready").touch()
