"""Finding words in text and in a string table. A word is a span of bytes: a row with its start and its stop."""

import zlib
from typing import NamedTuple

import numpy as np

from wordwell.models.arrays import Bytes, Ints
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import (
    constant,
    equal_bits,
    load_word,
    lowest_bit,
    prefetch,
    signed,
    wrap,
)

SPACE, NEWLINE, PERCENT, LOWER_S = b" \n%s"
LETTER, MARK = 1, 2
"""Classes of character: part of any word, and punctuation that is never part of a word beside it."""
KEY_BYTES = 15
"""A word of up to so many bytes fits, with its size, in a key of two 64-bit numbers."""
CROWDED = 1
AHEAD = 48
"""How many words ahead to prefetch."""
UNSURE = -2
"""Only the stored index can tell."""

LOW_MASKS = np.array([256 ** min(size, 8) - 1 for size in range(KEY_BYTES + 1)], np.uint64)
HIGH_MASKS = np.array([256 ** max(size - 8, 0) - 1 for size in range(KEY_BYTES + 1)], np.uint64)
CRC_STEPS = np.array([zlib.crc32(bytes([n]), 0xFFFFFFFF) ^ 0xFFFFFFFF for n in range(256)], np.int64)


class Index(NamedTuple):
    """The arrays of a `StringTable`, and a quicker index, which a large table goes without.

    That takes two strings with the same 64-bit hash to be the same.
    """

    text: Bytes
    offsets: Ints
    buckets: Ints
    members: Ints
    salt: int
    """Odd and random, so that no text can be crafted to cause collisions."""
    bits: int
    """So many of a hash's highest bits are its home. It is 0 where there is no quicker index."""
    slots: Ints
    """Four for each home. Each is 0, or the rest of a hash, and below it one more than the string's position.

    The last is `CROWDED` in a home of more than four strings.
    """


@tiered(lambda text: 3 * text.size)
def split_lines(text: Bytes, spans: Ints, starts: Ints) -> int:
    """List the words between spaces, and where each line's words start. Returns how many there are.

    `spans` needs a row to spare. The edges of words are found as bits, 64 bytes at a time, since a branch on
    each byte would be mispredicted twice a word.
    """
    edges = line = starts[0] = 0
    was_gap = wrap(1)
    for first in range(0, len(text), 64):
        ends = equal_bits(text, first, NEWLINE)
        gaps = equal_bits(text, first, SPACE) | ends
        turns, was_gap = gaps ^ (wrap(gaps << wrap(1)) | was_gap), gaps >> wrap(63)
        while turns | ends:
            own = turns & (ends ^ wrap(ends - wrap(1)))  # Up to the end of the line.
            turns ^= own
            while own:
                spans[wrap(edges >> 1), wrap(edges & 1)] = first + lowest_bit(own)
                edges, own = edges + 1, own & own - wrap(1)
            if ends:
                line, ends = line + 1, ends & ends - wrap(1)
                starts[line] = edges >> 1
    return edges >> 1


@tiered(lambda points: 4 * points.size)
def set_aside(points: Ints, classes: Bytes, plain: Ints, odd: Ints) -> tuple[int, int]:
    """Copy to `plain` the word of each chunk that is only letters with marks around them.

    Any other chunk goes to `odd`, and leaves %s in its place. Returns the lengths of the two.
    """
    written = aside = start = 0
    for at in range(len(points)):
        if points[at] != SPACE and points[at] != NEWLINE:
            continue
        place, before = start, written
        while classes[min(points[place], 0xFFFF)] == MARK:
            place += 1
        while classes[min(points[place], 0xFFFF)] == LETTER:
            plain[written] = points[place]
            written, place = written + 1, place + 1
        while classes[min(points[place], 0xFFFF)] == MARK:
            place += 1
        if place < at:
            plain[before], plain[before + 1], written = PERCENT, LOWER_S, before + 2
            for place in range(start, at + 1):
                odd[aside] = points[place]
                aside += 1
        plain[written] = points[at]
        written, start = written + 1, at + 1
    return written, aside


