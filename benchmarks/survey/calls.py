"""Whole jobs as Python calls, warm. `benchmarks.teams` has `audit` and `align`."""

import re
from functools import partial

import wordwell
from benchmarks.survey.inputs import LANGUAGES, texts
from benchmarks.survey.peers import Peer
from benchmarks.survey.timing import show, side_by_side


def similar_pairs(documents):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.neighbors import radius_neighbors_graph

    return radius_neighbors_graph(TfidfVectorizer().fit_transform(documents), 0.2, metric="cosine")


def jobs(folder, language):
    from gensim.models import KeyedVectors, fasttext

    model, peer = wordwell.load(folder / "models" / language), Peer(folder, language).gensim
    for format in ("word2vec-binary", "word2vec-text"):
        file, binary = folder / f"{language}.{format}", format.endswith("binary")
        export = partial(wordwell.export, model, file, format, force=True)
        export()
        yield f"export {format}", export, partial(peer.save_word2vec_format, folder / "copy", binary=binary)
        yield (
            f"import {format}",
            partial(wordwell.import_model, file, subwords=False),
            partial(KeyedVectors.load_word2vec_format, file, binary=binary),
        )
    file, documents = folder / f"peers/{language}.bin", texts(language, 30)[:10_000]
    yield (
        "import fastText",
        partial(wordwell.import_model, file),
        partial(fasttext.load_facebook_vectors, file),
    )
    yield "compress", partial(wordwell.compress, model, max_mb=10), None
    yield (
        "duplicates among 10,000",
        lambda: wordwell.duplicates(wordwell.index(documents, vectors="none")),
        partial(similar_pairs, documents),
    )


def run_all(folder, only):
    for language in LANGUAGES:
        for name, *sides in jobs(folder, language):
            if re.search(only, title := f"{name}, {language}"):
                asks = [(lambda _, job=job: job(), [None]) for job in sides if job]
                show(title, *side_by_side(*asks, rounds=1))
