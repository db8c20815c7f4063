"""One text alone, and a batch on several threads, get the answers of a plain batch."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordwell
from tests.classification import probabilities
from tests.models.storage.forgery import FIXTURES
from wordwell.models import parallel
from wordwell.models.classify.classifier import Classifier
from wordwell.models.classify.rooms import linear_rooms

PARTS = ["the", "rain", "My", "balance", "is", "don't", "비가", "qzx", "😀", "中", "</s>", *" " * 6, *",!\n"]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=12).map("".join)


@pytest.fixture(scope="module")
def models():
    svm, bayes, fasttext = (
        wordwell.load(FIXTURES / name) for name in ("linear", "naive-bayes", "fasttext-classifier")
    )
    changed = [
        (svm, {"vectors": None, "positive_damping": 0.3}),
        (svm, {"vectors": None, "multi_label": True}),
        (bayes, {}),
        *(
            (fasttext, {"loss": loss, "word_ngrams": size})
            for loss, size in (("softmax", 3), ("hs", 1), ("ova", 2))
        ),
    ]
    return [
        Classifier(model.labels, replace(model.scorer, **changes), tokenizer=model.tokenizer, training={})
        for model, changes in changed
    ]


def check(model, text):
    (alone,), (_, batched) = (model.classify(texts, min_confidence=0.3) for texts in ([text], ["", text]))
    assert alone._replace(predictions=None) == batched._replace(predictions=None)
    assert dict(alone.predictions) == pytest.approx(dict(batched.predictions), abs=1e-12)


@settings(max_examples=20)
@given(TEXTS)
def test_one_text_is_answered_as_in_a_batch(tier, models, text):
    for model in models:
        check(model, text)


@pytest.mark.parametrize("part", ["a ", "😀", "abcdefgh"])
def test_a_text_fits_the_room_that_it_asks_for(tier, models, monkeypatch, part):
    for rooms in (linear_rooms, *(model.scorer._rooms for model in models[3:])):
        monkeypatch.setattr(rooms, "_usual", 0)
    for model in models:
        check(model, part * 100)


def test_models_with_labels_of_other_widths_share_a_process(tier):
    """Up to 256 labels are stored as bytes."""
    for count in (2, 257, 3):
        words, labels = [f"word{n}" for n in range(count)], [f"label{n}" for n in range(count)]
        model = wordwell.train_classifier(words, labels, algorithm="naive-bayes")
        for size in (1, 2):
            assert [found.label for found in model.classify(words[-size:])] == labels[-size:]


def test_threads_change_no_answer(models, monkeypatch):
    draw = np.random.default_rng(0)
    texts = [" ".join(draw.choice(PARTS, 12)) for _ in range(1500)]
    found = []
    with parallel.ThreadPoolExecutor(3) as pool:
        for threads in (1, 4):
            monkeypatch.setattr(parallel, "_helpers", lambda _, threads=threads: (threads, pool))
            found.append(probabilities(models[0], texts))
    np.testing.assert_allclose(*found, atol=1e-12)
