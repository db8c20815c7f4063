"""A list of strings with a hash index, held in flat arrays so that it can be memory-mapped."""

import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, overload

import numpy as np

from wordwell.models.arrays import Bytes, Ints, Tree, aligned_zeros
from wordwell.models.errors import InputError
from wordwell.models.kernels.jit import frozen
from wordwell.models.kernels.words import (
    AHEAD,
    CROWDED,
    HIGH_MASKS,
    KEY_BYTES,
    LOW_MASKS,
    Index,
    find_words,
    mixed,
    pack_words,
)
from wordwell.models.ragged import changes
from wordwell.models.text.spans import Spans

MOST_KEYED, LONGEST_KEYED = 1_000_000, 4096
"""A table of up to so many strings, of up to so many bytes each, also gets a quicker index.

It takes about 50 bytes of private memory a string.
"""
SALT = int.from_bytes(os.urandom(8)) >> 1 | 1


class StringTable(Sequence[str]):
    """Opens at once at any size, and worker processes share it, which a dict would not allow.

    String `i` is `text[offsets[i]:offsets[i + 1]]` in UTF-8. The strings whose CRC-32 leaves remainder `b`
    are `members[buckets[b]:buckets[b + 1]]`.
    """

    def __init__(self, text: Bytes, offsets: Ints, buckets: Ints, members: Ints) -> None:
        self._arrays = {"text": text, "offsets": offsets, "buckets": buckets, "members": members}
        # Indexing a memoryview gives a Python int several times faster than indexing an array.
        self._text, self._offsets = text.data, offsets.data
        self._buckets, self._members = buckets.data, members.data
        self._bucket_count = buckets.size - 1

    @classmethod
    def build(cls, strings: Iterable[str]) -> Self:
        try:
            encoded = list(map(str.encode, strings))
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object!a} is not valid Unicode: it holds a lone surrogate.") from None
        sizes, hashes = (np.fromiter(map(of, encoded), np.int64, len(encoded)) for of in (len, zlib.crc32))
        return cls._indexed(np.frombuffer(b"".join(encoded), np.uint8), sizes, hashes)

    @classmethod
    def pack(cls, words: Spans) -> Self:
        sizes = words.spans[:, 1] - words.spans[:, 0]
        text, hashes = np.empty(sizes.sum(), np.uint8), np.empty(sizes.size, np.int64)
        pack_words(*words, text, hashes)
        return cls._indexed(text, sizes, hashes)

    @classmethod
    def _indexed(cls, text: Bytes, sizes: Ints, hashes: Ints) -> Self:
        offsets: Ints = np.zeros(sizes.size + 1, np.uint32 if text.size < 1 << 32 else np.int64)
        offsets[1:] = sizes.cumsum()
        buckets = np.zeros(sizes.size // 2 + 2, np.int32)
        bucket_of = hashes % (buckets.size - 1)
        buckets[1:] = np.bincount(bucket_of, minlength=buckets.size - 1).cumsum()
        members = np.sort(bucket_of << 32 | np.arange(sizes.size)).astype(np.int32)
        return cls(text, offsets, buckets, members)

    def find_all(self, words: Spans) -> Ints:
        """`find` for each of many words."""
        found = np.empty(len(words.spans), np.int32)
        find_words(self.arrays, *words, np.empty(found.size + AHEAD, np.uint64), found)
        return found

    @cached_property
    def arrays(self) -> Index:
        """As kernels take them."""
        text, offsets, buckets, members = map(frozen, self._arrays.values())
        is_keyed = 0 < len(self) <= MOST_KEYED and np.diff(offsets).max() <= LONGEST_KEYED
        quicker = _quicker_index(text, offsets) if is_keyed else (0, np.zeros(0, np.uint64))
        return Index(text, offsets, buckets, members, SALT, *quicker)

    def find(self, string: str) -> int:
        """The position of `string`, or -1."""
        key = string.encode("utf-8", "surrogatepass")
        bucket = zlib.crc32(key) % self._bucket_count
        offsets = self._offsets
        for member in self._members[self._buckets[bucket] : self._buckets[bucket + 1]]:
            if self._text[offsets[member] : offsets[member + 1]] == key:
                return member
        return -1

    def __contains__(self, string: object) -> bool:
        return isinstance(string, str) and self.find(string) >= 0

    def index(self, string: str, start: int = 0, stop: int | None = None) -> int:
        if string in self and (position := self.find(string)) in range(len(self))[start:stop]:
            return position
        raise ValueError(f"{string!r} is not listed")

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        chosen = range(len(self._members))[at]
        return self.take(chosen) if isinstance(chosen, range) else self.take((chosen,))[0]

    def __repr__(self) -> str:
        return f"<{len(self):,} strings: {', '.join(map(repr, self[:5]))}{', ...' * (len(self) > 5)}>"

    def take(self, positions: Iterable[int]) -> list[str]:
        text, offsets = self._text, self._offsets
        return [str(text[offsets[at] : offsets[at + 1]], "utf-8") for at in positions]

    def __iter__(self) -> Iterator[str]:
        text = self._text.tobytes()
        return (text[start:stop].decode() for start, stop in pairwise(self._offsets))

    def __len__(self) -> int:
        return len(self._members)

    def __reduce__(self) -> tuple[type[Self], tuple[Bytes | Ints, ...]]:
        return type(self), tuple(self._arrays.values())

    def dump(self) -> Tree:
        return dict(self._arrays)

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(tree["text"], tree["offsets"], tree["buckets"], tree["members"])


def keys_of(text: Bytes, offsets: Ints) -> tuple[Any, Any]:
    """`key_of` for every string at once."""
    words, starts = _words_at(text), offsets[:-1].astype(np.int64)
    sizes = np.diff(offsets).astype(np.int64)
    held = sizes.clip(0, KEY_BYTES)
    return words[starts] & LOW_MASKS[held], words[starts + 8] & HIGH_MASKS[held] | sizes.view(np.uint64) << 56


def _words_at(text: Bytes) -> Any:
    """The eight bytes that start at each place."""
    padded = np.append(text, np.zeros(16, np.uint8))
    return np.ndarray(padded.size - 7, "<u8", padded, strides=(1,))


def _hashes(text: Bytes, offsets: Ints) -> Any:
    """`hash_of` for every string at once."""
    hashes: Any = mixed(SALT, *keys_of(text, offsets))
    words, bounds = _words_at(text), offsets.astype(np.int64)
    longer = np.arange(hashes.size)
    for at in range(KEY_BYTES, np.diff(bounds).max(), 8):
        longer = longer[bounds[1:][longer] - bounds[longer] > at]
        eights = words[np.minimum(bounds[longer] + at, bounds[1:][longer] - 8)]
        hashes[longer] = mixed(SALT, hashes[longer], eights)
    return hashes


def _quicker_index(text: Bytes, offsets: Ints) -> tuple[int, Ints]:
    """The bits and slots of an `Index`. The earlier strings, which are the commoner, take the slots of a home."""
    hashes, places = _hashes(text, offsets), np.arange(offsets.size - 1, dtype=np.uint64)
    bits = places.size.bit_length()
    ordered = np.sort(hashes >> 64 - bits << 32 | places).view(np.int64)
    homes, strings, order = ordered >> 32, ordered & 0xFFFFFFFF, np.arange(ordered.size)
    ranks = order - np.maximum.accumulate(order * changes(homes))
    slots = aligned_zeros(8 << bits).view(np.uint64)
    slots[4 * homes + ranks.clip(0, 3)] = hashes[strings] << bits | strings.view(np.uint64) + 1
    slots[4 * homes[ranks > 3] + 3] = CROWDED
    return bits, slots
