"""From the spelling of a word to the sum of its n-grams' rows."""

from typing import NamedTuple

from wordwell.models.arrays import Bytes, Floats, Ints
from wordwell.models.kernels.jit import helper, nested, tiered
from wordwell.models.kernels.ngrams import CutRoom, Cuts, cut_word, hash_spans
from wordwell.models.kernels.primitives import row_in, wrap
from wordwell.models.kernels.rows import RowArrays, length_of, list_scales, sum_rows
from wordwell.models.kernels.words import Index, find_hashed

_hash_spans = nested(hash_spans)


class NgramRows(NamedTuple):
    """Either kind of subwords. An n-gram's number is its bucket, or without `buckets` its place in `listed`."""

    cuts: Cuts
    blank: Bytes
    buckets: int
    listed: Index
    row_of: Ints
    shift: int
    """The row of number `n` is `row_of[n] + shift`, where -1 is no row. With `row_of` empty, it is `n`."""
    table: RowArrays
    centre: Floats
    radius: float
    """A word's vector lies this far from `centre`. With `centre` empty, it is the mean of its rows."""


class NgramRoom(NamedTuple):
    """For a group of words: as many bytes as `starts` is long, with 4 more for each word, and one word more."""

    cut: CutRoom
    numbers: Ints
    kept_before: Ints
    scales: Floats
    starts: Ints
    total: Floats


@helper
def row_of(model: NgramRows, number: int) -> int:
    """-1 is no n-gram, and no row."""
    return int(
        model.row_of[wrap(max(number, 0))] + model.shift | number >> 63 if len(model.row_of) else number
    )


@helper
def list_rows(model: NgramRows, text: Bytes, spans: Ints, first: int, last: int, room: NgramRoom) -> int:
    """Find the rows of the next few words' n-grams, all together so that their cache misses overlap.

    Those of word `first + i` are `numbers[starts[i]:starts[i + 1]]`. Returns how many words it took.
    """
    words = written = count = size = room.starts[0] = 0
    while first + words < last and size < len(room.starts):
        start, stop = spans[first + words, 0] + 0, spans[first + words, 1] + 0
        written, count = cut_word(text, start, stop, model.cuts, model.blank, room.cut, written, count)
        words, size = words + 1, size + stop - start + 4
        room.starts[words] = count
    numbers = room.numbers[:count]
    if model.buckets:
        _hash_spans(room.cut.text, room.cut.spans, model.buckets, numbers)
    else:
        find_hashed(model.listed, room.cut.text, room.cut.spans, room.cut.hashes, numbers)
    kept = 0
    for place in range(count):
        room.kept_before[place], row = kept, row_of(model, numbers[place] + 0)
        numbers[wrap(kept)], kept = row, kept + (row >= 0)
    room.kept_before[count] = kept
    for word in range(words):
        room.starts[word + 1] = room.kept_before[room.starts[word + 1]]
    list_scales(model.table, numbers[:kept], room.scales)
    return words


@tiered(lambda out: len(out) * (3000 + 6 * out.shape[1]))
def build_words(model: NgramRows, room: NgramRoom, text: Bytes, spans: Ints, out: Floats) -> int:
    """A vector for each word, or zeros if none of its n-grams has a row. Returns how many words have one."""
    total, starts, built, first = room.total, room.starts, 0, 0
    while first < len(out):
        words = list_rows(model, text, spans, first, len(out), room)
        rows = room.numbers[: starts[words]]
        for word in range(words):
            sum_rows(model.table, rows, room.scales, starts[word], starts[word + 1], total)
            count, vector = starts[word + 1] - starts[word], row_in(out, first + word)
            if count and len(model.centre):
                scale = model.radius / max(length_of(total), 1e-100)
                for column in range(len(total)):
                    vector[column] = model.centre[column] + total[column] * scale
            else:
                scale = 1 / max(1, count)
                for column in range(len(total)):
                    vector[column] = total[column] * scale
            built += count > 0
        first += words
    return built
