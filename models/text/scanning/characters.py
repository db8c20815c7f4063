"""Texts and tables of characters, as the scanning kernels take them."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from wordwell.models.arrays import Ints
from wordwell.models.kernels.jit import frozen
from wordwell.models.kernels.scanning import ODD, UNSEEN

TABLE_SIZE = 0x20000
"""Later characters are all odd."""
LEARNT_AT_ONCE = 500
"""Characters. It bounds what a text full of new ones costs."""
SYLLABLES = np.arange(ord("가"), ord("힣") + 1)
_ONE_TEXT, _POINT = np.zeros(0, np.int64), np.dtype(np.uint32)


class CharacterTable:
    """What a tokenizer does with each character, found by trying it when a text first holds that character."""

    def __init__(self, entry: Callable[[str], int]) -> None:
        self._entry, self.entries = entry, np.zeros(TABLE_SIZE + 1, np.int64)
        self.entries[-1] = ODD
        self.learn(map(chr, range(128)))

    def learn(self, texts: Iterable[str]) -> bool:
        """Whether any of their characters was new."""
        points = line_points("".join(texts))
        new = points[self.entries.take(points, mode="clip") == UNSEEN]
        for point in list(set(new.tolist()))[:LEARNT_AT_ONCE]:
            self.entries[point] = self._entry(chr(point))
        return len(new) > 0


def line_points(text: str) -> Ints:
    """The code points of a text and a line feed. `utf-32` is quicker than `utf-32-le`, but writes a BOM first."""
    return np.frombuffer((text + "\n").encode("utf-32", "surrogatepass"), _POINT, -1, 4)


def joined_points(texts: Sequence[str]) -> tuple[Ints, Ints]:
    """The texts' code points, with a line feed after each text, and the sizes of all texts but the last."""
    if len(texts) == 1:
        return line_points(texts[0]), _ONE_TEXT
    points = frozen(np.array(["\n".join([*texts, ""])]).view(_POINT))
    return points if texts else points[:0], np.fromiter(map(len, texts), np.int64, len(texts))[:-1]


def text_of(points: Ints) -> str:
    return str(points.data, "utf-32-le", "surrogatepass")
