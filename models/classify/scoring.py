"""What a `Classifier` asks of the model behind it."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
import regex

from wordwell.models.arrays import Doubles, Floats, Tree, blocks
from wordwell.models.classify.rooms import scores_room
from wordwell.models.errors import WrongModelKindError
from wordwell.models.kernels.jit import Held
from wordwell.models.kernels.labels import Scores as Scores
from wordwell.models.parallel import spread
from wordwell.models.ragged import shares
from wordwell.models.text.tokenizer import Tokenizer

Weighting: TypeAlias = Literal["count", "tfidf"]
Span: TypeAlias = tuple[int, int]

Reals = TypeVar("Reals", Floats, Doubles)
Result = TypeVar("Result")

LEAST_SHARE = 4000
"""Characters. Fewer are not worth another thread."""

_CHUNK = re.compile(r"\S+")
_LETTER = regex.compile(r".[\p{M}\u1160-\u11ff\uff9e\uff9f]*+")
"""A character with the marks or jamo that normalising may join to it."""


class Evidence(NamedTuple):
    word: str
    weight: float
    """What all its occurrences add to the label's score, beyond the mean of the other labels'."""
    spans: list[Span]
    """Where it starts and ends in the text, in code points."""


class Term(NamedTuple):
    term: str
    weight: float


class Scorer(Protocol):
    batch_characters: ClassVar[int]
    """How much text `score_share` is given at once, which bounds its memory."""

    @property
    def label_count(self) -> int: ...

    @property
    def multi_label(self) -> bool:
        """Whether each label has a probability of its own, so that they need not sum to 1."""

    @property
    def has_own_threads(self) -> bool:
        return False

    def score_one(self, text: str, out: Held[Scores]) -> bool:
        """A quicker way to `score` one text, into room for one. False leaves the text to the usual way."""
        return False

    def each_share(self, work: Callable[[Sequence[str]], Result], texts: Sequence[str]) -> list[Result]:
        """Give runs of the texts to all threads. Each is small enough for `score_share`."""
        cut = (texts[block] for block in blocks(len(texts), self.label_count))
        runs = [block[run] for block in cut for run in shares(block, self.batch_characters, LEAST_SHARE)]
        return list(map(work, runs)) if self.has_own_threads else spread(work, runs)

    def score(self, texts: Sequence[str]) -> Scores:
        parts = self.each_share(self.score_share, texts) or [scores_room(0, self.label_count).value]
        return parts[0] if len(parts) == 1 else Scores(*map(np.concatenate, zip(*parts, strict=True)))

    def score_share(self, texts: Sequence[str]) -> Scores: ...

    def explain(self, text: str, label: int) -> list[Evidence]:
        """Each distinct word's part in the score of `label`, in any order."""

    def features(self, texts: Sequence[str], weighting: Weighting) -> list[dict[str, float]]: ...

    def top_terms(self, k: int) -> list[list[Term]]:
        """For each label, the terms that speak most for it."""

    def likelihoods(self, words: Sequence[str]) -> Doubles:
        """P(word | label), words by labels; NaN for a word outside the vocabulary."""
        raise WrongModelKindError("Only a Naive Bayes classifier has likelihoods.", param="model")

    def character_cost(self) -> float:
        """Estimated seconds for each character of a text, beyond reading it and adding up weights."""
        return 0.0

    def ranking_cost(self) -> float:
        """Estimated seconds for `top_terms`, where they are not stored."""
        return 0.0

    def describe(self) -> dict[str, Any]:
        """JSON values. Lists under `by_label` are shown keyed by label."""

    def dump(self) -> Tree:
        """Holds the scorer's `kind`."""

    @classmethod
    def restore(cls, tree: Tree, tokenizer: Tokenizer) -> "Scorer": ...


def locate_words(text: str, tokenizer: Tokenizer) -> Iterator[tuple[str, list[tuple[str, Span]]]]:
    """Each normalised chunk, with its words and their places. Bare punctuation is its own word.

    A word that the chunk does not spell out, such as a contracted morpheme, spans the whole run of non-spaces.
    """
    for match in _CHUNK.finditer(text):
        run, cursor = tokenizer.normalize(match[0]), 0
        starts, ends = _origins(match, run, tokenizer)
        absent = set[str]()  # They are slow to look for again.
        for chunk in tokenizer.splitter.spaced(run).split():
            words = []
            for word in tokenizer.splitter.split(chunk) or [chunk]:
                if len(starts) == len(run) and word not in absent and (at := run.find(word, cursor)) >= 0:
                    cursor = at + len(word)
                    words.append((word, (starts[at], ends[cursor - 1])))
                else:
                    absent.add(word)
                    words.append((word, match.span()))
            yield chunk, words
    if tokenizer.splitter.reads_context:
        yield from (("", [located]) for located in _across_spaces(text, tokenizer))


def _across_spaces(text: str, tokenizer: Tokenizer) -> Iterator[tuple[str, Span]]:
    """The tokens that have underscores for spaces, and so belong to no one chunk."""
    cursor = 0
    for token in (token for token in tokenizer(text) if "_" in token.strip("_")):
        spelling = re.compile(r"[\s_]".join(map(re.escape, token.split("_"))), re.IGNORECASE)
        if not (found := spelling.search(text, cursor)):
            return  # Looking on for each would take quadratic time.
        cursor = found.end()
        if not _CHUNK.fullmatch(found[0]):
            yield token, found.span()


def _origins(typed: re.Match[str], run: str, tokenizer: Tokenizer) -> tuple[Sequence[int], Sequence[int]]:
    """Where each character of the normalised `run` starts and ends in the text as typed."""
    start, end = typed.span()
    if typed[0].isascii() or run == typed[0]:
        return range(start, end), range(start + 1, end + 1)
    starts, ends = list[int](), list[int]()
    letters = _LETTER.findall(typed[0])
    sizes = {letter: len(tokenizer.normalize(letter)) for letter in set(letters)}
    for letter in letters:
        starts += [start] * sizes[letter]
        start += len(letter)
        ends += [start] * sizes[letter]
    return starts, ends


def to_probabilities(logits: Reals, multi_label: bool, positive_damping: float) -> Reals:
    return sigmoid(logits) if multi_label else softmax(damp_positive(logits, positive_damping))


def damp_positive(scores: Reals, share: float) -> Reals:
    """Scores above zero get a gentler slope, since larger SVM margins add little certainty."""
    if not share:
        return scores
    damped: Reals = np.maximum(scores, 0)
    damped *= -share
    damped += scores
    return damped


def softmax(scores: Reals) -> Reals:
    odds: Reals = scores - np.maximum.reduce(scores, -1, keepdims=True)
    np.exp(odds, out=odds)
    odds /= np.add.reduce(odds, -1, keepdims=True)
    return odds


def sigmoid(scores: Reals) -> Reals:
    return np.asarray(1 / (1 + np.exp(-np.maximum(scores, -80))))
