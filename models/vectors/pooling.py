"""Pooling: how a text's word vectors become one vector. It is stored with the model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from wordwell.models.arrays import Doubles, Floats, Tree, blocks, lengths, unit
from wordwell.models.storage.folder import SINCE
from wordwell.models.storage.rows import Bits, QuantisedRows, Rows, dump_rows, restore_rows
from wordwell.models.text.spans import Spans
from wordwell.models.text.vocabulary import Vocabulary
from wordwell.models.vectors.marked import MarkedSubwords

if TYPE_CHECKING:
    from wordwell.models.vectors.lexicon import Lexicon

FITTED_WORDS = 100_000
MIN_WORDS = 1000
"""In a smaller vocabulary the direction that texts share carries meaning, so it is not removed."""


class Pooling(ABC):
    endings: Floats | None = None
    """Orthonormal rows that tell a Korean word's ending. Texts lose them, since they say nothing of topic."""
    rows: Rows | None = None
    """A row a word for texts to add up, where those are not the word vectors."""
    subwords: MarkedSubwords | None = None
    """What unknown words add to a text, where that is not their word vectors."""
    damps_repeats: ClassVar[bool] = False
    """Whether a word that occurs n times in a text counts 1 + ln(n) times."""

    @abstractmethod
    def weights(self, vocabulary: Vocabulary) -> Floats:
        """The length that each word's vector is scaled to; empty to leave them as they are."""

    def stripped(self, vectors: Floats | Doubles) -> Floats:
        """Less the directions that say nothing of a text."""
        return np.asarray(vectors, np.float32)

    def finish(self, total: Floats | Doubles) -> Floats:
        """From the sum of a text's weighted word vectors to its unit vector."""
        return unit(self.stripped(total))

    def first_words(self, count: int, bits: Bits) -> Self:
        """For a compressed model of the first `count` words. Any rows of its own get `bits`, and lose their n-grams."""
        return self

    def with_subwords(self, subwords: MarkedSubwords | None) -> Self:
        """With these in place of any n-grams of its own."""
        return self

    def carried(self, earlier: "Lexicon", words: list[str], vectors: Floats) -> Self | None:
        """For the `vectors` of `words`, which were trained on from `earlier`. None if it is better fitted afresh."""
        return None

    @abstractmethod
    def dump(self) -> Tree:
        """The entry that it adds to the model."""


class PlainSum(Pooling):
    """For a table whose rows were fitted to be added up, so that their lengths are the weights."""

    def weights(self, vocabulary: Vocabulary) -> Floats:
        return np.zeros(0, np.float32)

    def dump(self) -> Tree:
        return {"pooling": {"kind": "sum", SINCE: 2}}


@dataclass(frozen=True)
class DistilledSum(PlainSum):
    """Rows of its own, fitted so that their sum imitates a teacher."""

    damps_repeats: ClassVar[bool] = True

    rows: Rows = field()
    subwords: MarkedSubwords | None = None

    def first_words(self, count: int, bits: Bits) -> Self:
        return type(self)(QuantisedRows.encode(self.rows, bits, count))

    def with_subwords(self, subwords: MarkedSubwords | None) -> Self:
        return replace(self, subwords=subwords)

    def carried(self, earlier: "Lexicon", words: list[str], vectors: Floats) -> Self:
        """No training could learn these rows again, so each moves as its word has moved."""
        spans, rows = Spans.of(words), earlier.weighted(words, subwords=True)
        ids = earlier.vocabulary.words.find_all(spans)
        known, sizes = ids >= 0, lengths(rows)
        sizes[~known] = np.median(sizes[known])
        before = unit(self.subwords.ngrams.vectors(spans)) if self.subwords else np.zeros_like(rows)
        before[known] = unit(earlier.rows[ids[known]])
        rows += (unit(vectors) - before) * sizes[:, None]
        return replace(self, rows=rows)

    def dump(self) -> Tree:
        parts = {"rows": dump_rows(self.rows), "subwords": self.subwords and self.subwords.dump()}
        return {"pooling": {"kind": "distilled", **parts, SINCE: 2}}


@dataclass(frozen=True)
class Sif(Pooling):
    """Smooth inverse frequency (Arora et al. 2017): a word of probability p weighs a / (a + p).

    The direction that all texts share is removed. It is fitted once, so a text's vector never depends on
    the rest of its batch.
    """

    common: Floats
    a: float = 1e-3
    endings: Floats | None = None

    @classmethod
    def fit(cls, vocabulary: Vocabulary, rows: Rows, endings: Floats | None = None) -> Self:
        """The common direction is that of the whole corpus read as one text.

        Estimated shares may cover only a table's few English words, so with those it is the mean of all words.
        """
        total = np.zeros(rows.shape[1])
        if len(vocabulary) >= MIN_WORDS and rows.shape[1] > 1:
            for block in blocks(min(len(rows), FITTED_WORDS), rows.shape[1]):
                p = vocabulary.probabilities(np.arange(block.start, block.stop))
                parts = p * cls.a / (cls.a + p) if vocabulary.shares is None else np.ones(p.size)
                total += np.einsum("i,ij->j", parts.astype(np.float32), unit(rows[block]))
        return cls(
            unit(total.astype(np.float32) if endings is None else _without(total, endings)), endings=endings
        )

    def weights(self, vocabulary: Vocabulary) -> Floats:
        return (self.a / (self.a + vocabulary.probabilities(np.arange(len(vocabulary))))).astype(np.float32)

    def stripped(self, vectors: Floats | Doubles) -> Floats:
        return _without(vectors, self.axes)

    @cached_property
    def axes(self) -> Doubles:
        return np.vstack([self.common, *([] if self.endings is None else self.endings)], dtype=np.float64)

    def dump(self) -> Tree:
        return {"sif": {"common": self.common, "a": self.a, "endings": self.endings}}


def restore_pooling(model: Tree) -> Pooling:
    if not (pooling := model.get("pooling")):
        return Sif(**model["sif"])
    if pooling["kind"] == "sum":
        return PlainSum()
    subwords = pooling["subwords"] and MarkedSubwords.restore(pooling["subwords"])
    return DistilledSum(restore_rows(pooling["rows"]), subwords)


def _without(vectors: Floats | Doubles, axes: Floats | Doubles) -> Floats:
    """In float64, so that the order in which BLAS adds up a batch does not show."""
    return np.asarray(vectors - vectors.dot(axes.T).dot(axes), np.float32)
