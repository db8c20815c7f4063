"""Counting and encoding a corpus in shards, which the workers read for themselves."""

import uuid
from codecs import BOM_UTF8
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordwell.models.arrays import Ints, blocks
from wordwell.models.errors import InputError
from wordwell.models.parallel import Threads
from wordwell.models.text.strings import StringTable
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.trainers.cluster.cluster import Cluster, Parcel, worker_threads
from wordwell.trainers.corpus.corpus import Corpus, default_min_count, write_ids
from wordwell.trainers.corpus.segments import Segment, frequent_tokens, read_segments, shares_of
from wordwell.trainers.corpus.spool import Spool
from wordwell.trainers.corpus.tally import Tally, choose_words
from wordwell.trainers.corpus.texts import read_texts
from wordwell.trainers.inputs.files import codec_name, open_bytes
from wordwell.trainers.progress import stage
from wordwell.trainers.settings import CorpusSettings

LARGEST_SHARD = 256 << 20
"""In bytes. Only plain UTF-8 files are split; any other file is one shard."""


class Shard(NamedTuple):
    """A part of the corpus that one worker has read."""

    spool: str
    segments: list[Segment]
    tokenizer: Tokenizer


def encode_shards(
    cluster: Cluster,
    files: list[Path],
    tokenizer: Tokenizer,
    settings: CorpusSettings,
    prior: Mapping[str, int],
) -> Corpus:
    files = [file.absolute() for file in files]
    cluster.check_visible(files, "Put the corpus on storage that all machines share, under the same path.")
    size = min(LARGEST_SHARD, sum(file.stat().st_size for file in files) // len(cluster.workers()) + 1)
    spans = [(file, span) for file in files for span in _spans(file, size, settings)]
    folder, shards = cluster.folder, []
    with stage("Reading", len(spans)) as advance:
        for shard in cluster.map(_read_shard, ((folder, *span, tokenizer, settings) for span in spans)):
            shards.append(shard)
            advance(len(shards))
    shards = [shard for shard in shards if any(segment.tokens for segment in shard.segments)]
    if len({shard.tokenizer for shard in shards}) > 1:
        raise InputError("Texts must be all strings, or all lists of strings, and these files hold both.")
    tokens = sum(segment.tokens for shard in shards for segment in shard.segments)
    min_count = settings.min_count or default_min_count(tokens, prior)
    kept = Parcel.send(folder, **StringTable.build(prior).dump())
    workers = len(cluster.workers())
    shares = list(shares_of((segment for shard in shards for segment in shard.segments), workers))
    dealt = (shares[first::workers] for first in range(workers))
    partitions = cluster.map(_count, ((folder, shards, own, min_count, kept) for own in dealt))
    words = choose_words(partitions, min_count, settings.max_vocab, prior)
    file = _write_stream(cluster, shards, words)
    return Corpus(shards[0].tokenizer, words.tokens(), words.counts, map_ids(file), tokens, min_count, file)


def shared(cluster: Cluster, corpus: Corpus) -> Corpus:
    """A corpus that the client encoded, with its ids put where the workers see them."""
    file = cluster.folder / "ids"
    with Spool(cluster.folder, file.name) as spool:
        for block in blocks(corpus.ids.size, 1):
            spool.put(corpus.ids[block])
    return replace(corpus, ids=map_ids(file), file=file)


def map_ids(file: Path) -> Ints:
    with Spool(file.parent, file.name) as spool:
        return spool.mapped(np.int32)


def _spans(file: Path, size: int, settings: CorpusSettings) -> list[range | None]:
    """Ranges of bytes that end at line breaks, or None for the whole of a file that cannot be entered midway."""
    with file.open("rb") as raw, open_bytes(file) as content:
        if (
            settings.text_column
            or codec_name(settings.encoding) != "utf-8"
            or (start := raw.read(16)) != content.read(16)
            or start.removeprefix(BOM_UTF8).startswith(b'{"')
        ):
            return [None]
        cuts, end = [0], raw.seek(0, 2)
        while cuts[-1] < end:
            raw.seek(cuts[-1] + size)
            while (line := raw.readline(1 << 20)) and not line.endswith(b"\n"):
                pass
            cuts.append(min(raw.tell(), end))
    return [range(start, stop) for start, stop in pairwise(cuts)]


def _read_shard(
    folder: Path, file: Path, span: range | None, tokenizer: Tokenizer, settings: CorpusSettings
) -> Shard:
    stream = read_texts(file, tokenizer, settings.text_column, settings.encoding, span)
    name = uuid.uuid4().hex
    with Spool(folder, name) as spool, Threads(worker_threads()) as threads:
        return Shard(name, read_segments(stream, spool, threads), stream.tokenizer)


def _count(folder: Path, shards: list[Shard], shares: list[range], min_count: int, kept: Parcel) -> Tally:
    """The counts that can matter: those of frequent or `kept` words, and the highest, for an error message."""
    prior = set(StringTable.restore(dict(kept.open())))
    found = [Tally.of({})]
    for share in shares:
        parts = []
        for shard in shards:
            with Spool(folder, shard.spool) as spool:
                parts += [segment.counted(spool, share) for segment in shard.segments]
        tally = frequent_tokens(parts, 1 if prior else min_count)
        matters = tally.counts >= min(min_count, tally.counts.max(initial=0))
        if prior:
            matters |= np.fromiter(map(prior.__contains__, tally.tokens()), bool)
        found.append(tally.take(np.flatnonzero(matters)))
    return Tally.joined(found)


def _write_stream(cluster: Cluster, shards: list[Shard], words: Tally) -> Path:
    folder, vocabulary = cluster.folder, Parcel.send(cluster.folder, text=words.text)
    parts = list(cluster.map(_encode, ((folder, shard, vocabulary) for shard in shards)))
    offsets = [0, *accumulate(part.stat().st_size for part in parts)]
    file = folder / "ids"
    file.touch()
    list(cluster.map(_append, ((part, file, offset) for part, offset in zip(parts, offsets, strict=False))))
    for done in [*parts, *(folder / shard.spool for shard in shards)]:
        done.unlink()
    return file


def _encode(folder: Path, shard: Shard, vocabulary: Parcel) -> Path:
    name = uuid.uuid4().hex
    words = np.array(vocabulary.open()["text"])
    with (
        Spool(folder, shard.spool) as spool,
        Spool(folder, name) as ids,
        Threads(worker_threads()) as threads,
    ):
        write_ids(shard.segments, spool, words, ids, threads)
    return folder / name


def _append(part: Path, file: Path, offset: int) -> None:
    with file.open("r+b") as stream:
        stream.seek(offset)
        stream.write(map_ids(part).data)
