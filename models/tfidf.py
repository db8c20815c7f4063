"""The terms a classifier knows, and their weighting."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from wordwell.models.arrays import Floats, Ints, Tree
from wordwell.models.ragged import Bags, row_sums, sizes_of
from wordwell.models.terms import Keys, Scan

PIECE_LENGTH = 0.9
"""Of the pieces' vector, beside 1 for that of words and pairs."""
LONG_CHUNK_DAMPING = 0.4
"""A chunk's pieces are divided by their number to this power, so that long words do not drown short ones."""


class Features(NamedTuple):
    """A scan against a table. Rows are those of the table, and -1 for a term it lacks.

    Values are sublinear counts over the length of the text's TF-IDF vector. The IDF itself is left out, being
    part of the weights. Words and pairs make one vector and pieces another. For the second's length, chunks
    are taken to share no pieces, so that pieces are only ever summed once for each distinct chunk.
    """

    term_rows: Ints
    terms: Bags
    piece_rows: Ints | None = None
    chunks: Bags | None = None


@dataclass(frozen=True)
class TermTable:
    keys: Keys
    """In rising order."""
    frequencies: Ints
    """How many training texts hold each term."""
    texts: int

    def __post_init__(self) -> None:
        if self.keys.dtype != np.uint64 or self.keys.shape != self.frequencies.shape or not self.keys.size:
            raise ValueError("the terms and their frequencies differ in size")

    def __len__(self) -> int:
        return self.keys.size

    def find(self, keys: Keys) -> Ints:
        rows = np.minimum(self.keys.searchsorted(keys), self.keys.size - 1).astype(np.int32)
        rows[self.keys[rows] != keys] = -1
        return rows

    def idf(self, rows: Ints) -> Floats:
        """ln((1 + n) / (1 + df)) + 1. An unknown term counts as the rarest."""
        frequencies = np.where(rows < 0, 1, self.frequencies[rows]).astype(np.float32)
        return np.asarray(np.log((1 + self.texts) / (1 + frequencies)) + 1)

    def weigh(self, scan: Scan) -> Features:
        """Unknown terms add to a text's length, so the less of it is known, the lower its scores."""
        term_rows = self.find(scan.keys)
        if (spellings := scan.spellings) is None:
            return Features(term_rows, scan.terms)
        piece_rows = self.find(spellings.keys)
        terms = _normalized(scan.terms, np.square(self.idf(term_rows)))
        squares = row_sums(spellings.starts, np.square(self.idf(piece_rows))[spellings.pieces])
        damping = np.maximum(sizes_of(spellings.starts), 1).astype(np.float32) ** -LONG_CHUNK_DAMPING
        chunks = _normalized(spellings.chunks, squares.astype(np.float32) * damping**2)
        chunks.values[:] *= (PIECE_LENGTH * damping)[chunks.items]
        return Features(term_rows, terms, piece_rows, chunks)

    def select(self, rows: Ints) -> Self:
        return type(self)(self.keys[rows], self.frequencies[rows], self.texts)

    def dump(self) -> Tree:
        return dict(vars(self))

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(**tree)


def _normalized(counts: Bags, squares: Floats) -> Bags:
    """`squares` is the squared length of each item's own vector."""
    values = np.log(counts.values) + 1
    lengths = np.sqrt(row_sums(counts.starts, values * values * squares[counts.items])).astype(np.float32)
    values /= np.maximum(lengths, 1e-9).repeat(sizes_of(counts.starts))
    return counts._replace(values=values)
