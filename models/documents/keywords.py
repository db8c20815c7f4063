"""The inverted index, and the BM25 scores that it gives a query."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Doubles, Ints, Tree
from wordwell.models.kernels.documents import keywords as kinds
from wordwell.models.kernels.documents import ranking
from wordwell.models.kernels.documents.keywords import TermList
from wordwell.models.kernels.documents.ranking import BLOCK, Postings
from wordwell.models.kernels.jit import pinned
from wordwell.models.parallel import PerThread
from wordwell.models.storage.entries import Entries

_SHARE_OF = {
    kinds.WORD: 0.35,
    kinds.STEM: 0.65,
    kinds.NUMBER: 1.0,
    kinds.SYLLABLE: 0.5,
    kinds.INITIAL: 0.5,
    kinds.OPENING: 0.6,
    kinds.INNER: 0.5,
    kinds.ENDING: 0.3,
    kinds.COMPACT_CODE: 0.2,
    kinds.CODE: 1.0,
}
SHARES = np.array([_SHARE_OF[kind] for kind in range(len(_SHARE_OF))])
"""What each kind of term weighs in a query."""
FULL_SCORE = 65_000
"""The points of a perfect match. It leaves room in 16 bits for each of `MAX_TERMS` to be rounded up."""
MAX_TERMS = 256
DEFERRED_SHARE = 0.2
"""Common terms that weigh up to this share of a query are added only for the passages that the others choose."""
LIKELY_IMPACT = 0.5
"""The share of those terms' weight that a passage which was not chosen is taken to earn."""


class Keywords(NamedTuple):
    """The terms of a query that the collection holds."""

    terms: Ints
    weights: Doubles
    absent: float
    """The weight of the other terms."""
    counts: list[int]
    """For each term as it was asked, the passages that hold it."""

    def heaviest(self, count: int) -> "Keywords":
        if self.terms.size <= count:
            return self
        kept = (-self.weights).argsort(kind="stable")[:count]
        absent = self.absent * self.weights[kept].sum() / self.weights.sum()
        return Keywords(self.terms[kept], self.weights[kept], absent, self.counts)


class KeywordScores(NamedTuple):
    """Each passage's BM25 as a share of the most that the query could score, which is 1."""

    points: Ints
    deferred: Ints
    """The columns that `points` lacks, each with its weight."""
    deferred_weight: int
    scale: float
    """From points to scores."""


class _Room(NamedTuple):
    points: Ints
    deferred: Ints
    maxima: Ints
    blocks: Ints


def _room(size: int) -> _Room:
    blocks = -(-size // BLOCK)
    points, deferred = np.empty(size, np.uint16), np.empty((MAX_TERMS, 2), np.int64)
    return _Room(points, deferred, np.empty(blocks, np.uint16), np.empty(blocks, np.uint32))


class KeywordIndex:
    def __init__(self, postings: Postings, size: int) -> None:
        self.postings = postings
        self.size = size
        """The number of passages."""
        self._room = PerThread(partial(_room, size))
        self._weigh, self._add = pinned(ranking.weigh_terms), pinned(ranking.add_postings)
        self._list = pinned(ranking.list_candidates)

    def weigh(self, asked: TermList) -> Keywords:
        order = asked.keys.argsort()
        counts, terms, weights = np.empty_like(order), np.empty_like(order), np.empty(order.size)
        found, absent = self._weigh(self.postings, self.size, asked, order, SHARES, counts, terms, weights)
        return Keywords(terms[:found], weights[:found], absent, counts.tolist()).heaviest(MAX_TERMS)

    def score(
        self, query: Keywords, weight: float, allowed: NDArray[np.bool_] | None, may_defer: bool
    ) -> KeywordScores:
        """The scores times `weight`. Passages that are not `allowed` get no points.

        They last until this thread scores another query.
        """
        held = sum(query.weights.tolist()) or 1.0
        points, deferred, _, _ = self._room.value
        points.view(np.uint8).fill(0)
        rounded_up = (query.weights * ((FULL_SCORE - MAX_TERMS) / held) + 1).astype(np.uint16)
        spare = int(DEFERRED_SHARE * FULL_SCORE) * may_defer
        count, skipped = self._add(self.postings, query.terms, rounded_up, spare, points, deferred)
        if allowed is not None:
            points *= allowed
        scale = weight * held / (held + query.absent) / FULL_SCORE
        return KeywordScores(points, deferred[:count], skipped, scale)

    def best(self, scores: KeywordScores, count: int) -> tuple[Ints, float]:
        """At least `count` best passages, and the most that another is likely to score; or all that match, and 0."""
        _, _, maxima, blocks = self._room.value
        found = np.empty(min(self.size, (BLOCK + 1) * count), np.int64)
        listed, bar = self._list(scores.points, min(count, self.size + 1), maxima, blocks, found)
        return found[:listed], bar and (bar + LIKELY_IMPACT * scores.deferred_weight) * scores.scale

    def dump(self) -> Tree:
        return self.postings._asdict()

    @staticmethod
    def check(index: Entries, size: int) -> None:
        keys = index.array("keys", "uint64", None)
        index.require("keys", (keys[:-1] < keys[1:]).all(), "does not rise")
        index.ids("counts", keys.size, size + 1, dtypes="int32")
        total = index.ids("passages", None, size, dtypes="uint32").size
        index.starts("starts", keys.size, total)
        index.array("impacts", "uint8", total)
        index.array("columns", "uint8", index.ids("common", None, keys.size, dtypes="int64").size * size)

    @classmethod
    def restore(cls, tree: Tree, size: int) -> Self:
        return cls(Postings(**tree), size)
