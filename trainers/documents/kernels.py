"""The loops that turn passages into an inverted index. They are tiered, so a few documents need no compiler."""

from typing import NamedTuple

from wordwell.models.arrays import Bytes, Floats, Ints
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import prefetch, wrap
from wordwell.models.kernels.terms import WORD, Keys, Numbering, home_slot, number
from wordwell.models.kernels.words import NEWLINE, SPACE

AHEAD = 16


class Chunked(NamedTuple):
    """Passage `p` is `chunks[starts[p]:starts[p + 1]]`. Chunk `c` has `terms[term_starts[c]:term_starts[c + 1]]`."""

    starts: Ints
    chunks: Ints
    term_starts: Ints
    terms: Ints


@tiered(lambda text: 4 * text.size)
def hash_chunks(text: Bytes, keys: Keys, firsts: Ints, starts: Ints) -> None:
    """List the runs between ASCII spaces and controls, and where each passage's start. A NUL ends a passage."""
    listed = passage = start = starts[0] = 0
    key = wrap(0)
    for at in range(len(text)):
        if text[at] > SPACE:
            key = wrap(((key ^ key >> 29) + wrap(text[at])) * WORD)
            continue
        keys[listed], firsts[listed] = key, start
        listed += at > start
        if text[at] == 0:
            passage += 1
            starts[passage] = listed
        key, start = wrap(0), at + 1


@tiered(lambda firsts: 20 * firsts.size)
def copy_chunks(text: Bytes, firsts: Ints, lines: Bytes) -> int:
    """Write the chunks that start at `firsts` as a line each. Returns how many bytes that takes."""
    written = 0
    for chunk in range(len(firsts)):
        at = firsts[chunk] + 0
        while text[at] > SPACE:
            lines[written], written, at = text[at], written + 1, at + 1
        lines[written], written = NEWLINE, written + 1
    return written


@tiered(lambda keys: 10 * keys.size)
def number_keys(keys: Keys, table: Numbering, known: int, numbers: Ints, fresh: Ints) -> int:
    """`fresh` gets the place of each key that is new. Returns the new `known`."""
    before, last = known, len(keys) - 1
    for at in range(len(keys)):
        prefetch(table.slots, home_slot(table, keys[min(at + 2 * AHEAD, last)]))
        prefetch(table.keys, table.slots[home_slot(table, keys[min(at + AHEAD, last)])] - 1)
        numbers[at] = number(table, keys[at], known)
        if numbers[at] == known:
            fresh[known - before], known = at, known + 1
    return known


@helper
def _tally(text: Chunked, passage: int, times: Ints, distinct: Ints) -> int:
    """List the passage's distinct terms, and count each in `times`. Returns how many there are."""
    count, last = 0, len(text.chunks) - 1
    for place in range(text.starts[passage], text.starts[passage + 1]):
        prefetch(text.term_starts, text.chunks[min(place + AHEAD, last)] + 0)
        prefetch(text.terms, text.term_starts[text.chunks[min(place + AHEAD // 2, last)]] + 0)
        chunk = text.chunks[place]
        for at in range(text.term_starts[chunk], text.term_starts[chunk + 1]):
            term = text.terms[at]
            distinct[count] = term
            count += times[term] == 0
            times[term] += 1
    return count


@tiered(lambda text: 12 * text.chunks.size)
def count_passages(text: Chunked, times: Ints, distinct: Ints, counts: Ints, lengths: Floats) -> None:
    """Add to `counts` the passages that hold each term, and note how many terms each passage has."""
    for passage in range(len(lengths)):
        length = 0
        for at in range(_tally(text, passage, times, distinct)):
            term = distinct[at]
            length, times[term] = length + times[term], 0
            counts[term] += 1
        lengths[passage] = length


@tiered(lambda text: 16 * text.chunks.size)
def write_postings(
    text: Chunked,
    first: int,
    halves: Floats,
    is_code: Bytes,
    times: Ints,
    distinct: Ints,
    places: Ints,
    passages: Ints,
    impacts: Bytes,
    columns: Bytes,
) -> None:
    """Enter each term of the passages from `first` on. A term has half its full impact at `halves[p]` repeats.

    `places` has each term's next place among the postings or, as -1 less that, where its column starts.
    """
    for passage in range(len(halves)):
        count = _tally(text, passage, times, distinct)
        for at in range(count):
            prefetch(places, distinct[at] + 0)
        for at in range(count):
            term = distinct[at]
            repeats, place, times[term] = times[term], places[term], 0
            impact = 255 if is_code[term] else max(1, int(255 * repeats / (repeats + halves[passage]) + 0.5))
            if place < 0:
                columns[-1 - place + first + passage] = impact
            else:
                passages[place], impacts[place], places[term] = first + passage, impact, place + 1
