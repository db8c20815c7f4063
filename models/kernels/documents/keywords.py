"""The terms by which documents are found, and the spelling of their words.

Saved collections hold the terms' 64-bit keys, so their arithmetic must never change. Text is an array of code
points, with a line feed after each text.
"""

from typing import NamedTuple

from wordwell.models.arrays import Bytes, Ints
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import wrap
from wordwell.models.kernels.terms import FIRST_WIDE, NGRAM, Keys
from wordwell.models.kernels.words import NEWLINE, SPACE

WORD, STEM, NUMBER, SYLLABLE, INITIAL, OPENING, INNER, ENDING, COMPACT_CODE, CODE = range(10)
"""The kinds of term.

A word of letters gives a `WORD` and a `STEM`, and one with digits a `NUMBER`. A word of Hangul or other wide
characters gives its first one (`SYLLABLE` in a word of one or two, else `INITIAL`) and each pair of neighbours
(`OPENING`, `INNER` or `ENDING`). `err-4012` also gives a `CODE`, and `err4012` a `COMPACT_CODE` with the same key.
"""
STEM_LETTERS, SHORTEST_STEM = 5, 3
SIFTED = 64
"""Spellings are ruled out so many at a time, by a loop without branches that runs on whole registers."""
_WORD_SEED, _STEM_SEED, _CODE_SEED = 1 << 32, 2 << 32, 3 << 32
_D, _E, _G, _I, _N, _S, _Y, _APOSTROPHE = b"deginsy'"
_HYPHEN, _UNDERSCORE, _HASH, _COLON, _SLASH, _ZERO, _NINE, _A, _Z = b"-_#:/09az"


class TermList(NamedTuple):
    keys: Keys
    kinds: Bytes
    spans: Ints
    """Where the word of each term starts and stops among the tokens."""
    starts: Ints
    """Where each line's terms start."""


class SpellingArrays(NamedTuple):
    """Words in order of length, and then of first letter."""

    points: Ints
    starts: Ints
    letters: Keys
    """Of each word, as `letter_set` gives them."""
    counts: Ints
    """The passages that hold each word."""


@helper
def _extended(key: int, point: int) -> int:
    mixed = wrap((key + wrap(point)) * NGRAM)
    return mixed ^ mixed >> 32


@helper
def _add(terms: TermList, count: int, kind: int, tokens: Ints, start: int, stop: int) -> int:
    key = wrap(_STEM_SEED if kind == STEM else _WORD_SEED)
    for at in range(start, stop):
        key = _extended(key, tokens[at])
    terms.keys[count], terms.kinds[count] = key, kind
    terms.spans[count, 0], terms.spans[count, 1] = start, stop
    return count + 1


@helper
def _is_digit(point: int) -> bool:
    return _ZERO <= point <= _NINE


@helper
def _stem_stop(tokens: Ints, start: int, stop: int) -> int:
    """A stem is a word's first letters, in any language. A short word first loses an English ending."""
    if stop - start > 2 and tokens[stop - 2] == _APOSTROPHE and tokens[stop - 1] == _S:
        stop -= 2
    spare = stop - start - SHORTEST_STEM
    if spare < 1:
        return stop
    third, second, last = tokens[stop - 3], tokens[stop - 2], tokens[stop - 1]
    plural_or_past = second == _E and last in (_S, _D)
    if spare > 2 and third == _I and (plural_or_past or (second == _N and last == _G)):
        stop -= 3
    elif spare > 1 and plural_or_past:
        stop -= 2
    elif last in (_E, _Y) or (last == _S and second != _S):
        stop -= 1
    if stop - start > SHORTEST_STEM and tokens[stop - 1] == tokens[stop - 2]:
        stop -= 1
    return min(stop, start + STEM_LETTERS)


@helper
def _add_word(terms: TermList, count: int, tokens: Ints, start: int, stop: int, has_digit: bool) -> int:
    if tokens[start] >= FIRST_WIDE:
        count = _add(terms, count, SYLLABLE if stop - start < 3 else INITIAL, tokens, start, start + 1)
        for at in range(start, stop - 1):
            kind = OPENING if at == start else ENDING if at == stop - 2 else INNER
            count = _add(terms, count, kind, tokens, at, at + 2)
        return count
    if has_digit:
        return _add(terms, count, NUMBER, tokens, start, stop)
    count = _add(terms, count, WORD, tokens, start, stop)
    return _add(terms, count, STEM, tokens, start, _stem_stop(tokens, start, stop))


@helper
def _add_codes(terms: TermList, count: int, chunks: Ints, at: int) -> tuple[int, int]:
    """The codes of the line at `at`: ASCII letters and digits, perhaps in parts, with a digit or an underscore.

    A separator counts only between two digits, so `a-12` is `a12` but `1-2` is not `12`. Returns the new
    count, and where the next line starts.
    """
    key, previous, gap, letters, digits, parts, underscores = wrap(_CODE_SEED), 0, 0, 0, 0, 0, 0
    while True:
        point, at = chunks[at] + 0, at + 1
        if _is_digit(point) or _A <= point <= _Z:
            if gap and _is_digit(point) and _is_digit(previous):
                key = _extended(key, _HYPHEN)
            parts, underscores = parts + (gap != 0 or not previous), underscores + (gap == _UNDERSCORE)
            digits, letters = digits + _is_digit(point), letters + (not _is_digit(point))
            key, previous, gap = _extended(key, point), point, 0
        elif previous and not gap and (_HYPHEN <= point <= _SLASH or point in (_UNDERSCORE, _HASH, _COLON)):
            gap = point
        else:
            if underscores or (digits and (letters or parts > 1)):
                terms.keys[count], terms.kinds[count] = key, CODE if parts > 1 else COMPACT_CODE
                count += 1
            if point == NEWLINE:
                return count, at
            key, previous, gap, letters, digits, parts, underscores = wrap(_CODE_SEED), 0, 0, 0, 0, 0, 0


