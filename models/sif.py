"""Text vectors by smooth inverse frequency (Arora et al. 2017)."""

from dataclasses import dataclass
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
        return cls(unit(_without(total.astype(np.float32), endings)), endings=endings)

    def weights(self, probabilities: Doubles) -> Floats:
        return (self.a / (self.a + probabilities)).astype(np.float32)

    def stripped(self, vectors: Floats) -> Floats:
        return _without(_without(vectors, self.endings), self.common[None])

    def finish(self, total: Floats) -> Floats:
        """From a weighted sum of unit word vectors to the text's unit vector."""
        return unit(self.stripped(total))

    def dump(self) -> Tree:
        return {"common": self.common, "a": self.a, "endings": self.endings}

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(**tree)


def _without(vectors: Floats, axes: Floats | None) -> Floats:
    """BLAS would round a text differently in another batch."""
    if axes is None:
        return vectors
    return np.asarray(vectors - np.einsum("...k,ki->...i", np.einsum("...i,ki->...k", vectors, axes), axes))
