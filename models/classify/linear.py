"""The SVM and Naive Bayes: two scorers over one product of sparse features and weights."""

import math
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar

import numpy as np

from wordwell.models.arrays import Doubles, Tree
from wordwell.models.classify.linear_parts import TopTerms, VectorWeights, dump_fields
from wordwell.models.classify.rooms import linear_rooms, scores_room
from wordwell.models.classify.scoring import (
    Evidence,
    Scorer,
    Scores,
    Span,
    Term,
    Weighting,
    locate_words,
    softmax,
    to_probabilities,
)
from wordwell.models.classify.terms import Counted, batch_terms, count
from wordwell.models.classify.tfidf import TermTable
from wordwell.models.classify.weights import Weights
from wordwell.models.kernels.classify.linear import Features, TermBatch
from wordwell.models.kernels.classify.scores import Linear, score_linear
from wordwell.models.kernels.jit import Held, frozen, pinned
from wordwell.models.kernels.terms import START, STOP
from wordwell.models.ragged import batches, row_sums, sizes_of, starts_of
from wordwell.models.text.scanning.characters import line_points
from wordwell.models.text.scanning.words import scan_lines, table_of
from wordwell.models.text.tokenizer import Tokenizer

SHORT = 10_000
"""Characters. A longer text is scanned first, to learn how much room it needs."""
_NO_POINTS, _NO_CHARACTERS = frozen(np.zeros(0, np.uint32)), np.zeros(0, np.int64)