@tiered(lambda chunks: 30 * chunks.size)
def list_terms(chunks: Ints, tokens: Ints, terms: TermList) -> int:
    """The terms of each line, given as its chunks and as its tokens. Returns how many there are.

    A token is cut at underscores, and where wide characters meet others, as in `iphone은`.
    """
    count = line = start = in_chunks = terms.starts[0] = 0
    has_digit = False
    for at in range(len(tokens)):
        point = tokens[at] + 0
        is_gap = point in (SPACE, NEWLINE, _UNDERSCORE)
        if at > start and (is_gap or (point >= FIRST_WIDE) != (tokens[start] >= FIRST_WIDE)):
            count, start, has_digit = _add_word(terms, count, tokens, start, at, has_digit), at, False
        start, has_digit = at + 1 if is_gap else start, has_digit or _is_digit(point)
        if point == NEWLINE:
            count, in_chunks = _add_codes(terms, count, chunks, in_chunks)
            line += 1
            terms.starts[line] = count
    return count


@helper
def letter_set(points: Ints, start: int, stop: int) -> int:
    """A bit for each letter of a word, and another if it comes twice. One edit sets and clears at most one."""
    letters = wrap(0)
    for at in range(start, stop):
        bit = wrap(1) << wrap(points[at] & 31)
        letters |= bit << wrap(32) if letters & bit else bit
    return letters


@tiered(lambda points: 3 * points.size)
def list_letter_sets(points: Ints, starts: Ints, letters: Keys) -> None:
    for word in range(len(letters)):
        letters[word] = letter_set(points, starts[word], starts[word + 1])


@helper
def _edits(word: Ints, other: Ints, most: int, table: Ints) -> int:
    """The fewest insertions, deletions, replacements and swaps of neighbours that turn one into the other.

    It stops with a smaller number, though above `most`, once they are sure to be more than that.
    """
    width = len(other) + 1
    for i in range(len(word) + 1):
        lowest = i
        for j in range(width):
            here, best = i * width + j, i + j
            if i and j:
                replaced = table[here - width - 1] + (word[i - 1] != other[j - 1])
                best = min(table[here - width] + 1, table[here - 1] + 1, replaced)
            if i > 1 and j > 1 and word[i - 1] == other[j - 2] and word[i - 2] == other[j - 1]:
                best = min(best, table[here - 2 * width - 2] + 1)
            table[here], lowest = best, min(lowest, best)
        if lowest > most:
            return lowest
    return int(table[len(word) * width + len(other)])


@helper
def _first_from(known: SpellingArrays, length: int, letter: int) -> int:
    """The first word that is longer than `length`, or is that long and starts with `letter` or a later one."""
    low, high = 0, len(known.letters)
    while low < high:
        middle = (low + high) >> 1
        size = known.starts[middle + 1] - known.starts[middle]
        is_before = size < length or (size == length and known.points[known.starts[middle]] < letter)
        low, high = (middle + 1, high) if is_before else (low, middle)
    return low


@helper
def _has_few_bits(bits: int, most: int) -> bool:
    """At most one, or at most two."""
    bits &= wrap(bits - wrap(1))
    return (bits & wrap(bits - wrap(1)) if most > 1 else bits) == 0


@helper
def _are_close(letters: int, others: int, slips: int) -> bool:
    shared = letters & others
    return _has_few_bits(letters ^ shared, slips) & _has_few_bits(others ^ shared, slips)


@tiered(lambda known, any_start: known.letters.size // (1 if any_start else 20))
def nearest_spelling(
    known: SpellingArrays, word: Ints, slips: int, any_start: bool, least: int, table: Ints
) -> int:
    """Of the words in at least `least` passages, that which is fewest edits away and then commonest; or -1.

    It is from 1 to `slips` edits away, and has the same first letter unless `any_start` is set.
    """
    best, fewest, letters = -1, slips + 1, letter_set(word, 0, len(word))
    lowest, beyond = (0, 1 << 32) if any_start else (word[0] + 0, word[0] + 1)
    for length in range(len(word) - slips, len(word) + slips + 1):
        first = _first_from(known, length, lowest)
        stop = _first_from(known, length, beyond)
        for start in range(first, stop, SIFTED):
            sets, close = known.letters[start : min(start + SIFTED, stop)], 0
            for at in range(len(sets)):
                close += _are_close(letters, sets[at], slips)
            for at in range(len(sets) if close else 0):
                other = start + at
                if _are_close(letters, sets[at], slips) and known.counts[other] >= least:
                    spelt = known.points[known.starts[other] : known.starts[other + 1]]
                    edits = _edits(word, spelt, min(fewest, slips), table)
                    if 0 < edits < fewest or (
                        edits == fewest and best >= 0 and known.counts[other] > known.counts[best]
                    ):
                        best, fewest = other, edits
    return best
