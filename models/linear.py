"""Sparse features times weights plus bias: the scorer of Naive Bayes and of the linear classifier."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Doubles, Ints, Tree
from wordwell.models.linear_parts import TopTerms, VectorWeights
from wordwell.models.ragged import Bags, row_sums, sizes_of
from wordwell.models.scoring import (
    Evidence,
    Scores,
    Span,
    Term,
    Weighting,
    locate_words,
    softmax,
    to_probabilities,
)
from wordwell.models.terms import Scan, batches, scan, split_texts, term_keys, word_keys
from wordwell.models.tfidf import Features, TermTable
from wordwell.models.tokenizer import Tokenizer
from wordwell.models.weights import Weights

BATCH_CHARACTERS = 1 << 21
BATCH_CELLS = 1 << 25
"""Characters times labels, which bounds the rows of weights that a batch unpacks."""


@dataclass(frozen=True)
class LinearScorer:
    tokenizer: Tokenizer
    table: TermTable
    weights: Weights
    bias: Doubles
    top: TopTerms
    multi_label: bool = False
    per_word: Doubles | None = None
    """Set for Naive Bayes, which counts words alone: each known word adds this as well as its weights.

    It is the log-likelihood of a word that a label never had, which leaves the weights sparse.
    """
    vectors: VectorWeights | None = None
    bend: float = 0.0

    def __post_init__(self) -> None:
        if len(self.table) != len(self.weights) or self.bias.shape != (self.weights.label_count,):
            raise ValueError("the terms, weights and bias differ in size")

    @property
    def label_count(self) -> int:
        return self.bias.size

    def score(self, texts: Sequence[str]) -> Scores:
        characters = min(BATCH_CHARACTERS, BATCH_CELLS // self.label_count)
        parts = [self._score(texts[batch]) for batch in batches(texts, characters)]
        return parts[0] if len(parts) == 1 else Scores(*map(np.concatenate, zip(*parts, strict=True)))

    def _score(self, texts: Sequence[str]) -> Scores:
        found = self._scan(texts)
        features = self.table.weigh(found)
        logits = (self._one if len(texts) == 1 else self._many)(found, features)
        logits += self.bias
        is_known = (features.term_rows >= 0) & (np.arange(found.keys.size) < found.word_count)
        known_words = row_sums(found.terms.starts, found.terms.values * is_known[found.terms.items])
        known = (known_words > 0) | _recognised(found, features)
        if self.per_word is not None:
            logits += known_words[:, None] * self.per_word
        if self.vectors:
            logits += self.vectors.scores(texts)
            known |= self.vectors.knows(texts, ~known)
        probabilities = to_probabilities(logits, self.multi_label, self.bend)
        return Scores(probabilities, known_words / np.maximum(found.lengths, 1), known)

    def _scan(self, texts: Sequence[str]) -> Scan:
        return scan(*split_texts(texts, self.tokenizer), rich=self.per_word is None)

    def _one(self, found: Scan, features: Features) -> NDArray[Any]:
        """A single text, however long, needs no matrix."""
        rows, amounts = features.term_rows[features.terms.items], features.terms.values
        if found.spellings and features.chunks and features.piece_rows is not None:
            each = features.chunks.values.repeat(sizes_of(found.spellings.starts))
            pieces = np.bincount(found.spellings.pieces, each, features.piece_rows.size)
            rows, amounts = np.concatenate([rows, features.piece_rows]), np.concatenate([amounts, pieces])
        return self.weights.total(rows, amounts)[None]

    def _many(self, found: Scan, features: Features) -> NDArray[Any]:
        """Pieces are summed once for each distinct chunk, not once for each text that holds it."""
        logits: NDArray[Any] = self._product(features.terms, features.term_rows)
        if (spellings := found.spellings) and features.chunks and features.piece_rows is not None:
            pieces = Bags(spellings.starts, spellings.pieces, np.ones(spellings.pieces.size, np.float32))
            chunks = self._product(pieces, features.piece_rows)
            logits += features.chunks.matrix(len(chunks)) @ chunks
        return logits

    def _product(self, bags: Bags, rows: Ints) -> Any:
        known = rows >= 0
        slots = np.where(known, known.cumsum(dtype=np.int32), np.int32(0))  # Unknown terms share slot 0.
        table = self.weights.dense(np.concatenate([[-1], rows[known]]))
        return bags._replace(items=slots[bags.items]).matrix(len(table)) @ table

    def explain(self, text: str, label: int) -> list[Evidence]:
        """A pair's part goes in halves to its words, and the pieces' part to the words of their chunk."""
        mix = self._contrast(label)
        chunks, words = split_texts([text], self.tokenizer)
        found = scan(chunks, words, rich=self.per_word is None)
        features = self.table.weigh(found)
        parts = self.weights.times(features.term_rows, mix)
        if self.per_word is not None:
            parts += (features.term_rows >= 0) * (self.per_word @ mix)
        each = (parts * features.terms.values / found.terms.values)[found.sequence]
        in_order, by_chunk = each[0], {}
        if (spellings := found.spellings) and features.chunks and features.piece_rows is not None:
            in_order += each[1] / 2 + np.append(each[1, 1:] / 2, 0)[: in_order.size]
            in_order[:1] += each[1, :1] / 2
            sums = row_sums(spellings.starts, self.weights.times(features.piece_rows, mix)[spellings.pieces])
            sums *= features.chunks.values / spellings.chunks.values
            by_chunk = dict(zip(chunks.strings, sums.tolist(), strict=True))
        weights = defaultdict(float, self.vectors.explain(text, mix) if self.vectors else {})
        for word, weight in zip(words.strings, np.bincount(words.ids, in_order).tolist(), strict=True):
            weights[word] += weight
        return self._located(text, weights, by_chunk)

    def _located(self, text: str, weights: dict[str, float], by_chunk: dict[str, float]) -> list[Evidence]:
        spans: dict[str, list[Span]] = defaultdict(list)
        for chunk, words in locate_words(text, self.tokenizer):
            for word, span in words:
                weights[word] += by_chunk.get(chunk, 0) / len(words)
                spans[word].append(span)
        return [Evidence(word, weight, spans[word]) for word, weight in weights.items()]

    def _contrast(self, label: int) -> Doubles:
        """Scores times this give the label's lead over the mean of the others, or its own log-odds."""
        mix = np.full(self.label_count, 0 if self.multi_label else -1 / (self.label_count - 1), np.float64)
        mix[label] = 1
        return mix

    def features(self, texts: Sequence[str], weighting: Weighting) -> list[dict[str, float]]:
        return [self._bag(words, weighting) for words in self.tokenizer.each(texts)]

    def _bag(self, words: list[str], weighting: Weighting) -> dict[str, float]:
        counts = Counter(words if self.per_word is not None else words_and_pairs(words))
        rows = self.table.find(term_keys(list(counts)))
        values = np.where(rows >= 0, np.array(list(counts.values()), np.float64), 0)
        if weighting == "tfidf" and values.any():
            if self.per_word is None:
                values[rows >= 0] = 1 + np.log(values[rows >= 0])
            values *= self.table.idf(rows)
            values /= np.linalg.norm(values)
        return {term: value for term, value in zip(counts, values.tolist(), strict=True) if value}

    def top_terms(self, k: int) -> list[list[Term]]:
        return self.top.first(k)

    def likelihoods(self, words: Sequence[str]) -> Doubles | None:
        """P(word | label) for Naive Bayes, words by labels; NaN for a word outside the vocabulary."""
        if self.per_word is None:
            return None
        rows = self.table.find(word_keys([self.tokenizer.normalize(word).strip() or " " for word in words]))
        return np.where(rows[:, None] >= 0, np.exp(self.weights.dense(rows) + self.per_word), np.nan)

    def describe(self) -> dict[str, Any]:
        by_label: dict[str, list[Any]] = {"top_terms": [[t.term for t in top] for top in self.top.first(5)]}
        if self.per_word is not None:
            by_label["priors"] = softmax(self.bias).tolist()
        vectors = self.vectors.describe() if self.vectors else None
        sizes = {"terms": len(self.table), "weights": self.weights.values.size}
        return sizes | {"vectors": vectors, "by_label": by_label}

    def dump(self) -> Tree:
        return {
            "kind": "linear",
            "terms": self.table.dump(),
            "weights": self.weights.dump(),
            "bias": self.bias,
            "top": self.top.dump(),
            "multi_label": self.multi_label,
            "bend": self.bend,
            "per_word": self.per_word,
            "vectors": self.vectors.dump() if self.vectors else None,
        }

    @classmethod
    def restore(cls, tree: Tree, tokenizer: Tokenizer) -> Self:
        table, weights = TermTable.restore(tree["terms"]), Weights.restore(tree["weights"])
        vectors = tree["vectors"] and VectorWeights.restore(tree["vectors"])
        plain = {name: tree[name] for name in ("bias", "multi_label", "per_word", "bend")}
        return cls(tokenizer, table, weights, top=TopTerms.restore(tree["top"]), vectors=vectors, **plain)


def words_and_pairs(words: list[str]) -> Iterator[str]:
    yield from words
    yield from map(" ".join, pairwise(words))


def _recognised(found: Scan, features: Features) -> NDArray[np.bool_] | bool:
    """Whether a text has a chunk with most of its pieces known. Any jumble of letters has a few."""
    if not (spellings := found.spellings) or features.piece_rows is None:
        return False
    known = row_sums(spellings.starts, (features.piece_rows >= 0)[spellings.pieces])
    familiar = 2 * known >= sizes_of(spellings.starts)
    return row_sums(spellings.chunks.starts, familiar[spellings.chunks.items]) > 0
