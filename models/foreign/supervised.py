"""The predictions of a supervised fastText model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np

from wordwell.models.arrays import Doubles, Floats, Ints, Tree, blocks, top
from wordwell.models.errors import WrongModelKindError
from wordwell.models.foreign.hashing import END, HashedSubwords, fnv
from wordwell.models.foreign.huffman import label_paths
from wordwell.models.ragged import owners, row_sums, starts_of
from wordwell.models.rows import Rows, dump_rows, restore_rows, storage_of, sum_rows
from wordwell.models.scoring import Evidence, Scores, Span, Term, Weighting, sigmoid, softmax
from wordwell.models.strings import StringTable
from wordwell.models.tokenizer import Tokenizer

LABEL_PREFIX = "__label__"
RANKED_WORDS = 50_000
"""`top_terms` chooses among this many of the most frequent words."""
_TOKEN = re.compile("[^ \t\n\v\f\r\0]+")  # No other character separates words for fastText.
_FOLD = np.uint64(116049371)


class _Batch(NamedTuple):
    """Text `i` is `words[slot]` for each of `slots[starts[i]:starts[i + 1]]`, and its last word is `</s>`."""

    words: list[str]
    starts: Ints
    slots: Ints


@dataclass(frozen=True)
class FastTextScorer:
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

    def __post_init__(self) -> None:
        shapes = self.word_rows.shape, self.subwords.rows.shape[1], self.output.shape
        dim = self.output.shape[1]
        if shapes != ((len(self.words), dim), dim, (self.label_counts.size, dim)):
            raise ValueError("the matrices of a fastText classifier differ in size")

    @property
    def label_count(self) -> int:
        return len(self.output)

    @property
    def multi_label(self) -> bool:
        return self.loss in ("ova", "ns")

    def score(self, texts: Sequence[str]) -> Scores:
        parts = [self._score(_encode(part)) for part in _parts(texts)]
        return parts[0] if len(parts) == 1 else Scores(*map(np.concatenate, zip(*parts, strict=True)))

    def explain(self, text: str, label: int) -> list[Evidence]:
        """A word n-gram's part is shared evenly among its words."""
        found = [match for match in _TOKEN.finditer(text) if not match[0].startswith(LABEL_PREFIX)]
        batch, direction = _encode([text]), self._directions[label]
        sums, sizes, _ = self._word_sums(batch.words)
        shares, total = (sums @ direction)[batch.slots].astype(np.float64), sizes[batch.slots].sum()
        for length, (firsts, hashes) in enumerate(self._word_ngrams(batch), 2):
            rows, counted = self.subwords.add_up(np.arange(hashes.size + 1), hashes)
            total += counted.sum()
            for offset in range(length):
                shares[firsts + offset] += rows @ direction / length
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
        words = [self.words[row] for row in range(min(len(self.words), RANKED_WORDS))]
        words = [word for word in words if word != END.decode()]
        sums = self._word_sums(words)[0]
        scores = (sums @ direction for direction in self._directions)
        return [[Term(words[i], float(row[i])) for i in top(row, k)] for row in scores]

    def _score(self, batch: _Batch) -> Scores:
        sums, sizes, listed = self._word_sums(batch.words)
        hidden, total = sum_rows(sums, batch.starts, batch.slots), row_sums(batch.starts, sizes[batch.slots])
        known = total > sizes[0]
        for firsts, hashes in self._word_ngrams(batch):
            rows, counted = self.subwords.add_up(firsts.searchsorted(batch.starts), hashes)
            hidden += rows
            total += counted
        coverage = (row_sums(batch.starts, listed[batch.slots]) - listed[0]) / (
            np.diff(batch.starts) - 1
        ).clip(1)
        return Scores(self._probabilities(hidden / total.clip(1)[:, None] @ self.output.T), coverage, known)

    def _word_sums(self, words: list[str]) -> tuple[Floats, Ints, Ints]:
        """For each word, the sum of its rows, their number, and 1 if it has a row of its own."""
        sums = np.zeros((len(words), self.output.shape[1]), np.float32)
        sizes = np.zeros(len(words), np.int64)
        for block in blocks(len(words) if self.subwords.longest else 0, 64):
            sums[block], sizes[block] = self.subwords.sums(list(map(self.subwords.spell, words[block])))
        rows = np.fromiter(map(self.words.find, words), np.int64, len(words))
        listed = rows >= 0
        sums[listed] += self.word_rows[rows[listed]]
        return sums, sizes + listed, listed.astype(np.int64)

    def _word_ngrams(self, batch: _Batch) -> Iterator[tuple[Ints, Ints]]:
        """For each length from 2 up, where the word n-grams start and their hashes."""
        if self.word_ngrams < 2:
            return
        own = np.array([fnv(self.subwords.spell(word)) for word in batch.words], np.uint32)
        tokens = own.view(np.int32).astype(np.uint64)[batch.slots]  # Sign-extended, as fastText does.
        text, hashes = owners(batch.starts), tokens
        for extra in range(1, self.word_ngrams):
            hashes = hashes[:-1] * _FOLD + tokens[extra:]
            firsts = np.flatnonzero(text[:-extra] == text[extra:])
            yield firsts, hashes[firsts]

    def _probabilities(self, scores: Doubles) -> Doubles:
        if self.loss != "hs":
            return np.asarray(sigmoid(scores) if self.multi_label else softmax(scores), np.float64)
        odds = np.ascontiguousarray(scores.T, np.float32)  # Of turning right, as logarithms.
        doubt = np.log(1 + np.exp(-np.abs(odds)))
        turns = np.stack([np.minimum(-odds, 0) - doubt, np.minimum(odds, 0) - doubt], axis=1)
        return np.exp(sum_rows(turns.reshape(-1, len(scores)), *self._paths)).T.astype(np.float64, order="C")

    @cached_property
    def _paths(self) -> tuple[Ints, Ints]:
        return label_paths(self.label_counts.clip(1).tolist())

    @cached_property
    def _directions(self) -> Floats:
        """For each label, the direction in which a text's vector gains on the other labels."""
        if self.multi_label:
            return self.output
        own = self.output
        if self.loss == "hs":  # The slope of the log probability where every turn is even.
            own = sum_rows(np.stack([-own, own], axis=1).reshape(-1, own.shape[1]) / 2, *self._paths)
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
        }

    @classmethod
    def restore(cls, tree: Tree, tokenizer: Tokenizer) -> Self:
        words, rows = StringTable.restore(tree["words"]), restore_rows(tree["word_rows"])
        rest = tree["word_ngrams"], tree["output"], tree["loss"], tree["label_counts"]
        return cls(words, rows, HashedSubwords.restore(tree["subwords"]), *rest)


def _parts(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Runs of texts with about a million characters, which bounds the memory of a batch."""
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    cuts = (np.flatnonzero(np.diff(ends >> 20)) + 1).tolist()
    return (texts[start:stop] for start, stop in zip([0, *cuts], [*cuts, len(texts)], strict=True))


def _encode(texts: Sequence[str]) -> _Batch:
    slot_of: defaultdict[str, int] = defaultdict(count(1).__next__, {END.decode(): 0})
    slots: list[int] = []
    sizes = []
    for text in texts:
        tokens = text.split() if text.isprintable() else _TOKEN.findall(text)
        if LABEL_PREFIX in text:
            tokens = [token for token in tokens if not token.startswith(LABEL_PREFIX)]
        slots += map(slot_of.__getitem__, tokens)
        slots.append(0)
        sizes.append(len(tokens) + 1)
    return _Batch(list(slot_of), starts_of(np.array(sizes, np.int64)), np.array(slots, np.int32))
