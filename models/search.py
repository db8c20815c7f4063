"""Finding the rows nearest to a vector by cosine."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np

from wordwell.models.arrays import Floats, Ints, Tree, blocks, lengths, top
from wordwell.models.index import CandidateIndex
from wordwell.models.rows import Rows

Hits: TypeAlias = tuple[Ints, Floats]
"""Row numbers and their scores, best first."""


@dataclass(frozen=True)
class NeighborSearch:
    rows: Rows
    scales: Floats
    """One over each row's length; 0 for a zero row."""
    index: CandidateIndex | None = None

    @classmethod
    def over(cls, rows: Rows) -> Self:
        length = np.concatenate([lengths(rows[block]) for block in blocks(*rows.shape)])
        return cls(rows, np.divide(1, length, out=np.zeros_like(length), where=length > 1e-30))

    def indexed(self) -> Self:
        return self if self.index else replace(self, index=CandidateIndex.build(self))

    def nearest(
        self,
        queries: Floats,
        k: int,
        *,
        exact: bool = False,
        limit: int | None = None,
        among: Ints | None = None,
    ) -> Iterator[Hits]:
        """The `k` best rows for each unit query, from the first `limit` rows and from `among` alone."""
        count = min(len(self.rows), limit or len(self.rows))
        if among is not None:
            among = among[among < count]
        elif self.index and not exact and count == len(self.rows) and k * self.index.factor < count // 8:
            for query, ids in zip(queries, self.index.candidates(queries, k), strict=True):
                ids = np.sort(ids[ids >= 0])
                yield _best(self.rows[ids] @ query * self.scales[ids], k, ids)
            return
        for batch in blocks(len(queries), count, 1 << 24):
            for scores in self.cosines(queries[batch], count, among):
                yield _best(scores, k, among)

    def cosines(self, queries: Floats, count: int, among: Ints | None = None) -> Floats:
        """The cosine of each unit query with the rows `among`, or else with the first `count` rows."""
        scores = np.empty((len(queries), count if among is None else among.size), np.float32)
        for block in blocks(scores.shape[1], self.rows.shape[1]):
            ids = block if among is None else among[block]
            np.multiply(queries @ self.rows[ids].T, self.scales[ids], out=scores[:, block])
        return scores

    def describe(self) -> dict[str, Any]:
        return self.index.describe() if self.index else {"kind": "exact", "recall": 1.0}

    def dump(self) -> Tree:
        return {"scales": self.scales, "index": self.index.dump() if self.index else None}

    @classmethod
    def restore(cls, tree: Tree, rows: Rows) -> Self:
        if tree["scales"].shape != (len(rows),):
            raise ValueError("the rows and their lengths differ in size")
        return cls(rows, tree["scales"], tree["index"] and CandidateIndex.restore(tree["index"]))


def _best(cosines: Floats, k: int, ids: Ints | None) -> Hits:
    best = top(cosines, k)
    return best if ids is None else ids[best], cosines[best].clip(-1, 1)