@helper
def crc(text: Bytes, start: int, stop: int) -> int:
    value = 0xFFFFFFFF
    for at in range(start, stop):
        value = constant(CRC_STEPS, (value ^ text[at]) & 255) ^ value >> 8
    return value ^ 0xFFFFFFFF


@helper
def are_equal(text: Bytes, start: int, other: Bytes, other_start: int, size: int) -> bool:
    matched = 0
    while matched < size and text[start + matched] == other[other_start + matched]:
        matched += 1
    return matched == size


@helper
def _member(index: Index, bucket: int, text: Bytes, start: int, stop: int) -> int:
    for place in range(index.buckets[bucket], index.buckets[bucket + 1]):
        member = index.members[place]
        first, size = index.offsets[member] + 0, stop - start
        if index.offsets[member + 1] - first == size and are_equal(text, start, index.text, first, size):
            return int(member)
    return -1


@helper
def _bucket(index: Index, text: Bytes, start: int, stop: int) -> int:
    return crc(text, start, stop) % (len(index.buckets) - 1)


@helper
def _prefetch_stored(index: Index, text: Bytes, spans: Ints, first: int, last: int, buckets: Ints) -> None:
    """Note these words' buckets, and start fetching each step from there to their members."""
    for word in range(first, last):
        buckets[word] = _bucket(index, text, spans[word, 0] + 0, spans[word, 1] + 0)
        prefetch(index.buckets, buckets[word])
    for word in range(first, last):
        prefetch(index.members, index.buckets[buckets[word]])
    for word in range(first, last):
        for place in range(index.buckets[buckets[word]], index.buckets[buckets[word] + 1]):
            prefetch(index.offsets, index.members[place])
    for word in range(first, last):
        if index.buckets[buckets[word]] < len(index.members):
            prefetch(index.text, index.offsets[index.members[index.buckets[buckets[word]]]])


@helper
def eight_bytes(text: Bytes, at: int) -> int:
    """As `load_word`, with zeros past the end of `text`."""
    if at + 8 <= len(text):
        return load_word(text, at)
    value = wrap(0)
    for place in range(len(text) - 1, at - 1, -1):
        value = value << wrap(8) | wrap(text[place])
    return value


@helper
def sixteen_bytes(text: Bytes, at: int) -> tuple[int, int]:
    if at + 16 <= len(text):
        return load_word(text, at), load_word(text, at + 8)
    return eight_bytes(text, at), eight_bytes(text, at + 8)


@helper
def key_of(opening: tuple[int, int], size: int) -> tuple[int, int]:
    """Of the string that has these `sixteen_bytes`: its first `KEY_BYTES` bytes, and in the highest byte its size."""
    held = min(wrap(size), wrap(KEY_BYTES))
    high = opening[1] & constant(HIGH_MASKS, held) | wrap(wrap(size) << wrap(56))
    return opening[0] & constant(LOW_MASKS, held), high


@helper
def mixed(salt: int, low: int, high: int) -> int:
    """The hash of two numbers. Its upper bits are the good ones."""
    once = wrap((low ^ wrap(salt)) * wrap(salt))
    twice = wrap((once ^ once >> wrap(32)) * wrap(salt))
    return wrap((twice ^ twice >> wrap(32) ^ high) * wrap(salt))


@helper
def hash_of(salt: int, text: Bytes, start: int, stop: int) -> int:
    return hash_from(salt, sixteen_bytes(text, start), text, start, stop)


@helper
def hash_from(salt: int, opening: tuple[int, int], text: Bytes, start: int, stop: int) -> int:
    """`hash_of` for a string whose `sixteen_bytes` are at hand."""
    low, high = key_of(opening, stop - start)
    hashed, at = mixed(salt, low, high), start + KEY_BYTES
    while at < stop:
        hashed, at = mixed(salt, hashed, load_word(text, min(at, stop - 8))), at + 8
    return hashed


@helper
def _home(index: Index, hashed: int) -> int:
    """Its first slot."""
    return hashed >> wrap(64 - index.bits) << wrap(2)


