"""Which unknown words get a vector, and what the answer says about them."""

import pickle
import random
import string

import numpy as np
import pytest

import wordwell
from tests.trainers.spelt import with_subwords
from wordwell.models.arrays import unit
from wordwell.models.errors import UnknownWordError
from wordwell.models.text.spans import Spans

SYLLABLES = [each for each in map(chr, range(0xAC00, 0xD7A4)) if len(each.encode("euc-kr")) == 2]


@pytest.fixture(scope="module")
def en():
    return wordwell.load("en")


@pytest.fixture(scope="module")
def ko():
    return wordwell.load("ko")


def drawn(letters, shortest=7, longest=12):
    rng = random.Random(0)
    return ["".join(rng.choices(letters, k=rng.randint(shortest, longest))) for _ in range(200)]


def share_unknown(model, words):
    return np.mean([model.lookup(word).source == "unknown" for word in words])


@pytest.mark.parametrize("letters", [string.ascii_lowercase, "qwertyuiop", "asdfghjkl", "zxcvbnm"])
def test_random_letters_are_unknown(en, letters):
    assert share_unknown(en, drawn(letters)) > 0.85


def test_random_syllables_are_unknown(ko):
    assert share_unknown(ko, drawn(SYLLABLES, 3, 6)) > 0.9


def test_a_small_model_tells_gibberish_from_words_that_it_lacks(en):
    small = with_subwords(en.words[:1500], en.rows[:1500])
    assert share_unknown(small, drawn(string.ascii_lowercase)) > 0.85
    assert share_unknown(small, [word for word in en.words[1500:2000] if len(word) > 4]) < 0.05


@pytest.mark.parametrize(
    "word", ["unfriendable", "abernethy", "cuuuuute", "hahahahahaha", "tldr", "20150", "typewrote"]
)
def test_an_unseen_word_keeps_the_vector_of_its_ngrams(en, word):
    found = en.lookup(word)
    assert (found.source, found.read_as, found.unknown_words) == ("subwords", None, ())
    assert np.array_equal(found.vector, en.subwords.vectors(Spans.of([word]))[0])


def test_two_syllables_need_more_than_each_syllable(ko):
    assert [ko.lookup(word).source for word in ("베개", "낮잠", "셀카")] == ["unknown"] * 3
    assert [ko.lookup(word).source for word in ("깼어", "핥는", "광경", "버텨냈어요")] == ["subwords"] * 4


def test_a_spoken_ending_is_an_ending(ko):
    assert [ko.lookup(word).source for word in ("깼죠", "줍네", "뛰죠")] == ["subwords"] * 3


def test_a_word_names_the_one_it_was_taken_for(en, ko):
    assert [en.lookup(word).read_as for word in ("Recieve", "receive", "Receive")] == ["receive", None, None]
    assert ko.lookup("대학교에서부터").read_as == "대학교에서"
    assert en.lookup("recieve", subwords=False).read_as is None


def test_a_table_of_tagged_keys_judges_plain_words(en, tmp_path):
    lines = [
        f"{word}_NOUN {' '.join(map(str, row))}"
        for word, row in zip(en.words[:3000], en.rows[:3000], strict=True)
    ]
    (tmp_path / "tagged.txt").write_text("\n".join(lines), "utf-8")
    table = wordwell.import_model(tmp_path / "tagged.txt")
    assert table.lookup("recieve").read_as == "receive_NOUN"
    assert share_unknown(table, drawn(string.ascii_lowercase)) > 0.85
    assert share_unknown(table, [word for word in en.words[3000:3500] if len(word) > 4]) < 0.05


def test_a_phrase_is_read_word_by_word(en):
    found = en.lookup("Recieve the mesage")
    assert (found.source, found.read_as) == ("phrase", "receive the message")
    assert found.vector @ en.vector("receive the message") > 0.7
    plain = with_subwords(en.words[:3000], en.rows[:3000])
    np.testing.assert_allclose(plain.vector("Recieve it"), plain.embed("Recieve it").vectors[0], atol=1e-6)
    assert en.lookup("receive the message").read_as is None


def test_the_words_at_fault_are_named_with_the_cause(en):
    assert en.lookup("asdfghjkl or ᚠᚢᚦ or asdfghjkl").unknown_words == ("asdfghjkl", "ᚠᚢᚦ")
    assert en.lookup("?!").unknown_words == ("?!",)
    with pytest.raises(UnknownWordError, match=r"^'Asdfghjkl' is not .* spelt too unlike"):
        en.vector("Asdfghjkl")
    with pytest.raises(
        UnknownWordError, match=r"^'asdfghjkl', in 'send asdfghjkl', is not .* spelt too unlike"
    ):
        en.neighbors("send asdfghjkl")
    with pytest.raises(UnknownWordError, match=r"^'ᚠᚢᚦ', in 'a ᚠᚢᚦ', is not .* cannot be built"):
        en.vector("a ᚠᚢᚦ")
    with pytest.raises(UnknownWordError, match=r"^'recieve', in 'recieve it', is not .* switched off"):
        en.vector("recieve it", subwords=False)


def test_a_text_still_uses_every_ngram(en):
    marked, word = en.lexicon.pooling.subwords, Spans.of(["asdfghjkl"])
    marked.mark(word, built := marked.ngrams.vectors(word))
    np.testing.assert_allclose(
        en.embed("asdfghjkl").vectors, en.lexicon.pooling.finish(unit(built)), atol=1e-5
    )


def test_a_lookup_unpacks_into_four_and_keeps_its_other_fields(en):
    found = pickle.loads(pickle.dumps(en.lookup("recieve", normalize=True)))
    word, vector, source, _ = found
    assert (word, source, found.read_as) == ("recieve", "subwords", "receive")
    assert np.linalg.norm(vector) == pytest.approx(1) and "read_as='receive'" in repr(found)
