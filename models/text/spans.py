"""Many words in one buffer, which is how kernels take them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from wordwell.models.arrays import Bytes, Ints
from wordwell.models.kernels.words import split_lines
from wordwell.models.ragged import starts_of

_BYTE = np.dtype(np.uint8)


def byte_array(data: bytes) -> Bytes:
    """Writable, as the texts that kernels write are, so that one compiled kernel serves both."""
    return np.frombuffer(bytearray(data), _BYTE)


@lru_cache(256)
def _whole(size: int) -> Ints:
    return np.array([[0, size]], np.int32)


class Spans(NamedTuple):
    """Word `i` is the bytes `text[spans[i, 0]:spans[i, 1]]`."""

    text: Bytes
    spans: Ints

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        if len(words) == 1:
            return cls.of_one(words[0])
        if (
            len(words) > 1
            and all(words)
            and " " not in (joined := "\n".join(words))
            and joined.count("\n") < len(words)
        ):
            return cls.split(joined.encode("utf-8", "surrogatepass") + b"\n")[0]  # Several times as fast.
        return cls.of_bytes([word.encode("utf-8", "surrogatepass") for word in words])

    @classmethod
    def of_one(cls, word: str) -> Self:
        """Its `spans` are shared."""
        text = byte_array(word.encode("utf-8", "surrogatepass"))
        return tuple.__new__(cls, (text, _whole(len(text))))

    @classmethod
    def of_bytes(cls, words: Sequence[bytes]) -> Self:
        text = np.frombuffer(bytearray().join(words), np.uint8)
        starts = starts_of(np.fromiter(map(len, words), np.int64, len(words)))
        spans = np.empty((len(words), 2), np.int32)
        spans[:, 0], spans[:, 1] = starts[:-1], starts[1:]
        return cls(text, spans)

    @classmethod
    def split(cls, lines: bytes) -> tuple[Self, Ints]:
        """The words between spaces, and where each line's words start. Every line ends in a line feed."""
        text, starts = byte_array(lines), np.empty(lines.count(b"\n") + 1, np.int64)
        spans = np.empty((text.size // 2 + 1, 2), np.int32)
        return cls(text, spans[: split_lines(text, spans, starts)]), starts

    def take(self, chosen: slice | Ints) -> "Spans":
        return Spans(self.text, self.spans[chosen])

    def each(self) -> Iterator[bytes]:
        text = self.text.tobytes()
        return (text[start:stop] for start, stop in self.spans.tolist())

    def strings(self) -> list[str]:
        return [word.decode("utf-8", "surrogatepass") for word in self.each()]


NO_WORDS = Spans.of([])
