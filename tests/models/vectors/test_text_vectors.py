"""Text vectors against their definition."""

import math
from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordwell
from wordwell.models import parallel
from wordwell.models.arrays import lengths, unit
from wordwell.models.storage.rows import ProductRows, QuantisedRows
from wordwell.models.text.ngrams import NgramScheme
from wordwell.models.text.spans import Spans
from wordwell.models.text.strings import StringTable
from wordwell.models.text.vocabulary import Vocabulary
from wordwell.models.vectors.pooling import DistilledSum, PlainSum, Sif
from wordwell.models.vectors.subwords import ListedSubwords
from wordwell.models.vectors.texts import embedding, summing

WORDS = ["rain", "storm", "bank", "loan", "서울"]


def stored(rows, kind):
    if kind != "product":
        return rows if kind == 32 else QuantisedRows.encode(rows, kind)
    draw, parts = np.random.default_rng(1), -(-rows.shape[1] // 3)
    centroids = draw.standard_normal((parts, 256, 3), np.float32)
    return ProductRows(
        draw.integers(0, 256, (len(rows), parts), np.uint8), centroids, rows[:, 0], rows.shape[1]
    )


@cache
def model_of(kind, pooling, phrases=None):
    rows, own, parts = np.random.default_rng(0).standard_normal((3, 5, 19), np.float32)
    ngrams, axes = StringTable.build(["<ra", "ain", "orm", "ban", "서울에"]), np.linalg.qr(own.T)[0].T
    poolings = {
        "sif": Sif(axes[0], endings=axes[1:3]),
        "sum": PlainSum(),
        "own": DistilledSum(stored(own, kind)),
    }
    row_of = np.array([4, 3, -1, 1, 0], np.int32)
    return wordwell.WordVectors(
        Vocabulary.build(WORDS, [900, 90, 9, 2, 1]),
        stored(rows, kind),
        tokenizer=wordwell.Tokenizer(phrases=phrases and StringTable.build(phrases)),
        training={},
        subwords=ListedSubwords(NgramScheme((3, 4)), ngrams, row_of, stored(parts, kind), rows[0], 2),
        pooling=poolings[pooling],
    )


def plain_vector(model, token):
    pooling, subwords = model.lexicon.pooling, model.subwords
    if token in WORDS:
        return (model.rows if pooling.rows is None else pooling.rows)[WORDS.index(token)]
    rows = [
        subwords.row_of[subwords.table.find(ngram)]
        for ngram in subwords.scheme(token)
        if ngram in subwords.table
    ]
    rows = [row for row in rows if row >= 0]
    return subwords.centre + subwords.radius * unit(subwords.rows[rows].sum(axis=0)) if rows else None


def plain_embedding(model, text):
    """The text's vector, tokens and coverage."""
    pooling, counts, total, covered = (
        model.lexicon.pooling,
        Counter(model.tokenize(text)),
        np.zeros(model.dim),
        0,
    )
    for token, count in counts.items():
        if (vector := plain_vector(model, token)) is None:
            continue
        if isinstance(pooling, Sif):
            share = model.vocabulary.probabilities(np.array(model.words.find(token)))
            vector = unit(vector) * pooling.a / (pooling.a + share)
        total += vector * (1 + math.log(count) if pooling.damps_repeats else count)
        covered += count
    return pooling.finish(total), counts.total(), covered / max(1, counts.total())


def check(model, texts):
    found, expected = model.embed(texts), [plain_embedding(model, text) for text in texts]
    np.testing.assert_allclose(
        found.vectors, np.reshape([one[0] for one in expected], (-1, model.dim)), atol=2e-6
    )
    for text, *row in zip(texts, *found, strict=True):
        np.testing.assert_equal([part[0] for part in model.embed(text)], row)
    assert list(zip(found.tokens, found.coverage, strict=True)) == [one[1:] for one in expected]


PARTS = [
    *WORDS,
    "Rainy",
    "서울에서",
    "banks",
    "rain" * 5,
    "rain" * 5 + "s",
    "中",
    "é",
    "😀",
    *" " * 9,
    *",'\n\0",
]
TEXTS = st.lists(st.lists(st.sampled_from(PARTS), max_size=20).map("".join), max_size=4)


@pytest.mark.parametrize("pooling", ["sif", "sum", "own"])
@pytest.mark.parametrize("kind", [32, 8, 4, "product"])
@settings(max_examples=10)
@given(TEXTS)
def test_a_text_vector_is_the_weighted_sum_of_its_tokens(tier, kind, pooling, texts):
    check(model_of(kind, pooling), texts)


def test_phrases_are_joined_first(tier):
    check(model_of(32, "sif", ("rain storm",)), ["Rain storm, storm rain", "", "bank"])


@pytest.mark.parametrize("pooling", ["sif", "own"])
def test_a_word_that_a_long_text_has_pushed_out_is_built_again(tier, monkeypatch, pooling):
    monkeypatch.setattr(summing, "BUILT_CELLS", 1)
    for module in (embedding, summing):
        monkeypatch.setattr(module._rooms, "_usual", 0)
    many = " ".join(f"{stem}{at}" for at in range(40) for stem in ("rain", "orm", "x"))
    check(model_of.__wrapped__(4, pooling), ["banks", many + " bank" * 100, "loan banks", "orm3 rain39 " * 9])


def test_a_vector_is_the_same_in_any_batch_on_any_thread(monkeypatch):
    draw, model = np.random.default_rng(0), model_of(4, "sif")
    texts = [" ".join(draw.choice(PARTS, draw.integers(60))) for _ in range(1500)]
    alone = [model.embed(text) for text in texts[::50]]  # Interpreted, unless an earlier test compiled.
    pool = parallel.ThreadPoolExecutor(4)
    for threads in (1, 5):
        monkeypatch.setattr(parallel, "_helpers", lambda _, threads=threads: (threads, pool))
        found = model.embed(texts)
        np.testing.assert_array_equal(found.vectors[::50], [one.vectors[0] for one in alone])
        assert found.coverage[::50] == [one.coverage[0] for one in alone]
    pool.shutdown()


@pytest.fixture(scope="module")
def distilled():
    return model_of(4, "own")


def test_a_distilled_text_adds_rows_of_its_own_and_damps_repeats(tier, distilled):
    own, built = distilled.lexicon.pooling.rows, distilled.subwords.vectors(Spans.of(["rainy"]))[0]
    found = distilled.embed(["Rain, rain, rainy RAIN; bank rainy zzz", "rain"])
    total = own[0] * (1 + math.log(3)) + built * (1 + math.log(2)) + own[2]
    np.testing.assert_allclose(found.vectors, [unit(total), unit(own[0])], atol=1e-6)
    assert found.tokens == [7, 1] and found.coverage == [6 / 7, 1]


def test_a_phrase_is_made_of_word_vectors(tier, distilled):
    total = lengths(distilled.lexicon.pooling.rows[[1, 2]]) @ unit(distilled.rows[[1, 2]])
    np.testing.assert_allclose(distilled["storm bank"], unit(total), atol=1e-6)


def test_a_classifier_explains_its_score_on_distilled_vectors(distilled):
    texts = ["rain storm", "storm storm", "rain", "bank loan", "loan", "bank bank"]
    model = wordwell.train_classifier(texts, ["sky"] * 3 + ["money"] * 3, vectors=distilled)
    text, mix, part = "rain rain rain bank rainy rainy", np.array([1.0, -1]), model.scorer.vectors
    assert sum(part.explain(text, mix).values()) == pytest.approx(part.scores([text])[0] @ mix, abs=1e-5)
