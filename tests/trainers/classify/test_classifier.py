import gc
import logging
import random
import subprocess
import sys
import unicodedata
from dataclasses import replace

import numpy as np
import pytest

import wordwell
from tests.classification import LECTURE, TOPICS, accuracy, planted, probabilities
from wordwell.models.classify.classifier import Classifier
from wordwell.models.classify.linear import SvmScorer
from wordwell.models.errors import InputError, TrainingError
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.trainers.classify import examples, term_counts
from wordwell.trainers.classify.calibration import calibration_error
from wordwell.trainers.classify.examples import Examples
from wordwell.trainers.evaluate.classifier_scores import score_classifier
from wordwell.trainers.inputs.labelled import Layout, from_memory, read_labelled

ALGORITHMS = ["linear", "naive-bayes"]
TESTS = planted(300, seed=1)
TEXTS = [text for text, _ in TESTS]


@pytest.fixture(scope="module", params=ALGORITHMS)
def model(request):
    return wordwell.train_classifier(planted(400, noise=0.2), algorithm=request.param)


def manifest(model, folder):
    model.save(folder)
    return (folder / "model.json").read_bytes()


def test_finds_the_planted_answer_and_its_words(model):
    assert accuracy(model, TESTS) > 0.97
    for label, terms in model.top_terms(3).items():
        assert all(set(term.split()) & set(TOPICS[label]) for term, _ in terms)


def test_a_saved_model_answers_the_same_without_numba_or_trainers(model, tmp_path):
    model.save(tmp_path)
    assert wordwell.load(tmp_path).classify(TEXTS, explain=True) == model.classify(TEXTS, explain=True)
    script = "import sys, wordwell; wordwell.load(sys.argv[1]).classify(['a', 'b']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()
    assert not {"numba", "wordwell.trainers", "faiss"} & set(loaded)


def test_an_answer_does_not_depend_on_its_batch(model):
    texts = ["", *TEXTS[:20], "?!", "rain \ud800", "rain " * 3000, " "]
    alone = np.vstack([probabilities(model, [text]) for text in texts])
    np.testing.assert_allclose(probabilities(model, texts), alone, atol=1e-5)
    np.testing.assert_allclose(alone.sum(axis=1), 1, atol=1e-6)
    assert [result.label for result in model.classify(["", " "], explain=True)] == [None, None]
    assert model.classify([]) == []


@pytest.mark.parametrize("text", ["", " \n", "xqzt vwkjh", "Привет мир", "퀡퓭"])
def test_empty_or_unknown_text_gets_no_label(model, text):
    (result,) = model.classify(text, explain=True)
    assert (result.label, result.labels, result.coverage) == (None, [], 0)
    assert result.predictions[0].probability < 0.7


def test_coverage_and_min_confidence(model):
    (result,) = model.classify("rain forecast xqzt vwkjh")
    assert (result.label, result.coverage) == ("weather", 0.5)
    best = result.predictions[0].probability
    assert model.classify("rain forecast xqzt vwkjh", min_confidence=best)[0].label == "weather"
    assert model.classify("rain forecast xqzt vwkjh", min_confidence=best + 1e-6)[0].label is None


def test_decomposed_hangul_is_the_same_text(model):
    text = "오늘 점심 메뉴를"
    assert model.classify(unicodedata.normalize("NFD", text)) == model.classify(text)


def test_evidence_adds_up_to_the_decision_and_points_into_the_text(model):
    if isinstance(model.scorer, SvmScorer):
        scorer = replace(model.scorer, positive_damping=0)
        model = Classifier(model.labels, scorer, tokenizer=model.tokenizer, training={})
    text = "Tell me: the RAIN/storm forecast, the 😀 umbrellas !!"
    (result,), logs = model.classify(text, explain=True), np.log(probabilities(model, [text, ""]))
    label, moved = model.labels.index("weather"), logs[0] - logs[1]
    expected = moved[label] - np.delete(moved, label).mean()
    assert sum(word.weight for word in result.evidence) == pytest.approx(expected, abs=1e-3)
    assert result.evidence[0].word in TOPICS["weather"]
    assert all(text[a:b].lower() == word for word, _, spans in result.evidence for a, b in spans)


def test_pruning_fits_the_size_and_keeps_the_answers(tmp_path):
    model = wordwell.train_classifier(planted(400))
    wordwell.compress(model, max_mb=0.024).save(tmp_path)
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 24_000
    assert accuracy(wordwell.load(tmp_path), TESTS) > 0.97
    with pytest.raises(InputError, match="takes at least"):
        wordwell.compress(model, max_mb=0.001)


def test_ngrams_answer_for_words_never_seen():
    results = wordwell.train_classifier(planted(200)).classify(["forecasts", "김치찌개를"])
    assert [(result.label, result.coverage) for result in results] == [("weather", 0), ("음식", 0)]


