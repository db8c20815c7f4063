"""From what a user typed to a vector, and where that vector came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from wordwell.models.arrays import Doubles, Floats, Ints, Tree, aligned_zeros, lengths, unit
from wordwell.models.errors import InputError
from wordwell.models.kernels.jit import Held, pinned
from wordwell.models.kernels.letters import lean_toward
from wordwell.models.kernels.rows import RowArrays
from wordwell.models.parallel import PerThread
from wordwell.models.storage.rows import Rows, arrays_of, dump_rows, restore_rows
from wordwell.models.text.spans import Spans
from wordwell.models.text.spelling import Lookalikes
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.models.text.vocabulary import Vocabulary
from wordwell.models.vectors.letters import LetterModel
from wordwell.models.vectors.lookup import Lookup
from wordwell.models.vectors.pooling import Pooling, restore_pooling
from wordwell.models.vectors.subwords import SUBWORD_KINDS, Subwords
from wordwell.models.vectors.texts.embedding import Embedder
from wordwell.models.vectors.texts.summing import Summer, damped
from wordwell.models.vectors.texts.summing import TextVectors as TextVectors
from wordwell.models.vectors.unknown import unknown_word

LOOKALIKE_WEIGHT = 1.2
"""The weight of a known word of like spelling in an unknown word's vector, where its n-grams weigh 1.

Text vectors use the n-grams alone, since finding such a word takes hundreds of lookups.
"""
FEW_WORDS = 16


_lookup: Callable[[tuple[Any, ...]], Lookup] = partial(tuple.__new__, Lookup)
"""Skips the constructor's Python frame."""


class _Leaning(NamedTuple):
    """The kernel that turns a vector toward a lookalike, and what it takes."""

    lean: Callable[..., None]
    table: Held[RowArrays]
    room: PerThread[Floats]


