"""Embedding one short text, for which the usual steps' arrays and calls would cost more than their work."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from wordwell.models.arrays import Ints, empty_ints
from wordwell.models.kernels.jit import Held, pinned
from wordwell.models.kernels.scanning import MOST_BYTES
from wordwell.models.kernels.texts.one_text import (
    ByPieces,
    ByWords,
    PiecesRoom,
    WordsRoom,
    embed_pieces,
    embed_words,
)
from wordwell.models.kernels.texts.pieces import PieceModel
from wordwell.models.kernels.words import Index
from wordwell.models.parallel import PerThread
from wordwell.models.text.scanning.characters import line_points
from wordwell.models.text.scanning.piece_kernel import pieces_room
from wordwell.models.text.scanning.rooms import runs_room, words_room
from wordwell.models.vectors.texts.summing import Summer, TextVectors, sums_room

SHORT = 1024
"""Characters. Each thread keeps room for so many."""

OneText: TypeAlias = Callable[[str, bool], TextVectors | None]
"""It is told whether to use subwords. None leaves the text to the usual steps."""

_FLOAT = np.dtype(np.float32)
_new: Any = tuple.__new__
"""Skips a constructor's Python frame."""


def no_shortcut(text: str, subwords: bool) -> None:
    return None


def one_by_words(characters: Ints, index: Index, summer: Summer) -> OneText:
    def room() -> WordsRoom:
        text, counting = np.empty(MOST_BYTES * SHORT, np.uint8), (words_room(SHORT), runs_room(1, SHORT))
        return WordsRoom(text, empty_ints(1, 2), *counting, sums_room(SHORT), summer.room())

    return _one(embed_words, ByWords(characters, index, summer.pooler), room, summer)


def one_by_pieces(pieces: PieceModel, rows: Ints, summer: Summer, is_plain: Callable[[str], bool]) -> OneText:
    """`rows` has the row of each piece. Only a text that `is_plain` may go to the kernel."""

    def room() -> PiecesRoom:
        own = pieces_room(SHORT)
        return PiecesRoom(own, np.empty_like(rows), sums_room(own.runs.items.size), summer.room())

    one = _one(embed_pieces, ByPieces(pieces, rows, summer.pooler), room, summer)
    return lambda text, subwords: one(text, subwords) if is_plain(text) else None


def _one(
    kernel: Callable[..., tuple[int, float]], model: Any, room: Callable[[], Any], summer: Summer
) -> OneText:
    embed, held, rooms = pinned(kernel), Held(model), PerThread(lambda: Held(room()))
    shape, may_build = (1, summer.dim), summer.subwords is not None

    def one(text: str, subwords: bool) -> TextVectors | None:
        if len(text) >= SHORT:
            return None
        out = np.empty(shape, _FLOAT)
        tokens, coverage = embed(held, rooms.value, line_points(text), may_build and bool(subwords), out)
        return _new(TextVectors, (out, [tokens], [coverage])) if tokens >= 0 else None

    return one
