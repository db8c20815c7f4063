"""From lines of words to a supervised fastText model's probabilities."""

from typing import NamedTuple

from wordwell.models.arrays import Bytes, Doubles, Floats, Ints
from wordwell.models.kernels.jit import helper, nested, tiered
from wordwell.models.kernels.labels import Scores, descend_tree, to_probabilities
from wordwell.models.kernels.ngrams import hash_word_ngrams
from wordwell.models.kernels.primitives import equal_bits, lowest_bit, row_in
from wordwell.models.kernels.rows import RowArrays, clear, list_scales, sum_rows
from wordwell.models.kernels.subwords import NgramRoom, NgramRows, list_rows, row_of
from wordwell.models.kernels.words import NEWLINE, Index, find_word, split_lines

_split_lines, _hash_word_ngrams = nested(split_lines), nested(hash_word_ngrams)


class FastText(NamedTuple):
    words: Index
    word_rows: RowArrays
    ngrams: NgramRows
    has_end: int
    output: Doubles
    """Dimensions by labels."""
    multi_label: bool
    tree: Ints
    """Empty unless the loss is `hs`."""


class FastTextRoom(NamedTuple):
    """For one line."""

    ngrams: NgramRoom
    spans: Ints
    starts: Ints
    buckets: Ints
    """A column for each length of word n-gram."""
    hidden: Floats
    logits: Doubles
    reached: Doubles


@tiered(lambda count, hidden: count * hidden.size)
def add_listed(table: RowArrays, room: NgramRoom, count: int, hidden: Floats) -> None:
    """Add the rows that the first of `room.numbers` name, whose scales are listed."""
    sum_rows(table, room.numbers[:count], room.scales, 0, count, room.total)
    for column in range(len(hidden)):
        hidden[column] += room.total[column]


_add_listed = nested(add_listed)


@helper
def _add_words(model: FastText, room: FastTextRoom, line: Bytes, words: int) -> int:
    listed = 0
    for word in range(words):
        row = find_word(model.words, line, room.spans[word, 0] + 0, room.spans[word, 1] + 0)
        room.ngrams.numbers[listed], listed = row, listed + (row >= 0)
    list_scales(model.word_rows, room.ngrams.numbers[:listed], room.ngrams.scales)
    _add_listed(model.word_rows, room.ngrams, listed, room.hidden)
    return listed


@helper
def _add_word_ngrams(model: FastText, room: FastTextRoom, text: Bytes, spans: Ints, words: int) -> int:
    listed = 0
    _hash_word_ngrams(text, spans, room.starts, model.ngrams.buckets, room.buckets)
    for word in range(words):
        for length in range(min(word, room.buckets.shape[1])):
            row = row_of(model.ngrams, room.buckets[word, length] + 0)
            room.ngrams.numbers[listed], listed = row, listed + (row >= 0)
    list_scales(model.ngrams.table, room.ngrams.numbers[:listed], room.ngrams.scales)
    _add_listed(model.ngrams.table, room.ngrams, listed, room.hidden)
    return listed


@helper
def _predict(model: FastText, room: FastTextRoom, rows: int, out: Doubles) -> None:
    logits = room.logits if len(model.tree) else out
    clear(logits)
    for column in range(len(room.hidden)):
        mean, weights = room.hidden[column] * 1.0 / max(1, rows), row_in(model.output, column)
        for label in range(len(logits)):
            logits[label] += mean * weights[label]
    to_probabilities(logits, model.multi_label or len(model.tree) > 0, 0.0)
    if len(model.tree):
        descend_tree(model.tree, logits, room.reached, out)


@tiered(lambda model, text, out: 500 * text.size + 3 * model.output.size * len(out.known))
def score_fasttext(
    model: FastText, room: FastTextRoom, text: Bytes, spelt: Bytes, spelt_spans: Ints, out: Scores
) -> None:
    """Each line of `text` ends in `</s>`. N-grams are those of the words in `spelt`, if it has any."""
    start = done = 0
    for text_number in range(len(out.known)):
        stop = start
        while not equal_bits(text, stop, NEWLINE):
            stop += 64
        stop += lowest_bit(equal_bits(text, stop, NEWLINE)) + 1
        words = _split_lines(text[start:stop], room.spans, room.starts)
        clear(room.hidden)
        rows = listed = _add_words(model, room, text[start:], words)
        letters, spans = (spelt, spelt_spans[done:]) if len(spelt) else (text[start:], room.spans)
        if model.ngrams.cuts.longest:
            count = room.ngrams.starts[list_rows(model.ngrams, letters, spans, 0, words, room.ngrams)] + 0
            _add_listed(model.ngrams.table, room.ngrams, count, room.hidden)
            rows += count
        out.known[text_number] = rows > model.has_end
        out.coverage[text_number] = (listed - model.has_end) / max(1, words - 1)
        if room.buckets.shape[1]:
            rows += _add_word_ngrams(model, room, letters, spans, words)
        _predict(model, room, rows, row_in(out.probabilities, text_number))
        start, done = stop, done + words
