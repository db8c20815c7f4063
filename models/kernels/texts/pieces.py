"""Cutting texts into the pieces of a WordPiece or Unigram tokenizer, as the `tokenizers` library does."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Bytes, Doubles, Ints
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import highest_bit, wrap
from wordwell.models.kernels.scanning import entry_of, put, stop_of
from wordwell.models.kernels.texts.counting import Runs, Words, number_words
from wordwell.models.kernels.words import NEWLINE, Index, eight_bytes, find_word

POINT_BITS = 20
SPELT = 1 << 3 * POINT_BITS
OPENINGS = 1 << 14
LONG_PIECE = 31


class PieceModel(NamedTuple):
    table: Ints
    """An entry from `SPELT` up holds what its character becomes: up to three others, the first lowest."""
    first: Index
    later: Index
    """The pieces that start a word, and those that go on with one, less the signs that say so."""
    ids: Ints
    """Of the pieces of `first`, and then of `later`. The last is the unknown piece's."""
    scores: Doubles
    """A Unigram model's log probability for each of `ids`. WordPiece has none."""
    sizes: Ints
    """For `first` and for `later`, and by `opening`: a bit for each size in bytes of the pieces that may start so.

    That of `LONG_PIECE` stands for all larger sizes too.
    """
    longest_piece: int
    longest_word: int
    """In characters. To WordPiece a longer word is unknown."""
    most_pieces: int
    tidies_spaces: bool
    """Whether spaces that are doubled, or at a text's ends, are dropped. If not, such a text is odd."""


class PieceRoom(NamedTuple):
    text: Bytes
    line_sizes: Ints
    words: Words
    word_runs: Runs
    cuts: Ints
    bounds: Ints
    """The pieces of distinct word `i` are `cuts[bounds[i]:bounds[i + 1]]`."""
    best: Doubles
    steps: Ints
    """For each byte of a word: the score of the best pieces that end there, and the last one's start and place."""
    runs: Runs
    is_odd: NDArray[np.bool_]


@helper
def _spell_out(table: Ints, points: Ints, sizes: Ints, room: PieceRoom) -> int:
    """Each text as a line of words, which for an odd text is empty. Returns their length."""
    out, written, start = room.text, 0, 0
    for text in range(len(sizes) + 1):
        stop, first, room.is_odd[text] = stop_of(points, sizes, text, start), written, False
        for at in range(start, stop):
            spelling = entry_of(table, points[wrap(at)]) - SPELT
            if 0 < spelling < 0x80:
                out[wrap(written)], written = spelling, written + 1
                continue
            if spelling < 0:
                written, room.is_odd[text] = first, True
                break
            while spelling:
                written = put(spelling & (1 << POINT_BITS) - 1, out, written)
                spelling >>= POINT_BITS
        out[written] = NEWLINE
        room.line_sizes[text], written, start = written - first, written + 1, stop + 1
    return written


@helper
def opening(three_bytes: int) -> int:
    """One of `OPENINGS`."""
    return (three_bytes & 0xFFFFFF) * 0x9E3779B1 >> 18 & OPENINGS - 1


@helper
def _next_end(model: PieceModel, is_later: bool, text: Bytes, at: int, stop: int) -> int:
    """The latest place up to `stop` where a piece that starts at `at` may end, or `at`."""
    sizes = model.sizes[int(is_later), opening(eight_bytes(text, at) & 0xFFFFFF)] + 0
    if stop - at > LONG_PIECE and sizes >> LONG_PIECE:
        return min(stop, at + model.longest_piece)
    return at + highest_bit(wrap(sizes & (2 << min(stop - at, LONG_PIECE)) - 1 | 1))


@helper
def _place(model: PieceModel, is_later: bool, text: Bytes, start: int, stop: int) -> int:
    """Of a piece in `ids`, or -1."""
    if not is_later:
        return find_word(model.first, text, start, stop)
    place = find_word(model.later, text, start, stop)
    return place + len(model.first.members) | place >> 63


@helper
def _cut_greedily(model: PieceModel, text: Bytes, start: int, stop: int, cuts: Ints, listed: int) -> int:
    """List the longest piece that the word starts with, and so on. Returns how many are then listed."""
    characters, before, at = 0, listed, start
    for byte in range(start, stop if stop - start > model.longest_word else start):
        characters += text[wrap(byte)] & 0xC0 != 0x80
    end = _next_end(model, False, text, at, stop)
    while at < end and characters <= model.longest_word:
        place = _place(model, at > start, text, at, end)
        if place < 0:
            end = _next_end(model, at > start, text, at, end - 1)
            continue
        cuts[wrap(listed)], listed, at = model.ids[wrap(place)], listed + 1, end
        end = _next_end(model, True, text, at, stop)
    if at < stop:
        cuts[before], listed = model.ids[len(model.ids) - 1], before + 1
    return listed


