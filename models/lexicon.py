"""From what a user typed to a vector, and where that vector came from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from wordwell.models.arrays import Floats, lengths, unit
from wordwell.models.errors import InputError, UnknownWordError
from wordwell.models.rows import Rows
from wordwell.models.sif import Sif
from wordwell.models.spelling import lookalike
from wordwell.models.subwords import Subwords
from wordwell.models.tokenizer import MAX_WORD_LENGTH, Tokenizer
from wordwell.models.vocabulary import Vocabulary

Source: TypeAlias = Literal["vocabulary", "subwords", "phrase", "unknown"]

LOOKALIKE_WEIGHT = 1.2
"""Against 1 for the n-grams. Text vectors go without, since finding a lookalike takes hundreds of probes."""
PIECE_TOKENS = 4096
GROUP_TOKENS = 30_000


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
        if (row := self.vocabulary.words.find(word)) >= 0:
            return Lookup(word, self.rows[row], "vocabulary", (row,))
        if self.subwords and self.subwords.verbatim:
            return self._token(word, word, subwords)
        normalized = self.tokenizer.normalize(word).strip()
        tokens = [normalized] if normalized in self.vocabulary.words else self.tokenizer(word)
        parts = [self._token(word, token, subwords) for token in tokens]
        if len(parts) == 1:
            return self._toward_lookalike(tokens[0], parts[0])
        if not parts or any(part.vector is None for part in parts):
            return Lookup(word, None, "unknown")
        vector = self.sif.finish(self.weighted(tokens, subwords)[0].sum(axis=0))
        return Lookup(word, vector, "phrase", tuple(row for part in parts for row in part.ids))

    def require(
        self, word: str | Lookup, subwords: bool = True, param: str = "word"
    ) -> tuple[Floats, tuple[int, ...]]:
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
        raise UnknownWordError(f"{found.word!r} is not in the vocabulary, and {cause}.", param=param)

    def embed(self, texts: Iterable[str], subwords: bool = True) -> TextVectors:
        """SIF text vectors. Memory follows the number of texts, and not their length."""
        listed = list(texts)
        totals = np.zeros((len(listed), self.rows.shape[1]), np.float32)
        counts, covered = [0] * len(listed), [0] * len(listed)
        for tokens, pieces in _encoded_groups(self.tokenizer.each(listed)):
            weighted, known = self.weighted(tokens, subwords)
            for text, slots in pieces:
                totals[text] += np.add.reduce(weighted.take(slots, axis=0))
                counts[text] += len(slots)
                covered[text] += sum(map(known.__getitem__, slots))
        coverage = [part / max(1, whole) for part, whole in zip(covered, counts, strict=True)]
        return TextVectors(self.sif.finish(totals), counts, coverage)

    def _token(self, typed: str, token: str, subwords: bool) -> Lookup:
        if (row := self.vocabulary.words.find(token)) >= 0:
            return Lookup(typed, self.rows[row], "vocabulary", (row,))
        vector = self._from_ngrams(token) if subwords else None
        if vector is None:
            return Lookup(typed, None, "unknown")
        return Lookup(typed, vector, "subwords")

    def _toward_lookalike(self, token: str, found: Lookup) -> Lookup:
        row, share = lookalike(token, self.vocabulary.words) if found.source == "subwords" else (-1, 0)
        if row < 0 or found.vector is None:
            return found
        direction = unit(found.vector) + np.float32(LOOKALIKE_WEIGHT * share) * unit(self.rows[row])
        return found._replace(vector=unit(direction) * lengths(found.vector))

    def _from_ngrams(self, token: str) -> Floats | None:
        vector = self.subwords.vector(token) if self.subwords and len(token) <= MAX_WORD_LENGTH else None
        return vector if vector is not None and vector.any() else None

    def weighted(self, tokens: list[str], subwords: bool) -> tuple[Floats, list[bool]]:
        """Unit vectors times SIF weights, and which tokens have one.

        A word built from n-grams weighs as the rarest known word.
        """
        ids = np.fromiter(map(self.vocabulary.words.find, tokens), np.int64, len(tokens))
        vectors, known = self.rows[ids], (ids >= 0).tolist()
        for slot in np.flatnonzero(ids < 0).tolist():
            built = self._from_ngrams(tokens[slot]) if subwords else None
            vectors[slot], known[slot] = (0, False) if built is None else (built, True)
        weights = self.sif.weights(self.vocabulary.probabilities(ids % len(self.rows)))
        return unit(vectors) * weights[:, None], known


def _encoded_groups(texts: Iterable[list[str]]) -> Iterator[tuple[list[str], list[tuple[int, list[int]]]]]:
    """Distinct tokens, each to be looked up once, with the pieces of texts that they spell."""
    slots: dict[str, int] = {}
    pieces: list[tuple[int, list[int]]] = []
    for text, tokens in enumerate(texts):
        for start in range(0, len(tokens), PIECE_TOKENS):
            pieces.append(
                (text, [slots.setdefault(t, len(slots)) for t in tokens[start : start + PIECE_TOKENS]])
            )
            if len(slots) >= GROUP_TOKENS:
                yield list(slots), pieces
                slots, pieces = {}, []
    yield list(slots), pieces
