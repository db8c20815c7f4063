"""From what a user typed to a vector, and where that vector came from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from wordwell.models.arrays import Floats, unit
from wordwell.models.errors import InputError, UnknownWordError
from wordwell.models.rows import Rows
from wordwell.models.sif import Sif
from wordwell.models.subwords import Subwords
from wordwell.models.tokenizer import MAX_WORD_LENGTH, Tokenizer
from wordwell.models.vocabulary import Vocabulary

Source: TypeAlias = Literal["vocabulary", "subwords", "phrase", "unknown"]


class Lookup(NamedTuple):
    word: str
    """As it was typed."""
    vector: Floats | None
    source: Source
    ids: tuple[int, ...] = ()
    """The vocabulary rows that it names, which are left out of its neighbours."""


class TextVectors(NamedTuple):
    vectors: Floats
    """One unit vector a text; zeros for a text with no usable token."""
    tokens: list[int]
    coverage: list[float]
    """The share of each text's tokens that had a vector."""


@dataclass(frozen=True)
class Lexicon:
    tokenizer: Tokenizer
    vocabulary: Vocabulary
    rows: Rows
    subwords: Subwords | None
    sif: Sif

    def lookup(self, word: str, subwords: bool = True) -> Lookup:
        """Try the exact key, then the normalised one, then its tokens. Several tokens are a phrase."""
        if not isinstance(word, str):
            raise InputError(f"A word must be a string, not {type(word).__name__}.", param="word")
        if word in self.vocabulary.words or (self.subwords and self.subwords.verbatim):
            return self._token(word, word, subwords)
        normalized = self.tokenizer.normalize(word).strip()
        tokens = [normalized] if normalized in self.vocabulary.words else self.tokenizer(word)
        parts = [self._token(word, token, subwords) for token in tokens]
        if len(parts) == 1:
            return parts[0]
        if not parts or any(part.vector is None for part in parts):
            return Lookup(word, None, "unknown")
        vector = self.sif.finish(self._weighted(parts).sum(axis=0))
        return Lookup(word, vector, "phrase", tuple(row for part in parts for row in part.ids))

    def require(self, word: str | Lookup, subwords: bool = True) -> tuple[Floats, tuple[int, ...]]:
        """The vector and rows of a word, for a question that has no answer without them."""
        found = word if isinstance(word, Lookup) else self.lookup(word, subwords)
        if found.vector is not None:
            return found.vector, found.ids
        if self.subwords is None:
            cause = "this model has no subwords to build it from. Train with subwords or a lower min_count"
        elif subwords:
            cause = "it cannot be built from the n-grams this model knows. Check its spelling and language"
        else:
            cause = "subwords are switched off"
        raise UnknownWordError(f"{found.word!r} is not in the vocabulary, and {cause}.", param="word")

    def embed(self, texts: Iterable[str], subwords: bool = True) -> TextVectors:
        """SIF text vectors. Each distinct token of the batch is looked up once."""
        slots: dict[str, int] = {}
        encoded = [[slots.setdefault(t, len(slots)) for t in tokens] for tokens in self.tokenizer.each(texts)]
        parts = [self._token(token, token, subwords) for token in slots]
        weighted = self._weighted(parts)
        known = [part.vector is not None for part in parts]
        totals = np.zeros((len(encoded), self.rows.shape[1]), np.float32)
        for total, text in zip(totals, encoded, strict=True):
            for start in range(0, len(text), 4096):
                total += weighted[text[start : start + 4096]].sum(axis=0)
        coverage = [sum(map(known.__getitem__, text)) / max(1, len(text)) for text in encoded]
        return TextVectors(self.sif.finish(totals), list(map(len, encoded)), coverage)

    def _token(self, typed: str, token: str, subwords: bool) -> Lookup:
        if (row := self.vocabulary.words.find(token)) >= 0:
            return Lookup(typed, self.rows[row], "vocabulary", (row,))
        if subwords and self.subwords and len(token) <= MAX_WORD_LENGTH:
            vector = self.subwords.vector(token)
            if vector is not None and vector.any():
                return Lookup(typed, vector, "subwords")
        return Lookup(typed, None, "unknown")

    def _weighted(self, parts: list[Lookup]) -> Floats:
        """Unit vectors times SIF weights. A word built from n-grams weighs as the rarest known word."""
        vectors = np.zeros((len(parts), self.rows.shape[1]), np.float32)
        for row, part in enumerate(parts):
            if part.vector is not None:
                vectors[row] = part.vector
        ids = np.array([part.ids[0] if part.ids else len(self.rows) - 1 for part in parts], np.int64)
        return unit(vectors) * self.sif.weights(self.vocabulary.probabilities(ids))[:, None]
