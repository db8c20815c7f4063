"""The FAISS index that proposes candidate neighbours. Their scores always come from the model's rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from wordwell.models.arrays import Bytes, Floats, Ints, Tree, blocks, unit
from wordwell.models.rows import Rows

if TYPE_CHECKING:
    from wordwell.models.search import NeighborSearch

EXACT_CELLS = 1_000_000
"""A table with no more values than this is scanned about as fast as an index is asked."""
TARGET_RECALL = 0.995


@dataclass(frozen=True)
class CandidateIndex:
    """A scan of 4-bit product-quantised codes. `factor` candidates are fetched for each neighbour wanted."""

    data: Bytes
    factor: int
    recall: float

    @classmethod
    def build(cls, search: "NeighborSearch") -> Self | None:
        """Index the rows, and take the fewest candidates that reach the target recall on its own words."""
        count, dim = search.rows.shape
        if count * dim <= EXACT_CELLS:
            return None
        import faiss

        random = np.random.default_rng(0)
        index = faiss.IndexPQFastScan(dim + dim % 2, -(-dim // 2), 4, faiss.METRIC_INNER_PRODUCT)
        index.pq.cp.niter = 8
        index.train(_even(unit(search.rows[random.choice(count, min(count, 2000), replace=False)])))
        for block in blocks(count, dim, 1 << 23):
            index.add(_even(unit(search.rows[block])))
        queries = unit(search.rows[random.choice(count, 200, replace=False)])
        truth = [ids for ids, _ in search.nearest(queries, 11, exact=True)]
        for factor in (4, 8, 16, 32, 64):
            found = index.search(_even(queries), 11 * factor)[1]
            recall = float(np.mean([np.isin(t, f).mean() for t, f in zip(truth, found, strict=True)]))
            if recall >= TARGET_RECALL:
                return cls(faiss.serialize_index(index), factor, round(recall, 4))
        return None

    def candidates(self, queries: Floats, k: int) -> Ints:
        """Likely neighbours of each query, padded with -1."""
        return np.asarray(self._faiss.search(_even(queries), max(k, 11) * self.factor)[1])

    @cached_property
    def _faiss(self) -> Any:
        import faiss

        return faiss.deserialize_index(self.data)

    def describe(self) -> dict[str, Any]:
        return {"kind": "quantised scan", "recall": self.recall}

    def dump(self) -> Tree:
        return {"data": self.data, "factor": self.factor, "recall": self.recall}

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(**tree)


def _even(vectors: Rows) -> Floats:
    """Codes cover two columns each, so an odd width gains a column of zeros."""
    return np.pad(vectors[:], ((0, 0), (0, vectors.shape[1] % 2)))
