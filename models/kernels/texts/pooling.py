"""From counted words to text vectors. Unknown words are built as the texts come to them."""

import math
from typing import NamedTuple

from wordwell.models.arrays import Bytes, Doubles, Floats, Ints
from wordwell.models.kernels.jit import helper, nested, tiered
from wordwell.models.kernels.primitives import add_scaled, dot, row_in, wrap
from wordwell.models.kernels.rows import RowArrays, add_row, clear, is_zero, length_of, scale_of, sum_rows
from wordwell.models.kernels.subwords import NgramRoom, NgramRows, build_words
from wordwell.models.kernels.texts.counting import Runs
from wordwell.models.kernels.texts.marks import add_marks

LEAST_LENGTH = 1e-30
"""It keeps a factor within the range of float32."""
BUILT_TOGETHER = 32
"""Unknown words. The ring in `Vectors` is a multiple of it long, so that a group never wraps round."""

_build_words, _add_marks = nested(build_words), nested(add_marks)


class Pooler(NamedTuple):
    table: RowArrays
    weights: Floats
    """The length that each row is scaled to; empty to add rows as they are. A built vector gets the last."""
    factors: Doubles
    """Each weight over the length of its row, or 0 until a text has needed it."""
    damps_repeats: bool
    times: Doubles
    """How many times a word counts, for the first few numbers of repeats."""
    axes: Doubles
    """The directions that a text loses, end to end."""
    ngrams: NgramRows
    marks: RowArrays


class Vectors(NamedTuple):
    """Room whose size follows the model."""

    total: Floats
    wide: Doubles
    ngrams: NgramRoom
    built: Floats
    """A ring of the latest unknown words' vectors, a power of two long. A last row is for a word that has left it."""
    ready: int
    """How many of them the caller has built."""


class Sums(NamedTuple):
    """Room whose size follows the texts."""

    starts: Ints
    rows: Ints
    scales: Floats
    """The known words of text `i` are `rows[starts[i]:starts[i + 1]]`, each at its scale."""
    tokens: Ints
    coverage: Doubles
    """The share of each text's tokens that had a vector."""


@helper
def _list_unknown(spans: Ints, ids: Ints) -> int:
    """Move the words with no id to the front of `spans`, and give them the ids -1, -2 and so on."""
    listed = 0
    for word in range(len(spans)):
        spans[wrap(listed), 0], spans[wrap(listed), 1] = spans[word, 0], spans[word, 1]
        is_unknown = ids[word] + 0 >> 63
        ids[word], listed = ids[word] - (listed & is_unknown), listed - is_unknown
    return listed


@helper
def _times(pooler: Pooler, count: int) -> float:
    if count < len(pooler.times):
        return float(pooler.times[wrap(count)])
    return 1 + math.log(count) if pooler.damps_repeats else count * 1.0


@helper
def _factor(pooler: Pooler, row: int, vector: Floats) -> float:
    if not len(pooler.weights):
        return 1.0
    if not pooler.factors[wrap(row)]:  # Threads that race here write the same value.
        clear(vector)
        add_row(pooler.table, row, 1.0, vector)
        pooler.factors[row] = pooler.weights[row] / max(length_of(vector), LEAST_LENGTH)
    return float(pooler.factors[wrap(row)])


@helper
def _part(pooler: Pooler, runs: Runs, ids: Ints, texts: int, vector: Floats, sums: Sums) -> int:
    """Move each text's known words to `sums`, and leave the ids of the others. Returns how many were moved."""
    known = others = first = sums.starts[0] = 0
    for text in range(texts):
        last, tokens = runs.starts[text + 1] + 0, 0
        for entry in range(first, last):
            word, count = ids[wrap(runs.items[wrap(entry)])] + 0, runs.counts[wrap(entry)] + 0
            row = max(word, 0)
            scale = _times(pooler, count) * _factor(pooler, row, vector) * scale_of(pooler.table, row)
            sums.rows[wrap(known)], sums.scales[wrap(known)] = row, scale
            runs.items[wrap(others)], runs.counts[wrap(others)] = word, count
            known, others, tokens = known + (word >= 0), others + (word < 0), tokens + count
        sums.starts[text + 1], runs.starts[text + 1], sums.tokens[text], first = known, others, tokens, last
    return known


@helper
def _add_built(pooler: Pooler, built: Floats, row: int, times: float, total: Floats) -> bool:
    """Whether there was a vector to add."""
    if is_zero(row_in(built, row)):
        return False
    if len(pooler.weights):
        times *= pooler.weights[len(pooler.weights) - 1] / max(length_of(row_in(built, row)), LEAST_LENGTH)
    add_scaled(total, built, row, times)
    return True


@helper
def _finish(axes: Doubles, total: Floats, wide: Doubles, out: Floats) -> None:
    """Take out the axes, which are at right angles, and make it a unit vector."""
    dim = len(total)
    for column in range(dim):
        wide[column] = total[column]
    for first in range(0, len(axes), dim):
        axis = axes[first : first + dim]
        share = dot(axis, wide)
        for column in range(dim):
            wide[column] -= share * axis[column]
    length = length_of(wide)
    scale = 1 / length if length else 0.0
    for column in range(dim):
        out[column] = wide[column] * scale


@tiered(lambda runs, spans, out: 100 * int(runs.starts[len(out)]) + 8 * out.size + 1000 * len(spans))
def pool_words(
    pooler: Pooler,
    room: Vectors,
    sums: Sums,
    runs: Runs,
    ids: Ints,
    text: Bytes,
    spans: Ints,
    finishes: bool,
    out: Floats,
) -> None:
    """Add up each text's words in a row of `out`, and if `finishes`, make that the text's vector.

    A word's id is its row, or -1. Such a word is built if `spans` has it. Words must be numbered in the order in
    which the texts first hold them. `runs`, `ids` and `spans` are used up.
    """
    unknown, ring, made = _list_unknown(spans, ids), len(room.built) - 1, room.ready
    total, starts = room.total, sums.starts
    rows = sums.rows[: _part(pooler, runs, ids, len(out), total, sums)]
    for line in range(len(out)):
        sum_rows(pooler.table, rows, sums.scales, starts[line], starts[line + 1], total)
        covered = sums.tokens[line] + 0
        for entry in range(runs.starts[line], runs.starts[line + 1]):
            word, count = -1 - runs.items[wrap(entry)], runs.counts[wrap(entry)] + 0
            is_lost = word < made - ring
            row, size = (ring, 1) if is_lost else (word & ring - 1, min(BUILT_TOGETHER, unknown - made))
            if is_lost or (word == made and size):
                fresh = room.built[row : row + size]
                _build_words(pooler.ngrams, room.ngrams, text, spans[word:], fresh)
                _add_marks(pooler.marks, text, spans[word:], fresh)
                made += 0 if is_lost else size
            if word >= unknown or not _add_built(pooler, room.built, row, _times(pooler, count), total):
                covered -= count
        sums.coverage[line] = covered / max(1, sums.tokens[line])
        if finishes:
            _finish(pooler.axes, total, room.wide, row_in(out, line))
        for column in range(0 if finishes else len(total)):
            out[line, column] = total[column]
