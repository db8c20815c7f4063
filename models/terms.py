"""Finding the terms of a batch of texts: words, pairs of neighbouring words, and pieces.

A chunk is a run of non-spaces, and its pieces are its character n-grams, punctuation included. Python
touches each chunk once to number it; the rest is done per distinct chunk, or in NumPy.

A term is known by a 64-bit key, so that whole batches are looked up at once. Saved models hold these keys,
so the arithmetic below must never change.
"""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Ints
from wordwell.models.ragged import Bags, changes, gather, owners, sizes_of, starts_of
from wordwell.models.tokenizer import Tokenizer

Keys: TypeAlias = NDArray[np.uint64]

_WORD, _PAIR, _PIECE, _EDGE = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F], np.uint64
)
_PUNCTUATION = ".,;:!?~^*<>()[]\"'-"
"""Never part of a word that it stands before or after. Stripping it is quicker than tokenising."""
_HALF = np.uint64(32)
_FIRST_WIDE = 0x2E80
"""From here on, characters are Hangul, CJK or emoji, and say about as much as two letters."""


@dataclass(frozen=True)
class Stream:
    """Strings in order, as numbers: text `i` is `ids[starts[i]:starts[i + 1]]`."""

    strings: list[str]
    ids: Ints
    starts: Ints

    @classmethod
    def number(cls, texts: Iterable[Sequence[str]]) -> "Stream":
        numbers: dict[str, int] = defaultdict(count().__next__)
        listed = list(texts)
        starts = starts_of(_sizes(listed))
        ids = np.fromiter(map(numbers.__getitem__, chain.from_iterable(listed)), np.int32, starts[-1])
        return cls(list(numbers), ids, starts)


@dataclass(frozen=True)
class Spellings:
    """The pieces of each distinct chunk `c` are `keys[pieces[starts[c]:starts[c + 1]]]`."""

    chunks: Bags
    """How often each text holds each chunk."""
    keys: Keys
    starts: Ints
    pieces: Ints


class Scan(NamedTuple):
    keys: Keys
    """Of the distinct words, then of the distinct pairs."""
    word_count: int
    terms: Bags
    """How often each text holds each of `keys`."""
    lengths: Ints
    """The number of words in each text."""
    sequence: Ints
    """Which of `keys` each word in order is; and in a second row, which it makes with the word before."""
    spellings: Spellings | None


@contextmanager
def collector_paused() -> Iterator[None]:
    """Making many small lists sets off the cycle collector over and over, which can double a batch's time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@collector_paused()
def split_texts(texts: Sequence[str], tokenizer: Tokenizer) -> tuple[Stream, Stream]:
    """The chunks and the words of `texts`. Each chunk has one number, and a word may have several."""
    chunks = Stream.number(map(str.split, map(tokenizer.normalize, texts)))
    if tokenizer.kind == "kiwi" or tokenizer.phrases:  # These tokens depend on their neighbours.
        return chunks, Stream.number(tokenizer.each(texts))
    if tokenizer.kind == "whitespace":
        return chunks, chunks
    split = tokenizer.split
    parts = [(bare,) if (bare := c.strip(_PUNCTUATION)).isalpha() else split(c) for c in chunks.strings]
    positions, starts = gather(starts_of(_sizes(parts)), chunks.ids)
    return chunks, Stream(list(chain.from_iterable(parts)), positions, starts[chunks.starts])


def scan(chunks: Stream, words: Stream, *, rich: bool) -> Scan:
    """Count the words of each text and, if `rich`, its pairs and pieces."""
    texts, rows, lengths = words.starts.size - 1, owners(words.starts), sizes_of(words.starts)
    keys, numbers = distinct(word_keys(words.strings))
    ids = numbers[words.ids]
    if not rich:
        return Scan(keys, keys.size, Bags.tally(rows, ids, texts), lengths, ids[None], None)
    pairs, pair_ids = distinct(pair_keys(keys[ids], words.starts))
    sequence = np.stack([ids, pair_ids + keys.size])
    terms = Bags.tally(np.concatenate([rows, rows]), sequence.ravel(), texts)
    pieces, starts = piece_keys(chunks.strings)
    pieces, piece_ids = distinct(pieces)
    spellings = Spellings(Bags.tally(owners(chunks.starts), chunks.ids, texts), pieces, starts, piece_ids)
    return Scan(np.concatenate([keys, pairs]), keys.size, terms, lengths, sequence, spellings)


def word_keys(words: Sequence[str]) -> Keys:
    """A polynomial in each word's code points, modulo 2^64. No word may be empty."""
    if not words:
        return np.zeros(0, np.uint64)
    sizes = _sizes(words)
    starts = starts_of(sizes)
    powers = np.full(sizes.max(), _WORD).cumprod()
    places = np.arange(starts[-1]) - starts[:-1].repeat(sizes)
    return np.add.reduceat((_code_points("".join(words)) + np.uint32(1)) * powers[places], starts[:-1])


