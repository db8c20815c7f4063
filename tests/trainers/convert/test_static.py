"""Importing the folders of model2vec and sentence-transformers' static models."""

import json
import pickle

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers

import wordwell
from tests.models.formats import static_samples
from tests.models.formats.static_samples import KINDS, TEXTS, tiny_tokenizer, write_static
from tests.models.storage.forgery import change
from wordwell.models.errors import DamagedModelError, InputError
from wordwell.models.storage.saving import save_folder


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("dtype", "mapped"), [("float32", False), ("float16", True), ("int8", True)])
def test_texts_get_the_sum_of_their_pieces(tmp_path, kind, dtype, mapped):
    encode = write_static(tmp_path / "in", kind, dtype, mapped=mapped)
    wordwell.import_model(tmp_path / "in").save(tmp_path / "out")
    vectors = wordwell.load(tmp_path / "out").embed(TEXTS).vectors
    np.testing.assert_allclose(vectors, list(map(encode, TEXTS)), atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("config", [{}, {"max_length": 7}, {"max_length": None}])
def test_texts_get_the_vectors_of_model2vec(tmp_path, kind, config):
    peer = pytest.importorskip("model2vec").StaticModel
    write_static(tmp_path, kind, mapped=True, **config)
    expected = peer.from_pretrained(tmp_path).encode(TEXTS, normalize=True)
    np.testing.assert_allclose(wordwell.import_model(tmp_path).embed(TEXTS).vectors, expected, atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_the_limit_can_be_lifted(tmp_path, kind):
    encode, texts = write_static(tmp_path, kind), ["thinking " * 7400 + "학교 " * 900, *TEXTS]
    found = wordwell.import_model(tmp_path, max_length=0).embed(texts)
    np.testing.assert_allclose(found.vectors, [encode(text, None) for text in texts], atol=1e-4)
    assert found.tokens[0] == len(tiny_tokenizer(kind).encode(texts[0]))


@pytest.mark.parametrize("place", ["", "0_StaticEmbedding"])
def test_the_layouts_of_sentence_transformers(tmp_path, place):
    encode = write_static(tmp_path / place, key="embedding.weight")
    (tmp_path / place / "config.json").rename(tmp_path / "config_sentence_transformers.json")
    model = wordwell.import_model(tmp_path)
    np.testing.assert_allclose(model.embed(TEXTS[0]).vectors[0], encode(TEXTS[0]), atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_neighbours_are_words_as_they_are_typed(tmp_path, kind):
    write_static(tmp_path / "in", kind)
    wordwell.import_model(tmp_path / "in").save(tmp_path / "out")
    model = wordwell.load(tmp_path / "out")
    found = {word for word, _ in model.neighbors("king", 1000)}
    found |= {word for word, _ in model.analogy(["king", "the"], ["queen"], 1000, method="mul")}
    assert {"queen", "학교", "new_york"} <= found
    assert all(word.replace("_", "").isalnum() and "Ġ" not in word for word in found)
    assert "new york" in model
    assert "kingsinging" not in model
    assert model.neighbors("kingsinging")


def test_unknown_pieces_lower_the_coverage(tmp_path):
    write_static(tmp_path)
    model = pickle.loads(pickle.dumps(wordwell.import_model(tmp_path)))
    assert model.embed(["King ꙮ", "ꙮ", "king \ud800"]).coverage == [0.5, 0, 1]
    with pytest.raises(wordwell.UnknownWordError, match=r"^'ꙮ' is not .* cannot spell"):
        model.vector("ꙮ")


def test_training_does_not_go_on_from_pieces(tmp_path):
    write_static(tmp_path)
    with pytest.raises(InputError, match="static model"):
        wordwell.train_word2vec(TEXTS, start_from=wordwell.import_model(tmp_path))


def _tensors(**changes):
    def rewrite(folder):
        tensors = load_file(folder / "model.safetensors")
        save_file(
            {key: edit(tensors["embeddings"]) for key, edit in changes.items()}, folder / "model.safetensors"
        )

    return rewrite


def _file(name, text):
    return lambda folder: (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (_file("config.json", json.dumps({"num_hidden_layers": 6})), "train distill"),
        (
            _file("modules.json", json.dumps([{"type": "sentence_transformers.models.Dense"}])),
            "through Dense",
        ),
        (_file("config.json", "[1"), "config.json in .* is damaged"),
        (_file("config.json", '{"max_length": -1}'), "positive"),
        (_file("tokenizer.json", "{}"), "tokenizer.json in .* is damaged"),
        (_file("model.safetensors", "version https://git-lfs"), "Git LFS"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "holds config.json, model.safetensors"),
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "pickle"),
        (_tensors(layer=np.copy), "train distill"),
        (_tensors(embeddings=np.ravel), "shape"),
        (_tensors(embeddings=lambda rows: rows[:9]), "do not belong together"),
        (_tensors(embeddings=lambda rows: rows * np.nan), "non-finite"),
        (_tensors(embeddings=np.copy, mapping=lambda rows: np.arange(len(rows)) - 1), "mapping"),
    ],
)
def test_a_faulty_folder_is_named(tmp_path, damage, message):
    write_static(tmp_path)
    damage(tmp_path)
    with pytest.raises(InputError, match=message):
        wordwell.import_model(tmp_path)


@pytest.mark.parametrize("kind", KINDS)
def test_compressing_keeps_text_vectors(tmp_path, kind):
    encode = write_static(tmp_path, kind)
    small = wordwell.compress(wordwell.import_model(tmp_path))
    assert small.describe()["storage"] == "8-bit"
    np.testing.assert_allclose(small.embed(TEXTS).vectors, list(map(encode, TEXTS)), atol=0.02)


@pytest.mark.parametrize("kind", KINDS)
def test_dropped_pieces_are_spelt_from_those_that_stay(tmp_path, kind):
    write_static(tmp_path / "in", kind)
    model = wordwell.import_model(tmp_path / "in")
    wordwell.compress(model, max_words=len(model) - 12).save(tmp_path / "out")
    small = wordwell.load(tmp_path / "out")
    dropped = [
        word.replace("_", " ") for word in model.words[: model.search.count()] if word not in small.words
    ]
    assert len(small) <= len(model) - 12
    assert set(small.embed(dropped).coverage) == {1}
    assert np.vecdot(*(each.vectors(small.words, normalize=True) for each in (model, small))).min() > 0.999
    assert not [word for word, _ in small.neighbors("king", 1000) if word.startswith("#")]


def test_compressing_keeps_to_a_size(tmp_path):
    write_static(tmp_path / "in", "bpe")
    wordwell.compress(wordwell.import_model(tmp_path / "in"), max_mb=0.028).save(tmp_path / "out")
    assert 18_000 < sum(file.stat().st_size for file in (tmp_path / "out").iterdir()) <= 28_000


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("tokenizer.pieces.definition", np.frombuffer(b"{}", np.uint8)),
        ("tokenizer.pieces.definition", np.frombuffer(tiny_tokenizer("bpe").to_str().encode(), np.uint8)),
        ("tokenizer.pieces.max_pieces", -1),
        ("tokenizer.kind", "words"),
        ("search.listed", 10**6),
    ],
)
def test_a_stored_tokenizer_is_checked_at_opening(tmp_path, place, value):
    write_static(tmp_path / "in")
    tree = wordwell.import_model(tmp_path / "in").dump()
    change(tree, place, lambda _: value)
    save_folder(tmp_path / "out", tree)
    with pytest.raises(DamagedModelError):
        wordwell.load(tmp_path / "out")


