"""From counted terms to features, and from features to a linear classifier's scores."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Bytes, Doubles, Floats, Ints
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import constant, half, prefetch, row_in, wrap
from wordwell.models.kernels.rows import clear
from wordwell.models.kernels.terms import Keys
from wordwell.models.ragged import Bags

NGRAM_NORM = 0.9
"""The length of a text's vector of character n-grams. That of its words and pairs has length 1."""
LONG_CHUNK_DAMPING = 0.4
"""A chunk's n-grams are divided by their number to this power, so that long words do not drown short ones."""
_DAMPINGS = np.array([max(1, size) ** -LONG_CHUNK_DAMPING for size in range(128)])
WORDS, KNOWN_WORDS = range(2)
"""The columns of `counts`."""


class TermBatch(NamedTuple):
    keys: Keys
    """Of the distinct words and pairs."""
    is_word: NDArray[np.bool_]
    terms: Bags
    """How often each text holds each of `keys`."""
    chunks: Bags
    """How often each text holds each distinct chunk."""
    ngram_keys: Keys
    ngram_surprisals: Bytes
    ngram_starts: Ints
    ngrams: Ints
    """Those of chunk `c` are `ngram_keys[ngrams[ngram_starts[c]:ngram_starts[c + 1]]]`."""


class Features(NamedTuple):
    """A batch's terms as rows of a `TermTable`, with -1 for a term it lacks, and their values.

    The SVM's values are sublinear counts over the length of the text's TF-IDF vector. The IDF itself is part
    of the weights. Words and pairs make one vector and n-grams another. The length of the second assumes that
    chunks share no n-grams, so that n-grams are summed only once for each distinct chunk.
    """

    term_rows: Ints
    term_values: Floats
    ngram_rows: Ints
    chunk_values: Floats


class SparseWeights(NamedTuple):
    """The values are `doubles`, or else the bits of `halves`, which Numba cannot read as numbers."""

    starts: Ints
    labels: Ints
    doubles: Doubles
    halves: Ints


@tiered(lambda keys: 10 * keys.size)
def find_keys(table: Keys, firsts: Ints, keys: Keys, rows: Ints) -> None:
    """Keys are spread evenly, so a search starts at `firsts`: the first row for each slice of their range."""
    for i in range(len(keys)):
        rows[i] = firsts[(keys[i] >> 32) * wrap(len(firsts)) >> 32]
        prefetch(table, rows[i])
    for i in range(len(keys)):
        row, last = rows[i] + 0, len(table) - 1
        for _ in range(3):  # Few searches go further, and these steps have no branch to mispredict.
            row = min(row + (table[wrap(row)] < keys[i]), last)
        while table[wrap(row)] < keys[i] and row < last:
            row += 1
        rows[i] = row | (table[wrap(row)] == keys[i]) - 1


@helper
def _normalise(bags: Bags, squares: Doubles, values: Floats) -> None:
    """`squares` is the squared length of each item's own vector."""
    for text in range(len(bags.starts) - 1):
        total = 1e-18
        for entry in range(bags.starts[text], bags.starts[text + 1]):
            value = values[entry] = 1 + math.log(bags.values[entry] * 1.0) if bags.values[entry] > 1 else 1.0
            total += value * value * squares[bags.items[entry]]
        scale = 1 / math.sqrt(total)
        for entry in range(bags.starts[text], bags.starts[text + 1]):
            values[entry] *= scale


@tiered(lambda batch: 5 * (batch.ngrams.size + batch.terms.items.size))
def weigh(batch: TermBatch, idf: Floats, squares: Doubles, dampings: Doubles, features: Features) -> None:
    """Fill in the values. The last of `idf` is an unknown term's, which still adds to a text's length."""
    for term in range(len(batch.keys)):
        squares[term] = (idf[features.term_rows[term]] * 1.0) ** 2
    _normalise(batch.terms, squares, features.term_values)
    for chunk in range(len(dampings)):
        first, last, total = batch.ngram_starts[chunk], batch.ngram_starts[chunk + 1], 0.0
        for place in range(first, last):
            total += (idf[features.ngram_rows[batch.ngrams[place]]] * 1.0) ** 2
        size = max(1, last - first)
        dampings[chunk] = constant(_DAMPINGS, size) if size < len(_DAMPINGS) else size**-LONG_CHUNK_DAMPING
        squares[chunk] = total * dampings[chunk] ** 2
    _normalise(batch.chunks, squares, features.chunk_values)
    for entry in range(len(features.chunk_values)):
        features.chunk_values[entry] *= NGRAM_NORM * dampings[batch.chunks.items[entry]]


