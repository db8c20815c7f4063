"""The trained layers of a word2vec or fastText model, which predict the words around a word."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wordwell.models.arrays import Doubles, Floats, Tree


@dataclass(frozen=True)
class Layers:
    output: Floats
    prior: Floats
    """Added to the scores: log q after negative sampling, q being the noise distribution; else zeros."""
    input: Floats | None = None
    """The input vectors as trained, where the model's word vectors are not just those."""

    def probabilities(self, hidden: Floats) -> Doubles:
        """softmax(output . hidden + prior) over the vocabulary."""
        scores = (self.output @ hidden + self.prior).astype(np.float64)
        weights = np.exp(scores - scores.max())
        return np.asarray(weights / weights.sum())

    def dump(self) -> Tree:
        return dict(vars(self))

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(**tree)
