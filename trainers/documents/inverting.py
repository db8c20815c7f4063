"""From passages to the inverted index and the list of spellings.

Compiled code numbers the chunks between spaces, and the tokenizer sees each distinct chunk only. The numbering is
begun again when its table is full. What one numbering covers is a segment.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from wordwell.models.arrays import Ints
from wordwell.models.classify.terms import numbering
from wordwell.models.documents.keywords import KeywordIndex
from wordwell.models.documents.spellings import LENGTHS, Spellings
from wordwell.models.documents.terms import ReadTexts, read_lines
from wordwell.models.kernels.documents.keywords import CODE, COMPACT_CODE, WORD
from wordwell.models.kernels.documents.ranking import Postings
from wordwell.models.kernels.jit import frozen
from wordwell.models.kernels.terms import Keys
from wordwell.models.ragged import sizes_of, starts_of
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.trainers.documents import kernels
from wordwell.trainers.documents.gathering import SearchedTexts
from wordwell.trainers.documents.kernels import Chunked
from wordwell.trainers.progress import stage

K1, B = 1.2, 0.9
"""BM25's constants: how soon repeats stop counting, and how much a passage's length matters."""
COMMON_SHARE = 1 / 8
"""A term in more passages than this gets a column."""
BLOCK_PASSAGES = 1024
SEGMENT_CHUNKS = 1_500_000


def invert(texts: SearchedTexts, tokenizer: Tokenizer) -> tuple[KeywordIndex, Spellings]:
    terms, blocks = _Terms(), list[Chunked]()
    with stage("Finding the terms", len(texts), "passages") as advance:
        segment = _Segment(tokenizer, terms)
        for first in range(0, len(texts), BLOCK_PASSAGES):
            if segment.chunks.known > SEGMENT_CHUNKS:
                blocks += segment.close()
                segment = _Segment(tokenizer, terms)
            segment.add(texts.encoded(slice(first, first + BLOCK_PASSAGES)))
            advance(first)
        blocks += segment.close()
    times, counts = np.zeros(terms.numbers.known, np.int32), np.zeros(terms.numbers.known, np.int32)
    distinct, lengths = np.empty(terms.numbers.known + 1, np.uint32), np.empty(len(texts), np.float32)
    for own, block in _with_passages(blocks):
        kernels.count_passages(block, times, distinct, counts, lengths[own])
    halves = (K1 * (1 - B + B * lengths / max(float(lengths.mean()), 1))).astype(np.float32)

    postings, places = _laid_out(terms.numbers.table.keys[: terms.numbers.known], counts, len(texts))
    is_code = np.isin(np.concatenate(terms.kinds), (CODE, COMPACT_CODE)).view(np.uint8)
    with stage("Indexing the terms", len(texts), "passages") as advance:
        for own, block in _with_passages(blocks):
            filled = postings.passages, postings.impacts, postings.columns
            kernels.write_postings(block, own.start, halves[own], is_code, times, distinct, places, *filled)
            advance(own.stop)
    return KeywordIndex(Postings(*map(frozen, postings)), len(texts)), terms.spellings(counts)


def _with_passages(blocks: list[Chunked]) -> Iterator[tuple[slice, Chunked]]:
    first = 0
    for block in blocks:
        yield slice(first, first := first + block.starts.size - 1), block


def _laid_out(keys: Keys, counts: Ints, size: int) -> tuple[Postings, Ints]:
    """Empty postings in the order of the keys, and where each term's go, as `write_postings` takes it."""
    order = keys.argsort()
    is_common = counts[order] > max(COMMON_SHARE * size, 64)
    starts, common = starts_of(np.where(is_common, 0, counts[order])), is_common.nonzero()[0]
    places = np.empty(order.size, np.int64)
    places[order] = starts[:-1]
    places[order[common]] = -1 - size * np.arange(common.size)
    passages, impacts = np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.uint8)
    columns = np.zeros(common.size * size, np.uint8)
    return Postings(keys[order], counts[order], starts, passages, impacts, common, columns), places


class _Numbers:
    """Numbers keys as they come, in a table that grows."""

    def __init__(self) -> None:
        self.table, self.known = numbering(1), 0

    def add(self, keys: Keys) -> tuple[Ints, Ints]:
        """The number of each key, and the places of those that are new."""
        if self.known + keys.size > self.table.keys.size:
            old, self.table, self.known = (
                self.table.keys[: self.known],
                numbering(2 * (self.known + keys.size)),
                0,
            )
            self.add(old)
        numbers, fresh, before = np.empty(keys.size, np.uint32), np.empty(keys.size, np.int64), self.known
        self.known = kernels.number_keys(keys, self.table, before, numbers, fresh)
        return numbers, fresh[: self.known - before]


@dataclass
class _Terms:
    """The distinct terms, numbered as they come, and the letters of the words among them."""

    numbers: _Numbers = field(default_factory=_Numbers)
    kinds: list[Ints] = field(default_factory=list)
    words: list[tuple[Ints, Ints, Ints]] = field(default_factory=list)
    """Their numbers, their lengths, and their code points end to end."""

    def number(self, read: ReadTexts) -> Ints:
        keys, kinds, spans, _ = read.terms
        numbers, fresh = self.numbers.add(keys)
        self.kinds.append(kinds[fresh])
        words = fresh[kinds[fresh] == WORD]
        sizes = spans[words, 1] - spans[words, 0]
        fits = (sizes >= LENGTHS.start - 1) & (sizes <= LENGTHS.stop)
        words, sizes = words[fits], sizes[fits]
        positions = (spans[words, 0] - starts_of(sizes)[:-1]).repeat(sizes) + np.arange(sizes.sum())
        self.words.append((numbers[words], sizes, read.points[positions].astype(np.uint16)))
        return numbers

    def spellings(self, counts: Ints) -> Spellings:
        numbers, sizes, points = map(np.concatenate, zip(*self.words, strict=True))
        return Spellings.build(points, starts_of(sizes), counts[numbers])


class _Segment:
    def __init__(self, tokenizer: Tokenizer, terms: _Terms) -> None:
        self._tokenizer, self._terms, self.chunks = tokenizer, terms, _Numbers()
        self._blocks: list[tuple[Ints, Ints]] = []
        self._sizes: list[Ints] = []
        self._members: list[Ints] = []

    def add(self, texts: list[bytes]) -> None:
        text = np.frombuffer(b"\0".join([*(text.replace(b"\0", b" ") for text in texts), b""]), np.uint8)
        most, starts = int(np.count_nonzero(text <= ord(" "))), np.empty(len(texts) + 1, np.int64)
        keys, firsts, lines = np.empty(most, np.uint64), np.empty(most, np.int64), np.empty_like(text)
        kernels.hash_chunks(text, keys, firsts, starts)
        numbers, fresh = self.chunks.add(keys[: starts[-1]])
        self._blocks.append((starts, numbers))
        read = read_lines(
            self._tokenizer, str(lines[: kernels.copy_chunks(text, firsts[fresh], lines)].data, "utf-8")
        )
        self._sizes.append(sizes_of(read.terms.starts))
        self._members.append(self._terms.number(read))

    def close(self) -> list[Chunked]:
        starts, members = (
            starts_of(np.concatenate(self._sizes)).astype(np.uint32),
            np.concatenate(self._members),
        )
        return [Chunked(*block, starts, members) for block in self._blocks]
