"""Text classifiers and their answers, whatever made them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice, repeat
from pkgutil import resolve_name
from typing import Any, NamedTuple, Self, get_args

import numpy as np

from wordwell.models import costs
from wordwell.models.arrays import Doubles, Ints, Tree
from wordwell.models.classify.checks import check_classifier
from wordwell.models.classify.rooms import scores_room
from wordwell.models.classify.scoring import Evidence, Scorer, Scores, Term, Weighting
from wordwell.models.errors import InputError
from wordwell.models.kernels.jit import Held, pinned
from wordwell.models.kernels.labels import find_best
from wordwell.models.model import Model
from wordwell.models.parallel import PerThread
from wordwell.models.text.listing import listed_texts
from wordwell.models.text.tokenizer import Tokenizer

DEFAULT_K = 3
EVIDENCE_WORDS = 20
MULTI_LABEL_THRESHOLD = 0.5
FEW_LABELS = 32
"""For more of the best labels than this, sorting them all is quicker."""

# Imported on demand, so that a process pays only for the kinds it opens.
_SCORERS = {"linear": "linear:LinearScorer", "fasttext": "fasttext:FastTextScorer"}


class Prediction(NamedTuple):
    label: str
    probability: float


class Classification(NamedTuple):
    label: str | None
    """None when the text is empty or unknown, or the best probability is below the threshold."""
    predictions: list[Prediction]
    coverage: float
    """The share of the text's words that the model knows."""
    evidence: list[Evidence] | None
    """With `explain`, the words that moved the best label (or `explain_label`) most, strongest first."""
    labels: list[str]
    """Every label chosen. Only a multi-label model chooses more than one."""


# These skip the constructors' Python frames, which would take a fifth of a large batch's time.
_prediction: Any = partial(tuple.__new__, Prediction)
_classification: Any = partial(tuple.__new__, Classification)


