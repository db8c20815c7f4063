"""The marks that tell rare words apart in a distilled model's texts."""

from wordwell.models.arrays import Bytes, Floats, Ints
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import row_in
from wordwell.models.kernels.rows import RowArrays, add_row, is_zero, prefetch_row
from wordwell.models.kernels.words import crc

MARKED_BYTES = 6
"""Six Latin letters or two Hangul syllables, which the forms of a word mostly share."""


@helper
def _mark_of(marks: RowArrays, text: Bytes, spans: Ints, word: int) -> int:
    start = spans[word, 0] + 0
    return crc(text, start, min(spans[word, 1] + 0, start + MARKED_BYTES)) % (
        len(marks.values) + len(marks.codes)
    )


@tiered(lambda vectors: 3 * vectors.size)
def add_marks(marks: RowArrays, text: Bytes, spans: Ints, vectors: Floats) -> None:
    """To each word's vector that is not zero, add the row that its first bytes choose, if there are rows."""
    count = len(vectors) if len(marks.values) + len(marks.codes) else 0
    for word in range(count):
        prefetch_row(marks, _mark_of(marks, text, spans, word))
    for word in range(count):
        if not is_zero(row_in(vectors, word)):
            add_row(marks, _mark_of(marks, text, spans, word), 1.0, row_in(vectors, word))
