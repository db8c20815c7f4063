import json

import numpy as np
import pytest

import wordwell
from tests.command import refuse, succeed
from wordwell.trainers.classify import label_names
from wordwell.trainers.inputs.described import read_described

WORDS = ["weather", "rain", "money", "loan", "food", "pizza", "late", "fee"]
ROWS = np.eye(4).repeat(2, axis=0) + np.random.default_rng(0).normal(0, 0.1, (8, 4))
VECTORS = wordwell.WordVectors.from_array(WORDS, ROWS)
DESCRIBED = {"billing": ["charges, refunds"], "배송": []}
FILES = {
    "plain.txt": "billing\tcharges, refunds\n배송\n",
    "windows.txt": "\ufeff billing \tcharges, refunds\r\n\r\n배송\t\r\n",
    "titled.tsv": "Our labels\n\nLabel\tDescription\nbilling\tcharges, refunds\n배송\t\n",
    "quoted.txt": '# By the help desk\n"billing"\t"charges, refunds"\n"배송"\t""\n',
    "bare.csv": 'billing,"charges, refunds"\n배송,\n',
    "reordered.csv": "id;설명;분류\n1;charges, refunds;billing\n2;;배송\n",
    "object.json": json.dumps({"billing": "charges, refunds", "배송": None}),
    "records.jsonl": '{"name": "billing", "description": "charges, refunds"}\n{"name": "배송"}\n',
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_of_file_gives_the_same_labels(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name].encode())
    assert read_described(tmp_path / name) == DESCRIBED


@pytest.mark.parametrize(
    "given",
    [DESCRIBED, {"billing": "charges, refunds", "배송": None}, [("billing", "charges, refunds"), "배송"]],
)
def test_labels_may_be_given_in_memory(given):
    assert read_described(given) == DESCRIBED


def test_a_title_is_passed_over_and_commas_in_place_of_tabs_are_refused(tmp_path):
    (file := tmp_path / "labels.txt").write_text("Our labels\n\na\tone\nb\ttwo\n")
    assert read_described(file) == {"a": ["one"], "b": ["two"]}
    file.write_text("a,one\nb,two\n")
    with pytest.raises(wordwell.InputError, match="no tab"):
        read_described(file)


def test_a_text_gets_the_label_that_it_means_without_sharing_a_word(tmp_path, caplog):
    labels = {"weather": None, "LateFee": None, "money_loan": None, "C7": "food"}
    wordwell.train_classifier(labels=labels, vectors=VECTORS).save(tmp_path)
    assert "not calibrated" in caplog.text
    model = wordwell.load(tmp_path)
    results = model.classify(["rain", "fee", "loan", "pizza", "", "qzx"])
    assert [result.label for result in results] == ["weather", "LateFee", "money_loan", "C7", None, None]
    assert model.describe()["training"]["calibrated"] is False


def test_spelling_decides_where_the_vectors_lack_a_word():
    model = wordwell.train_classifier(labels=["rain xylo", "rain quuz", "food"], vectors=VECTORS)
    results = model.classify(["weather xylos", "weather quuz"])
    assert [result.label for result in results] == ["rain xylo", "rain quuz"]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({}, "Give labelled texts"),
        ({"labels": ["rain", "rain"]}, "from 2 to"),
        ({"labels": [0, 1, 2], "vectors": VECTORS}, "no words that the vectors know"),
        ({"labels": ["погода", "деньги"]}, "not plainly English or Korean"),
        ({"labels": ["rain", "loan"], "target_precision": 0.9}, "needs labelled texts"),
        ({"labels": ["rain", ("", "about money")]}, "has no label"),
    ],
)
def test_what_cannot_make_a_classifier_is_refused(keywords, cause):
    with pytest.raises(wordwell.InputError, match=cause):
        wordwell.train_classifier(**keywords)


def test_the_command_takes_the_starter_of_the_language_and_says_so(tmp_path):
    (labels := tmp_path / "labels.txt").write_text("스포츠\t축구, 야구\n음악\t노래, 가수\n", "utf-8")
    notes = succeed("train", "classifier", "--labels", labels, "--out", tmp_path / "model").stderr
    assert "'ko'" in notes
    assert "not calibrated" in notes
    assert [r.label for r in wordwell.load(tmp_path / "model").classify(["농구 선수", "앨범"])] == [
        "스포츠",
        "음악",
    ]
    assert "not both" in refuse(
        "train", "classifier", labels, "--labels", labels, "--out", tmp_path / "other"
    )


def test_names_score_texts_unless_they_are_numbers():
    weights = label_names.name_weights(VECTORS.lexicon, ["weather", "money"])
    scores = VECTORS.embed(["rain", "loan"]).vectors @ weights[:-1] + weights[-1]
    assert scores.argmax(axis=1).tolist() == [0, 1]
    assert not label_names.name_weights(VECTORS.lexicon, ["0", "1"]).any()


def test_names_that_differ_in_case_are_one_label(caplog):
    given = [("Money", "loan"), ("weather", "rain"), ("money", "fee")]
    model = wordwell.train_classifier(labels=given, vectors=VECTORS)
    clean = wordwell.train_classifier(labels={"Money": ["loan", "fee"], "weather": "rain"}, vectors=VECTORS)

    assert model.labels == ["Money", "weather"] and "'money' as 'Money'" in caplog.text
    assert model.classify(WORDS) == clean.classify(WORDS)


def test_coverage_counts_the_words_that_the_vectors_know():
    model = wordwell.train_classifier(labels=["money", "weather"], vectors=VECTORS)
    found = model.classify(["rain", "loan xqzjkw", "loan pizza rain xqzjkw", "xqzjkw", ""])

    assert [result.coverage for result in found] == [1, 0.5, 0.75, 0, 0]
    assert [bool(result.label) for result in found] == [True, True, True, False, False]
