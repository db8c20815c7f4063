"""From a fitted table to what texts add up. Each step gains on the fit in similarity or in retrieval."""

import numpy as np

from wordwell.models.arrays import Floats, Ints, lengths, unit
from wordwell.models.storage.rows import QuantisedRows
from wordwell.models.text.spans import Spans
from wordwell.models.vectors.marked import MarkedSubwords
from wordwell.models.vectors.pooling import DistilledSum
from wordwell.models.vectors.subwords import ListedSubwords
from wordwell.models.vectors.vectors import WordVectors
from wordwell.trainers.distill.fitting import SCHEME, Table

LENGTH_POWER = 0.75
"""The rows' lengths are evened out by this power. The fit leaves words such as `not` too light."""
UNKNOWN_LENGTH = 1.1
"""Of an unknown word's vector, where a rare known word has 1. The fit shrinks what it is unsure of."""
MARKS, MARK_LENGTH, HALF_MARKED = 2048, 1.15, 30_000
"""The word of rank `HALF_MARKED` gets half a mark."""


def text_pooling(words: list[str], table: Table, seed: int) -> DistilledSum:
    sizes, dim = lengths(table.words), table.words.shape[1]
    sizes = (sizes / np.median(sizes[len(words) // 3 :])) ** LENGTH_POWER
    rows = unit(table.words) * sizes[:, None]
    if not len(table.ngrams):
        return DistilledSum(rows)
    row_of, origin = np.arange(len(table.ngrams), dtype=np.int32), np.zeros(dim, np.float32)
    ngram_rows = QuantisedRows.encode(table.ngram_rows)
    ngrams = ListedSubwords(SCHEME, table.ngrams, row_of, ngram_rows, origin, UNKNOWN_LENGTH)
    marks = unit(np.random.default_rng(seed).standard_normal((MARKS, dim), np.float32))
    marks *= (
        MARK_LENGTH * min(1, dim / 256) ** 0.5
    )  # In few dimensions, they are too alike to tell words apart.
    subwords = MarkedSubwords(ngrams, QuantisedRows.encode(marks, 4))
    marked = rows.copy()
    subwords.mark(Spans.of(words), marked)
    return DistilledSum(rows + (marked - rows) * _marked_share(np.arange(len(words))), subwords)


def fitted_rows(model: WordVectors, words: list[str]) -> Floats | None:
    """The rows of `words` in a distilled model, with `text_pooling` undone. Zeros for those that it lacks."""
    if (pooling := model.lexicon.pooling).rows is None:
        return None
    spans = Spans.of(words)
    ids = model.vocabulary.find_all(spans)
    marks = np.zeros((len(words), model.dim), np.float32)
    if pooling.subwords:
        pooling.subwords.mark(spans, marks)
    rows = (pooling.rows[ids.clip(0)] - marks * _marked_share(ids.clip(0))) * (ids >= 0)[:, None]
    return np.asarray(rows * lengths(rows)[:, None] ** (1 / LENGTH_POWER - 1), np.float32)


def _marked_share(ranks: Ints) -> Floats:
    column = ranks.astype(np.float32)[:, None]
    return column / (column + HALF_MARKED)
