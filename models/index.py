"""The FAISS index that proposes candidate neighbours. Their scores always come from the model's rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from wordwell.models.arrays import Bytes, Floats, Ints, Tree

TUNED_K = 11
"""Recall is tuned for ten neighbours and the word itself."""


@dataclass(frozen=True)
class CandidateIndex:
    """4-bit product-quantised codes: scanned whole, or in the `probes` inverted lists nearest the query."""

    data: Bytes
    factor: int
    """Candidates fetched for each neighbour wanted."""
    recall: float
    probes: int = 0

    def fetched(self, k: int) -> int:
        return max(k, TUNED_K) * self.factor

    def candidates(self, queries: Floats, k: int, limit: int) -> Ints:
        """Likely neighbours of each query among the first `limit` rows, padded with -1."""
        return propose(self.faiss, queries, self.fetched(k), self.probes, limit)

    @cached_property
    def faiss(self) -> Any:
        """None where this version of FAISS cannot read the stored index."""
        import faiss

        try:
            return faiss.deserialize_index(self.data)
        except (RuntimeError, MemoryError):
            return None

    def describe(self) -> dict[str, Any]:
        kind = (
            {"kind": "inverted lists", "probes": self.probes} if self.probes else {"kind": "quantised scan"}
        )
        return kind | {"recall": self.recall, "candidates": self.fetched(TUNED_K)}

    def dump(self) -> Tree:
        return {"data": self.data, "factor": self.factor, "recall": self.recall, "probes": self.probes}

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(**tree)


def propose(index: Any, queries: Floats, wanted: int, probes: int, limit: int) -> Ints:
    import faiss

    parameters = None
    if probes:  # Where only a part of each list may answer, as many more lists are read.
        parameters = faiss.SearchParametersIVF(nprobe=min(index.nlist, probes * index.ntotal // limit))
    if limit < index.ntotal:
        selector = faiss.IDSelectorRange(0, limit)  # Named, since the parameters hold only a pointer to it.
        parameters = parameters or faiss.SearchParameters()
        parameters.sel = selector
    ids: Ints = index.search(padded(queries, index.d), wanted, params=parameters)[1]
    return ids


def padded(vectors: Floats, width: int) -> Floats:
    """Each code covers several columns, so the last may need columns of zeros."""
    missing = width - vectors.shape[1]
    return np.pad(vectors, ((0, 0), (0, missing))) if missing else vectors
