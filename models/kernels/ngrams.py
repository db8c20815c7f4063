"""Cutting words into n-grams, and fastText's hashes. A character is a byte with its UTF-8 continuation bytes."""

from typing import NamedTuple

from wordwell.models.arrays import Bytes, Ints
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import wrap
from wordwell.models.kernels.words import are_equal, hash_from, sixteen_bytes

OPEN, CLOSE = b"<>"
SYLLABLES = 11172


class Cuts(NamedTuple):
    """The shortest and the longest n-gram of each kind. A kind whose longest is 0 is not used."""

    shortest: int
    longest: int
    fewest_syllables: int
    most_syllables: int
    fewest_jamo: int
    most_jamo: int
    longest_word: int
    """In characters. A longer word has no n-grams."""


class CutRoom(NamedTuple):
    """For words in brackets, the spans of their n-grams, and where one word's characters start."""

    text: Bytes
    spans: Ints
    edges: Ints
    hashes: Ints
    salt: int
    """Unless it is 0, each n-gram's `hash_of` is listed too."""


@helper
def _syllable(text: Bytes, at: int, stop: int) -> int:
    """The number of the Hangul syllable that starts at `at`, or -1."""
    if text[at] < 0xEA or text[at] > 0xED or at + 2 >= stop:
        return -1
    number = ((text[at] & 15) << 12 | (text[at + 1] & 63) << 6 | text[at + 2] & 63) - 0xAC00
    return int(number) if 0 <= number < SYLLABLES else -1


@helper
def _bracket(text: Bytes, start: int, stop: int, as_jamo: bool, out: Bytes, written: int) -> int:
    """A syllable is three jamo. Unicode's arithmetic gives U+11A7 for a missing final."""
    out[written], written, at = OPEN, written + 1, start + 0
    while at < stop:
        number = _syllable(text, at, stop) if as_jamo else -1
        if number < 0:
            out[written], written, at = text[at], written + 1, at + 1
            continue
        for jamo in (0x1100 + number // 588, 0x1161 + number % 588 // 28, 0x11A7 + number % 28):
            out[written], out[written + 1], out[written + 2] = 0xE1, 0x80 | jamo >> 6 & 63, 0x80 | jamo & 63
            written += 3
        at += 3
    out[written] = CLOSE
    return written + 1


@helper
def _cut(room: CutRoom, first: int, last: int, shortest: int, longest: int, count: int) -> int:
    """By start and then length, as fastText lists them. A bracket alone is no n-gram."""
    (text, spans, edges, hashes, salt), characters = room, 0
    for at in range(first, last):
        edges[wrap(characters)] = at
        characters += text[wrap(at)] & 0xC0 != 0x80
    edges[characters] = last
    for start in range(characters):
        stop = start + max(shortest, 1 + ((start == 0) | (start == characters - 1)))
        head, last_stop = edges[start] + 0, min(start + longest, characters)
        opening = sixteen_bytes(text, head)
        while stop <= last_stop:
            end = edges[wrap(stop)] + 0
            spans[wrap(count), 0], spans[wrap(count), 1] = head, end
            if salt:
                hashes[wrap(count)] = hash_from(salt, opening, text, head, end)
            count, stop = count + 1, stop + 1
    return count


@helper
def cut_word(
    text: Bytes,
    start: int,
    stop: int,
    cuts: Cuts,
    blank: Bytes,
    room: CutRoom,
    written: int,
    count: int,
) -> tuple[int, int]:
    """Spell a word in brackets in `room`, and list its n-grams there. The word `blank` has none.

    Returns how much of its text and of its spans is then in use.
    """
    characters, is_korean = 0, False
    for at in range(start, stop):
        characters += text[at] & 0xC0 != 0x80
        is_korean |= cuts.most_syllables > 0 and _syllable(text, at, stop) >= 0
    is_blank = stop - start == len(blank) and are_equal(text, start, blank, 0, len(blank))
    is_long = characters > cuts.longest_word or stop - start > 4 * cuts.longest_word
    for spelling in range(0 if is_blank or is_long else 1 + (is_korean and cuts.most_jamo > 0)):
        shortest, longest = cuts.shortest, cuts.longest
        if spelling:
            shortest, longest = cuts.fewest_jamo, cuts.most_jamo
        elif is_korean:
            shortest, longest = cuts.fewest_syllables, cuts.most_syllables
        first, written = written, _bracket(text, start, stop, spelling == 1, room.text, written)
        count = _cut(room, first, written, shortest, longest, count)
    return written, count


@tiered(lambda room: 10 * len(room.spans))
def cut_words(text: Bytes, words: Ints, cuts: Cuts, blank: Bytes, room: CutRoom, starts: Ints) -> int:
    """`cut_word` for each of many. Returns how many n-grams there are."""
    count = written = starts[0] = 0
    for word in range(len(words)):
        start, stop = words[word, 0] + 0, words[word, 1] + 0
        written, count = cut_word(text, start, stop, cuts, blank, room, written, count)
        starts[word + 1] = count
    return count


@helper
def fnv(text: Bytes, start: int, stop: int) -> int:
    """32-bit FNV-1a with fastText's quirk: each byte is sign-extended first."""
    value = 2166136261
    for at in range(start, stop):
        value = (value ^ (text[at] - 2 * (text[at] & 128))) * 16777619 & 0xFFFFFFFF
    return int(value)


@tiered(lambda found: 10 * found.size)
def hash_spans(text: Bytes, spans: Ints, buckets: int, found: Ints) -> None:
    for i in range(len(found)):
        found[i] = fnv(text, spans[i, 0], spans[i, 1]) % buckets


@tiered(lambda found: 40 * found.size)
def hash_word_ngrams(text: Bytes, spans: Ints, starts: Ints, buckets: int, found: Ints) -> None:
    """Row `i` gets the buckets of the 2, 3, ... words that end with word `i`, where its text has so many."""
    width = found.shape[1]
    for line in range(len(starts) - 1):
        for first in range(starts[line], starts[line + 1] - 1):
            total = wrap(0)
            for word in range(first, min(first + width + 1, starts[line + 1])):
                own = fnv(text, spans[word, 0], spans[word, 1])
                total = wrap(total * wrap(116049371) + wrap(own - 2 * (own & 0x80000000)))  # Sign-extended.
                if word > first:
                    found[word, word - first - 1] = total % wrap(buckets)
