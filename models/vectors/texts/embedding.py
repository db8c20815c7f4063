"""Text vectors: a kernel finds the tokens, the next counts and looks them up, and the last adds their rows.

Each distinct word of a block of texts is looked up once, and built once if it is unknown. A text's known words and
then its others are added in the order in which it first holds them, so its vector does not depend on other texts.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from wordwell.models.arrays import Floats
from wordwell.models.kernels.jit import Held, pinned
from wordwell.models.kernels.texts.counting import Runs, count_words, tally
from wordwell.models.parallel import PerThread, spread
from wordwell.models.ragged import shares
from wordwell.models.text.scanning.pieces import PieceScanner
from wordwell.models.text.scanning.rooms import BLOCK_CHARACTERS, BLOCK_TOKENS, Rooms, runs_room, words_room
from wordwell.models.text.scanning.words import Scanner, table_of
from wordwell.models.text.spans import Spans
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.models.text.vocabulary import Vocabulary
from wordwell.models.vectors.texts.one_text import OneText, no_shortcut, one_by_pieces, one_by_words
from wordwell.models.vectors.texts.summing import Summer, TextVectors

_rooms = Rooms(lambda most: (Held(words_room(most)), runs_room(most, most)), BLOCK_TOKENS)


class Embedder:
    def __init__(self, tokenizer: Tokenizer, vocabulary: Vocabulary, summer: Summer) -> None:
        self._vocabulary, self._summer = vocabulary, summer
        self._one: OneText = no_shortcut
        """A quicker way with one short text."""
        if tokenizer.pieces and not (summer.subwords or summer.pooler.damps_repeats):
            self._pieces = pieces = PieceScanner(tokenizer.pieces)
            self._row_of_piece = vocabulary.find_all(Spans.of(list(tokenizer.pieces.names)))
            self._tally, self._last_entry = (
                pinned(tally),
                PerThread(partial(np.empty_like, self._row_of_piece)),
            )
            self._block, self._has_own_threads = self._of_pieces, pieces.kernel is None
            if pieces.kernel:
                self._one = one_by_pieces(
                    pieces.kernel.model.value, self._row_of_piece, summer, pieces.is_plain
                )
            return
        self._scan, self._count, self._index = (
            Scanner(tokenizer),
            pinned(count_words),
            Held(vocabulary.words.arrays),
        )
        self._block, self._has_own_threads = self._of_words, tokenizer.splitter.reads_context
        if (characters := table_of(tokenizer)) and summer.is_in_kernel and not vocabulary.aliases:
            self._one = one_by_words(characters.entries, self._index.value, summer)

    def __call__(self, texts: Sequence[str], subwords: bool) -> TextVectors:
        if len(texts) == 1 and (one := self._one(texts[0], subwords)):
            return one
        found = TextVectors(np.empty((len(texts), self._summer.dim), np.float32), [], [])
        if not texts:
            return found
        each = map if self._has_own_threads else spread
        for _, tokens, coverage in each(
            lambda part: self._block(texts[part], subwords, found.vectors[part]),
            shares(texts, BLOCK_CHARACTERS),
        ):
            found.tokens.extend(tokens)
            found.coverage.extend(coverage)
        return found

    def weighted(self, tokens: Sequence[str], subwords: bool) -> Floats:
        """What each token adds to a text that holds it once; zeros for a token that has none."""
        count, (text, spans) = len(tokens), Spans.of(tokens)
        words, out = Spans(text, spans.copy()), np.empty((count, self._summer.dim), np.float32)
        runs = Runs(np.arange(count + 1), np.arange(count, dtype=np.int32), np.ones(count, np.int32))
        return self._summer(
            runs, self._vocabulary.find_all(words), words if subwords else None, False, out
        ).vectors

    def _of_pieces(self, texts: Sequence[str], subwords: bool, out: Floats) -> TextVectors:
        runs = self._pieces(texts)
        self._tally(runs, len(texts), self._last_entry.value)
        return self._summer(runs, self._row_of_piece, None, True, out)

    def _of_words(self, texts: Sequence[str], subwords: bool, out: Floats) -> TextVectors:
        text = self._scan(texts)
        room, runs = _rooms(max(len(texts), len(text) // 2))
        distinct = self._count(self._index, room, runs, text, len(texts))
        words, ids = Spans(text, room.value.spans[:distinct]), room.value.ids[:distinct]
        if aliases := self._vocabulary.aliases:
            aliases.fill(ids, words, self._vocabulary.words)
        return self._summer(runs, ids, words if subwords else None, True, out)