@dataclass(frozen=True)
class LinearScorer(Scorer):
    tokenizer: Tokenizer
    table: TermTable
    weights: Weights
    bias: Doubles
    top: TopTerms
    multi_label: bool = False

    batch_characters = 1 << 20
    reads_pairs: ClassVar[bool]
    terms_per_word: ClassVar[int]
    """About how many terms a text has for each word. A term's share is taken among those of its kind."""

    @staticmethod
    @abstractmethod
    def count(texts: Sequence[str], tokenizer: Tokenizer) -> tuple[Counted, Counted]:
        """The terms that are read whole, and the chunks that are read as character n-grams."""

    @staticmethod
    @abstractmethod
    def weigh(table: TermTable, batch: TermBatch, /) -> Features: ...

    @abstractmethod
    def _term_frequency(self, counts: Doubles) -> Doubles: ...

    @property
    def label_count(self) -> int:
        return self.bias.size

    @property
    def _base(self) -> float:
        return self.table.log_share_base + math.log(self.terms_per_word)

    @property
    @abstractmethod
    def _last_steps(self) -> tuple[Doubles, bool, bool, float]:
        """The fields of `Linear` from `per_word` on."""

    @cached_property
    def _score(self) -> Callable[..., bool]:
        return pinned(score_linear)

    @cached_property
    def _arrays(self) -> Held[Linear]:
        table, (per_word, finishes, are_apart, damping) = table_of(self.tokenizer), self._last_steps
        characters = table.entries if table else _NO_CHARACTERS
        terms = characters, *self.table.index, self.table.idf, self._base, self.weights.sparse
        bias, per_word = (frozen(np.asarray(each, np.float64)) for each in (self.bias, per_word))
        return Held(Linear(*terms, bias, per_word, finishes, are_apart, damping))

    @property
    def has_own_threads(self) -> bool:
        return self.tokenizer.splitter.reads_context

    def score_one(self, text: str, out: Held[Scores]) -> bool:
        model, size = self._arrays, len(text) + 1
        if size > SHORT or not (model.value.finishes and len(model.value.characters)):
            return False
        room = linear_rooms(3 * size + self.bias.size)  # An emoji is scanned as three characters.
        return self._score(model, room, line_points(text), size, size, out)

    def score_share(self, texts: Sequence[str]) -> Scores:
        chunks, words = scan_lines(self.tokenizer, texts)
        room, out = (
            linear_rooms(max(words.size, chunks.size, self.bias.size)),
            scores_room(len(texts), self.bias.size),
        )
        room.value.terms.points[: words.size], room.value.chunks.points[: chunks.size] = words, chunks
        self._score(self._arrays, room, _NO_POINTS, words.size, chunks.size, out)
        return out.value

    def _located(self, text: str, weights: dict[str, float], by_chunk: dict[str, float]) -> list[Evidence]:
        """The words' `weights`, with each chunk's shared among its words, and their places in the text."""
        spans: dict[str, list[Span]] = defaultdict(list)
        for chunk, words in locate_words(text, self.tokenizer):
            share = by_chunk.get(chunk, 0) / len(words)
            for word, span in words:
                weights[word] += share
                spans[word].append(span)
        return [Evidence(word, weight, spans[word]) for word, weight in weights.items()]

    def _contrast(self, label: int) -> Doubles:
        """Scores times this give the label's lead over the mean of the others, or its own log-odds."""
        mix = np.full(self.label_count, 0 if self.multi_label else -1 / (self.label_count - 1), np.float64)
        mix[label] = 1
        return mix

    def features(self, texts: Sequence[str], weighting: Weighting) -> list[dict[str, float]]:
        runs = batches(texts, self.batch_characters)
        return [bag for run in runs for bag in self._bags(texts[run], weighting)]

    def _bags(self, texts: Sequence[str], weighting: Weighting) -> Iterator[dict[str, float]]:
        terms = count(scan_lines(self.tokenizer, texts)[1], self.reads_pairs)
        rows = self.table.find(terms.keys)
        listed = (rows >= 0) & (terms.places[:, START] < terms.places[:, STOP])
        kept = listed[terms.bags.items]
        starts, items = starts_of(kept)[terms.bags.starts], terms.bags.items[kept]
        values = terms.bags.values[kept].astype(np.float64)
        if weighting == "tfidf":
            values = self._term_frequency(values) * self.table.idf[rows[items]]
            values /= np.sqrt(row_sums(starts, values * values)).repeat(sizes_of(starts))
        names = np.array(terms.names(listed.nonzero()[0]), object)
        pairs = zip(names[listed.cumsum()[items] - 1].tolist(), values.tolist(), strict=True)
        return (dict(islice(pairs, size)) for size in sizes_of(starts).tolist())

    def top_terms(self, k: int) -> list[list[Term]]:
        return self.top.first(k)

    def describe(self) -> dict[str, Any]:
        by_label = {"top_terms": [[t.term for t in top] for top in self.top.first(5)]}
        sizes = {"terms": len(self.table), "weights": self.weights.values.size}
        return sizes | {"vectors": None, "by_label": by_label}

    def dump(self) -> Tree:
        """Both types are stored as one kind, with the same keys. Each fills in its own among the last three."""
        parts = {"terms": dump_fields(self.table), "weights": dump_fields(self.weights), "bias": self.bias}
        shared = {"kind": "linear", **parts, "top": self.top.dump(), "multi_label": self.multi_label}
        return shared | {"bend": 0.0, "per_word": None, "vectors": None}

    @classmethod
    def restore(cls, tree: Tree, tokenizer: Tokenizer) -> "LinearScorer":
        table, weights = TermTable(**tree["terms"]), Weights(**tree["weights"])
        shared = tokenizer, table, weights, tree["bias"], TopTerms.restore(tree["top"]), tree["multi_label"]
        if (per_word := tree["per_word"]) is not None:
            return NaiveBayesScorer(*shared, per_word=per_word)
        return SvmScorer(*shared, tree["vectors"] and VectorWeights.restore(tree["vectors"]), tree["bend"])


