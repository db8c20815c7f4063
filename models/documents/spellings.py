"""The words of a collection, for finding the one that a misspelt word stands for."""

from typing import Self

import numpy as np

from wordwell.models.arrays import Ints, Tree
from wordwell.models.kernels.documents.keywords import SpellingArrays, list_letter_sets, nearest_spelling
from wordwell.models.kernels.jit import frozen, pinned
from wordwell.models.ragged import gather, sizes_of
from wordwell.models.storage.entries import Entries
from wordwell.models.text.unicode import code_points

LENGTHS = range(4, 25)
"""Of the words that are respelt. A shorter one is a slip away from too many others."""
MAX_RESPELT = 16
"""The words of one query."""
LONG_WORD = 8
"""From this length a word may have two slips."""


class Spellings:
    def __init__(self, arrays: SpellingArrays) -> None:
        self.arrays, self._nearest = arrays, pinned(nearest_spelling)

    @classmethod
    def build(cls, points: Ints, starts: Ints, counts: Ints) -> Self:
        """Word `i` is `points[starts[i]:starts[i + 1]]`, and is in `counts[i]` passages."""
        order = _order(points, starts).argsort(kind="stable")
        positions, starts = gather(starts, order)
        points, letters = points[positions], np.empty(order.size, np.uint64)
        list_letter_sets(points, starts, letters)
        return cls(SpellingArrays(*map(frozen, (points, starts, letters, counts[order]))))

    def nearest(self, word: str, least: int, *, any_start: bool) -> str | None:
        """The other word that is spelt most like `word`, among those in at least `least` passages.

        Few people slip on a first letter. With `any_start` that is tried last, as the only slip in a longer word.
        """
        known, points, slips = self.arrays, code_points(word), 1 + (len(word) >= LONG_WORD)
        table = np.empty((len(word) + 1) * (len(word) + slips + 1), np.int64)
        best = self._nearest(known, points, slips, False, least, table)
        if best < 0 and any_start and len(word) > LENGTHS.start:
            best = self._nearest(known, points, 1, True, least, table)
        if best < 0:
            return None
        return "".join(map(chr, known.points[known.starts[best] : known.starts[best + 1]].tolist()))

    def dump(self) -> Tree:
        return self.arrays._asdict()

    @staticmethod
    def check(spellings: Entries) -> None:
        count = spellings.array("letters", "uint64", None).size
        spellings.ids("counts", count, dtypes="int32")
        points = spellings.ids("points", None, dtypes="uint16")
        starts = spellings.starts("starts", count, points.size)
        is_in_order = sizes_of(starts).all() and (sizes_of(_order(points, starts)) >= 0).all()
        spellings.require("starts", is_in_order, "is not in order of length and first letter")

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(SpellingArrays(**tree))


def _order(points: Ints, starts: Ints) -> Ints:
    return sizes_of(starts).astype(np.int64) << 16 | points[starts[:-1]]
