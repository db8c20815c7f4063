"""Building words' vectors from their n-grams, for either kind of subwords."""

import numpy as np

from wordwell.models.arrays import Floats, Ints, aligned_zeros, empty_ints
from wordwell.models.kernels.jit import Held, frozen, pinned
from wordwell.models.kernels.subwords import NgramRoom, NgramRows, build_words
from wordwell.models.parallel import PerThread
from wordwell.models.storage.rows import Rows, arrays_of
from wordwell.models.text.ngrams import Cutter
from wordwell.models.text.spans import Spans
from wordwell.models.text.strings import StringTable

GROUP_BYTES = 400
"""Of the words whose n-grams are looked up together."""


class WordBuilder:
    """`NgramRows` describes the arguments. `ngrams` is their table, or the number of buckets."""

    def __init__(
        self,
        cutter: Cutter,
        ngrams: StringTable | int,
        rows: Rows,
        row_of: Ints | None = None,
        shift: int = 0,
        centre: Floats | None = None,
        radius: float = 0.0,
    ) -> None:
        table, buckets = (StringTable.build(()), ngrams) if isinstance(ngrams, int) else (ngrams, 0)
        self.arrays = NgramRows(
            cutter.cuts,
            cutter.blank,
            buckets,
            table.arrays,
            frozen(np.zeros(0, np.int32) if row_of is None else row_of),
            shift,
            arrays_of(rows),
            frozen(np.zeros(0, np.float32) if centre is None else centre),
            float(radius),
        )
        self._cutter, self._dim, self._build = cutter, rows.shape[1], pinned(build_words)
        self._held, self._room = Held(self.arrays), PerThread(lambda: Held(self.room()))

    def room(self, group: int = GROUP_BYTES) -> NgramRoom:
        """For words of about so many bytes in all, with 4 more for each."""
        listed, size = self.arrays.listed, group + 4 * self._cutter.cuts.longest_word
        cut = self._cutter.room(size, 1, listed.salt if listed.bits else 0)
        numbers, starts = empty_ints(len(cut.spans) + 1), np.empty(group, np.int64)
        scales, total = np.empty(numbers.size, np.float32), aligned_zeros(self._dim)
        return NgramRoom(cut, numbers, np.empty_like(numbers), scales, starts, total)

    def __call__(self, words: Spans) -> Floats:
        """One row a word: zeros where none of its n-grams has a row."""
        out = np.empty((len(words.spans), self._dim), np.float32)
        self._build(self._held, self._room.value, words.text, words.spans, out)
        return out