def test_one_seed_gives_one_model_at_any_thread_count_and_row_order(tmp_path):
    topics = {f"t{n}": [f"w{n}{c}" for c in "abc"] for n in range(20)}
    pairs = planted(300, noise=0.1, topics=topics)
    first = manifest(wordwell.train_classifier(pairs, threads=1), tmp_path / "a")
    by_label = sorted(pairs, key=lambda pair: pair[1])
    assert manifest(wordwell.train_classifier(by_label, threads=3), tmp_path / "b") == first
    assert manifest(wordwell.train_classifier(pairs, seed=2), tmp_path / "c") != first


def test_large_data_is_tuned_on_a_sample_and_fitted_once(monkeypatch):
    monkeypatch.setattr(examples, "MANY_TEXTS", 1000)
    monkeypatch.setattr(term_counts, "BLOCK_CHARACTERS", 10_000)
    model = wordwell.train_classifier(planted(3000, noise=0.1))
    assert accuracy(model, TESTS) > 0.99
    assert 50 <= model.training["held_out"]["texts"] < 90
    assert 0.8 < np.median(probabilities(model, TEXTS).max(axis=1)) < 0.99


def test_many_labels_are_tuned_on_a_few_of_them():
    topics = {f"t{n}": [f"{c}{n}{c}" for c in "abc"] for n in range(260)}
    model = wordwell.train_classifier(planted(2000, topics=topics))
    assert accuracy(model, planted(300, seed=1, topics=topics)) > 0.97
    assert model.training["held_out"]["thresholds"][0]["accuracy"] > 0.95


def test_copies_of_a_text_share_a_fold():
    pairs = planted(60)
    pairs += [(f" {text.upper()}", "weather") for text, _ in pairs]
    arranged = Examples.arrange(from_memory(pairs, None), Tokenizer(), 1)
    seen = {(text.lower().strip(), fold) for text, fold in zip(arranged.texts, arranged.folds, strict=True)}
    assert len(seen) == 60
    assert {fold for _, fold in seen} == set(range(5))


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_are_calibrated(classes):
    topics = dict(list(TOPICS.items())[:classes])
    model = wordwell.train_classifier(planted(1500, noise=0.25, topics=topics))
    texts, labels = zip(*planted(3000, seed=1, noise=0.25, topics=topics), strict=True)
    best, confidence = zip(*(result.predictions[0] for result in model.classify(texts)), strict=True)
    assert calibration_error(np.array(confidence), np.array(best) == np.array(labels)) < 0.05


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_target_precision_is_stored_and_holds_on_new_texts(algorithm, tmp_path):
    def data(seed):  # A third of the texts say nothing of their label.
        vague = [(f"please tell me {seed}x{n}", random.Random(n).choice(list(TOPICS))) for n in range(300)]
        return planted(600, seed) + vague

    wordwell.train_classifier(data(0), algorithm=algorithm, target_precision=0.95).save(tmp_path)
    model, (texts, labels) = wordwell.load(tmp_path), zip(*data(1), strict=True)
    given = [r.label == label for r, label in zip(model.classify(texts), labels, strict=True) if r.label]
    assert np.mean(given) > 0.93
    assert len(given) > 550
    assert all(result.label for result in model.classify(texts, min_confidence=0))


def test_a_precision_out_of_reach_is_an_error():
    with pytest.raises(TrainingError, match="No threshold reaches"):
        wordwell.train_classifier(
            [("same", "a"), ("same", "b"), ("also", "a"), ("also", "b")], target_precision=0.9
        )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("weights", ["balanced", {"banking": 12}])
def test_class_weights_raise_a_rare_class(algorithm, weights):
    pairs = planted(900, noise=0.5)
    pairs = [pair for at, pair in enumerate(pairs) if pair[1] != "banking" or at % 10 == 0]
    rare = [pair for pair in TESTS if pair[1] == "banking"]
    plain, weighed = (
        wordwell.train_classifier(pairs, algorithm=algorithm, class_weights=w) for w in (None, weights)
    )
    assert accuracy(weighed, rare) > accuracy(plain, rare) + 0.2


def test_multi_label_data_gets_every_label_that_applies():
    pairs = planted(400)
    both = [(f"{a} {b}", [x, y]) for (a, x), (b, y) in zip(pairs[:200], pairs[200:], strict=True)]
    model = wordwell.train_classifier([*both, *pairs[:100], ("tell me now", []), ("please", [])])
    results = model.classify(["rain storm and my savings account", "umbrella forecast today", "tell me", ""])
    assert [sorted(result.labels) for result in results] == [["banking", "weather"], ["weather"], [], []]
    assert [result.label for result in results[1:]] == ["weather", None, None]
    with pytest.raises(InputError, match="several"):
        wordwell.train_classifier(both, algorithm="naive-bayes")


def test_a_multi_label_model_stores_a_threshold_that_finds_uncertain_labels(tmp_path):
    rng = random.Random(0)  # Each text is given its topic only a third of the time.
    pairs = [(text, [label] * (rng.random() < 1 / 3)) for text, label in planted(900)]
    wordwell.compress(wordwell.train_classifier(pairs)).save(tmp_path)
    model = wordwell.load(tmp_path)
    assert accuracy(model, TESTS) > 0.8
    assert sum(bool(result.labels) for result in model.classify(TEXTS, min_confidence=0.5)) < 60
    assert wordwell.train_classifier(pairs, target_precision=0.1).threshold < model.threshold
    chosen, model.threshold = model.classify(TEXTS, min_confidence=0.5), None
    assert model.classify(TEXTS) == chosen


