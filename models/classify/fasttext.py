"""The predictions of a supervised fastText model."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from wordwell.models import costs
from wordwell.models.arrays import Floats, Ints, Tree, top
from wordwell.models.classify.huffman import slopes, tree_of
from wordwell.models.classify.rooms import fasttext_room, scores_room
from wordwell.models.classify.scoring import Evidence, Scorer, Scores, Span, Term, Weighting
from wordwell.models.errors import WrongModelKindError
from wordwell.models.kernels.classify.fasttext import FastText, FastTextRoom, score_fasttext
from wordwell.models.kernels.jit import Held, pinned
from wordwell.models.kernels.ngrams import hash_word_ngrams
from wordwell.models.storage.folder import SINCE
from wordwell.models.storage.rows import Rows, RowSums, arrays_of, dump_rows, restore_rows, storage_of
from wordwell.models.text.scanning.rooms import Rooms
from wordwell.models.text.spans import NO_WORDS, Spans, byte_array
from wordwell.models.text.strings import StringTable
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.models.vectors.hashed import END, HashedSubwords

LABEL_PREFIX = "__label__"
RANKED_WORDS = 50_000
"""`top_terms` chooses among this many of the most frequent words."""
USUAL_LINE = 4096
"""Bytes. Each thread keeps room for so many."""
_LINE_END = " </s>\n"
_TOKEN = re.compile("[^ \t\n\v\f\r\0]+")  # No other character separates words for fastText.
_TO_SPACES = bytes.maketrans(b"\t\v\f\r\0", b"     ")


@dataclass(frozen=True)
class FastTextScorer(Scorer):
    """A text is the mean of the rows of its words, their character n-grams, `</s>` and its word n-grams.

    Unlike fastText, it reads on past a line break or a literal `</s>`.
    """

    words: StringTable
    word_rows: Rows
    subwords: HashedSubwords
    word_ngrams: int
    output: Floats
    loss: str
    label_counts: Ints
    tree_counts: list[int] | None = None
    """The counts that shape the tree of `hs`, where some are below 1."""

    batch_characters = 1 << 16

    def __post_init__(self) -> None:
        if self.tree_counts is not None and list(map(type, self.tree_counts)) != [int] * self.label_count:
            raise ValueError("the tree does not have a count for each label")

    @property
    def label_count(self) -> int:
        return len(self.output)

    @property
    def multi_label(self) -> bool:
        return self.loss in ("ova", "ns")

    def explain(self, text: str, label: int) -> list[Evidence]:
        """A word n-gram's part is shared evenly among its words."""
        found = [match for match in _TOKEN.finditer(text) if not match[0].startswith(LABEL_PREFIX)]
        (words, starts), direction = _split([text]), self._directions[label]
        each = np.arange(starts[-1] + 1)
        sums, sizes = self._word_sums(words, each)
        shares, total = (sums @ direction).astype(np.float64), sizes.sum()
        for length, buckets in enumerate(self._word_ngrams(words, starts).T, 2):
            rows, counted = self.subwords.add_up(each, buckets.copy())
            total += counted.sum()
            for back in range(min(length, shares.size)):
                shares[: shares.size - back] += rows[back:] @ direction / length
        weights: defaultdict[str, float] = defaultdict(float)
        spans: defaultdict[str, list[Span]] = defaultdict(list)
        for match, share in zip(found, (shares[:-1] / max(1, total)).tolist(), strict=True):
            weights[match[0]] += share
            spans[match[0]].append(match.span())
        return [Evidence(word, weight, spans[word]) for word, weight in weights.items()]

    def features(self, texts: Sequence[str], weighting: Weighting) -> list[dict[str, float]]:
        if weighting != "count":
            raise WrongModelKindError(
                "A fastText model stores no document frequencies, so its features can only be counts.",
                param="weighting",
            )
        bags = (Counter(_TOKEN.findall(text)) for text in texts)
        return [{word: float(n) for word, n in bag.items() if word in self.words} for bag in bags]

    def top_terms(self, k: int) -> list[list[Term]]:
        words = self.words.take(range(min(len(self.words), RANKED_WORDS)))
        words = [word for word in words if word != END.decode()]
        sums = self._word_sums(Spans.of(words), np.arange(len(words) + 1))[0]
        scores = (sums @ direction for direction in self._directions)
        return [[Term(words[i], float(row[i])) for i in top(row, k)] for row in scores]

    def ranking_cost(self) -> float:
        words = min(len(self.words), RANKED_WORDS)
        return words * costs.ITEM + costs.scan(words, self.output.shape[1], self.label_count)

    def score_one(self, text: str, out: Held[Scores]) -> bool:
        line = _lines([text])
        self._fill(line, len(line), out)
        return True

    def score_share(self, texts: Sequence[str]) -> Scores:
        lines, out = _lines(texts), scores_room(len(texts), self.label_count)
        self._fill(lines, min(len(lines), 4 * max(map(len, texts)) + len(_LINE_END)), out)
        return out.value

    def _fill(self, lines: bytes, longest: int, out: Held[Scores]) -> None:
        spelt = NO_WORDS
        if self.subwords.encoding != "utf-8":
            spelt = self.subwords.spelt(Spans.split(lines)[0])
            longest = max(len(lines), 2 * spelt.text.size)
        self._score(self._arrays, self._rooms(longest), byte_array(lines), *spelt, out)

    @cached_property
    def _score(self) -> Callable[..., None]:
        return pinned(score_fasttext)

    @cached_property
    def _arrays(self) -> Held[FastText]:
        ngrams, tree = self.subwords.builder.arrays, self._tree if self.loss == "hs" else np.zeros((0, 2))
        ngrams = ngrams._replace(cuts=ngrams.cuts._replace(longest_word=1 << 40))
        tables = self.words.arrays, arrays_of(self.word_rows), ngrams, int(END.decode() in self.words)
        output = np.array(self.output.T, np.float64, order="C")
        return Held(FastText(*tables, output, self.multi_label, tree.astype(np.int64)))

    @cached_property
    def _rooms(self) -> Rooms[Held[FastTextRoom]]:
        sizes = self.label_count, self._word_ngram_lengths
        return Rooms(partial(fasttext_room, self.subwords.builder, *sizes), USUAL_LINE)

    @property
    def _word_ngram_lengths(self) -> int:
        return max(0, self.word_ngrams - 1) if self.subwords.buckets else 0

    def _word_sums(self, words: Spans, starts: Ints) -> tuple[Floats, Ints]:
        """For each run of words: the sum of its rows, and how many those are."""
        sums, listed = self._add_words(starts, self.words.find_all(words))
        if not self.subwords.longest:
            return sums, listed
        bounds, buckets = self.subwords.buckets_of(self.subwords.spelt(words))
        rows, counted = self.subwords.add_up(bounds[starts], buckets)
        return sums + rows, listed + counted

    def _word_ngrams(self, words: Spans, starts: Ints) -> Ints:
        """For each word, the buckets of the word n-grams of each length that end with it, or -1."""
        width = self._word_ngram_lengths
        buckets = np.empty((len(words.spans), width), np.int32)
        if width:
            buckets.fill(-1)
            hash_word_ngrams(*self.subwords.spelt(words), starts, self.subwords.buckets, buckets)
        return buckets

    @cached_property
    def _add_words(self) -> RowSums:
        return RowSums(self.word_rows)

    @cached_property
    def _tree(self) -> Ints:
        return tree_of(self.tree_counts or self.label_counts.clip(1).tolist())

    @cached_property
    def _directions(self) -> Floats:
        """For each label, the direction in which a text's vector gains on the other labels."""
        if self.multi_label:
            return self.output
        own = slopes(self._tree, self.output) if self.loss == "hs" else self.output
        return np.asarray(own - (own.sum(axis=0) - own) / max(1, len(own) - 1))

    def describe(self) -> dict[str, Any]:
        return {
            "words": len(self.words),
            "dim": self.output.shape[1],
            "loss": self.loss,
            "word_ngrams": self.word_ngrams,
            "storage": storage_of(self.word_rows),
            "subwords": self.subwords.describe(),
        }

    def dump(self) -> Tree:
        return {
            "kind": "fasttext",
            "words": self.words.dump(),
            "word_rows": dump_rows(self.word_rows),
            "subwords": self.subwords.dump(),
            "word_ngrams": self.word_ngrams,
            "output": self.output,
            "loss": self.loss,
            "label_counts": self.label_counts,
        } | ({"tree": {"counts": self.tree_counts, SINCE: 2}} if self.tree_counts else {})

    @classmethod
    def restore(cls, tree: Tree, tokenizer: Tokenizer) -> Self:
        words, rows = StringTable.restore(tree["words"]), restore_rows(tree["word_rows"])
        rest = tree["word_ngrams"], tree["output"], tree["loss"], tree["label_counts"]
        tree_counts = tree["tree"]["counts"] if "tree" in tree else None
        return cls(words, rows, HashedSubwords.restore(tree["subwords"]), *rest, tree_counts)


def _split(texts: Sequence[str]) -> tuple[Spans, Ints]:
    """The words of the texts, each of which ends with `</s>`, and where each text's words start."""
    return Spans.split(_lines(texts))


def _lines(texts: Sequence[str]) -> bytes:
    lines = "".join([_without_labels(text).replace("\n", " ") + _LINE_END for text in texts])
    return lines.encode("utf-8", "surrogatepass").translate(_TO_SPACES)


def _without_labels(text: str) -> str:
    if LABEL_PREFIX not in text:
        return text
    return " ".join(token for token in _TOKEN.findall(text) if not token.startswith(LABEL_PREFIX))