@dataclass(frozen=True)
class Lexicon:
    tokenizer: Tokenizer
    vocabulary: Vocabulary
    rows: Rows
    subwords: Subwords | None
    pooling: Pooling

    def lookup(self, word: str, subwords: bool = True) -> Lookup:
        """Try the exact key, then the normalised one, then its tokens. Several tokens are a phrase."""
        if not isinstance(word, str):
            raise InputError(f"A word must be a string, not {type(word).__name__}.", param="word")
        if (row := self.vocabulary.words.find(word)) >= 0:
            return _lookup((word, self.rows[row], "vocabulary", (row,)))
        return self.not_a_key(word, subwords)

    def not_a_key(self, word: str, subwords: bool) -> Lookup:
        """`lookup` for a word that is known to be no exact key."""
        if self.subwords and self.subwords.verbatim:
            return self._token(word, word, subwords)
        tokens = self.tokenizer(word)
        if len(tokens) == 1 and tokens[0] == word and not self.vocabulary.aliases:
            return self._judged(word, self._built(word, word, subwords))
        if self.vocabulary.find(normalized := self.tokenizer.normalize(word).strip()) >= 0:
            tokens = [normalized]
        if len(tokens) > 1 and (row := self.vocabulary.find_phrase(tokens)) >= 0:
            return Lookup(word, self.rows[row], "vocabulary", (row,))
        parts = [self._judged(token, self._token(word, token, subwords)) for token in tokens]
        return parts[0] if len(parts) == 1 else self._phrase(word, tokens, parts, subwords)

    def require(
        self, word: str | Lookup, subwords: bool = True, param: str = "word"
    ) -> tuple[Floats, tuple[int, ...]]:
        """The vector and rows of a word, for a question that has no answer without them."""
        found = word if isinstance(word, Lookup) else self.lookup(word, subwords)
        if found.vector is not None:
            return found.vector, found.ids
        raise unknown_word(found, self.tokenizer, self.subwords, subwords, param)

    def rows_of(self, words: Sequence[object]) -> Ints:
        """The row of each word that is an exact key, and otherwise -1."""
        keys = [word if isinstance(word, str) else "" for word in words]
        if len(keys) < FEW_WORDS:
            return np.fromiter(map(self.vocabulary.words.find, keys), np.int32, len(keys))
        return self.vocabulary.words.find_all(Spans.of(keys))

    def lookup_all(self, words: Sequence[str], subwords: bool = True) -> list[Lookup]:
        ids = self.rows_of(words)
        return [
            self.lookup(word, subwords) if row < 0 else _lookup((word, vector, "vocabulary", (row,)))
            for word, row, vector in zip(words, ids.tolist(), self.rows[ids], strict=True)
        ]

    def embed(self, texts: Sequence[str], subwords: bool = True) -> TextVectors:
        return self._embedder(texts, subwords)

    def weighted(self, tokens: list[str], subwords: bool) -> Floats:
        """What each token adds to a text that holds it once; zeros for a token that has none."""
        return self._embedder.weighted(tokens, subwords)

    def damped(self, repeats: Ints | Floats) -> Doubles:
        return damped(repeats, self.pooling)

    def dump(self, rows_key: str) -> Tree:
        return {
            "tokenizer": self.tokenizer.dump(),
            "vocabulary": self.vocabulary.dump(),
            rows_key: dump_rows(self.rows),
            "subwords": self.subwords.dump() if self.subwords else None,
        } | self.pooling.dump()

    @classmethod
    def restore(cls, tree: Tree, rows_key: str) -> Self:
        tokenizer, vocabulary = Tokenizer.restore(tree["tokenizer"]), Vocabulary.restore(tree["vocabulary"])
        subwords = tree["subwords"] and SUBWORD_KINDS[tree["subwords"]["kind"]].restore(tree["subwords"])
        return cls(tokenizer, vocabulary, restore_rows(tree[rows_key]), subwords, restore_pooling(tree))

    @cached_property
    def _embedder(self) -> Embedder:
        return Embedder(
            self.tokenizer, self.vocabulary, Summer(self.vocabulary, self.rows, self.subwords, self.pooling)
        )

    @cached_property
    def lookalike(self) -> Lookalikes:
        return Lookalikes(self.vocabulary)

    @cached_property
    def letters(self) -> LetterModel:
        return LetterModel(self.vocabulary.words)

    def _token(self, typed: str, token: str, subwords: bool) -> Lookup:
        if (row := self.vocabulary.find(token)) >= 0:
            return Lookup(typed, self.rows[row], "vocabulary", (row,))
        return self._built(typed, token, subwords)

    def _built(self, typed: str, token: str, subwords: bool) -> Lookup:
        vector = self.subwords.vectors(Spans.of_one(token))[0] if subwords and self.subwords else None
        if vector is None or not (vector[0] or vector.any()):
            return Lookup.unknown(typed, token)
        return _lookup((typed, vector, "subwords", ()))

    def _judged(self, token: str, found: Lookup) -> Lookup:
        """A built vector leans toward its word's lookalike. Without one, it stands if the spelling is plausible."""
        if found.source != "subwords" or found.vector is None:
            return found
        row, share = self.lookalike(token)
        if row < 0:
            return found if self.letters.is_plausible(token) else Lookup.unknown(found.word, token)
        lean, table, room = self._leaning
        lean(table, row, LOOKALIKE_WEIGHT * share, room.value, found.vector)
        return found.taken_for(self.vocabulary.words.take((row,))[0])

    @cached_property
    def _leaning(self) -> _Leaning:
        room = PerThread(partial(aligned_zeros, self.rows.shape[1]))
        return _Leaning(pinned(lean_toward), Held(arrays_of(self.rows)), room)

    def _phrase(self, typed: str, tokens: list[str], parts: list[Lookup], subwords: bool) -> Lookup:
        """The tokens' word vectors, weighted as in a text, if each has a vector of its own."""
        at_fault = dict.fromkeys(word for part in parts for word in part.unknown_words)
        if at_fault or not parts:
            return Lookup.unknown(typed, *at_fault)
        weighted = self.weighted(tokens, subwords)
        if self.pooling.rows is not None:  # Those rows need not lie among the word vectors.
            weighted = unit(np.array([part.vector for part in parts])) * lengths(weighted)[:, None]
        vector = self.pooling.finish(weighted.sum(axis=0))
        found = Lookup(typed, vector, "phrase", tuple(row for part in parts for row in part.ids))
        read = [part.read_as or token for token, part in zip(tokens, parts, strict=True)]
        return found if read == tokens else found.taken_for(" ".join(read))
