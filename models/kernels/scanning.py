"""Folding and splitting text in one pass, by a table of what the tokenizer does with each character.

The rules for marks within words are those of the patterns in `text/splitters.py`.
"""

from typing import Any

from numpy.typing import NDArray

from wordwell.models.arrays import Ints
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import PLAIN_RUN, copy_plain, wrap
from wordwell.models.kernels.words import NEWLINE, SPACE

UNSEEN, ODD, EMOJI, APOSTROPHE, POINT, COMMA, PLUS, HASH, MIDDLE_DOT, GAP = range(10)
LETTER, DIGIT, SIGN = range(10, 13)
"""Classes of character. The last three make up words. A text with one of the first two is left to the tokenizer."""
CLASS_BITS = 4
"""An entry of the table is the character as it is folded, which for a separator is a space, above its class."""
CHUNK_SHIFT = 32
"""Above this the entry has the character as a chunk holds it, where only whitespace is a space."""
PLAIN = -1 << 63
"""Added to an entry from `GAP` up that is folded to ASCII, so that one test finds most characters."""
CAPITAL_A, LOWER_L, LAST_POINT = ord("A"), ord("l"), 0x1FFFFF
MOST_BYTES = 6
"""That one character adds to the words: an emoji, with a space on either side."""


@helper
def entry_of(table: Ints, point: int) -> int:
    """The last entry stands for all later characters."""
    return int(table[min(wrap(point), wrap(len(table) - 1))] + 0)


@helper
def _folded(entry: int) -> int:
    return entry >> CLASS_BITS & LAST_POINT


@helper
def stop_of(points: Ints, sizes: Ints, text: int, start: int) -> int:
    return int(start + sizes[text] if text < len(sizes) else len(points) - 1)


@helper
def _class_at(table: Ints, points: Ints, at: int) -> int:
    return entry_of(table, points[at]) & 15


@helper
def put(point: int, out: NDArray[Any], at: int) -> int:
    """Write a character, as UTF-8 if `out` holds bytes. Returns where it ends."""
    if point < 0x80 or out.itemsize > 1:
        out[wrap(at)] = point
        return at + 1
    if point < 0x800:
        out[wrap(at)] = 0xC0 | point >> 6
    elif point < 0x10000:
        out[wrap(at)], out[wrap(at + 1)], at = 0xE0 | point >> 12, 0x80 | point >> 6 & 63, at + 1
    else:
        out[wrap(at)], out[wrap(at + 1)] = 0xF0 | point >> 18, 0x80 | point >> 12 & 63
        out[wrap(at + 2)], at = 0x80 | point >> 6 & 63, at + 2
    out[wrap(at + 1)] = 0x80 | point & 63
    return at + 2


@helper
def _is_inside_word(table: Ints, points: Ints, at: int, kind: int, before: int) -> bool:
    """As in don't, 3.14, 1,000 and col·legi. The line feed after each text stops the look ahead."""
    after = entry_of(table, points[at + 1])
    if kind == APOSTROPHE:
        return before & 15 >= LETTER and after & 15 >= LETTER
    if kind == MIDDLE_DOT:
        return _folded(before) | 32 == _folded(after) | 32 == LOWER_L
    digits = 0
    while before & 15 == DIGIT and digits < 4 and _class_at(table, points, at + 1 + digits) == DIGIT:
        digits += 1
    return digits > 0 if kind == POINT else kind == COMMA and digits == 3


@helper
def _suffix_size(table: Ints, points: Ints, at: int, kind: int) -> int:
    """Of the marks that end c++ or c#, where they follow a letter."""
    if kind == HASH:
        return int(_class_at(table, points, at + 1) < LETTER)
    is_pair = kind == PLUS and _class_at(table, points, at + 1) == PLUS
    return 2 if is_pair and _class_at(table, points, at + 2) != LETTER else 0


@tiered(lambda points: 6 * points.size)
def scan_words(table: Ints, points: Ints, sizes: Ints, words: NDArray[Any], gaps: Ints) -> tuple[int, int]:
    """Write each text's tokens as a line of `words`, with spaces between. An odd text gets an empty line.

    In `points` a line feed follows each text, and `sizes` has all but the last. Returns the length of
    `words`, and how many texts are odd. For each of those, `gaps` gets its number and where its line is.
    """
    written = odd = text = start = 0
    lowering = _folded(table[CAPITAL_A] + 0) - CAPITAL_A
    while start < len(points):
        stop, first, at = stop_of(points, sizes, text, start), written, start - 1
        while (at := at + 1) < stop:
            entry = entry_of(table, points[wrap(at)])
            if entry < 0:
                words[wrap(written)], written = entry >> CLASS_BITS & 127, written + 1
                if at + PLAIN_RUN < len(points):  # The line feed after the text ends the run.
                    copied = copy_plain(points, at + 1, words, written, lowering)
                    at, written = at + copied, written + copied
                continue
            kind, point = entry & 15, _folded(entry)
            before = entry_of(table, points[at - 1]) if at > start and kind < GAP else 0
            if kind >= GAP:
                written = put(point, words, written)
            elif kind <= ODD:
                gaps[odd, 0], gaps[odd, 1] = text, first
                written, odd = first, odd + 1
                break
            elif kind == EMOJI:
                written = put(SPACE, words, put(point, words, put(SPACE, words, written)))
            elif _is_inside_word(table, points, at, kind, before):
                written = put(point, words, written)
            else:
                for _ in range(_suffix_size(table, points, at, kind) if before & 15 == LETTER else 0):
                    written = put(point, words, written)
                written = put(SPACE, words, written)
        words[written] = NEWLINE
        written, text, start = written + 1, text + 1, stop + 1
    return written, odd


@tiered(lambda points: 2 * points.size)
def fold_chunks(table: Ints, points: Ints, sizes: Ints, chunks: Ints) -> None:
    """Write each text folded, as a line of `chunks`. An odd text's line has no meaning."""
    for at in range(len(points)):
        chunks[at] = entry_of(table, points[at]) >> CHUNK_SHIFT & LAST_POINT
    stop = -1
    for text in range(len(sizes) + 1 if len(points) else 0):
        stop = stop_of(points, sizes, text, stop + 1)
        chunks[stop] = NEWLINE
