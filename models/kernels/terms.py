"""The terms of texts, as 64-bit keys. Saved models hold these keys, so their arithmetic must never change.

Text is an array of code points, with a space between words and a line feed after each text.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Bytes, Ints
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import signed, wrap
from wordwell.models.kernels.words import NEWLINE, SPACE
from wordwell.models.ragged import Bags

Keys: TypeAlias = NDArray[np.uint64]

WORD, PAIR, NGRAM, EDGE = 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F
FIRST_WIDE = 0x2E80
"""From here on, characters are Hangul, CJK or emoji, and say about as much as two letters."""
FIRST_SYMBOL = 0x2190
"""From here on, characters are symbols such as ♥, or belong to scripts with thousands of them."""
FIRST_JAMO, LAST_JAMO = 0x3131, 0x318E
"""The letters of Hangul as they are typed alone, such as ㅋ."""
START, STOP, IS_WORD, LAST_ENTRY = range(4)
"""The columns of `places`: where a term first stands, its kind, and its latest entry in the bags."""


class Numbering(NamedTuple):
    """An open hash table. Each slot is 0, or one more than a place in `keys`."""

    salt: int
    """Odd and random, so that no text can be crafted to cause collisions."""
    slots: Ints
    keys: Keys


@helper
def surprisal(point: int) -> int:
    """Minus the log of a character's chance in a random draw: from about 20 letters, or 3,000 syllables."""
    return 3 if point < FIRST_SYMBOL or FIRST_JAMO <= point <= LAST_JAMO else 8


@helper
def home_slot(table: Numbering, key: int) -> int:
    """Where the search for `key` starts."""
    return int((wrap(key * wrap(table.salt)) >> 32) * len(table.slots) >> 32)


@helper
def number(table: Numbering, key: int, known: int) -> int:
    """The place of `key`, which is `known` if it is new. No branch asks which, since that is hard to predict."""
    slot, table.keys[wrap(known)] = home_slot(table, key), key
    place = min(wrap(table.slots[wrap(slot)] - 1), wrap(known))
    while table.keys[place] != key:
        slot = slot + 1 if slot + 1 < len(table.slots) else 0
        place = min(wrap(table.slots[wrap(slot)] - 1), wrap(known))
    table.slots[wrap(slot)] = signed(place) + 1
    return signed(place)


@helper
def emptied(table: Numbering, keys: Keys, slots: int) -> Numbering:
    """A new table in the room of another."""
    used = table.slots[:slots]
    for slot in range(len(used)):
        used[slot] = 0
    return Numbering(table.salt, used, keys)


@tiered(lambda points: 15 * points.size)
def count_terms(
    points: Ints, paired: bool, table: Numbering, places: Ints, bags: Bags, sequence: Ints
) -> tuple[int, int, int]:
    """Count each text's words and, if `paired`, each word with the one before it or with the text's start.

    A word's key is a polynomial in its code points. `sequence` gets the terms in order. Returns the number
    of distinct terms, the length of `sequence`, and the characters of the distinct terms.
    """
    known = entries = listed = characters = text = start = bags.starts[0] = 0
    key, power, before, before_start = wrap(0), wrap(1), wrap(EDGE), -1
    for at in range(len(points)):
        if points[at] != SPACE and points[at] != NEWLINE:
            power = wrap(power * WORD)
            key = wrap(key + wrap(points[at] + 1) * power)
            continue
        for is_pair in range(1 + paired if at > start else 0):
            own = wrap(wrap((before ^ before >> 32) * PAIR + key) * PAIR) if is_pair else key
            term = sequence[listed] = number(table, own, known)
            listed += 1
            if term == known:
                places[term, START] = (before_start if before_start >= 0 else at) if is_pair else start
                places[term, STOP], places[term, IS_WORD], places[term, LAST_ENTRY] = at, 1 - is_pair, -1
                known, characters = known + 1, characters + at - start
            if places[term, LAST_ENTRY] < bags.starts[text]:
                places[term, LAST_ENTRY], bags.items[entries], bags.values[entries] = entries, term, 0.0
                entries += 1
            bags.values[places[term, LAST_ENTRY]] += 1
        if at > start:
            before, before_start = key, start
        if points[at] == NEWLINE:
            text += 1
            bags.starts[text], before, before_start = entries, wrap(EDGE), -1
        key, power, start = wrap(0), wrap(1), at + 1
    return known, listed, characters


@tiered(lambda ngrams: 15 * ngrams.size)
def list_ngrams(
    points: Ints, places: Ints, table: Numbering, starts: Ints, ngrams: Ints, surprisals: Bytes
) -> int:
    """The n-grams of each chunk with a space on either side. Returns the number of distinct ones.

    They are 2 to 5 letters or 1 to 3 wide characters: a width of 5 to 15, at 3 a letter and 5 a wide one.
    `surprisals` gets that of each distinct n-gram.
    """
    known = listed = starts[0] = 0
    for chunk in range(len(starts) - 1):
        start, stop = places[chunk, START], places[chunk, STOP]
        for first in range(start - 1, stop):
            key, width, drawn = wrap(0), 0, 0
            for at in range(first, min(first + 5, stop + 1)):
                point = points[at] + 0 if start <= at < stop else SPACE
                key, width = wrap((key + wrap(point)) * NGRAM), width + (3 if point < FIRST_WIDE else 5)
                drawn += surprisal(point)
                if 5 <= width <= 15:
                    ngrams[listed], surprisals[known] = number(table, key, known), drawn
                    known, listed = known + (ngrams[listed] == known), listed + 1
        starts[chunk + 1] = listed
    return known
