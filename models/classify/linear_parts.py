"""Parts of a linear scorer beside its table of terms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Doubles, Floats, Ints, Tree, lengths
from wordwell.models.classify.matches import WordMatches
from wordwell.models.classify.scoring import Term
from wordwell.models.ragged import starts_of
from wordwell.models.text.strings import StringTable
from wordwell.models.vectors.lexicon import Lexicon
from wordwell.models.vectors.recognition import recognise


def dump_fields(part: Any) -> Tree:
    """A dataclass of arrays and JSON values. `type(part)(**tree)` restores it."""
    return {field.name: getattr(part, field.name) for field in fields(part)}


@dataclass(frozen=True)
class TopTerms:
    """Each label's strongest terms, spelt out, since the table of terms holds only keys."""

    terms: StringTable
    weights: Floats
    starts: Ints

    @classmethod
    def build(cls, by_label: Sequence[Sequence[Term]]) -> Self:
        flat = [term for terms in by_label for term in terms]
        weights = np.array([term.weight for term in flat], np.float32)
        starts = starts_of(np.array([len(terms) for terms in by_label]))
        return cls(StringTable.build(term.term for term in flat), weights, starts)

    def first(self, k: int) -> list[list[Term]]:
        return [
            [Term(self.terms[at], float(self.weights[at])) for at in range(start, stop)[:k]]
            for start, stop in pairwise(self.starts.tolist())
        ]

    def dump(self) -> Tree:
        return {"terms": self.terms.dump(), "weights": self.weights, "starts": self.starts}

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(StringTable.restore(tree["terms"]), tree["weights"], tree["starts"])


@dataclass(frozen=True)
class VectorWeights:
    """Weights on a text's vector, with their own copy of the word vectors."""

    lexicon: Lexicon
    weights: Floats
    """Dimensions by labels."""
    matches: WordMatches | None

    def scores(self, texts: Sequence[str]) -> Floats:
        scores: Floats = self.lexicon.embed(texts).vectors @ self.weights
        return scores + self.matches.scores(self.lexicon, texts) if self.matches else scores

    def recognise(self, texts: Sequence[str], coverage: Doubles, known: NDArray[np.bool_]) -> None:
        """Raise each text's `coverage` and `known` to what they are by the vectors' own words."""
        if self.lexicon.tokenizer.pieces:
            doubtful = coverage < 1
        else:  # Most texts are settled by this, which is several times as quick.
            np.maximum(coverage, self.lexicon.embed(texts, subwords=False).coverage, out=coverage)
            doubtful = ~known & (coverage < 1)
        known |= coverage == 1
        if places := doubtful.nonzero()[0].tolist():
            shares, are_known = zip(*recognise(self.lexicon, [texts[at] for at in places]), strict=True)
            coverage[places] = np.maximum(coverage[places], shares)
            known[places] |= are_known

    def explain(self, text: str, mix: Doubles) -> dict[str, float]:
        """Each word's part of `scores([text]) @ mix`."""
        counts = Counter(self.lexicon.tokenizer(text))
        parts = self.lexicon.weighted(list(counts), True)
        times = self.lexicon.damped(np.array(list(counts.values()))).astype(np.float32)
        parts = self.lexicon.pooling.stripped(parts * times[:, None])
        moved = parts @ (self.weights @ mix) / max(float(lengths(parts.sum(axis=0))), 1e-30)
        if self.matches:
            matched, weights = self.matches.of_words(self.lexicon, list(counts))
            moved += times * (matched @ mix) / max(float(times @ weights), 1e-30)
        return dict(zip(counts, moved.tolist(), strict=True))

    def describe(self) -> dict[str, Any]:
        return {"words": len(self.lexicon.vocabulary), "dim": len(self.weights)}

    def dump(self) -> Tree:
        matches = self.matches and dump_fields(self.matches)
        return self.lexicon.dump("rows") | {"weights": self.weights, "matches": matches}

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        matches = tree["matches"] and WordMatches(**tree["matches"])
        return cls(Lexicon.restore(tree, "rows"), tree["weights"], matches)
