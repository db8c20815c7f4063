"""Starting from a trained model instead of from noise. `blending.py` then weighs the result against it."""

from dataclasses import replace
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from wordwell.models.arrays import Floats, Ints, lengths
from wordwell.models.catalog import load_as
from wordwell.models.errors import InputError
from wordwell.models.model import StrPath
from wordwell.models.text.aliases import Aliases
from wordwell.models.text.strings import StringTable
from wordwell.models.vectors.vectors import WordVectors
from wordwell.trainers.corpus.corpus import Corpus
from wordwell.trainers.settings import DescentSettings, TextSize, VectorSettings
from wordwell.trainers.vectors.embedding import choose_embedding
from wordwell.trainers.vectors.reading import earlier_counts
from wordwell.trainers.vectors.subwords.stems import share_stems, unstressed

Settings = TypeVar("Settings", bound=VectorSettings)

INHERITED = ("whiten", "stems")
OF_METHOD = ("window", "embedding", "own_weight")
"""The settings taken from any earlier model, and from one of the same method."""
STARTING_LENGTH = 3


def earlier_model(source: WordVectors | StrPath, settings: DescentSettings) -> WordVectors:
    """The model that `start_from` names, if the settings do not contradict it."""
    earlier = load_as(WordVectors, source)
    tokenizer, kind = earlier.tokenizer, earlier.tokenizer.kind
    if tokenizer.pieces:
        raise InputError(
            "The `start_from` model is an imported static model, whose rows are for pieces and not for words, so "
            "training cannot go on from it."
        )
    conflicts = {
        "dim": settings.dim not in (None, earlier.dim) and f"has {earlier.dim} dimensions",
        "tokenizer": settings.tokenizer not in (None, "words", kind) and f"uses {kind}",
        "keep_case": settings.keep_case and not tokenizer.keep_case and "is in lower case",
        "phrases": settings.phrases and not tokenizer.phrases and "has no phrases",
        "max_vocab": (settings.max_vocab or np.inf) <= len(earlier) and f"already has {len(earlier):,} words",
    }
    for option, conflict in conflicts.items():
        if conflict:
            raise InputError(f"The `start_from` model {conflict}, and that stays. Leave out `{option}`.")
    return earlier


def _carried(earlier: WordVectors, settings: VectorSettings) -> dict[str, Any]:
    before = {"stems": False} | dict(earlier.training.get("settings", {}))  # An imported table shares none.
    names = INHERITED + (OF_METHOD if earlier.training.get("method") == settings.method else ())
    return {name: before[name] for name in names if name in before}


def inherited(settings: VectorSettings, earlier: WordVectors | None, corpus: Corpus) -> VectorSettings:
    if earlier is None:
        return settings
    return settings.filled(
        dim=earlier.dim,
        epochs=_for_both_texts(settings, earlier, corpus).epochs,
        **_carried(earlier, settings),
    )


def effort(settings: DescentSettings, earlier: WordVectors, corpus: Corpus) -> float:
    """How many times an occurrence in the new text counts: 1, unless `lr` or `epochs` ask for more or less."""
    usual = _for_both_texts(replace(settings, lr=None, epochs=None), earlier, corpus)
    return settings.lr * settings.epochs / (usual.lr * usual.epochs)


def _for_both_texts(settings: Settings, earlier: WordVectors, corpus: Corpus) -> Settings:
    tokens = corpus.kept_tokens + sum(earlier_counts(earlier).values())
    return settings.scaled(TextSize(tokens, len(corpus.words), korean=False))


def places_of(earlier: WordVectors, words: list[str]) -> Ints:
    """Where the earlier model's words stand in `words`."""
    id_of = {word: number for number, word in enumerate(words)}
    return np.array([id_of[word] for word in earlier.words])


def moved_aliases(earlier: WordVectors, words: list[str]) -> Aliases | None:
    """The earlier model's aliases, for its rows' places in `words`, less any that have become words."""
    if (aliases := earlier.vocabulary.aliases) is None:
        return None
    taken = set(words)
    free = np.array([spelling not in taken for spelling in aliases.spellings], bool)
    return replace(
        aliases,
        spellings=StringTable.build(list(compress(aliases.spellings, free))),
        rows=places_of(earlier, words)[aliases.rows[free]].astype(np.int32),
    )


def trained_layers(earlier: WordVectors, settings: DescentSettings) -> tuple[Floats, Floats] | None:
    """The earlier input and output layers, if they are whole and were trained for the same prediction."""
    layers, before, now = earlier.layers, earlier.training.get("settings", {}), settings.recorded()
    alike = all(
        before.get(name, usual) == now.get(name, usual)
        for name, usual in (("architecture", None), ("loss", "negative"))
    )
    return (layers.input, layers.output[:]) if alike and layers and layers.input is not None else None


def finished_vectors(earlier: WordVectors, settings: DescentSettings) -> Floats:
    """The earlier word vectors, made afresh if the user has asked for another `embedding`, `whiten` or `stems`."""
    carried, counts = _carried(earlier, settings), np.fromiter(earlier_counts(earlier).values(), np.int64)
    changed = {name for name, value in carried.items() if getattr(settings, name) != value}
    if changed & {"embedding", "whiten"} and (layers := trained_layers(earlier, settings)):
        vectors = choose_embedding(*layers, counts, settings)
    elif "stems" in changed:
        vectors = unstressed(earlier)
    else:
        return earlier.rows[:]
    if settings.stems and not earlier.tokenizer.splitter.splits_endings:
        share_stems(vectors, list(earlier.words), counts)
    return vectors


def starting_vectors(earlier: WordVectors) -> Floats:
    """The word vectors at a length that suits the learning rate, which a table from elsewhere may not have."""
    vectors = unstressed(earlier)
    typical = np.average(
        lengths(vectors), weights=earlier.vocabulary.probabilities(np.arange(len(earlier))) ** 0.5
    )
    vectors *= np.float32(STARTING_LENGTH / (typical or 1))
    return vectors
