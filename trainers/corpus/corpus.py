"""The encoded corpus that every vector trainer reads: a vocabulary, and a memory-mapped stream of ids."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordwell.models.arrays import Bytes, Ints, blocks
from wordwell.models.errors import InputError
from wordwell.models.machine import cpu_count
from wordwell.models.parallel import Threads
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.trainers.corpus.kernels import END, STRING_END, expand_chunks
from wordwell.trainers.corpus.numbering import STRING_MARK, packed, unpacked
from wordwell.trainers.corpus.segments import Block, Segment, frequent_tokens, read_segments, shares_of
from wordwell.trainers.corpus.spool import Parked, Spool
from wordwell.trainers.corpus.tally import Tally, choose_words
from wordwell.trainers.corpus.texts import TextStream
from wordwell.trainers.native.crew import Crew
from wordwell.trainers.settings import MAX_WINDOW, WHOLE_LINE, CorpusSettings


@dataclass(frozen=True)
class Corpus:
    tokenizer: Tokenizer
    words: list[str]
    """Most frequent first."""
    counts: Ints
    ids: Ints
    """Each text's word ids, then END. Tokens outside the vocabulary are left out."""
    tokens: int
    """Tokens read, rare ones included."""
    min_count: int
    file: Path | None = None
    """Where workers find the ids."""

    @property
    def kept_tokens(self) -> int:
        return int(self.counts.sum())

    @property
    def texts(self) -> int:
        return self.ids.size - self.kept_tokens

    def describe(self) -> dict[str, int]:
        return {"texts": self.texts, "tokens": self.tokens, "kept_tokens": self.kept_tokens}

    def checksum(self) -> int:
        return zlib.crc32(self.ids.data, zlib.crc32("\n".join(self.words).encode()))

    def text_ends(self) -> Iterator[Ints]:
        """The positions of END, a block at a time."""
        for block in blocks(self.ids.size, 1):
            yield np.flatnonzero(self.ids[block] == END) + block.start

    def cuts(self, size: int, slack: int) -> Ints:
        """Bounds of sections of about `size` ids. A section runs on to the end of its text, by `slack` at most."""
        bounds, mark = [0], self.ids.size
        for ends in self.text_ends():
            while ends.size and (mark := bounds[-1] + size) <= ends[-1]:
                end = int(ends[ends.searchsorted(mark)])
                bounds.append(end + 1 if end - mark <= slack else mark)
        return np.unique([*bounds, self.ids.size])


def default_min_count(tokens: int, prior: Mapping[str, int]) -> int:
    """The text behind `prior` counts too, but only so far that a short text can still teach a word."""
    tokens = min(5 * tokens, tokens + sum(prior.values()))
    return 1 if tokens < 20_000 else 2 if tokens < 200_000 else 3 if tokens < 1_000_000 else 5


def encode(
    stream: TextStream,
    settings: CorpusSettings,
    prior: Mapping[str, int],
    keep_gaps: bool = False,
    key_of: Callable[[str], str] | None = None,
) -> Corpus:
    """Read the text once. Words in `prior` are kept however rare, and its counts add to their rank.

    `key_of` gives the word of `prior` that a token is another spelling of, or else the token.
    """
    with (
        Spool(settings.work_dir) as spool,
        Spool(settings.work_dir) as encoded,
        Crew(settings.threads or cpu_count()) as threads,
    ):
        segments = read_segments(stream, spool, threads)
        tokens = sum(segment.tokens for segment in segments)
        min_count = settings.min_count or default_min_count(tokens, prior)

        def count(share: range) -> Tally:
            parts = [segment.counted(spool, share) for segment in segments]
            return frequent_tokens(parts, 1 if prior else min_count)

        partitions = threads.map(count, shares_of(segments, threads.count))
        keys: dict[str, str] = {}
        counted = _respelt(partitions, key_of, keys) if key_of else partitions
        chosen = choose_words(counted, min_count, settings.max_vocab, prior)
        write_ids(segments, spool, chosen.text, encoded, threads, keep_gaps, keys)
        return Corpus(
            stream.tokenizer, chosen.tokens(), chosen.counts, encoded.mapped(np.int32), tokens, min_count
        )


def _respelt(
    partitions: Iterable[Tally], key_of: Callable[[str], str], keys: dict[str, str]
) -> Iterator[Tally]:
    """The counts by key. Each token that is not its own key is added to `keys`."""
    for part in partitions:
        tokens = part.tokens()
        keys |= {token: key for token in tokens if (key := key_of(token)) != token}
        yield summed([keys.get(token, token) for token in tokens], part.counts)


def summed(tokens: list[str], counts: Ints) -> Tally:
    """The tally of tokens that may be listed more than once."""
    totals: dict[str, int] = {}
    for token, number in zip(tokens, counts.tolist(), strict=True):
        totals[token] = totals.get(token, 0) + number
    return Tally.of(totals)


def write_ids(
    segments: list[Segment],
    spool: Spool,
    words: Bytes,
    stream: Spool,
    threads: Threads,
    keep_gaps: bool = False,
    keys: Mapping[str, str] | None = None,
) -> None:
    """Put the segments in `stream` as ids of the packed `words`, in the order of the text, less empty texts."""
    keys = keys or {}
    id_of = {word: number for number, word in enumerate(unpacked(words))} if keys else {}
    aliased = np.array([id_of[key] for key in keys.values()], np.int64)
    known = np.append(np.arange(np.count_nonzero(words == STRING_END)), aliased)
    spelt = np.append(words, packed(STRING_MARK.join([*keys, ""])))
    with Spool(stream.folder) as lookups:
        members = list(threads.map(lambda s: lookups.put(s.member_ids(spool, spelt, known)), segments))
        read, looked_up = spool.mapped(np.uint8), lookups.mapped(np.uint8)

    def expand(task: tuple[Block, Parked, Parked]) -> Ints:
        block, spans, own = task
        ids = np.empty(block.most, np.int32)
        tables = (block.chunks.within(read), spans.within(read), own.within(looked_up))
        return ids[: expand_chunks(*tables, keep_gaps, ids)]

    tasks = [(block, s.spans, own) for s, own in zip(segments, members, strict=True) for block in s.blocks]
    put_texts(threads.map(expand, sorted(tasks)), stream)


def put_texts(parts: Iterable[Ints], stream: Spool) -> None:
    """Append blocks of ids, so that no empty text forms between two."""
    previous = END
    for ids in parts:
        if ids.size:
            stream.put(ids[1:] if ids[0] == previous == END else ids)
            previous = ids[-1]


def reach_of(window: int, corpus: Corpus) -> int:
    """How far a window reaches on each side. A whole line reaches as far as the longest text is long."""
    if window != WHOLE_LINE:
        return window
    longest, previous = 0, -1
    for ends in corpus.text_ends():
        if ends.size:
            longest, previous = max(longest, int(np.diff(ends, prepend=previous).max()) - 1), ends[-1]
    if longest > MAX_WINDOW:
        raise InputError(
            f"A window of the whole line allows lines of up to {MAX_WINDOW:,} words, and one has {longest:,}. "
            "Give `window` a number, or shorten the lines.",
            param="window",
        )
    return longest