@helper
def _add_weights(weights: SparseWeights, row: int, amount: float, scores: Doubles) -> None:
    first, last = wrap(weights.starts[wrap(row)]), wrap(weights.starts[wrap(row + 1)])
    if len(weights.doubles):
        for place in range(first, last):
            scores[weights.labels[place]] += amount * weights.doubles[place]
    else:
        for place in range(first, last):
            scores[weights.labels[place]] += amount * half(weights.halves[place])


@helper
def _prefetch_weights(weights: SparseWeights, soon: int, later: int) -> None:
    prefetch(weights.starts, later)
    prefetch(weights.labels, weights.starts[soon])
    prefetch(weights.halves, weights.starts[soon])


@helper
def add_terms(
    batch: TermBatch, features: Features, weights: SparseWeights, scores: Doubles, counts: Ints
) -> None:
    """Set `scores`, which is texts by labels, to what words and pairs give."""
    last = len(features.term_values) - 1
    rows, items = features.term_rows, batch.terms.items
    for text in range(len(scores)):
        own, counts[text, WORDS], counts[text, KNOWN_WORDS] = row_in(scores, text), 0, 0
        clear(own)
        for entry in range(batch.terms.starts[text], batch.terms.starts[text + 1]):
            _prefetch_weights(weights, rows[items[min(entry + 4, last)]], rows[items[min(entry + 12, last)]])
            words = int(batch.terms.values[entry]) * batch.is_word[items[entry]]
            counts[text, WORDS] += words
            if rows[items[entry]] >= 0:
                counts[text, KNOWN_WORDS] += words
                _add_weights(weights, rows[items[entry]] + 0, features.term_values[entry] * 1.0, own)


@helper
def _add_dense(source: Doubles, amount: float, target: Doubles) -> None:
    for label in range(len(target)):
        target[label] += amount * source[label]


@helper
def _unpack(
    batch: TermBatch, rows: Ints, weights: SparseWeights, labels: int, places: Ints, dense: Doubles
) -> None:
    """Give a row of `dense` to each n-gram that has many weights and is used again, while there is room."""
    for ngram in range(len(places)):
        places[ngram] = 0
    for place in range(batch.ngram_starts[len(batch.ngram_starts) - 1] if len(places) else 0):
        places[wrap(batch.ngrams[place])] += 1
    used, last = 0, len(places) - 1
    for ngram in range(len(places)):
        _prefetch_weights(weights, rows[min(ngram + 4, last)], rows[min(ngram + 12, last)])
        row, uses, places[ngram] = rows[ngram] + 0, places[ngram] + 0, -1
        is_worth = row >= 0 and (uses - 1) * (weights.starts[row + 1] + 8 - weights.starts[row]) > labels // 2
        if is_worth and used + 2 * labels <= len(dense):
            clear(dense[used : used + labels])
            _add_weights(weights, row, 1.0, dense[used:])
            places[ngram], used = used, used + labels


@helper
def add_ngrams(
    batch: TermBatch,
    features: Features,
    weights: SparseWeights,
    links: Ints,
    places: Ints,
    dense: Doubles,
    scores: Doubles,
) -> None:
    """Add what n-grams give to `scores`. A chunk's n-grams are summed once for all the texts that hold it.

    `links` chains those texts: a row for each entry of the bags, and then one for each chunk.
    `dense` is room for rows of labels, flat: for n-grams that are quicker to add in full, and last for a
    chunk's sum. `places` has room to note where each distinct n-gram is in it, or is empty to unpack none.
    """
    texts, entries, rows = len(batch.chunks.starts) - 1, len(features.chunk_values), features.ngram_rows
    labels = scores.shape[1]
    for chunk in range(len(batch.ngram_starts) - 1):
        links[entries + chunk, 0] = 0
    own = dense[len(dense) - labels :]
    _unpack(batch, rows, weights, labels, places, dense)
    for text in range(texts):
        for entry in range(batch.chunks.starts[text], batch.chunks.starts[text + 1]):
            head = entries + batch.chunks.items[entry]
            links[entry, 0], links[entry, 1], links[head, 0] = links[head, 0], text, entry + 1
    for chunk in range(len(batch.ngram_starts) - 1):
        clear(own)
        for ngram in batch.ngrams[batch.ngram_starts[chunk] : batch.ngram_starts[chunk + 1]]:
            if len(places) and places[wrap(ngram)] >= 0:
                _add_dense(dense[wrap(places[wrap(ngram)]) :], 1.0, own)
            elif rows[wrap(ngram)] >= 0:
                _add_weights(weights, rows[wrap(ngram)] + 0, 1.0, own)
        entry = links[entries + chunk, 0] - 1
        while entry >= 0:
            text = links[entry, 1]
            _add_dense(own, features.chunk_values[entry] * 1.0, row_in(scores, text + 0))
            entry = links[entry, 0] - 1
