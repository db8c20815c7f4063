"""A short text's probabilities in one call. The steps are the kernels that a batch goes through one at a time."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Bytes, Doubles, Floats, Ints
from wordwell.models.kernels.classify.linear import (
    KNOWN_WORDS,
    WORDS,
    Features,
    SparseWeights,
    TermBatch,
    add_ngrams,
    add_terms,
    find_keys,
    weigh,
)
from wordwell.models.kernels.classify.recognition import recognise_ngrams, recognise_words
from wordwell.models.kernels.jit import dot, helper, nested, tiered
from wordwell.models.kernels.labels import descend_tree
from wordwell.models.kernels.ngrams import hash_word_ngrams
from wordwell.models.kernels.rows import RowArrays, clear, list_scales, sum_rows
from wordwell.models.kernels.scanning import fold_chunks, scan_words
from wordwell.models.kernels.subwords import NgramRoom, NgramRows, list_rows, row_of
from wordwell.models.kernels.terms import IS_WORD, Keys, Numbering, count_terms, emptied, list_ngrams
from wordwell.models.kernels.words import Index, find_word, split_lines
from wordwell.models.ragged import Bags

_scan_words = nested(scan_words)
_fold_chunks = nested(fold_chunks)
_split_lines = nested(split_lines)
_count_terms = nested(count_terms)
_list_ngrams = nested(list_ngrams)
_find_keys = nested(find_keys)
_weigh = nested(weigh)
_add_terms = nested(add_terms)
_add_ngrams = nested(add_ngrams)
_descend_tree = nested(descend_tree)
_recognise_words = nested(recognise_words)
_recognise_ngrams = nested(recognise_ngrams)
_hash_word_ngrams = nested(hash_word_ngrams)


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
    multi_label: bool
    positive_damping: float


class TermRoom(NamedTuple):
    """For a text's words and pairs, or for its chunks."""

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
    reals: Doubles
    logits: Doubles
    counts: Ints
    known: NDArray[np.bool_]


@helper
def _count(own: TermRoom, size: int, paired: bool, room: LinearRoom) -> Bags:
    """In one text, the entries of the bag are its distinct terms in order."""
    table = emptied(room.ngrams, own.keys, 2 * size + 16)
    known = _count_terms(own.points[:size], paired, table, own.places, own.bags, room.sequence)[0]
    return Bags(own.bags.starts, own.bags.items[:known], own.bags.values[:known])


@helper
def _to_probabilities(logits: Doubles, are_apart: bool, damping: float, out: Doubles) -> None:
    """As `scoring.to_probabilities`."""
    most, total = -math.inf, 0.0
    for label in range(len(logits)):
        logits[label] -= 0.0 if are_apart else damping * max(logits[label], 0.0)
        most = max(most, logits[label])
    for label in range(len(logits)):
        odds = math.exp(-max(logits[label], -80.0) if are_apart else logits[label] - most)
        out[0, label], total = 1 / (1 + odds) if are_apart else odds, total + odds
    for label in range(0 if are_apart else len(logits)):
        out[0, label] /= total


@tiered(lambda points, out: points.size * (300 + 3 * out.size))
def score_linear(model: Linear, room: LinearRoom, points: Ints, out: Doubles) -> tuple[float, bool]:
    """Fill the one row of `out`. Returns the coverage, which is -1 if the text is odd, and whether it is known."""
    is_svm, labels = not len(model.per_word), len(room.logits)
    size, odd = _scan_words(model.characters, points, room.ngram_starts[:0], room.terms.points, room.links)
    if odd:
        return -1.0, False
    _fold_chunks(model.characters, points, room.ngram_starts[:0], room.chunks.points)
    terms = _count(room.terms, size, is_svm, room)
    room.chunks.bags.starts[1] = 0
    chunks = _count(room.chunks, len(points) * is_svm, False, room)
    term_count, chunk_count = len(terms.items), len(chunks.items)
    table, starts = (
        emptied(room.ngrams, room.ngrams.keys, 8 * len(points) + 16),
        room.ngram_starts[: chunk_count + 1],
    )
    distinct = _list_ngrams(
        room.chunks.points, room.chunks.places, table, starts, room.sequence, room.surprisals
    )
    for term in range(term_count):
        room.is_word[term] = room.terms.places[term, IS_WORD] > 0
    keys, ngram_keys = room.terms.keys[:term_count], table.keys[:distinct]
    batch = TermBatch(keys, room.is_word, terms, chunks, ngram_keys, room.surprisals, starts, room.sequence)
    term_rows, term_values, ngram_rows, chunk_values = room.features
    term_values = term_values[:term_count] if is_svm else terms.values
    features = Features(term_rows, term_values, ngram_rows, chunk_values[:chunk_count])
    _find_keys(model.keys, model.firsts, keys, term_rows)
    _find_keys(model.keys, model.firsts, ngram_keys, ngram_rows)
    if is_svm:
        _weigh(batch, model.idf, room.reals[chunk_count:], room.reals[:chunk_count], features)
    clear(room.logits)
    room.counts[0, WORDS] = room.counts[0, KNOWN_WORDS] = 0
    _add_terms(batch, features, model.weights, room.logits, room.counts)
    for link in range(2 * chunk_count):
        room.links[link, 0] = 0
    _add_ngrams(
        batch, features, model.weights, room.links, room.sequence[:0], room.reals[:labels], room.logits
    )
    for label in range(labels):
        room.logits[label] += model.bias[label]
        room.logits[label] += 0.0 if is_svm else room.counts[0, KNOWN_WORDS] * model.per_word[label]
    _to_probabilities(room.logits, model.multi_label, model.positive_damping, out)
    words, idf, base = room.terms, model.idf, model.base
    if _recognise_words(
        words.points, words.places, terms, term_rows, idf, base, room.counts, room.reals, room.known
    ):
        _recognise_ngrams(batch, features, idf, base, room.known)
    return room.reals[0], room.known[0]


