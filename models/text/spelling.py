"""The known word that an unknown one is most likely a form of.

N-grams alone miss much of this: "recieve" shares few with "receive", and a Korean word shares as many with
others that carry the same particles as with its own stem.
"""

from functools import cached_property
from typing import Any

import numpy as np

from wordwell.models.arrays import Bytes
from wordwell.models.kernels.jit import Held, pinned
from wordwell.models.kernels.letters import gap_bit, list_slips
from wordwell.models.kernels.words import KEY_BYTES, Index, longest_prefix
from wordwell.models.parallel import PerThread
from wordwell.models.text.ngrams import HANGUL
from wordwell.models.text.spans import Spans, byte_array
from wordwell.models.text.strings import keys_of
from wordwell.models.text.tokenizer import MAX_WORD_LENGTH
from wordwell.models.text.vocabulary import Vocabulary

RESPELT = range(5, 21)
"""The lengths of word that are tried with one typing slip undone. A shorter one matches too many others."""
SHORTEST_STEM = 2

_MOST_SLIPS, _NO_GAPS = 54 * RESPELT.stop, np.zeros(0, np.uint8)
_room = PerThread(
    lambda: Spans(np.empty(_MOST_SLIPS * RESPELT.stop, np.uint8), np.empty((_MOST_SLIPS, 2), np.int32))
)


class Lookalikes:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._index = vocabulary, Held(vocabulary.words.arrays)
        self._unkeyed = Held(vocabulary.words.arrays._replace(bits=0))
        self._list_slips, self._longest_prefix = pinned(list_slips), pinned(longest_prefix)

    def __call__(self, word: str) -> tuple[int, float]:
        """Its row, or -1, and the share of the spelling that the two have in common."""
        if len(word) in RESPELT and word.isascii() and word.isalpha():
            return self._respelt(word), 1 - 1 / len(word)
        row, size = self._stem(word) if HANGUL.match(word) and len(word) <= MAX_WORD_LENGTH else (-1, 0)
        return (row, size / len(word)) if size >= max(SHORTEST_STEM, len(word) // 3) else (-1, 0.0)

    def _respelt(self, word: str) -> int:
        letters, (text, spans) = byte_array(word.encode()), _room.value
        if not self._vocabulary.aliases:
            return self._list_slips(self._index, self._gaps, letters, text, spans)[1]
        count, _ = self._list_slips(self._unkeyed, _NO_GAPS, letters, text, spans)  # All of them.
        rows = self._vocabulary.find_all(Spans(text, spans[:count]))
        return min(rows[rows >= 0].tolist(), default=-1)

    def _stem(self, word: str) -> tuple[int, int]:
        """The row and length of the longest known word that this one starts with."""
        if self._vocabulary.aliases:
            sizes = range(len(word) - 1, len(word) // 3 - 1, -1)
            return next(((row, n) for n in sizes if (row := self._vocabulary.find(word[:n])) >= 0), (-1, 0))
        spelt = word.encode("utf-8", "surrogatepass")
        row, end = self._longest_prefix(self._index, len(spelt) - 1, byte_array(spelt), 0, len(spelt))
        return row, len(spelt[:end].decode("utf-8", "surrogatepass"))

    @cached_property
    def _gaps(self) -> Bytes:
        return _gaps_of(self._index.value) if self._index.value.bits else _NO_GAPS


def _gaps_of(index: Index) -> Bytes:
    """As `list_slips` takes them."""
    keys, is_set = np.column_stack(keys_of(index.text, index.offsets)), np.zeros(64 << index.bits, np.bool_)
    keys = keys[(keys[:, 0] & 0x8080808080808080 == 0) & (keys[:, 1] >> 56 >= RESPELT.start)]
    for place in range(1, KEY_BYTES):
        keys = keys.compress(keys[:, 1] >> 56 > place, axis=0)
        halves: list[Any] = [keys[:, 0], keys[:, 1]]
        halves[place // 8] = halves[place // 8] & ~np.uint64(255 << 8 * (place % 8))
        is_set[gap_bit(index.salt, halves[0], halves[1], is_set.size)] = True
    return np.packbits(is_set, bitorder="little")
