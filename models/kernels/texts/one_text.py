"""A short text's vector in one call. The steps are the kernels that a batch goes through one at a time."""

from typing import NamedTuple

from wordwell.models.arrays import Bytes, Floats, Ints
from wordwell.models.kernels.jit import nested, tiered
from wordwell.models.kernels.scanning import scan_words
from wordwell.models.kernels.texts.counting import Runs, Words, count_words, tally
from wordwell.models.kernels.texts.pieces import PieceModel, PieceRoom, scan_pieces
from wordwell.models.kernels.texts.pooling import Pooler, Sums, Vectors, pool_words
from wordwell.models.kernels.words import Index

_scan_words, _count_words = nested(scan_words), nested(count_words)
_scan_pieces, _tally = nested(scan_pieces), nested(tally)
_pool_words = nested(pool_words)


class ByWords(NamedTuple):
    characters: Ints
    words: Index
    pooler: Pooler


class WordsRoom(NamedTuple):
    text: Bytes
    gaps: Ints
    words: Words
    runs: Runs
    sums: Sums
    vectors: Vectors


@tiered(lambda points, out: 200 * points.size + 8 * out.size)
def embed_words(
    model: ByWords, room: WordsRoom, points: Ints, builds: bool, out: Floats
) -> tuple[int, float]:
    """Fill the one row of `out`. Returns the text's tokens, or -1 if it is odd, and its coverage."""
    size, odd = _scan_words(model.characters, points, room.sums.starts[:0], room.text, room.gaps)
    if odd:
        return -1, 0.0
    text, words = room.text[:size], room.words
    spans = words.spans[: _count_words(model.words, words, room.runs, text, 1) * builds]
    _pool_words(model.pooler, room.vectors, room.sums, room.runs, words.ids, text, spans, True, out)
    return room.sums.tokens[0], room.sums.coverage[0]


class ByPieces(NamedTuple):
    pieces: PieceModel
    row_of_piece: Ints
    pooler: Pooler


class PiecesRoom(NamedTuple):
    pieces: PieceRoom
    last_entry: Ints
    sums: Sums
    vectors: Vectors


@tiered(lambda points, out: 300 * points.size + 8 * out.size)
def embed_pieces(
    model: ByPieces, room: PiecesRoom, points: Ints, builds: bool, out: Floats
) -> tuple[int, float]:
    """As `embed_words`. There is nothing to build."""
    if _scan_pieces(model.pieces, room.pieces, points, room.sums.starts[:0]):
        return -1, 0.0
    runs, text, spans = room.pieces.runs, room.pieces.text, room.pieces.words.spans[:0]
    _tally(runs, 1, room.last_entry)
    _pool_words(model.pooler, room.vectors, room.sums, runs, model.row_of_piece, text, spans, True, out)
    return room.sums.tokens[0], room.sums.coverage[0]