def pair_keys(words: Keys, starts: Ints) -> Keys:
    """The key of each word with the one before it. A text's first word pairs with the text's edge."""
    before = np.empty_like(words)
    before[1:] = words[:-1]
    before[starts[:-1][sizes_of(starts) > 0]] = _EDGE
    return join_keys(before, words)


def join_keys(first: Keys, second: Keys) -> Keys:
    return np.asarray(((first ^ first >> _HALF) * _PAIR + second) * _PAIR)


def piece_keys(chunks: Sequence[str]) -> tuple[Keys, Ints]:
    """The n-grams of each chunk with a space on either side, and where each chunk's n-grams start.

    They are 2 to 5 letters or 1 to 3 wide characters: a width of 5 to 15, at 3 a letter and 5 a wide one.
    """
    points = _code_points(f" {' '.join(chunks)}      ")
    size = points.size - 5
    spaces, widths = points == 32, np.where(points < _FIRST_WIDE, np.uint8(3), np.uint8(5))
    keys, kept = np.empty((size, 5), np.uint64), np.empty((size, 5), bool)
    key, width, inside = np.zeros(size, np.uint64), np.zeros(size, np.uint8), np.ones(size, bool)
    for n in range(5):
        key += points[n : n + size]
        key *= _PIECE
        width += widths[n : n + size]
        keys[:, n], kept[:, n] = key, inside & (width >= 5) & (width <= 15)
        if n:
            inside &= ~spaces[n : n + size]
    positions = np.flatnonzero(kept)
    starts = positions.searchsorted(5 * np.flatnonzero(spaces[:size])[: len(chunks) + 1])
    return keys.ravel()[positions[: starts[-1]]], starts


def distinct(keys: Keys) -> tuple[Keys, Ints]:
    """`np.unique(keys, return_inverse=True)`, three times as fast: positions ride in the low bits of a sort.

    Keys that differ in those bits alone, which is very rare, may be listed more than once.
    """
    low = np.uint64((1 << keys.size.bit_length()) - 1)
    packed = keys & ~low
    packed |= np.arange(keys.size, dtype=np.uint64)
    packed.sort()
    packed &= low
    order = packed.view(np.int64)
    ordered = keys[order]
    is_first = changes(ordered)
    inverse = np.empty(keys.size, np.int32)
    inverse[order] = is_first.cumsum(dtype=np.int32) - 1
    return ordered[is_first], inverse


def term_keys(terms: Sequence[str]) -> Keys:
    """The keys of words and of pairs, which are written with a space between."""
    parts = [term.partition(" ") for term in terms]
    keys = word_keys([first for first, _, _ in parts])
    is_pair = np.array([bool(second) for _, _, second in parts], bool)
    keys[is_pair] = join_keys(keys[is_pair], word_keys([second for _, _, second in parts if second]))
    return keys


def batches(texts: Sequence[str], characters: int) -> Iterator[slice]:
    """Runs of texts with at most this many characters. A longer text is alone in its run."""
    ends = _sizes(texts).cumsum() + np.arange(len(texts))
    start = 0
    while start < len(texts):
        stop = max(start + 1, int(ends.searchsorted(ends[start] - len(texts[start]) + characters)))
        yield slice(start, stop)
        start = stop


def _sizes(items: Sequence[Sized]) -> Ints:
    return np.fromiter(map(len, items), np.int64, len(items))


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