class FastText(NamedTuple):
    words: Index
    word_rows: RowArrays
    ngrams: NgramRows
    has_end: int
    output: Doubles
    """A row for each label, end to end."""
    multi_label: bool
    tree: Ints
    """Empty unless the loss is `hs`."""


class FastTextRoom(NamedTuple):
    ngrams: NgramRoom
    spans: Ints
    starts: Ints
    buckets: Ints
    """A column for each length of word n-gram."""
    rows: Ints
    scales: Floats
    hidden: Floats
    mean: Doubles
    logits: Doubles
    rights: Doubles
    reached: Doubles


@tiered(lambda rows, total: rows.size * total.size)
def add_sum(table: RowArrays, rows: Ints, scales: Floats, total: Floats, hidden: Floats) -> None:
    list_scales(table, rows, scales)
    sum_rows(table, rows, scales, 0, len(rows), total)
    for column in range(len(total)):
        hidden[column] += total[column]


_add_sum = nested(add_sum)


@tiered(lambda model, text: 500 * text.size + 3 * model.output.size)
def score_fasttext(model: FastText, room: FastTextRoom, text: Bytes, out: Doubles) -> tuple[float, bool]:
    """As `score_linear`, for one line of words that ends in `</s>`."""
    words, ngrams, hidden = _split_lines(text, room.spans, room.starts), room.ngrams, room.hidden
    clear(hidden)
    listed = rows = 0
    for word in range(words):
        room.rows[listed] = row = find_word(
            model.words, text, room.spans[word, 0] + 0, room.spans[word, 1] + 0
        )
        listed += row >= 0
    _add_sum(model.word_rows, room.rows[:listed], room.scales, ngrams.total, hidden)
    if model.ngrams.cuts.longest:
        rows = ngrams.starts[list_rows(model.ngrams, text, room.spans, 0, words, ngrams)] + 0
        _add_sum(model.ngrams.table, ngrams.numbers[:rows], ngrams.scales, ngrams.total, hidden)
    is_known, paired = listed + rows > model.has_end, 0
    if room.buckets.shape[1]:
        _hash_word_ngrams(text, room.spans, room.starts, model.ngrams.buckets, room.buckets)
    for word in range(words):
        for length in range(min(word, room.buckets.shape[1])):
            room.rows[paired] = row = row_of(model.ngrams, room.buckets[word, length] + 0)
            paired += row >= 0
    _add_sum(model.ngrams.table, room.rows[:paired], room.scales, ngrams.total, hidden)
    rows += paired
    dim, mean = len(hidden), room.mean
    for column in range(dim):
        mean[column] = hidden[column] * 1.0 / max(1, listed + rows)
    for label in range(len(room.logits)):
        room.logits[label] = dot(mean, model.output[label * dim : (label + 1) * dim])
    is_tree = len(model.tree) > 0
    _to_probabilities(room.logits, is_tree or model.multi_label, 0.0, room.rights if is_tree else out)
    if is_tree:
        _descend_tree(model.tree, room.rights, room.reached, out)
    return (listed - model.has_end) / max(1, words - 1), is_known
