"""Adding up the counted words of texts, as a model's pooling says."""

from typing import NamedTuple

import numpy as np

from wordwell.models.arrays import Doubles, Floats, Ints, aligned_zeros, empty_ints
from wordwell.models.kernels.jit import Held, frozen, pinned
from wordwell.models.kernels.ngrams import Cuts
from wordwell.models.kernels.texts.counting import Runs
from wordwell.models.kernels.texts.pooling import BUILT_TOGETHER, Pooler, Sums, Vectors, pool_words
from wordwell.models.parallel import PerThread
from wordwell.models.storage.rows import Rows, arrays_of
from wordwell.models.text.ngrams import Cutter
from wordwell.models.text.scanning.rooms import BLOCK_TOKENS, Rooms
from wordwell.models.text.spans import NO_WORDS, Spans
from wordwell.models.text.vocabulary import Vocabulary
from wordwell.models.vectors.building import WordBuilder
from wordwell.models.vectors.pooling import Pooling, Sif
from wordwell.models.vectors.subwords import Subwords

BUILT_CELLS = 3 << 18
"""Of the unknown words' vectors that a thread keeps while it goes through a block. An earlier one is built again."""

_NO_NGRAMS = Cutter(Cuts(0, 0, 0, 0, 0, 0, 0))


class TextVectors(NamedTuple):
    vectors: Floats
    """One unit vector a text; zeros for a text with no usable token."""
    tokens: list[int]
    coverage: list[float]
    """The share of each text's tokens that had a vector."""


def damped(repeats: Ints | Floats, pooling: Pooling) -> Doubles:
    """How many times a word counts in a text that holds it so often."""
    times = np.asarray(repeats, np.float64)
    return 1 + np.log(times) if pooling.damps_repeats else times


class Summer:
    def __init__(
        self, vocabulary: Vocabulary, rows: Rows, subwords: Subwords | None, pooling: Pooling
    ) -> None:
        self.dim, marked, weights = rows.shape[1], pooling.subwords, pooling.weights(vocabulary)
        self.subwords, no_rows = marked.ngrams if marked else subwords, np.empty((0, self.dim), np.float32)
        builder = self.subwords.utf8_builder if self.subwords else None
        self.is_in_kernel = bool(builder or not self.subwords)
        self._builder = builder or WordBuilder(_NO_NGRAMS, 0, no_rows)
        self.pooler = Pooler(
            arrays_of(rows if pooling.rows is None else pooling.rows),
            weights,
            np.zeros(weights.size),
            pooling.damps_repeats,
            damped(np.arange(64).clip(1), pooling),
            frozen(pooling.axes.ravel() if isinstance(pooling, Sif) else np.zeros(0)),
            self._builder.arrays,
            arrays_of(marked.marks if marked else no_rows),
        )
        self._held, self._pool = Held(self.pooler), pinned(pool_words)
        self._vectors = PerThread(lambda: Held(self.room(BUILT_CELLS)))

    def room(self, cells: int = 0) -> Vectors:
        """For at least so many values of built vectors."""
        built = aligned_zeros(max(BUILT_TOGETHER, 1 << (cells // self.dim - 1).bit_length()) + 1, self.dim)
        return Vectors(aligned_zeros(self.dim), np.empty(self.dim), self._builder.room(), built, 0)

    def __call__(
        self, runs: Runs, ids: Ints, words: Spans | None, finishes: bool, out: Floats
    ) -> TextVectors:
        """As `pool_words`. Without `words`, unknown ones are left out."""
        count, vectors = len(out), self._vectors.value
        if words is None or self.subwords is None:
            words = NO_WORDS
        elif not self.is_in_kernel:
            built = self.subwords.vectors(words.take((ids < 0).nonzero()[0]))
            vectors = Held(self.room(built.size)._replace(ready=len(built)))
            vectors.value.built[: len(built)] = built
        sums = _rooms(max(count, runs.starts.item(count)))
        self._pool(self._held, vectors, sums, runs, ids, *words, finishes, out)
        return TextVectors(out, sums.value.tokens[:count].tolist(), sums.value.coverage[:count].tolist())


def sums_room(most: int) -> Sums:
    """For so many tokens, and as many texts."""
    starts, scales = np.empty(most + 1, np.int64), np.empty(most + 1, np.float32)
    return Sums(starts, empty_ints(most + 1), scales, np.empty_like(starts), np.empty(most))


_rooms = Rooms(lambda most: Held(sums_room(most)), BLOCK_TOKENS)
