"""From texts to a linear classifier's scores, in one call. Training takes the same steps one at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Bytes, Doubles, Floats, Ints
from wordwell.models.kernels.classify.linear import (
    KNOWN_WORDS,
    Features,
    SparseWeights,
    TermBatch,
    add_ngrams,
    add_terms,
    find_keys,
    weigh,
)
from wordwell.models.kernels.classify.recognition import recognise_ngrams, recognise_words
from wordwell.models.kernels.jit import helper, nested, tiered
from wordwell.models.kernels.labels import Scores, to_probabilities
from wordwell.models.kernels.primitives import row_in
from wordwell.models.kernels.scanning import fold_chunks, scan_words
from wordwell.models.kernels.terms import IS_WORD, Keys, Numbering, count_terms, emptied, list_ngrams
from wordwell.models.kernels.words import SPACE
from wordwell.models.ragged import Bags

FEW_NGRAMS = 2000
"""Up to so many, none is used often enough to unpack."""

_scan_words, _fold_chunks = nested(scan_words), nested(fold_chunks)
_count_terms, _list_ngrams = nested(count_terms), nested(list_ngrams)
_find_keys, _weigh = nested(find_keys), nested(weigh)


class Linear(NamedTuple):
    characters: Ints
    keys: Keys
    firsts: Ints
    idf: Floats
    base: float
    weights: SparseWeights
    bias: Doubles
    per_word: Doubles
    """Naive Bayes has it, and counts words alone. The SVM's is empty."""
    finishes: bool
    """Whether to turn the scores into probabilities."""
    multi_label: bool
    positive_damping: float


class TermRoom(NamedTuple):
    """For the texts' words and pairs, or for their chunks."""

    points: Ints
    keys: Keys
    places: Ints
    bags: Bags


class LinearRoom(NamedTuple):
    terms: TermRoom
    chunks: TermRoom
    ngrams: Numbering
    """Its slots serve the terms and chunks first."""
    sequence: Ints
    ngram_starts: Ints
    surprisals: Bytes
    is_word: NDArray[np.bool_]
    features: Features
    links: Ints
    places: Ints
    reals: Doubles
    dense: Doubles
    counts: Ints


@helper
def _count(own: TermRoom, size: int, texts: int, paired: bool, room: LinearRoom) -> tuple[int, int]:
    """Returns how many distinct terms there are, and their characters."""
    most = texts
    for at in range(size):
        most += own.points[at] == SPACE
    table = emptied(room.ngrams, own.keys, 2 * most * (1 + paired) + 16)
    for text in range(texts + 1):
        own.bags.starts[text] = 0
    known, _, characters = _count_terms(own.points[:size], paired, table, own.places, own.bags, room.sequence)
    return known, characters


@helper
def _filled(bags: Bags, texts: int) -> Bags:
    return Bags(bags.starts[: texts + 1], bags.items[: bags.starts[texts]], bags.values[: bags.starts[texts]])


@tiered(lambda size, out: size * (300 + 3 * out.probabilities.shape[1]) + 40 * out.probabilities.size)
def score_linear(
    model: Linear, room: LinearRoom, points: Ints, size: int, chunk_size: int, out: Scores
) -> bool:
    """Score the one text of `points`, unless it is odd. Without any, `room` holds words and chunks of these sizes."""
    is_svm, texts, labels, odd = not len(model.per_word), len(out.known), len(model.bias), 0
    if len(points):
        size, odd = _scan_words(
            model.characters, points, room.ngram_starts[:0], room.terms.points, room.links
        )
        _fold_chunks(model.characters, points, room.ngram_starts[:0], room.chunks.points)
    if odd:
        return False
    term_count = _count(room.terms, size, texts, is_svm, room)[0]
    chunk_count, characters = _count(room.chunks, chunk_size * is_svm, texts, False, room)
    terms, chunks = _filled(room.terms.bags, texts), _filled(room.chunks.bags, texts)
    table = emptied(room.ngrams, room.ngrams.keys, 5 * (characters + chunk_count) + 16)
    starts, listed = room.ngram_starts[: chunk_count + 1], room.sequence
    distinct = _list_ngrams(room.chunks.points, room.chunks.places, table, starts, listed, room.surprisals)
    for term in range(term_count):
        room.is_word[term] = room.terms.places[term, IS_WORD] > 0
    keys, ngram_keys = room.terms.keys[:term_count], table.keys[:distinct]
    batch = TermBatch(keys, room.is_word, terms, chunks, ngram_keys, room.surprisals, starts, listed)
    term_rows, term_values, ngram_rows, chunk_values = room.features
    term_values = term_values[: len(terms.items)] if is_svm else terms.values
    features = Features(term_rows, term_values, ngram_rows, chunk_values[: len(chunks.items)])
    _find_keys(model.keys, model.firsts, keys, term_rows)
    _find_keys(model.keys, model.firsts, ngram_keys, ngram_rows)
    if is_svm:
        _weigh(batch, model.idf, room.reals[chunk_count:], room.reals[:chunk_count], features)
    add_terms(batch, features, model.weights, out.probabilities, room.counts)
    places = room.places[: distinct if starts[chunk_count] > FEW_NGRAMS else 0]
    add_ngrams(batch, features, model.weights, room.links, places, room.dense, out.probabilities)
    for text in range(texts):
        scores, known_words = row_in(out.probabilities, text), room.counts[text, KNOWN_WORDS]
        for label in range(labels):
            scores[label] += model.bias[label]
        for label in range(len(model.per_word)):
            scores[label] += known_words * model.per_word[label]
        if model.finishes:
            to_probabilities(scores, model.multi_label, model.positive_damping)
    words, idf, base = room.terms, model.idf, model.base
    if recognise_words(
        words.points, words.places, terms, term_rows, idf, base, room.counts, out.coverage, out.known
    ):
        recognise_ngrams(batch, features, idf, base, out.known)
    return True
