"""Finding the terms of a batch of texts: words, pairs of neighbouring words, and character n-grams.

A chunk is a run of non-spaces, and n-grams are taken within it, punctuation included. A term is known
by a 64-bit key, so that whole batches are looked up at once.
"""

from typing import NamedTuple

import numpy as np

from wordwell.models.arrays import Ints
from wordwell.models.kernels.classify.linear import TermBatch
from wordwell.models.kernels.jit import frozen
from wordwell.models.kernels.terms import IS_WORD, START, STOP, Keys, Numbering, count_terms, list_ngrams
from wordwell.models.kernels.words import NEWLINE, SPACE
from wordwell.models.ragged import Bags
from wordwell.models.text.scanning.characters import text_of
from wordwell.models.text.strings import SALT
from wordwell.models.text.unicode import code_points


class Counted(NamedTuple):
    """The distinct terms of some lines, and how often each line holds them."""

    points: Ints
    keys: Keys
    places: Ints
    bags: Bags
    sequence: Ints
    """The terms in order. With pairs, each word is followed by the pair that it ends."""
    characters: int

    def names(self, terms: Ints | slice = slice(None)) -> list[str]:
        """The terms spelt out. The pair of a text's start and its first word is the empty string."""
        lines, places = text_of(self.points), self.places[terms]
        spans = zip(places[:, START].tolist(), places[:, STOP].tolist(), strict=True)
        return [
            " ".join(name.split()) if "  " in (name := lines[start:stop]) else name for start, stop in spans
        ]


def numbering(most: int) -> Numbering:
    """A table with room for this many distinct keys."""
    return Numbering(SALT, np.zeros(most + most // 4 + 16, np.int32), np.empty(most, np.uint64))


def count(lines: str | Ints, paired: bool) -> Counted:
    """The lines may be given as code points."""
    points = code_points(lines) if isinstance(lines, str) else frozen(lines)
    texts = int(np.count_nonzero(points == NEWLINE))
    most = (int(np.count_nonzero(points == SPACE)) + texts) * (1 + paired)
    table, places, sequence = numbering(most), np.empty((most, 4), np.int32), np.empty(most, np.int32)
    starts = np.empty(texts + 1, np.int64)
    room = Bags(starts, np.empty(most, np.int32), np.empty(most, np.float32))
    known, listed, characters = count_terms(points, paired, table, places, room, sequence)
    bags = Bags(starts, room.items[: starts[-1]], room.values[: starts[-1]])
    return Counted(points, table.keys[:known], places[:known], bags, sequence[:listed], characters)


def batch_terms(terms: Counted, chunks: Counted) -> TermBatch:
    most = 4 * (chunks.characters + chunks.keys.size)
    table, ngrams, surprisals = numbering(most), np.empty(most, np.int32), np.empty(most, np.uint8)
    starts = np.empty(chunks.keys.size + 1, np.int64)
    known = list_ngrams(chunks.points, chunks.places, table, starts, ngrams, surprisals)
    is_word, ngrams = terms.places[:, IS_WORD] > 0, ngrams[: starts[-1]]
    distinct = table.keys[:known], surprisals[:known]
    return TermBatch(terms.keys, is_word, terms.bags, chunks.bags, *distinct, starts, ngrams)