def test_goemotions_reaches_its_macro_f1_on_the_defaults(data):
    model = wordwell.train_classifier(data / "classify/goemotions/train.jsonl.xz")
    tests = read_labelled(data / "classify/goemotions/test.jsonl.xz", Layout())
    assert score_classifier(model, tests)["macro_f1"] > 0.46


def test_vectors_carry_a_label_to_unseen_words_and_travel_with_the_model(tmp_path):
    rng, words = np.random.default_rng(0), [word for own in TOPICS.values() for word in own]
    rows = np.repeat(np.eye(3, 8), 6, axis=0) + rng.normal(0, 0.1, (18, 8))
    pairs = [(word, label) for label, own in TOPICS.items() for word in own[:4]]
    wordwell.train_classifier(pairs, vectors=wordwell.WordVectors.from_array(words, rows)).save(tmp_path)
    model = wordwell.load(tmp_path)
    assert accuracy(model, [(word, label) for label, own in TOPICS.items() for word in own[4:]]) == 1
    (result,), logs = model.classify("storm", explain=True), np.log(probabilities(model, ["storm", ""]))
    assert result.evidence[0].weight == pytest.approx((logs[0] - logs[1]) @ [-0.5, 1, -0.5], abs=1e-3)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("pairs", [LECTURE, [*LECTURE, ("speech audio", "ASR")], LECTURE[1:3]])
def test_a_handful_of_texts_and_a_class_of_one_are_learnt(algorithm, pairs):
    assert accuracy(wordwell.train_classifier(pairs, algorithm=algorithm), pairs) == 1


def test_kiwi_morphemes_are_features():
    pytest.importorskip("kiwipiepy")
    model = wordwell.train_classifier(
        [("영화가 재미있었다", "긍정"), ("영화가 지루했다", "부정")], tokenizer="kiwi"
    )
    (result,) = model.classify("재미있네요", explain=True)
    assert (result.label, result.evidence[0].word, result.evidence[0].spans) == ("긍정", "재미있", [(0, 3)])


def test_lookalike_labels_and_rows_left_out_are_reported(caplog):
    with caplog.at_level(logging.WARNING, "wordwell"):
        model = wordwell.train_classifier(["a", "b", "", "c", None], ["Spam", "spam ", "x", float("nan"), 1])
    assert model.labels == ["Spam", "spam "]
    assert "'Spam' (1) and 'spam ' (1)" in caplog.text
    assert "2 with no text (rows 3, 5); 1 with no label (row 4)" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((["a", "b"], ["x", "x"]), {}, "only one class"),
        (([" "], ["x"]), {}, "no usable row"),
        ((["a", "b"], ["x"]), {}, "as many labels"),
        ((["ab", "cd"],), {}, "their labels"),
        ((["?", "!"], ["x", "y"]), {}, "no words"),
        ((map(str, range(2000)), range(2000)), {}, "looks like texts or ids"),
        ((LECTURE,), {"algorithm": "forest"}, "linear or naive-bayes"),
        ((LECTURE,), {"algorithm": "naive-bayes", "alpha": -1}, "`alpha`"),
        ((LECTURE,), {"cost": float("nan")}, "`cost`"),
        ((LECTURE,), {"class_weights": {"cv": 2}}, "no label 'cv'"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        wordwell.train_classifier(*arguments, **options)


def test_clinc150_reaches_the_svms_accuracy(data):
    model = wordwell.train_classifier(data / "classify/clinc150/train.tsv")
    tests = read_labelled(data / "classify/clinc150/test.tsv", Layout())
    assert accuracy(model, [(x, y) for x, (y,) in zip(tests.texts, tests.labels, strict=True)]) > 0.923


def test_options_mean_the_same_for_data_in_memory():
    texts, numbers = ["good film", "bad film", "great fun", "dull plot"], np.array([1, 0, 1, np.nan], "f4")
    assert wordwell.train_classifier(texts, numbers).labels == ["0.0", "1.0"]
    assert wordwell.train_classifier(texts, ["a|b", "b"] * 2, label_separator="|").labels == ["a", "b"]
    model = wordwell.train_classifier(texts, [1, 0, 1, 0], class_weights={1: 3}, vectors="en")
    assert model.training["settings"]["class_weights"] == {"1": 3}
    assert model.describe()["vectors"]["words"] == len(wordwell.load("en"))


def test_a_matrix_of_flags_is_not_taken_for_labels():
    with pytest.raises(InputError, match="a flag for each class"):
        wordwell.train_classifier(["a b", "c d", "e f"], np.eye(3, dtype=int))


def test_classifying_leaves_the_collector_running(monkeypatch):
    model, running = wordwell.load("intents"), []
    score = type(model.scorer).score_share
    monkeypatch.setattr(
        type(model.scorer), "score_share", lambda *a: running.append(gc.isenabled()) or score(*a)
    )
    model.classify(["hello", "goodbye"])
    assert running == [True]
