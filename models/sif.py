"""Text vectors by smooth inverse frequency (Arora et al. 2017)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wordwell.models.arrays import Doubles, Floats, Tree, blocks, unit
from wordwell.models.rows import Rows
from wordwell.models.vocabulary import Vocabulary

FITTED_WORDS = 100_000
MIN_WORDS = 1000
"""In a smaller vocabulary the common direction is mostly meaning, so it stays."""


@dataclass(frozen=True)
class Sif:
    """Weighs a word of probability p by a / (a + p), and removes the direction that all texts share.

    That direction is fitted once, so a text's vector never depends on the rest of its batch.
    """

    common: Floats
    a: float = 1e-3
    endings: Floats | None = None
    """Orthonormal rows that tell a Korean word's ending. They say nothing of a text's topic, so they go too."""

    @classmethod
    def fit(cls, vocabulary: Vocabulary, rows: Rows, endings: Floats | None = None) -> Self:
        """The common direction is that of the whole corpus read as one text."""
        total = np.zeros(rows.shape[1])
        if len(vocabulary) >= MIN_WORDS and rows.shape[1] > 1:
            for block in blocks(min(len(rows), FITTED_WORDS), rows.shape[1]):
                p = vocabulary.probabilities(np.arange(block.start, block.stop))
                total += np.einsum("i,ij->j", (p * cls.a / (cls.a + p)).astype(np.float32), unit(rows[block]))
        return cls(
            unit(total.astype(np.float32) if endings is None else _without(total, endings)), endings=endings
        )

    def weights(self, probabilities: Doubles) -> Floats:
        return (self.a / (self.a + probabilities)).astype(np.float32)

    def stripped(self, vectors: Floats | Doubles) -> Floats:
        return _without(vectors, self._axes)

    def finish(self, total: Floats | Doubles) -> Floats:
        """From a weighted sum of unit word vectors to the text's unit vector."""
        return unit(self.stripped(total))

    @cached_property
    def _axes(self) -> Doubles:
        return np.vstack([self.common, *([] if self.endings is None else self.endings)], dtype=np.float64)

    def dump(self) -> Tree:
        return {"common": self.common, "a": self.a, "endings": self.endings}

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(**tree)


def _without(vectors: Floats | Doubles, axes: Floats | Doubles) -> Floats:
    """In float64, so that the order in which BLAS adds up a batch does not show."""
    return np.asarray(vectors - vectors.dot(axes.T).dot(axes), np.float32)