def ranked_tokenizer(*_):
    """As real ones: common words first, then endings, and every letter and syllable last."""
    en, ko = (wordwell.load(name).words[:3000] for name in ("en", "ko"))
    letters = [*"▁abcdefghijklmnopqrstuvwxyz0123456789", *map(chr, range(0xAC00, 0xD7A4))]
    words = dict.fromkeys(f"▁{word}" for pair in zip(en, ko, strict=True) for word in pair)
    pieces = dict.fromkeys(["[UNK]", "ing", "에서도", *words, *letters])
    tokenizer = Tokenizer(models.Unigram([(piece, -5.0) for piece in pieces], unk_id=0))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


def test_gibberish_that_pieces_spell_gets_no_hits_and_no_label(tmp_path, monkeypatch):
    monkeypatch.setattr(static_samples, "tiny_tokenizer", ranked_tokenizer)
    write_static(tmp_path / "in", "unigram")
    vectors = wordwell.import_model(tmp_path / "in")
    collection = wordwell.index(["the king", "a song"], vectors=vectors)
    classifier = wordwell.train_classifier(labels=["king", "music"], vectors=vectors)
    gibberish = ["xqzjkw", "qwk zxcv", "uehe nehslim iiu", "0zw1q", "푀넷숫쾨끊"]
    real = ["watering", "water city xqzjkw", "서울에서도"]

    assert vectors.embed(gibberish).coverage == [1] * len(gibberish)
    assert not any(collection.search_each(gibberish)) and all(collection.search_each(real))
    assert {(found.label, found.coverage) for found in classifier.classify(gibberish)} == {(None, 0)}
    assert [found.label and found.coverage for found in classifier.classify(real)] == [1, 2 / 3, 1]


@pytest.mark.parametrize("kind", KINDS)
def test_labels_are_read_as_words_whatever_their_pieces(tmp_path, kind):
    write_static(tmp_path / "in", kind)
    model = wordwell.train_classifier(labels=["king", "york"], vectors=wordwell.import_model(tmp_path / "in"))
    assert [found.label for found in model.classify(["york", "king"])] == ["york", "king"]