@dataclass(frozen=True)
class SvmScorer(LinearScorer):
    """Over the TF-IDF of words, word pairs and character n-grams, and optionally the text's vector."""

    vectors: VectorWeights | None = None
    positive_damping: float = 0.0

    reads_pairs = True
    terms_per_word = 15
    weigh = staticmethod(TermTable.tfidf)

    @staticmethod
    def count(texts: Sequence[str], tokenizer: Tokenizer) -> tuple[Counted, Counted]:
        chunks, words = scan_lines(tokenizer, texts)
        return count(words, paired=True), count(chunks, paired=False)

    def _term_frequency(self, counts: Doubles) -> Doubles:
        return 1 + np.log(counts)

    @property
    def _last_steps(self) -> tuple[Doubles, bool, bool, float]:
        return np.zeros(0), not self.vectors, bool(self.multi_label), float(self.positive_damping)

    def score_share(self, texts: Sequence[str]) -> Scores:
        logits, coverage, known = found = super().score_share(texts)
        if not self.vectors:
            return found
        logits += self.vectors.scores(texts)
        self.vectors.recognise(texts, coverage, known)
        return Scores(to_probabilities(logits, self.multi_label, self.positive_damping), coverage, known)

    def explain(self, text: str, label: int) -> list[Evidence]:
        """A pair's part goes in halves to its words, and an n-gram's part to the words of its chunk."""
        mix, (terms, chunks) = self._contrast(label), self.count([text], self.tokenizer)
        features = self.table.tfidf(batch := batch_terms(terms, chunks))
        # In one text, the entries of a bag are its distinct terms in order.
        parts = self.weights.times(features.term_rows, mix) * features.term_values / batch.terms.values
        own, halves = parts[terms.sequence[::2]], parts[terms.sequence[1::2]] / 2
        each = own + halves + np.append(halves[1:], 0)[: own.size]
        each[:1] += halves[:1]
        weights = defaultdict(float, self.vectors.explain(text, mix) if self.vectors else {})
        for word, weight in zip(terms.names(terms.sequence[::2]), each.tolist(), strict=True):
            weights[word] += weight
        sums = row_sums(batch.ngram_starts, self.weights.times(features.ngram_rows, mix)[batch.ngrams])
        sums *= features.chunk_values / batch.chunks.values
        return self._located(text, weights, dict(zip(chunks.names(), sums.tolist(), strict=True)))

    def character_cost(self) -> float:
        """A model of few examples compares each word of a text with each word of those examples."""
        matches = self.vectors and self.vectors.matches
        return matches.vectors.size * 1e-11 + matches.members.size * 1e-9 if matches else 0.0

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"vectors": self.vectors and self.vectors.describe()}

    def dump(self) -> Tree:
        vectors = self.vectors and self.vectors.dump()
        return super().dump() | {"bend": self.positive_damping, "vectors": vectors}


@dataclass(frozen=True)
class NaiveBayesScorer(LinearScorer):
    """Over plain counts of words. The bias is the log of the priors."""

    per_word: Doubles = field(kw_only=True)
    """The log-likelihood of a word that a label never had. Every known word adds it, so weights stay sparse."""

    reads_pairs = False
    terms_per_word = 1
    weigh = staticmethod(TermTable.counts)

    @staticmethod
    def count(texts: Sequence[str], tokenizer: Tokenizer) -> tuple[Counted, Counted]:
        return count(scan_lines(tokenizer, texts)[1], paired=False), count("\n" * len(texts), paired=False)

    def _term_frequency(self, counts: Doubles) -> Doubles:
        return counts

    @property
    def _last_steps(self) -> tuple[Doubles, bool, bool, float]:
        return self.per_word, True, False, 0.0

    def explain(self, text: str, label: int) -> list[Evidence]:
        mix, (words, _) = self._contrast(label), self.count([text], self.tokenizer)
        rows = self.table.find(words.keys)
        parts = (self.weights.times(rows, mix) + (rows >= 0) * (self.per_word @ mix)) * words.bags.values
        return self._located(text, defaultdict(float, zip(words.names(), parts.tolist(), strict=True)), {})

    def likelihoods(self, words: Sequence[str]) -> Doubles:
        found = [count(f"{self.tokenizer.normalize(word)}\n", paired=False) for word in words]
        keys = np.array([one.keys[0] if one.sequence.size == 1 else 0 for one in found], np.uint64)
        rows = self.table.find(keys)
        return np.where(rows[:, None] >= 0, np.exp(self.weights.dense(rows) + self.per_word), np.nan)

    def describe(self) -> dict[str, Any]:
        details = super().describe()
        details["by_label"]["priors"] = softmax(self.bias).tolist()
        return details

    def dump(self) -> Tree:
        return super().dump() | {"per_word": self.per_word}
