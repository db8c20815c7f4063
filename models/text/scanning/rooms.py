"""Room for the kernels that count texts' words."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from wordwell.models.arrays import empty_ints
from wordwell.models.kernels.terms import Numbering
from wordwell.models.kernels.texts.counting import Runs, Words
from wordwell.models.kernels.words import AHEAD
from wordwell.models.parallel import PerThread
from wordwell.models.text.strings import SALT

BLOCK_CHARACTERS = 1 << 17
"""Of the texts that a thread takes at once."""
BLOCK_TOKENS = 3 * BLOCK_CHARACTERS
"""Few blocks need room for more."""

Room = TypeVar("Room")


class Rooms(Generic[Room]):
    """Each thread keeps a room of the usual size, since fresh memory costs more than a kernel's work on it.

    Only the part that has been used takes memory. A larger job gets a room of its own.
    """

    def __init__(self, make: Callable[[int], Room], usual: int) -> None:
        self._make, self._usual, self._kept = make, usual, PerThread[list[Room]](list)

    def __call__(self, size: int) -> Room:
        if size > self._usual:
            return self._make(size)
        if not (kept := self._kept.value):
            kept.append(self._make(self._usual))
        return kept[0]


def runs_room(texts: int, tokens: int) -> Runs:
    return Runs(np.empty(texts + 1, np.int64), empty_ints(tokens + 1), empty_ints(tokens + 1))


def words_room(tokens: int) -> Words:
    most = tokens + 1
    numbering = Numbering(SALT, empty_ints(2 * most + 16), np.empty(most + AHEAD, np.uint64))
    return Words(empty_ints(most, 2), numbering, empty_ints(most), empty_ints(most))
