"""Choosing, building and tuning an index, against recall measured on the model's own words."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from wordwell.models.arrays import Floats, Ints, blocks
from wordwell.models.index import TUNED_K, CandidateIndex, padded, propose

if TYPE_CHECKING:
    from wordwell.models.search import NeighborSearch

EXACT_CELLS = 1_000_000
"""A table with no more values than this is scanned about as fast as an index is asked."""
COARSE_CELLS = 50_000_000
"""Above this the codes outgrow the processor's cache, and shorter codes with more candidates are quicker."""
LISTED_ROWS = 1_000_000
TARGET_RECALL = 0.995
"""On the sample, which leaves a margin above 0.99 on other words."""
FACTORS = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
PROBED_SHARES = (1 / 64, 1 / 32, 1 / 16, 1 / 8, 3 / 16, 1 / 4, 3 / 8, 1 / 2, 3 / 4, 1)
SAMPLE = 300


def build_index(search: "NeighborSearch") -> CandidateIndex | None:
    """The shortest codes and fewest candidates that reach the target. None where an exact scan is best."""
    count, dim = search.rows.shape
    if count * dim <= EXACT_CELLS or np.count_nonzero(search.scales) < 8 * TUNED_K * FACTORS[0]:
        return None
    import faiss

    trial = _Trial(search)
    for columns in (3, 2, 1) if count * dim > COARSE_CELLS and dim >= 200 else (2, 1):
        index = _encoded(search, columns)
        if tuned := trial.tune(index, getattr(index, "nlist", 0)):
            return CandidateIndex(faiss.serialize_index(index), *tuned)
    return None


def _encoded(search: "NeighborSearch", columns: int) -> Any:
    """An index of the unit rows, with four bits for every `columns` columns."""
    import faiss

    count, dim = search.rows.shape
    codes = -(-dim // columns)
    width = codes * columns
    if count < LISTED_ROWS:
        index = faiss.IndexPQFastScan(width, codes, 4, faiss.METRIC_INNER_PRODUCT)
    else:
        lists = math.isqrt(count) // 2
        clusters = faiss.Kmeans(width, lists, niter=8, spherical=True, min_points_per_centroid=1)
        clusters.train(padded(_sample(search, 50 * lists, seed=2), width))
        index = faiss.IndexIVFPQFastScan(clusters.index, width, lists, codes, 4, faiss.METRIC_INNER_PRODUCT)
        index.by_residual = False
    index.pq.cp.niter, index.pq.cp.min_points_per_centroid = 8, 1
    index.train(padded(_sample(search, 2000, seed=1), width))
    for block in blocks(count, dim, 1 << 22):
        index.add(padded(search.rows[block] * search.scales[block, None], width))
    return index


def _sample(search: "NeighborSearch", size: int, seed: int) -> Floats:
    """Unit rows drawn at random, but the same on every run."""
    usable = np.flatnonzero(search.scales)
    ids = np.sort(np.random.default_rng(seed).choice(usable, min(size, usable.size), replace=False))
    return search.rows[ids] * search.scales[ids, None]


class _Trial:
    """Sample words, and the score that a row must reach to be among each one's true neighbours."""

    def __init__(self, search: "NeighborSearch") -> None:
        self._search = search
        self._queries = _sample(search, SAMPLE, seed=0)
        hits = search.nearest(self._queries, TUNED_K, exact=True)
        self._bar = np.array([scores[-1:] for _, scores in hits]) - 1e-6  # A tie is as good.

    def tune(self, index: Any, lists: int) -> tuple[int, float, int] | None:
        """The factor, the recall and the probes; None where no setting reaches the target."""
        factors = [factor for factor in FACTORS if 8 * TUNED_K * factor <= index.ntotal]
        # With inverted lists, half of the misses allowed are left for the lists that are not read.
        target = (1 + TARGET_RECALL) / 2 if lists else TARGET_RECALL
        for tried in (factors[:5], factors[5:]):  # Few candidates usually do, and are quicker to try.
            true = self._true(index, max(tried, default=1), lists)
            for factor in tried:
                if (recall := _recall(true[:, : TUNED_K * factor])) >= target:
                    return self._fewest_probes(index, factor, lists) if lists else (factor, recall, 0)
        return None

    def _fewest_probes(self, index: Any, factor: int, lists: int) -> tuple[int, float, int] | None:
        for probes in (math.ceil(lists * share) for share in PROBED_SHARES):
            if (recall := _recall(self._true(index, factor, probes))) >= TARGET_RECALL:
                return factor, recall, probes
        return None

    def _true(self, index: Any, factor: int, probes: int) -> Ints:
        """For each word's candidates, in the index's order: 1 for a true neighbour."""
        ids = propose(index, self._queries, TUNED_K * factor, probes, index.ntotal)
        return np.asarray(self._search.rescore(self._queries, ids) >= self._bar, np.int8)


def _recall(true: Ints) -> float:
    """Finding the word itself earns nothing."""
    found = true.sum(axis=1).clip(1, TUNED_K) - 1
    return round(float(found.mean()) / (TUNED_K - 1), 4)
