"""Scoring one short text, for which the usual steps' arrays and calls would cost more than their work."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from wordwell.models.arrays import Doubles, aligned_zeros, empty_ints
from wordwell.models.classify.terms import numbering
from wordwell.models.kernels.classify.linear import Features
from wordwell.models.kernels.classify.one_text import (
    FastText,
    FastTextRoom,
    Linear,
    LinearRoom,
    TermRoom,
    score_fasttext,
    score_linear,
)
from wordwell.models.kernels.jit import Held, pinned
from wordwell.models.kernels.subwords import NgramRoom
from wordwell.models.parallel import PerThread
from wordwell.models.ragged import Bags
from wordwell.models.text.scanning.characters import line_points
from wordwell.models.text.spans import byte_array

SHORT = 1024
"""Characters, or for fastText bytes. Each thread keeps room for so many."""

OneText: TypeAlias = Callable[[str, Doubles], tuple[float, bool] | None]
"""It fills one row with probabilities, and returns the text's coverage and whether it is known.

None leaves the text to the usual steps.
"""


def no_shortcut(text: str, out: Doubles) -> None:
    return None


def one_linear(model: Linear) -> OneText:
    held, room, score = (
        Held(model),
        PerThread(lambda: Held(_linear_room(model.bias.size))),
        pinned(score_linear),
    )

    def one(text: str, out: Doubles) -> tuple[float, bool] | None:
        if len(text) >= SHORT:
            return None
        found = score(held, room.value, line_points(text), out)
        return found if found[0] >= 0 else None

    return one


def one_fasttext(
    model: FastText, line_of: Callable[[str], bytes], ngram_room: Callable[[int], NgramRoom], lengths: int
) -> OneText:
    """`lengths` is how many lengths of word n-gram there are."""

    def new_room() -> FastTextRoom:
        ngrams, words = ngram_room(3 * SHORT), SHORT // 2 + 1
        labels = model.output.size // ngrams.total.size
        lists = empty_ints(words, 2), np.empty(2, np.int64), empty_ints(words, lengths)
        rows = empty_ints(words * max(1, lengths)), np.empty(words * max(1, lengths), np.float32)
        scores = np.empty(labels), np.empty((1, labels)), np.empty(2 * labels - 1)
        return FastTextRoom(
            ngrams, *lists, *rows, np.empty_like(ngrams.total), np.empty(ngrams.total.size), *scores
        )

    held, room, score = Held(model), PerThread(lambda: Held(new_room())), pinned(score_fasttext)

    def one(text: str, out: Doubles) -> tuple[float, bool] | None:
        if len(text) >= SHORT or len(line := line_of(text)) > SHORT:
            return None
        return score(held, room.value, byte_array(line), out)

    return one


def _linear_room(labels: int) -> LinearRoom:
    """A character may be a word, with a pair and two spaces, and starts up to four n-grams."""
    most = 4 * SHORT
    terms, chunks = (
        TermRoom(
            np.empty(most, np.uint32),
            np.empty(most, np.uint64),
            empty_ints(most, 4),
            Bags(np.zeros(2, np.int64), empty_ints(most), aligned_zeros(most)),
        )
        for _ in range(2)
    )
    return LinearRoom(
        terms,
        chunks,
        numbering(2 * most),
        empty_ints(most),
        np.empty(most, np.int64),
        np.empty(most + 1, np.uint8),
        np.empty(most, np.bool_),
        Features(empty_ints(most), aligned_zeros(most), empty_ints(most), aligned_zeros(most)),
        empty_ints(most, 2),
        np.empty(most + labels),
        np.empty(labels),
        np.empty((1, 2), np.int64),
        np.empty(1, np.bool_),
    )
