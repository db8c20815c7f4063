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

    @classmethod
    def fit(cls, vocabulary: Vocabulary, rows: Rows) -> Self:
        """The common direction is that of the whole corpus read as one text."""
        total = np.zeros(rows.shape[1])
        if len(vocabulary) >= MIN_WORDS and rows.shape[1] > 1:
            for block in blocks(min(len(rows), FITTED_WORDS), rows.shape[1]):
                p = vocabulary.probabilities(np.arange(block.start, block.stop))
                total += np.einsum("i,ij->j", (p * cls.a / (cls.a + p)).astype(np.float32), unit(rows[block]))
        return cls(unit(total.astype(np.float32)))

    def weights(self, probabilities: Doubles) -> Floats:
        return (self.a / (self.a + probabilities)).astype(np.float32)

    def finish(self, total: Floats) -> Floats:
        """From a weighted sum of unit word vectors to the text's unit vector."""
        return unit(total - np.einsum("...i,i->...", total, self.common)[..., None] * self.common)

    def dump(self) -> Tree:
        return {"common": self.common, "a": self.a}

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(**tree)