@helper
def _probe(index: Index, hashed: int) -> int:
    """The position of a string, -1, or `UNSURE`. It has no branch to mispredict."""
    slots, home, rest = index.slots, _home(index, hashed), wrap(hashed << wrap(index.bits))
    last = slots[home + wrap(3)]
    place = min(
        min(slots[home] ^ rest, slots[home + wrap(1)] ^ rest), min(slots[home + wrap(2)] ^ rest, last ^ rest)
    )
    return signed(place) - 1 if place >> wrap(index.bits) == wrap(0) else -1 - (last == wrap(CROWDED))


@helper
def _find_stored(index: Index, text: Bytes, start: int, stop: int) -> int:
    return _member(index, _bucket(index, text, start, stop), text, start, stop)


@helper
def find_word(index: Index, text: Bytes, start: int, stop: int) -> int:
    place = _probe(index, hash_of(index.salt, text, start, stop)) if index.bits else UNSURE
    return _find_stored(index, text, start, stop) if place == UNSURE else place


@helper
def hash_words(salt: int, text: Bytes, spans: Ints, hashes: Ints) -> None:
    for word in range(len(hashes)):
        hashes[word] = hash_of(salt, text, spans[word, 0] + 0, spans[word, 1] + 0)


@helper
def find_hashed(index: Index, text: Bytes, spans: Ints, hashes: Ints, found: Ints) -> None:
    """The position of each word, or -1. `hashes` has `AHEAD` to spare, for memory is asked for so far ahead."""
    count = len(found) if index.bits else 0
    for word in range(min(AHEAD, count)):
        prefetch(index.slots, _home(index, hashes[word]))
    for word in range(count):
        prefetch(index.slots, _home(index, hashes[word + AHEAD]))
        found[word] = place = _probe(index, hashes[word])
        if place == UNSURE:
            found[word] = _find_stored(index, text, spans[word, 0] + 0, spans[word, 1] + 0)
    for first in range(0, 0 if index.bits else len(found), AHEAD):
        last = min(first + AHEAD, len(found))
        _prefetch_stored(index, text, spans, first, last, found)
        for word in range(first, last):
            found[word] = _member(index, found[word] + 0, text, spans[word, 0] + 0, spans[word, 1] + 0)


@tiered(lambda found: 60 * found.size)
def find_words(index: Index, text: Bytes, spans: Ints, hashes: Ints, found: Ints) -> None:
    """`hashes` is room for as many words, and `AHEAD` more."""
    hash_words(index.salt, text, spans, hashes[: len(found) if index.bits else 0])
    find_hashed(index, text, spans, hashes, found)


@helper
def prefetch_key(index: Index, low: int, high: int) -> None:
    if index.bits:
        prefetch(index.slots, _home(index, mixed(index.salt, low, high)))


@helper
def may_hold(index: Index, low: int, high: int) -> bool:
    """False for nearly every key of a short string that is not in the table, and for no string that is."""
    return not index.bits or high >> wrap(60) > wrap(0) or _probe(index, mixed(index.salt, low, high)) != -1


@tiered(lambda longest: 60 * longest)
def longest_prefix(index: Index, longest: int, text: Bytes, start: int, stop: int) -> tuple[int, int]:
    """The position of the longest string of whole characters that `text[start:stop]` starts with, or -1, and where
    it ends. It has at most `longest` bytes, and a byte must follow it in `text`."""
    for end in range(min(stop, start + longest), start, -1):
        place = find_word(index, text, start, end) if text[wrap(end)] & 0xC0 != 0x80 else -1
        if place >= 0:
            return place, end
    return -1, start


@tiered(lambda packed: 4 * packed.size)
def pack_words(text: Bytes, spans: Ints, packed: Bytes, hashes: Ints) -> None:
    """Copy the words end to end, and note the CRC-32 of each."""
    written = 0
    for word in range(len(hashes)):
        hashes[word] = crc(text, spans[word, 0], spans[word, 1])
        for at in range(spans[word, 0], spans[word, 1]):
            packed[written] = text[at]
            written += 1
