"""The best documents for a query, each by its best passage.

In a large collection only candidates are scored: the best by keywords and, unless those are so good that no other
passage is likely to beat them, the nearest by the FAISS index.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Bytes, Doubles, Floats, Ints
from wordwell.models.documents.keywords import KeywordIndex, KeywordScores
from wordwell.models.documents.meanings import Meanings
from wordwell.models.documents.passages import Passages
from wordwell.models.documents.queries import Query
from wordwell.models.kernels.documents.ranking import PassageArrays, rank_passages
from wordwell.models.kernels.jit import frozen, pinned

FEW_PASSAGES = 2000
"""Up to this many are all scored."""
KEYWORD_CANDIDATES = 20
"""For each hit wanted, and at least ten hits."""
VECTOR_CANDIDATES = 2
CLOSE_COSINE = 0.5
"""A passage that shares no term with the query may still be this near it."""
LIKELY_COSINE = 1.4
"""One that the keywords just missed may have this share of the best cosine found, times the vectors' weight.

Where the vectors weigh more, texts are short, and keywords say less about which are near.
"""


class Ranked(NamedTuple):
    """Best first."""

    passages: Ints
    scores: Doubles
    nearest: float
    """The most that any passage which was scored owes to its vector."""


class Ranker:
    def __init__(self, passages: Passages, index: KeywordIndex, meanings: dict[str, Meanings]) -> None:
        self._passages, self._index, self._meanings = passages, index, meanings
        self._kernels = {group: pinned(rank_passages) for group in (None, *meanings)}

    def rank(self, query: Query, k: int, allowed: NDArray[np.bool_] | None, exact: bool) -> Ranked:
        """`allowed` tells which passages may be found."""
        size = self._index.size if allowed is None else int(np.count_nonzero(allowed))
        may_skip = query.group is not None and not exact and size > max(FEW_PASSAGES, 100 * k)
        scores = self._index.score(query.keywords, 1 - query.vector_weight, allowed, may_skip)
        if query.group is None:
            return self._by_keywords(query, scores, k)
        if may_skip and (ranked := self._from_candidates(query, query.group, scores, k, allowed)):
            return ranked
        return self._best(query, scores, np.arange(size) if allowed is None else allowed.nonzero()[0], k)

    def _by_keywords(self, query: Query, scores: KeywordScores, k: int) -> Ranked:
        wanted = k
        while True:
            found, others = self._index.best(scores, wanted)
            ranked = self._best(query, scores, found, k)
            if ranked.passages.size == k or not others:
                return ranked
            wanted *= 8  # A few long documents had all the best passages.

    def _from_candidates(
        self, query: Query, group: str, scores: KeywordScores, k: int, allowed: NDArray[np.bool_] | None
    ) -> Ranked | None:
        """None where every passage must be scored."""
        found, others = self._index.best(scores, KEYWORD_CANDIDATES * max(k, 10))
        ranked, weight = self._best(query, scores, found, k), query.vector_weight
        missed = max(others + LIKELY_COSINE * weight * ranked.nearest, CLOSE_COSINE * weight)
        if weight < 1 and ranked.passages.size == k and ranked.scores[-1] >= missed:
            return ranked
        if (near := self._meanings[group].candidates(query.vector, wanted := VECTOR_CANDIDATES * k)) is None:
            return None
        kept = near if allowed is None else near[allowed[near]]
        if 2 * kept.size < near.size or len(set(self._passages.owners[kept].tolist())) < wanted:
            return None
        return self._best(query, scores, np.array(sorted({*ranked.passages.tolist(), *kept.tolist()})), k)

    def _best(self, query: Query, keywords: KeywordScores, chosen: Ints, k: int) -> Ranked:
        """The best passage of each of the `k` best documents among the rising `chosen`."""
        k = min(k, chosen.size + 1)
        passages, scores, levels = np.empty(k, np.int64), np.empty(k), np.empty(query.vector.size, np.int16)
        by_keywords, by_vector = (keywords.points, keywords.deferred, keywords.scale), (*query[1:3], levels)
        count, nearest = self._kernels[query.group](
            self._tables[query.group], *by_keywords, *by_vector, chosen, passages, scores
        )
        return Ranked(passages[:count], scores[:count], nearest)

    @cached_property
    def _tables(self) -> dict[str | None, PassageArrays]:
        size, no_rows = self._index.size, np.zeros(0, np.int32)
        parts: dict[str | None, tuple[Ints, Bytes, Floats]] = {
            None: (no_rows, np.zeros(0, np.uint8), np.zeros(0, np.float32))
        }
        for group, each in self._meanings.items():
            row_of = no_rows if each.covered.size == size else each.row_of(size)
            parts[group] = row_of, each.rows.codes.ravel(), each.rows.scales
        shared = self._passages.owners, self._index.postings.columns
        return {group: PassageArrays(*map(frozen, (*shared, *own))) for group, own in parts.items()}
