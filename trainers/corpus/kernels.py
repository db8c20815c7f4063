"""The compiled loops of the corpus encoder."""

import numpy as np

from wordwell.models.arrays import Bytes, Ints
from wordwell.models.kernels.primitives import load_word, prefetch, wrap
from wordwell.trainers.native.jit import inlined, kernel

END = -1
"""In a stream of ids: the end of a text."""
GAP = -2
"""In a stream of ids: a token outside the vocabulary."""

SPACE, BREAK = 1, 2
"""Classes of byte: one that ends a chunk, and one that also ends the text."""
STRING_END, CHUNK_END = 0xFE, 0xFF
"""In packed strings: the end of one, and of a chunk's tokens. UTF-8 never holds these bytes."""
PADDING = 8
"""Strings are read eight bytes at a time, so their arrays are this much longer than their text."""
WINDOW = 2048
"""Bytes that are split at once. Their chunks are then looked up together, so that the cache misses overlap."""


@inlined
def _eight(text: Bytes, at: int, left: int) -> np.uint64:
    """The next eight bytes, or the `left` that remain, which is at least one."""
    return np.uint64(load_word(text, at) << wrap(64 - 8 * min(left, 8)))


@inlined
def _digest(text: Bytes, start: int, size: int) -> int:
    """A hash of 32 bits."""
    digest = np.uint64(size)
    for at in range(0, size, 8):
        digest = (digest ^ _eight(text, start + at, size - at)) * np.uint64(0x9E3779B97F4A7C15)
        digest ^= digest >> np.uint64(32)
    return int(np.int64(digest * np.uint64(0xD6E8FEB86659FD93) >> np.uint64(32)))


@inlined
def _is_at(text: Bytes, place: int, data: Bytes, start: int, size: int) -> bool:
    differing = np.uint64(0)
    for at in range(0, size, 8):
        differing |= _eight(text, place + at, size - at) ^ _eight(data, start + at, size - at)
    return not differing


@kernel
def number_chunks(
    data: Bytes, classes: Bytes, slots: Ints, text: Bytes, starts: Ints, known: int, room: Ints, ids: Ints
) -> tuple[int, int]:
    """Split `data` at separators and write each chunk's number to `ids`. Returns their count, and `known`.

    Chunk `c` is kept as `text[starts[c]:starts[c + 1] - 1]`; `slots` is an open hash table of `c + 1`.
    `room` is two rows of WINDOW + 1. Indices are made unsigned to spare Numba's checks for negative ones.
    """
    ends, homes, mask, written = room[0], room[1], slots.size - 1, 0
    ends[0] = -1
    for first in range(0, data.size - PADDING, WINDOW):
        found = 0
        for at in range(first, min(first + WINDOW, data.size - PADDING)):
            ends[wrap(found + 1)] = at
            found += classes[data[wrap(at)]] != 0
        for i in range(found):
            start = ends[wrap(i)] + 1
            homes[wrap(i)] = slot = _digest(data, start, ends[wrap(i + 1)] - start) & mask
            prefetch(slots, slot)
        for i in range(found):
            prefetch(starts, slots[wrap(homes[wrap(i)])])
        for i in range(found):
            prefetch(text, starts[wrap(max(0, slots[wrap(homes[wrap(i)])] - 1))])
        for i in range(found):
            start, stop, slot = ends[wrap(i)] + 1, ends[wrap(i + 1)], homes[wrap(i)]
            size = stop - start
            while size:
                chunk = slots[wrap(slot)] - 1
                if chunk < 0:
                    place = starts[known]
                    for at in range(size):
                        text[wrap(place + at)] = data[wrap(start + at)]
                    text[place + size] = STRING_END
                    slots[slot], starts[known + 1] = known + 1, place + size + 1
                    ids[written], written, known = known, written + 1, known + 1
                    break
                place = starts[wrap(chunk)]
                if starts[wrap(chunk + 1)] - place - 1 == size and _is_at(text, place, data, start, size):
                    ids[wrap(written)], written = chunk, written + 1
                    break
                slot = (slot + 1) & mask
            if classes[data[wrap(stop)]] == BREAK:
                ids[written], written = END, written + 1
        ends[0] = ends[found]
    return written, known


@kernel
def count_chunks(chunks: Ints, counts: Ints) -> None:
    for chunk in chunks:
        if chunk != END:
            counts[wrap(chunk)] += 1


@kernel
def copy_strings(text: Bytes, starts: Ints, chosen: Ints, copies: Bytes) -> None:
    written = np.uint64(0)
    for string in chosen:
        for at in range(np.uint64(starts[string]), np.uint64(starts[string + 1])):
            copies[written] = text[at]
            written += np.uint64(1)


@kernel
def file_tokens(text: Bytes, starts: Ints, bounds: Ints, places: Ints, filed: Bytes) -> None:
    """Copy the tokens to `filed` in the order of their partitions, and give each its new number in `places`.

    `bounds` comes as zeros. Row `p` gets where partition `p` starts: in `filed`, and among the tokens.
    """
    partitions = bounds.shape[0] - 2
    for token in range(starts.size - 1):
        size = starts[token + 1] - starts[token]
        places[token] = home = _digest(text, starts[token], size) * partitions >> 32
        bounds[home + 2, 0] += size
        bounds[home + 2, 1] += 1
    for home in range(2, partitions + 2):
        bounds[home, 0] += bounds[home - 1, 0]
        bounds[home, 1] += bounds[home - 1, 1]
    for token in range(starts.size - 1):
        row, start, size = places[token] + 1, starts[token], starts[token + 1] - starts[token]
        place, places[token] = bounds[row, 0], bounds[row, 1]
        for at in range(size):
            filed[wrap(place + at)] = text[wrap(start + at)]
        bounds[row, 0] += size
        bounds[row, 1] += 1


@kernel
def count_tokens(members: Ints, spans: Ints, places: Ints, chunk_counts: Ints, counts: Ints) -> None:
    """Renumber `members` by `places`, and give each token the counts of the chunks that it is in."""
    for chunk in range(spans.shape[0]):
        for at in range(spans[chunk, 0], spans[chunk, 1]):
            members[at] = token = places[members[at]]
            counts[token] += chunk_counts[chunk]


@kernel
def expand_chunks(chunks: Ints, spans: Ints, words: Ints, keep_gaps: bool, ids: Ints) -> int:
    """Write the words of each chunk to `ids`, with no two ENDs in a row. Returns how many were written."""
    written = previous = 0
    for chunk in chunks:
        if chunk == END:
            if previous != END:
                ids[written] = previous = END
                written += 1
            continue
        for place in range(spans[2 * chunk], spans[2 * chunk + 1]):
            if keep_gaps or words[place] != GAP:
                ids[written] = previous = words[place]
                written += 1
    return written