@helper
def _cut_likeliest(model: PieceModel, room: PieceRoom, start: int, stop: int, listed: int) -> int:
    """As `_cut_greedily`, by Viterbi's search. The sign of a word's start is a piece too, as if at `start - 1`."""
    text, best, steps, unknown = room.text, room.best, room.steps, len(model.ids) - 1
    for size in range(stop - start + 1):
        best[size] = -math.inf
    for at in range(start - 1, stop):
        is_later, first = at >= start, max(at, start)
        if text[wrap(first)] & 0xC0 == 0x80:
            continue
        before, shortest = best[first - start] if is_later else 0.0, at + 1
        while text[wrap(shortest)] & 0xC0 == 0x80:
            shortest += 1
        end = max(_next_end(model, is_later, text, first, stop), shortest)
        while True:
            place, size = _place(model, is_later, text, first, end), wrap(end - start)
            place = unknown if place < 0 and end == shortest else place
            if place >= 0 and before + model.scores[place] > best[size]:
                best[size], steps[size, 0], steps[size, 1] = before + model.scores[place], at - start, place
            if end == shortest:
                break
            end = max(_next_end(model, is_later, text, first, end - 1), shortest)
    size, last = stop - start, listed
    while size >= 0:  # From the last piece back. Unknown characters side by side are one piece.
        room.cuts[last], size = model.ids[steps[size, 1]], steps[size, 0] + 0
        last += last == listed or not room.cuts[last] == room.cuts[last - 1] == model.ids[unknown]
    for at in range(last - listed >> 1):
        room.cuts[listed + at], room.cuts[last - 1 - at] = room.cuts[last - 1 - at], room.cuts[listed + at]
    return last


@helper
def _cut_words(model: PieceModel, room: PieceRoom, distinct: int) -> None:
    listed = room.bounds[0] = 0
    for word in range(distinct):
        start, stop, whole = (
            room.words.spans[word, 0] + 0,
            room.words.spans[word, 1] + 0,
            room.words.ids[word],
        )
        if len(model.scores):
            listed = _cut_likeliest(model, room, start, stop, listed)
        elif whole >= 0 and stop - start <= model.longest_word:
            room.cuts[wrap(listed)], listed = model.ids[wrap(whole)], listed + 1
        else:
            listed = _cut_greedily(model, room.text, start, stop, room.cuts, listed)
        room.bounds[word + 1] = listed


@helper
def _is_tidy(room: PieceRoom, text: int) -> bool:
    """Whether its line is just its words, with one space between each two."""
    size = 0
    for word in room.word_runs.items[room.word_runs.starts[text] : room.word_runs.starts[text + 1]]:
        size += room.words.spans[word, 1] - room.words.spans[word, 0] + 1
    return bool(size == room.line_sizes[text] + 1)


@tiered(lambda model, points: (300 if model.scores.size else 30) * points.size)
def scan_pieces(model: PieceModel, room: PieceRoom, points: Ints, sizes: Ints) -> int:
    """List each text's pieces in `room.runs`, uncounted. Returns how many texts are odd, and so have none.

    There is at least one text, given as for `scan_words`. Each distinct word is cut once.
    """
    size, words, items = _spell_out(model.table, points, sizes, room), room.word_runs, room.runs.items
    _cut_words(model, room, number_words(model.first, room.text[:size], room.words, words))
    listed = odd = room.runs.starts[0] = 0
    for text in range(len(sizes) + 1):
        room.is_odd[text] |= not (model.tidies_spaces or _is_tidy(room, text))
        for token in range(words.starts[text], words.starts[text + 1]):
            word = wrap(words.items[wrap(token)])
            at, last = room.bounds[word] + 0, room.bounds[word + wrap(1)] + 0
            while at < last:
                items[wrap(listed)], listed, at = room.cuts[wrap(at)], listed + 1, at + 1
        listed = min(listed, room.runs.starts[text] + (0 if room.is_odd[text] else model.most_pieces))
        room.runs.starts[text + 1], odd = listed, odd + room.is_odd[text]
    return odd
