"""Training a text classifier from a file, a folder or texts in memory."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import partial
from typing import Any, ParamSpec, Protocol

from numpy.typing import NDArray

from wordwell.models.catalog import STARTERS, load_as, starter_for
from wordwell.models.classify.classifier import Classifier
from wordwell.models.classify.linear import LinearScorer
from wordwell.models.errors import InputError, TrainingError
from wordwell.models.machine import cpu_count
from wordwell.models.model import StrPath
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.models.vectors.lexicon import Lexicon
from wordwell.models.vectors.texts.text_copy import text_copy
from wordwell.models.vectors.vectors import WordVectors
from wordwell.settings import with_keywords
from wordwell.trainers.classify.calibration import THRESHOLDS, Answers, multi_label_threshold
from wordwell.trainers.classify.examples import MAX_LABELS, Examples
from wordwell.trainers.classify.settings import ClassifierSettings, ExampleSettings
from wordwell.trainers.inputs.labelled import Labelled, Layout, read_labelled, some_of
from wordwell.trainers.progress import log

RECORDED = ("algorithm", "alpha", "cost", "class_weights", "target_precision", "seed")
NEED_EXAMPLES = (*RECORDED[:-1], "text_column", "label_column", "label_separator")
Keywords = ParamSpec("Keywords")
Data = StrPath | Iterable[Any]


class OnExamples(Protocol[Keywords]):
    def __call__(
        self,
        data: Data | None = None,
        labels: Data | None = None,
        *_: Keywords.args,
        **keywords: Keywords.kwargs,
    ) -> Classifier: ...


def _on_examples(settings: Callable[Keywords, Any]) -> Callable[[Callable[..., Any]], OnExamples[Keywords]]:
    return partial(with_keywords, settings)


@_on_examples(ClassifierSettings)
def train_classifier(
    data: Data | None = None, labels: Data | None = None, *, settings: ClassifierSettings
) -> Classifier:
    """Train on a labelled file, folder or data frame, on texts and their `labels`, or on (text, label) pairs.

    With `labels` alone, the model goes by their names: give a file, a list, or a dict of their descriptions.
    A list of labels for a text makes the model multi-label. `cost` is the SVM's C, chosen on held-out texts
    unless given; `alpha` is the smoothing of Naive Bayes, 1 unless given.
    """
    if data is None:
        return _from_names(labels, settings)
    lexicon = lexicon_of(settings)  # Before the wait for the data.
    return fit_classifier(read_labelled(data, layout_of(settings), labels), settings, lexicon)


def tokenizer_of(settings: ExampleSettings) -> Tokenizer:
    given = settings.tokenizer
    return given if isinstance(given, Tokenizer) else Tokenizer(given, settings.keep_case)


def lexicon_of(settings: ExampleSettings) -> Lexicon | None:
    return None if settings.vectors is None else text_copy(load_as(WordVectors, settings.vectors).lexicon)


def layout_of(settings: ExampleSettings) -> Layout:
    columns = settings.text_column, settings.label_column
    return Layout(*columns, settings.label_separator, settings.sheet, settings.encoding)


def fit_classifier(labelled: Labelled, settings: ClassifierSettings, lexicon: Lexicon | None) -> Classifier:
    tokenizer = tokenizer_of(settings)
    examples = Examples.arrange(labelled, tokenizer, settings.seed)
    log.info("Training on %s texts with %s labels.", f"{len(examples.texts):,}", f"{len(examples.names):,}")
    scorer, held_out, chosen = _fit(examples, tokenizer, settings, lexicon)
    answers = Answers.judge(held_out, examples.truth, examples.multi_label)
    if settings.target_precision is not None:
        threshold: float | None = _precise_threshold(answers, settings.target_precision)
    else:
        threshold = multi_label_threshold(held_out, examples.truth) if examples.multi_label else None
    recorded = {name: getattr(settings, name) for name in RECORDED} | chosen
    training = {
        "method": settings.algorithm,
        "settings": {name: value for name, value in recorded.items() if value is not None},
        "data": {
            "texts": len(examples.texts),
            "left_out": labelled.left_out,
            "label_separator": settings.label_separator,
            "label_columns": settings.label_column,
        },
        "held_out": _held_out(answers, threshold),
    }
    return Classifier(examples.names, scorer, tokenizer=tokenizer, training=training, threshold=threshold)


def _from_names(labels: Data | None, settings: ClassifierSettings) -> Classifier:
    from wordwell.trainers.classify.label_names import fit_names, merged, spoken
    from wordwell.trainers.inputs.described import read_described

    if labels is None:
        raise InputError(
            "Give labelled texts to train on, or only the names of the labels with `labels`.", param="data"
        )
    for entry in fields(settings):
        if entry.name in NEED_EXAMPLES and getattr(settings, entry.name) != entry.default:
            raise InputError(
                f"`{entry.name}` needs labelled texts, and `labels` gives only names.", param=entry.name
            )
    described = dict(sorted(merged(read_described(labels, settings.encoding, settings.sheet)).items()))
    if not 2 <= len(described) <= MAX_LABELS:
        raise InputError(
            f"A classifier needs from 2 to {MAX_LABELS:,} labels, one a line, and `labels` has {len(described):,}.",
            param="labels",
        )
    texts = [" ".join([spoken(label), *descriptions]) for label, descriptions in described.items()]
    lexicon, tokenizer = lexicon_of(settings) or _starter_lexicon(texts), tokenizer_of(settings)
    scorer = fit_names(described, tokenizer, lexicon)
    log.info("Read %s labels: %s.", f"{len(described):,}", some_of([repr(name[:40]) for name in described]))
    log.warning("This model has seen no examples, so its probabilities are not calibrated.")
    facts = {"texts": 0, "described_labels": sum(map(bool, described.values()))}
    training = {
        "method": "label-names",
        "settings": {},
        "data": facts,
        "calibrated": False,
        "held_out": {"texts": 0, "thresholds": []},
    }
    return Classifier(list(described), scorer, tokenizer=tokenizer, training=training)


def _starter_lexicon(texts: list[str]) -> Lexicon:
    if (starter := starter_for(texts)) is None:
        raise InputError(
            "The labels are not plainly English or Korean words. Give each a description after a tab, or name "
            "word vectors for their language with `vectors`.",
            param="vectors",
        )
    log.info("Using the starter vectors %r, for the labels' language. Choose others with `vectors`.", starter)
    return text_copy(load_as(WordVectors, STARTERS / starter).lexicon)


def _fit(
    examples: Examples, tokenizer: Tokenizer, settings: ClassifierSettings, lexicon: Lexicon | None
) -> tuple[LinearScorer, NDArray[Any], dict[str, Any]]:
    """The scorer, the probabilities of the held-out texts, and the settings that were chosen.

    Each algorithm is imported only when chosen: Naive Bayes needs no compiler.
    """
    weights = examples.class_weights(settings.class_weights)
    if settings.algorithm == "linear":
        from wordwell.trainers.classify.linear import fit_linear

        cost, seed, threads = settings.cost, settings.seed, settings.threads or cpu_count()
        scorer, held_out, chosen = fit_linear(
            examples, tokenizer, weights, cost=cost, lexicon=lexicon, seed=seed, threads=threads
        )
    else:
        from wordwell.trainers.classify.naive_bayes import fit_naive_bayes

        alpha = 1.0 if settings.alpha is None else settings.alpha
        scorer, held_out = fit_naive_bayes(examples, tokenizer, weights, alpha)
        chosen = {"alpha": alpha}
    return scorer, held_out, chosen


def _precise_threshold(answers: Answers, precision: float) -> float:
    threshold = answers.threshold_for(precision)
    if threshold is None:
        raise TrainingError(
            f"No threshold reaches a precision of {precision:g} on the {answers.best.size:,} held-out texts. "
            "Lower `target_precision`, or add examples."
        )
    return threshold


def _held_out(answers: Answers, threshold: float | None) -> dict[str, Any]:
    thresholds = sorted({*THRESHOLDS, threshold or 0.0}) if answers.best.size else []
    return {"texts": answers.best.size, "thresholds": list(map(answers.at, thresholds))}
