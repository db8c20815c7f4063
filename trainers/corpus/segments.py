"""The one pass over the text.

Compiled code splits on whitespace and numbers the chunks, and only each distinct chunk is tokenised. Each thread
has an index of chunks, which is parked on disk and begun again when it is full, so that memory stays flat however
many distinct tokens there are. What one index covers is a segment. Which blocks of text fall in which segment is
left to chance, since neither the counts nor the ids depend on it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from wordwell.models.arrays import Bytes, Ints
from wordwell.models.errors import InputError
from wordwell.models.parallel import Threads
from wordwell.trainers.corpus.chunks import ChunkTokens
from wordwell.trainers.corpus.kernels import GAP, count_chunks, count_tokens, file_tokens
from wordwell.trainers.corpus.numbering import Numbering, byte_classes
from wordwell.trainers.corpus.spool import Parked, Spool
from wordwell.trainers.corpus.tally import Tally
from wordwell.trainers.corpus.texts import BLOCK, TAIL, TextStream
from wordwell.trainers.corpus.utf8 import Fragment
from wordwell.trainers.progress import stage

SEGMENT_CHUNKS = 1_000_000
SEGMENT_BYTES = 32 << 20
MOST_INDEXES = 8
"""One thread reads the text, and it cannot feed more than this many."""
PARTITIONS = 64
"""Tokens are filed by hash, so that counts can be merged a few partitions at a time."""
MERGED_BYTES = 2 << 20
"""About how much text of tokens one merge takes."""


class Block(NamedTuple):
    place: int
    """Among the blocks of its text."""
    chunks: Parked
    most: int
    """The most ids that its chunks can expand to."""


@dataclass(frozen=True)
class Segment:
    tokens: int
    blocks: list[Block]
    spans: Parked
    members: Parked
    """The tokens of chunk `c` are `members[spans[c, 0]:spans[c, 1]]`, numbered across the partitions."""
    text: Parked
    counts: Parked
    """Of the distinct tokens, in the order of their partitions."""
    bounds: list[list[int]]
    """Where each partition starts in `text` and in `counts`."""

    def counted(self, spool: Spool, partitions: range) -> tuple[Bytes, Ints]:
        (start, first), (stop, last) = self.bounds[partitions.start], self.bounds[partitions.stop]
        return spool.get(self.text.part(start, stop)), spool.get(self.counts.part(first, last))

    def member_ids(self, spool: Spool, keys: Bytes, ids: Ints) -> Ints:
        """`members` as word ids, where the packed `keys` have those `ids`."""
        numbering, numbers = Numbering.of([keys, spool.get(self.text)])
        id_of = np.full(numbering.size, GAP, np.int32)
        id_of[numbers[: ids.size]] = ids
        return np.append(id_of[numbers[ids.size :]], np.int32(GAP)).take(spool.get(self.members))


def read_segments(stream: TextStream, spool: Spool, threads: Threads) -> list[Segment]:
    segments: list[Segment] = []
    idle: SimpleQueue[_ChunkIndex] = SimpleQueue()
    count = min(threads.count, MOST_INDEXES)
    for _ in range(count):
        idle.put(_ChunkIndex(stream, spool))

    def add(numbered: tuple[int, Fragment]) -> int:
        index = idle.get()
        try:
            if index.is_full:
                segments.append(index.close())
                index = _ChunkIndex(stream, spool)
            return index.add(*numbered)
        finally:
            idle.put(index)

    with stage("Reading", unit="words") as advance:
        done = 0
        for words in threads.map(add, enumerate(stream.raw_blocks)):
            advance(done := done + words)
        used = filter(lambda index: index.blocks, (idle.get() for _ in range(count)))
        return segments + list(threads.map(_ChunkIndex.close, used))


def shares_of(segments: Iterable[Segment], fewest: int) -> Iterator[range]:
    """Runs of partitions, each small enough to be merged at once."""
    count = min(PARTITIONS, max(fewest, sum(segment.text.size for segment in segments) // MERGED_BYTES))
    return (range(*ends) for ends in pairwise(PARTITIONS * n // count for n in range(count + 1)))


def frequent_tokens(counted: list[tuple[Bytes, Ints]], least: int) -> Tally:
    """The totals that reach `least`, or else the highest, for an error message."""
    if not counted:
        return Tally.of({})
    numbering, numbers = Numbering.of([text for text, _ in counted])
    totals = np.bincount(numbers, np.concatenate([counts for _, counts in counted])).astype(np.int64)
    chosen = np.flatnonzero(totals >= least)
    if totals.size and not chosen.size:
        chosen = totals.argmax(axis=0, keepdims=True)
    return Tally(numbering.text, numbering.starts, totals).take(chosen)


class _ChunkIndex:
    def __init__(self, stream: TextStream, spool: Spool) -> None:
        self._spool = spool
        self._classes = byte_classes(stream.separators.encode(), ord(stream.separators[0]))
        self._counts = np.zeros(SEGMENT_CHUNKS + BLOCK // 2 + TAIL + 2, np.int64)
        self._chunks = Numbering(self._counts.size)
        self._tokens = ChunkTokens(self._chunks, stream)
        self.blocks: list[Block] = []

    @property
    def is_full(self) -> bool:
        known = self._chunks.size
        return bool(known >= SEGMENT_CHUNKS or self._chunks.starts[known] >= SEGMENT_BYTES)

    def add(self, place: int, block: Fragment) -> int:
        try:
            data = np.frombuffer(block.encode() if isinstance(block, str) else block, np.uint8)
        except UnicodeEncodeError:
            raise InputError("A text is not valid Unicode: it holds a lone surrogate.") from None
        chunks = self._chunks.add([data], self._classes)
        count_chunks(chunks, self._counts)
        self._tokens.catch_up()
        self.blocks.append(Block(place, self._spool.put(chunks), data.size))
        return chunks.size

    def close(self) -> Segment:
        tokens, members, spans = self._tokens.numbered()
        starts, bounds = tokens.starts[: tokens.size + 1], np.zeros((PARTITIONS + 2, 2), np.int64)
        places, text = np.empty(tokens.size, np.int32), np.empty(starts[-1], np.uint8)
        file_tokens(tokens.text, starts, bounds, places, text)
        spanned, spelt = self._spool.put(spans), self._spool.put(text)
        count_tokens(members, spans, places, self._counts, counts := np.zeros(tokens.size, np.int64))
        listed, counted = self._spool.put(members), self._spool.put(counts)
        return Segment(int(counts.sum()), self.blocks, spanned, listed, spelt, counted, bounds[:-1].tolist())
