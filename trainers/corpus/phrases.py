"""Collocations such as new_york, found and joined in the encoded corpus."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from wordwell.models.arrays import Ints, blocks
from wordwell.models.machine import cpu_count
from wordwell.models.parallel import Threads
from wordwell.models.text.strings import StringTable
from wordwell.trainers.corpus.corpus import Corpus, encode, put_texts, summed
from wordwell.trainers.corpus.kernels import END, GAP
from wordwell.trainers.corpus.spool import Parked, Spool
from wordwell.trainers.corpus.tally import choose_words
from wordwell.trainers.corpus.texts import TextStream
from wordwell.trainers.native.crew import Crew
from wordwell.trainers.native.jit import inlined, kernel
from wordwell.trainers.progress import log, stage
from wordwell.trainers.settings import CorpusSettings

THRESHOLD = 0.55
"""A phrase's least normalised pointwise mutual information: 0 for independent words, 1 for inseparable ones."""
BLOCK = 1 << 20
PARTITIONS = 16


@inlined
def _pair_at(ids: Ints, at: int, starts: Ints, seconds: Ints) -> int:
    """The pair that the id here forms with the next, or -1."""
    if ids[at] < 0 or at + 1 == ids.size:
        return -1
    low, high, word = starts[ids[at]], starts[ids[at] + 1], ids[at + 1]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if seconds[middle] <= word else (low, middle)
    return int(low) if low < high and seconds[low] == word else -1


@kernel
def next_cut(ids: Ints, starts: Ints, seconds: Ints, at: int) -> int:
    """The first place from `at` on that no pair spans. The ids on either side can be joined apart."""
    while _pair_at(ids, at - 1, starts, seconds) >= 0:
        at += 1
    return at


@kernel
def join_pairs(ids: Ints, starts: Ints, seconds: Ints, new_ids: Ints, joined: Ints) -> int:
    """Write `ids` to `joined`, with pair `p` as id `words + p`, from left to right as the tokenizer does.

    Word `w` begins the pairs `starts[w]:starts[w + 1]`, whose `seconds` are sorted. Each id is written as `new_ids`
    has it, less GAP and an END after another. Returns how many were written.
    """
    at = written = previous = 0
    while at < ids.size:
        pair = _pair_at(ids, at, starts, seconds)
        new, at = new_ids[ids[at] if pair < 0 else starts.size - 1 + pair], at + 1 + (pair >= 0)
        if new != GAP and not new == previous == END:
            joined[written] = previous = new
            written += 1
    return written


def encode_with_phrases(
    stream: TextStream, known: StringTable | None, settings: CorpusSettings, prior: Mapping[str, int]
) -> Corpus:
    """Encode with the `known` pairs joined, or else with those found in this text."""
    parts = {part: 0 for pair in known or () for part in pair.split(" ")}
    corpus = encode(stream, replace(settings, max_vocab=None), parts | dict(prior), keep_gaps=True)
    with stage("Finding phrases"), Crew(settings.threads or cpu_count()) as threads:
        keys = (
            _find_pairs(corpus, settings.work_dir, threads)
            if known is None
            else _keys_of(known, corpus.words)
        )
        while True:
            pairs = [(corpus.words[key >> 32], corpus.words[key & 0xFFFFFFFF]) for key in keys.tolist()]
            tokens = corpus.words + ["_".join(pair) for pair in pairs]
            unchanged = np.append(np.arange(len(tokens)), [GAP, GAP]).astype(np.int32)
            counts: Ints = np.zeros(len(tokens), np.int64)
            for more in _joined(corpus, keys, unchanged, threads, np.bincount):
                counts[: more.size] += more
            chosen = choose_words([summed(tokens, counts)], corpus.min_count, settings.max_vocab, prior)
            words, counts = chosen.tokens(), chosen.counts
            id_of = {word: number for number, word in enumerate(words)}
            new_ids = np.array([*(id_of.get(token, GAP) for token in tokens), GAP, END], np.int32)
            # A pair that overlaps a stronger one can end up too rare for a vector. It is better left apart.
            is_kept = new_ids[len(corpus.words) : -2] >= 0
            if known is not None or is_kept.all():
                break
            keys = keys[is_kept]
        with Spool(settings.work_dir) as spool:
            put_texts(_joined(corpus, keys, new_ids, threads, np.asarray), spool)
            ids = spool.mapped(np.int32)
    log.info("Joined %s phrases.", f"{len(pairs):,}")
    tokenizer = replace(corpus.tokenizer, phrases=StringTable.build(map(" ".join, pairs)) if pairs else None)
    return replace(corpus, tokenizer=tokenizer, words=words, counts=counts, ids=ids)


def _keys_of(pairs: StringTable, words: list[str]) -> Ints:
    id_of = {word: number for number, word in enumerate(words)}
    return np.sort([id_of[a] << 32 | id_of[b] for a, b in (pair.split(" ") for pair in pairs)])


def _find_pairs(corpus: Corpus, work_dir: Path | None, threads: Threads) -> Ints:
    """Sorted keys, `first << 32 | second`. Each block's counts are parked by partition, so memory stays flat."""
    usable = np.array([" " not in word for word in corpus.words] + [False, False])  # For GAP and END.

    def count(block: slice) -> list[Parked]:
        first, second = corpus.ids[block], corpus.ids[block.start + 1 : block.stop + 1]
        pairs = (first.astype(np.int64) << 32 | second)[usable[first] & usable[second] & (first != second)]
        counted = np.stack(np.unique(pairs, return_counts=True), axis=1)
        homes = counted[:, 0] % PARTITIONS
        return [spool.put(counted.compress(homes == home, axis=0)) for home in range(PARTITIONS)]

    def judge(partition: tuple[Parked, ...]) -> Ints:
        counted = np.concatenate([spool.get(part).reshape(-1, 2) for part in partition])
        keys, places = np.unique(counted[:, 0], return_inverse=True)
        return _collocations(corpus, keys, np.bincount(places, counted[:, 1]).astype(np.int64))

    with Spool(work_dir) as spool:
        parked = list(threads.map(count, blocks(corpus.ids.size - 1, 1, BLOCK)))
        found = list(threads.map(judge, zip(*parked, strict=True)))
    return np.sort(np.concatenate(found)) if found else np.zeros(0, np.int64)


def _collocations(corpus: Corpus, keys: Ints, counts: Ints) -> Ints:
    often = counts >= max(2, 2 * corpus.min_count)
    keys, together = keys[often], np.log(counts[often] / corpus.tokens)
    first, second = (np.log(corpus.counts[ids] / corpus.tokens) for ids in (keys >> 32, keys & 0xFFFFFFFF))
    return np.asarray(keys[(together - (first + second)) / -together >= THRESHOLD])


def _joined(
    corpus: Corpus, keys: Ints, new_ids: Ints, threads: Threads, finish: Callable[[Ints], Ints]
) -> Iterator[Ints]:
    """`finish` of each block of the corpus, once its pairs are joined."""
    table = np.searchsorted(keys >> 32, np.arange(len(corpus.words) + 1)), keys & 0xFFFFFFFF
    cuts = [0]
    while cuts[-1] < corpus.ids.size:
        cuts.append(next_cut(corpus.ids, *table, min(cuts[-1] + BLOCK, corpus.ids.size)))

    def join(ends: tuple[int, int]) -> Ints:
        ids = corpus.ids[slice(*ends)]
        joined = np.empty(ids.size, np.int32)
        return finish(joined[: join_pairs(ids, *table, new_ids, joined)])

    return threads.map(join, pairwise(cuts))
