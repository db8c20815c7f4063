"""Judging an unknown word by its letters: known words of like spelling, and a trigram model."""

import math
from typing import NamedTuple

from wordwell.models.arrays import Bytes, Floats, Ints
from wordwell.models.kernels.jit import helper, nested, tiered
from wordwell.models.kernels.primitives import prefetch, wrap
from wordwell.models.kernels.rows import RowArrays, add_row, clear, length_of
from wordwell.models.kernels.words import (
    Index,
    find_word,
    key_of,
    may_hold,
    mixed,
    prefetch_key,
    sixteen_bytes,
)

LOWER_A = ord("a")
BITS = 21
"""Of a code point."""
EDGE = 0
"""Stands before and after each word."""

ALPHABET, SYLLABARY, WORD_LENGTH = 26, 1500, 8
"""A random string picks each letter, or each Hangul syllable, from so many, and has this length on average."""
SMOOTHING = 20
"""How many sightings of a context it takes to weigh as much as the shorter context (MacKay and Peto 1995)."""
STRAY = 0.01
"""The share of a real word's letters that are as good as random. It bounds what one odd letter costs."""


class Trigrams(NamedTuple):
    """Each place in a text has one key: the three code points that start there, the first in the highest bits.

    The keys that share a prefix lie side by side, so two binary searches count any run of one to three letters.
    """

    keys: Ints
    """The distinct ones in rising order, and then one that is larger than any."""
    before: Ints
    """How many places have a smaller key."""


@helper
def _before(model: Trigrams, key: int) -> int:
    low, size = 0, len(model.keys)
    while size > 1:  # With no branch on a key, so that several searches run side by side.
        half = size >> 1
        low, size = low + (half & model.keys[wrap(low + half - 1)] - key >> 63), size - half
    return int(model.before[wrap(low)] + 0)


@tiered(lambda: 100)
def count_run(model: Trigrams, run: int, size: int) -> int:
    """How often a run of `size` code points, packed as in a key, occurs."""
    spare = BITS * (3 - size)
    return _before(model, (run + 1) << spare) - _before(model, run << spare)


_count_run = nested(count_run)


@helper
def _choices(point: int) -> int:
    """From how many a random string picks this character. 0 for those that spelling rules do not order, such as
    digits, punctuation and Chinese characters."""
    if point == EDGE:
        return WORD_LENGTH
    if 0xAC00 <= point <= 0xD7A3:
        return SYLLABARY
    is_letter = 0x61 <= point <= 0x7A or 0xDF <= point < 0x1100 or 0x3131 <= point <= 0x3163
    return ALPHABET if is_letter else 0


@tiered(lambda points: 300 * points.size)
def log_odds(model: Trigrams, points: Ints) -> float:
    """The log of how much likelier a word is under the model than as a random string. `points` has both edges."""
    total, run = 0.0, EDGE
    after_one, after_two = _count_run(model, EDGE, 1), 0
    for at in range(1, len(points)):
        pair = (points[at - 1] + 0) << BITS | points[at]
        ones, twos = _count_run(model, points[at] + 0, 1), _count_run(model, pair, 2)
        threes = _count_run(model, run << BITS | points[at], 3)
        choices = _choices(points[at])
        if choices > 0:
            chance = (ones + SMOOTHING / choices) / (model.before[len(model.before) - 1] + SMOOTHING)
            chance = (twos + SMOOTHING * chance) / (after_one + SMOOTHING)
            chance = (threes + SMOOTHING * chance) / (after_two + SMOOTHING)
            total += math.log(STRAY + (1 - STRAY) * chance * choices)
        run, after_one, after_two = pair, ones, twos
    return total


@helper
def _spell_slip(word: Bytes, place: int, kind: int, out: Bytes, at: int) -> int:
    """Write the word with a zero inserted at `place` (kind 0) or put there (1), with that letter left out (2), or
    with it and the next swapped (3). Returns where it ends."""
    for letter in range(place):
        out[at + letter] = word[letter]
    at += place
    if kind < 2:
        out[at], at = 0, at + 1
    elif kind == 3:
        out[at], out[at + 1], at = word[place + 1], word[place], at + 2
    for letter in range(place + (kind + 1 >> 1), len(word)):
        out[at], at = word[letter], at + 1
    return at


@helper
def gap_bit(salt: int, low: int, high: int, bits: int) -> int:
    """Which of so many bits, a power of two, stands for this key."""
    return mixed(salt, low, high) >> wrap(32) & wrap(bits - 1)


@helper
def _may_fill(index: Index, gaps: Bytes, low: int, high: int) -> bool:
    if not len(gaps) or high >> wrap(60):
        return True
    bit = gap_bit(index.salt, low, high, 8 * len(gaps))
    return bool(wrap(gaps[bit >> wrap(3)]) >> (bit & wrap(7)) & wrap(1))


@helper
def _kinds_at(word: Bytes, place: int) -> int:
    return 4 if place < len(word) - 1 else 3 if place < len(word) else 1


@helper
def _prefetch_slips(index: Index, gaps: Bytes, word: Bytes, text: Bytes) -> None:
    """Each try would otherwise wait for memory in turn."""
    for place in range(1, len(word) + 1 if len(gaps) else 0):
        for kind in range(_kinds_at(word, place)):
            size = _spell_slip(word, place, kind, text, 0)
            low, high = key_of(sixteen_bytes(text, 0), size)
            if kind < 2:
                prefetch(gaps, gap_bit(index.salt, low, high, 8 * len(gaps)) >> wrap(3))
            else:
                prefetch_key(index, low, high)


@tiered(lambda gaps, word: (300 if gaps.size else 2000) * word.size)
def list_slips(index: Index, gaps: Bytes, word: Bytes, text: Bytes, spans: Ints) -> tuple[int, int]:
    """List the spellings one swap, deletion, insertion or replacement away, with the same first letter, that
    `index` may hold. Returns how many those are, and the first position in `index` of any, or -1.

    `gaps` may have a `gap_bit` set for each string with a zero for one letter, which spares most tries of 26.
    """
    count, written, best = 0, 0, len(index.members)
    _prefetch_slips(index, gaps, word, text)
    for place in range(1, len(word) + 1):
        for kind in range(_kinds_at(word, place)):
            size = _spell_slip(word, place, kind, text, written) - written
            low, high = key_of(sixteen_bytes(text, written), size)
            if kind < 2 and not _may_fill(index, gaps, low, high):
                continue
            for letter in range(LOWER_A, LOWER_A + 26) if kind < 2 else range(1):
                bits = wrap(letter) << wrap(8 * (place & 7))
                if may_hold(index, low | bits * wrap(place < 8), high | bits * wrap(8 <= place < 15)):
                    stop = _spell_slip(word, place, kind, text, written)
                    if letter:
                        text[written + place] = letter
                    row = find_word(index, text, written, stop)
                    spans[count, 0], spans[count, 1] = written, stop
                    count, written, best = count + 1, stop, row if 0 <= row < best else best
    return count, best if best < len(index.members) else -1


@tiered(lambda vector: 10 * vector.size)
def lean_toward(table: RowArrays, row: int, weight: float, other: Floats, vector: Floats) -> None:
    """Turn `vector` toward a row, whose direction has this weight where its own has 1. It keeps its length."""
    clear(other)
    add_row(table, row, 1.0, other)
    length, own = length_of(other), length_of(vector)
    for column in range(len(vector) if length else 0):
        vector[column] += other[column] * (weight * own / length)
    turned = length_of(vector)
    for column in range(len(vector) if turned else 0):
        vector[column] *= own / turned
