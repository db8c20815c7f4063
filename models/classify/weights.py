"""A sparse table of weights, terms by labels. Most terms matter to few labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Doubles, Ints
from wordwell.models.kernels.classify.linear import SparseWeights
from wordwell.models.kernels.jit import frozen
from wordwell.models.ragged import gather, owners, row_sums, sizes_of, starts_of


@dataclass(frozen=True)
class Weights:
    """Term `t` has the weights `values[starts[t]:starts[t + 1]]`, for those `labels`. The rest are zero."""

    starts: Ints
    labels: Ints
    values: NDArray[np.floating[Any]]
    label_count: int

    @classmethod
    def build(cls, starts: Ints, labels: Ints, values: NDArray[np.floating[Any]], label_count: int) -> Self:
        """With the smallest integers that serve."""
        small = labels.astype(np.min_scalar_type(label_count - 1), copy=False)
        starts = starts.astype(np.uint32 if labels.size < 1 << 32 else np.int64)
        return cls(starts, small, values, label_count)

    def __len__(self) -> int:
        return self.starts.size - 1

    def dense(self, rows: Ints) -> NDArray[np.floating[Any]]:
        """These rows in full, with zeros for row -1."""
        known = np.flatnonzero(rows >= 0)
        positions, starts = gather(self.starts, rows[known])
        cells = (known * self.label_count).repeat(sizes_of(starts))
        cells += self.labels[positions]
        table = np.zeros(rows.size * self.label_count, np.promote_types(self.values.dtype, np.float32))
        table[cells] = self.values[positions]
        return table.reshape(rows.size, self.label_count)

    @cached_property
    def sparse(self) -> SparseWeights:
        """As kernels take them."""
        is_half = self.values.dtype == np.float16
        doubles = np.zeros(0) if is_half else self.values.astype(np.float64, copy=False)
        halves = self.values.view(np.uint16) if is_half else np.zeros(0, np.uint16)
        return SparseWeights(*map(frozen, (self.starts, self.labels, doubles, halves)))

    def times(self, rows: Ints, mix: Doubles) -> Doubles:
        """`self.dense(rows) @ mix`, without making the rows."""
        known = rows >= 0
        positions, starts = gather(self.starts, rows[known])
        products = np.zeros(rows.size)
        products[known] = row_sums(starts, self.values[positions] * mix[self.labels[positions]])
        return products

    def select(self, kept: NDArray[np.bool_], rows: Ints) -> Self:
        """Only the `kept` weights, all of which lie in `rows`."""
        sizes = np.bincount(owners(self.starts)[kept], minlength=len(self))[rows]
        return self.build(starts_of(sizes), self.labels[kept], self.values[kept], self.label_count)