class Classifier(Model):
    kind = "classifier"
    check = staticmethod(check_classifier)

    def __init__(
        self,
        labels: Sequence[str],
        scorer: Scorer,
        *,
        tokenizer: Tokenizer,
        training: dict[str, Any],
        threshold: float | None = None,
    ) -> None:
        if len(labels) != scorer.label_count:
            raise InputError(f"There are {len(labels):,} labels but weights for {scorer.label_count:,}.")
        super().__init__(tokenizer, training)
        self.labels, self.scorer, self.multi_label = list(labels), scorer, scorer.multi_label
        self.threshold = threshold
        """The default of `min_confidence`."""
        self._names, self._find_best = np.array([*labels, None], object), pinned(find_best)
        self._rooms = PerThread(partial(cache, partial(_room, len(labels))))

    def __repr__(self) -> str:
        return f"<Classifier: {len(self.labels):,} labels, {self.training.get('method')}>"

    def classify(
        self,
        texts: str | Iterable[str],
        k: int = DEFAULT_K,
        *,
        min_confidence: float | None = None,
        explain: bool = False,
        explain_label: str | None = None,
    ) -> list[Classification]:
        """One result a text, with its `k` likeliest labels.

        `explain` adds the evidence for the best label, and `explain_label` for the one that it names.
        """
        _check_k(k)
        if explain_label is not None and explain_label not in self.labels:
            raise InputError(f"This model has no label {explain_label!r:.200}.", param="explain_label")
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise InputError(
                f"min_confidence must be from 0 to 1, not {min_confidence}.", param="min_confidence"
            )
        threshold = self.threshold if min_confidence is None else min_confidence
        if threshold is None:
            threshold = MULTI_LABEL_THRESHOLD if self.multi_label else 0
        listed, k = listed_texts(texts), min(k, len(self.labels))
        if (
            len(listed) == 1
            and not explain
            and explain_label is None
            and k <= FEW_LABELS
            and (one := self._one(listed[0], k, threshold))
        ):
            return [one]
        work = partial(self._classify, k, threshold, explain, explain_label)
        return list(chain.from_iterable(self.scorer.each_share(work, listed)))

    def features(self, texts: str | Iterable[str], weighting: Weighting = "count") -> list[dict[str, float]]:
        """Each text's bag of the terms that the model knows."""
        if weighting not in get_args(Weighting):
            raise InputError(
                f"There is no weighting {weighting!r}. Choose count or tfidf.", param="weighting"
            )
        return self.scorer.features(listed_texts(texts), weighting)

    def top_terms(self, k: int = 10) -> dict[str, list[Term]]:
        """For each label, the terms that speak most for it."""
        _check_k(k)
        return dict(zip(self.labels, self.scorer.top_terms(k), strict=True))

    def likelihoods(self, words: str | Iterable[str]) -> dict[str, dict[str, float] | None]:
        """P(word | label) under Naive Bayes; None for a word outside the vocabulary."""
        listed = listed_texts(words)
        return {
            word: None if np.isnan(row[0]) else dict(zip(self.labels, row.tolist(), strict=True))
            for word, row in zip(listed, self.scorer.likelihoods(listed), strict=True)
        }

    def warm(self) -> None:
        self.classify("warm")
        self.classify(["warm", "up", ""])  # Only a text that its words leave in doubt reaches every kernel.

    def classify_cost(self, texts: Sequence[str], k: int, explain: bool) -> float:
        """Estimated seconds. Each character of a text adds weights to every label's score."""
        per_character = len(self.labels) * 1e-9 + self.scorer.character_cost()
        scoring = self.reading_cost(texts) + sum(map(len, texts)) * per_character
        return scoring * (5 if explain else 1) + len(texts) * min(k, len(self.labels)) * costs.RESULT

    def top_terms_cost(self, k: int) -> float:
        return len(self.labels) * k * costs.RESULT + self.scorer.ranking_cost()

    def _one(self, text: str, k: int, threshold: float) -> Classification | None:
        """As `_classify`, with few calls. None if the scorer has no quick way with this text."""
        scores, columns, values = self._rooms.value(k)
        if not self.scorer.score_one(text, scores):
            return None
        found = scores.value
        self._find_best(found.probabilities, columns, values)
        (best,), (probabilities,), names = columns.tolist(), values.tolist(), self.labels
        predictions = list(map(_prediction, zip(map(names.__getitem__, best), probabilities, strict=False)))
        coverage, known = found.coverage.item(), found.known.item()
        label = names[best[0]] if known and probabilities[0] >= threshold else None
        chosen = [] if label is None else [label]
        if self.multi_label and chosen:
            (chosen,) = self._all_above(found, threshold)
        result: Classification = _classification((label, predictions, coverage, None, chosen))
        return result

    def _classify(
        self, k: int, threshold: float, explain: bool, explain_label: str | None, texts: Sequence[str]
    ) -> list[Classification]:
        scores = self.scorer.score_share(texts)
        best, probabilities = _best(scores.probabilities, k)
        answered = scores.known & (probabilities[:, 0] >= threshold)
        labels = self._names[np.where(answered, best[:, 0], -1)].tolist()
        pairs = zip(self._names[best.ravel()].tolist(), probabilities.ravel().tolist(), strict=True)
        predictions = map(list, zip(*[map(_prediction, pairs)] * k, strict=True))
        evidence: Iterable[list[Evidence] | None] = repeat(None)
        if explain_label is not None:
            evidence = list(map(self._evidence, texts, repeat(self.labels.index(explain_label))))
        elif explain:
            evidence = list(map(self._evidence, texts, best[:, 0].tolist()))
        only = ([] if label is None else [label] for label in labels)
        chosen = self._all_above(scores, threshold) if self.multi_label else only
        fields = zip(labels, predictions, scores.coverage.tolist(), evidence, chosen, strict=False)
        return _collected(map(_classification, fields), len(texts), k + 3)

    def _all_above(self, scores: Scores, threshold: float) -> Iterable[list[str]]:
        is_chosen = (scores.probabilities >= np.float64(threshold)) & scores.known[:, None]
        rows, columns = np.nonzero(is_chosen)
        names = iter(self._names[columns[np.lexsort((-scores.probabilities[rows, columns], rows))]].tolist())
        return (list(islice(names, count)) for count in is_chosen.sum(axis=1).tolist())

    def _evidence(self, text: str, label: int) -> list[Evidence]:
        moved = [word for word in self.scorer.explain(text, label) if word.weight]
        return sorted(moved, key=lambda word: -abs(word.weight))[:EVIDENCE_WORDS]

    def _describe(self) -> dict[str, Any]:
        front = {"labels": self.labels, "multi_label": self.multi_label, "threshold": self.threshold}
        details = self.scorer.describe()
        for name, values in details.pop("by_label", {}).items():
            details[name] = dict(zip(self.labels, values, strict=True))
        return front | details

    def _dump(self) -> Tree:
        return {"labels": self.labels, "threshold": self.threshold, "scorer": self.scorer.dump()}

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        tokenizer = Tokenizer.restore(tree["tokenizer"])
        kind: type[Scorer] = resolve_name(f"{__package__}.{_SCORERS[tree['scorer']['kind']]}")
        scorer, training = kind.restore(tree["scorer"], tokenizer), tree["training"]
        threshold = None if tree["threshold"] is None else float(tree["threshold"])
        return cls(tree["labels"], scorer, tokenizer=tokenizer, training=training, threshold=threshold)


def _room(labels: int, k: int) -> tuple[Held[Scores], Ints, Doubles]:
    """For one text's probabilities, and the columns and values of the best."""
    return scores_room(1, labels), np.empty((1, k), np.int32), np.empty((1, k))


def _collected(made: Iterator[Classification], count: int, containers: int) -> list[Classification]:
    """`list(made)`, for `count` results that each hold so many lists and tuples.

    The garbage collector runs when containers grow in number, and its full passes would add half to a large
    batch's time. It skips plain tuples, so some are made first, and dropped as the results take their place.
    """
    placeholders, step = list(zip(repeat(None, count * containers), strict=True)), 1 + 300 // containers
    results: list[Classification] = []
    while placeholders:
        del placeholders[-step * containers :]
        results += islice(made, step)
    return results


def _best(probabilities: Doubles, k: int) -> tuple[Ints, Doubles]:
    """The `k` largest of each row, best first, and their columns. Ties go to the earlier column."""
    if k > FEW_LABELS:
        order = np.argsort(-probabilities, axis=1, kind="stable")[:, :k]
        return order, np.take_along_axis(probabilities, order, axis=1)
    columns, values = np.empty((len(probabilities), k), np.int32), np.empty((len(probabilities), k))
    find_best(probabilities, columns, values)
    return columns, values


def _check_k(k: int) -> None:
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.", param="k")
