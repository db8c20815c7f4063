"""A classifier from the labels' names and descriptions alone, for when there are no examples yet.

A text gets the label whose words lie nearest to it. Shared spelling adds a little, for words that the vectors lack.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from wordwell.models.arrays import Floats, lengths, unit
from wordwell.models.classify.linear import SvmScorer
from wordwell.models.classify.linear_parts import VectorWeights
from wordwell.models.classify.weights import Weights
from wordwell.models.errors import InputError
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.models.vectors.lexicon import Lexicon
from wordwell.models.vectors.recognition import known_words, words_of
from wordwell.trainers.classify.examples import bare_label
from wordwell.trainers.classify.term_counts import FeatureBlock, tabulate_terms, top_terms
from wordwell.trainers.inputs.labelled import some_of
from wordwell.trainers.progress import log

SCALE = 15.0
"""From cosines to log-odds. There are no examples to calibrate it on."""
SPELLING_GAIN = 0.1
SHRINKAGE = 0.85
"""How far the covariance of the labels' vectors is shrunk toward the identity."""

_JOINTS = re.compile(r"[_/>|]+|(?<=[^\W\d])[.:](?=[^\W\d]{2})|(?<=[a-z]{2})(?=[A-Z][a-z])")


def spoken(label: str) -> str:
    """`late_fee`, `LateFee` and `billing/late.fee` as words."""
    return _JOINTS.sub(" ", label.removeprefix("__label__"))


def merged(described: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Names that differ only in case or spaces read alike, so they would split one label's probability."""
    first: dict[str, str] = {}
    labels: dict[str, list[str]] = {}
    for name, descriptions in described.items():
        labels.setdefault(first.setdefault(bare_label(name), name), []).extend(descriptions)
    if others := [
        f"{name[:40]!r} as {first[bare_label(name)][:40]!r}" for name in described if name not in labels
    ]:
        log.warning("Labels that differ only in case or spaces are one. Read %s.", some_of(others))
    return labels


def name_weights(lexicon: Lexicon, labels: Sequence[str]) -> Floats:
    """Dimensions and the bias, by labels: how near a text's vector lies to each label's name."""
    names = [name if has_words(name, lexicon, known=False) else "" for name in map(spoken, labels)]
    return np.vstack(_nearest_label(_name_vectors(lexicon, names)))


def _name_vectors(lexicon: Lexicon, texts: Sequence[str]) -> Floats:
    """As text vectors, but with the root of each word's weight, since even a common word is there for a reason."""
    totals = np.zeros((len(texts), lexicon.rows.shape[1]), np.float32)
    for total, words in zip(totals, lexicon.tokenizer.each(texts), strict=True):
        weighted = lexicon.weighted(list(dict.fromkeys(words)), True)
        total += np.sqrt(lengths(weighted)) @ unit(weighted)
    return lexicon.pooling.finish(totals)


def fit_names(described: Mapping[str, Sequence[str]], tokenizer: Tokenizer, lexicon: Lexicon) -> SvmScorer:
    """`described` has each label's descriptions, if any, in the order of the scorer's labels."""
    phrases = [_phrases(label, descriptions, lexicon) for label, descriptions in described.items()]
    vectors = unit(np.array([_name_vectors(lexicon, own).sum(axis=0) for own in phrases]))
    _check_meanings(list(described), phrases, vectors, lexicon)
    dense, bias = _nearest_label(vectors)
    texts = [" ".join(own) for own in phrases]
    table, blocks = tabulate_terms(texts, tokenizer, SvmScorer, drop_rare=False)
    features = vstack([_features(block, len(table)) for block in blocks])
    by_label = features.multiply(SCALE * SPELLING_GAIN * table.idf[:-1] ** 2).T.tocsc()
    top = top_terms(by_label, lambda _, at, w: w / table.idf[at], table, blocks, texts, tokenizer)
    by_term = by_label.tocsr()
    weights = Weights.build(by_term.indptr, by_term.indices, by_term.data.astype(np.float16), len(texts))
    on_vectors = VectorWeights(lexicon, SCALE * dense, None)
    return SvmScorer(tokenizer, table, weights, SCALE * bias.astype(np.float64), top, vectors=on_vectors)


def _phrases(label: str, descriptions: Sequence[str], lexicon: Lexicon) -> list[str]:
    """A name such as `C01` or `3` is left out where a description can speak for it."""
    name = spoken(label)
    is_code = not has_words(name, lexicon, known=True)
    return [*descriptions] if descriptions and is_code else [name, *descriptions]


def has_words(text: str, lexicon: Lexicon, *, known: bool) -> bool:
    (tokens,) = words_of(lexicon, [text])
    words = [word for word in tokens if word.isalpha() and (len(word) > 1 or not word.isascii())]
    return bool(known_words(lexicon, words) if known else words)


def _check_meanings(labels: list[str], phrases: list[list[str]], vectors: Floats, lexicon: Lexicon) -> None:
    mute = [
        repr(label[:40])
        for label, own, vector in zip(labels, phrases, vectors, strict=True)
        if not (vector.any() and has_words(" ".join(own), lexicon, known=False))
    ]
    if 2 * len(mute) >= len(labels):
        raise InputError(
            f"These labels have no words that the vectors know: {some_of(mute)}. Give each a description after "
            "a tab, or choose other `vectors`.",
            param="labels",
        )
    if mute:
        log.warning("These labels have no words that the vectors know, so describe them: %s.", some_of(mute))


def _nearest_label(vectors: Floats) -> tuple[Floats, Floats]:
    """Weights and a bias for the cosine with each label, with less weight on what many labels vary in alike."""
    centre = vectors.mean(axis=0)
    apart = vectors - centre
    spread, axes = np.linalg.eigh(apart.T @ apart)
    usual = max(spread.sum() / min(apart.shape), 1e-9)
    whiten = axes / np.sqrt((1 - SHRINKAGE) * np.maximum(spread, 0) / usual + SHRINKAGE)
    weights = np.ascontiguousarray(whiten @ unit(apart @ whiten).T, np.float32)
    return weights, -centre @ weights


def _features(block: FeatureBlock, terms: int) -> Any:
    """Texts by terms, with each chunk spelt out as its n-grams."""
    shape = block.ngram_starts.size - 1, terms
    ngrams = csr_array(
        (np.ones(block.ngrams.size, np.float32), block.ngrams, block.ngram_starts), shape=shape
    )
    return block.terms.matrix(terms) + block.chunks.matrix(shape[0]) @ ngrams
