"""Room for the kernels that score texts."""

import numpy as np

from wordwell.models.arrays import empty_ints
from wordwell.models.kernels.classify.fasttext import FastTextRoom
from wordwell.models.kernels.classify.linear import Features
from wordwell.models.kernels.classify.scores import LinearRoom, TermRoom
from wordwell.models.kernels.jit import Held
from wordwell.models.kernels.labels import Scores
from wordwell.models.kernels.terms import Numbering
from wordwell.models.ragged import Bags
from wordwell.models.text.scanning.rooms import BLOCK_CHARACTERS, Rooms
from wordwell.models.text.strings import SALT
from wordwell.models.vectors.building import WordBuilder

DENSE_CELLS = 1 << 20
"""The most weights that a large batch unpacks into full rows, which are quicker to add."""


def scores_room(texts: int, labels: int) -> Held[Scores]:
    return Held(Scores(np.empty((texts, labels)), np.empty(texts), np.empty(texts, np.bool_)))


def fasttext_room(builder: WordBuilder, labels: int, lengths: int, size: int) -> Held[FastTextRoom]:
    """For a line of so many bytes. `lengths` is how many lengths of word n-gram there are."""
    ngrams, words = builder.room(3 * size), size // 2 + 1  # A builder counts 4 bytes more for each word.
    most = max(ngrams.numbers.size, words * (1 + lengths))
    ngrams = ngrams._replace(numbers=empty_ints(most), scales=np.empty(most, np.float32))
    lists = empty_ints(words, 2), np.empty(2, np.int64), empty_ints(words, lengths)
    scores = np.empty(labels), np.empty(2 * labels - 1)
    return Held(FastTextRoom(ngrams, *lists, np.empty_like(ngrams.total), *scores))


def _linear_room(size: int) -> Held[LinearRoom]:
    """For lines of so many characters, and as many labels. A character may end a term and start four n-grams."""
    most = size + 1

    def terms() -> TermRoom:
        bags = Bags(np.empty(most, np.int64), empty_ints(most), np.empty(most, np.float32))
        return TermRoom(np.empty(most, np.uint32), np.empty(most, np.uint64), empty_ints(most, 4), bags)

    values = np.empty((2, most), np.float32)
    return Held(
        LinearRoom(
            terms(),
            terms(),
            Numbering(SALT, empty_ints(5 * most + 16), np.empty(4 * most, np.uint64)),
            empty_ints(4 * most),
            np.empty(most, np.int64),
            np.empty(4 * most, np.uint8),
            np.empty(most, np.bool_),
            Features(empty_ints(most), values[0], empty_ints(4 * most), values[1]),
            empty_ints(most, 2),
            empty_ints(4 * most),
            np.empty(2 * most),
            np.empty(DENSE_CELLS + most),
            np.empty((most, 2), np.int64),
        )
    )


linear_rooms = Rooms(_linear_room, BLOCK_CHARACTERS)
