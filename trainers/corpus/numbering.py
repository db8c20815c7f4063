"""Giving each distinct string a number, in compiled code, so that threads can do it side by side."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from wordwell.models.arrays import Bytes, Ints
from wordwell.trainers.corpus.kernels import (
    BREAK,
    CHUNK_END,
    PADDING,
    SPACE,
    STRING_END,
    WINDOW,
    copy_strings,
    number_chunks,
)

STRING_MARK, CHUNK_MARK = chr(0xDC00 + STRING_END), chr(0xDC00 + CHUNK_END)
"""What `packed` turns into those bytes."""


def byte_classes(spaces: Iterable[int], end: int) -> Bytes:
    classes = np.zeros(256, np.uint8)
    classes[list(spaces)], classes[end] = SPACE, BREAK
    return classes


_PACKED = byte_classes([STRING_END], CHUNK_END)


def packed(text: str) -> Bytes:
    return np.frombuffer(text.encode("utf-8", "surrogateescape"), np.uint8)


def unpacked(text: Bytes) -> list[str]:
    """The strings that each end in STRING_END."""
    return str(text.data, "utf-8", "surrogateescape").split(STRING_MARK)[:-1]


def take_strings(text: Bytes, starts: Ints, chosen: Ints) -> tuple[Bytes, Ints]:
    """Some of the packed strings that begin at `starts`, and where each now begins."""
    new_starts = np.append(0, (starts[chosen + 1] - starts[chosen]).cumsum())
    copies = np.empty(new_starts[-1], np.uint8)
    copy_strings(text, starts, chosen, copies)
    return copies, new_starts


class Numbering:
    """Up to `capacity` distinct strings, in the order met. String `i` is `text[starts[i]:starts[i + 1] - 1]`."""

    def __init__(self, capacity: int) -> None:
        self._slots = np.zeros(1 << (2 * capacity).bit_length(), np.int32)
        self.starts = np.zeros(capacity + 1, np.int64)
        self.text = np.empty(0, np.uint8)
        self.size = 0

    @classmethod
    def of(cls, parts: list[Bytes]) -> tuple[Self, Ints]:
        """The numbering of packed strings, and the number of each."""
        numbering = cls(sum(int(np.count_nonzero(part == STRING_END)) for part in parts))
        return numbering, numbering.add(parts, _PACKED)

    def add(self, parts: list[Bytes], classes: Bytes) -> Ints:
        """The number of each string that a separator ends, and END for each separator of the class BREAK."""
        data = np.concatenate([*parts, np.zeros(PADDING, np.uint8)])
        if (used := self.starts[self.size]) + data.size > self.text.size:
            old, self.text = self.text, np.empty(2 * used + data.size, np.uint8)
            self.text[:used] = old[:used]
        numbers, room = np.empty(data.size, np.int32), np.empty((2, WINDOW + 1), np.int64)
        tables = (self._slots, self.text, self.starts)
        written, self.size = number_chunks(data, classes, *tables, self.size, room, numbers)
        return numbers[:written]
