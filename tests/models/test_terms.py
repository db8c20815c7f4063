from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordwell.models.terms import batches, distinct, piece_keys, scan, split_texts, term_keys
from wordwell.models.tokenizer import Tokenizer

TEXTS = st.lists(st.text("abAé한글ㅋ1'’.,!?-+#_\"() \n\u00a0\u0301\ufeff😀\0", max_size=25), max_size=5)


def plain_pieces(chunk):
    padded = f" {chunk} "
    grams = [padded[at : at + n] for at in range(len(padded)) for n in range(1, 6) if at + n <= len(padded)]
    return [gram for gram in grams if 5 <= sum(3 if ord(c) < 0x2E80 else 5 for c in gram) <= 15]


def plain_key(piece):
    key = 0
    for character in piece:
        key = (key + ord(character)) * 0xD6E8FEB86659FD93 % 2**64
    return key


@given(TEXTS, st.sampled_from(["words", "whitespace"]))
def test_words_found_by_chunk_are_the_tokenizers(texts, kind):
    tokenizer = Tokenizer(kind)
    _, words = split_texts(texts, tokenizer)
    found = [[words.strings[i] for i in ids] for ids in np.split(words.ids, words.starts[1:])[:-1]]
    assert found == list(map(tokenizer, texts))


@given(TEXTS)
def test_pieces_are_the_ngrams_of_each_chunk(texts):
    chunks = " ".join(texts).split()
    keys, starts = piece_keys(chunks)
    found = [own.tolist() for own in np.split(keys, starts[1:])[:-1]]
    assert found == [list(map(plain_key, plain_pieces(chunk))) for chunk in chunks]


def test_pairs_are_counted_and_never_cross_texts():
    found = scan(*split_texts(["a b, a b", "", "c"], Tokenizer()), rich=True)
    first = dict(
        zip(found.keys[found.terms.items[: found.terms.starts[1]]], found.terms.values, strict=False)
    )
    expected = Counter({"a": 2, "b": 2, "a b": 2, "b a": 1})
    assert [first[key] for key in term_keys(list(expected))] == list(expected.values())
    assert term_keys(["b c"])[0] not in found.keys


def test_keys_stay_as_saved_models_hold_them():
    assert term_keys(["rain", "비가 온다"]).tolist() == [11387288252712619682, 11224526916329743068]


@given(st.lists(st.integers(0, 5) | st.integers(0, 2**64 - 1)))
def test_distinct_keys_give_back_the_originals(values):
    keys, inverse = distinct(np.array(values, np.uint64))
    assert keys[inverse].tolist() == values


@pytest.mark.parametrize("limit", [1, 7, 1000])
def test_batches_cover_every_text_once(limit):
    texts = ["abc", "", "x" * 50, "de", "f"]
    runs = [texts[run] for run in batches(texts, limit)]
    assert [text for run in runs for text in run] == texts
    assert all(len(run) == 1 or len("".join(run)) <= limit for run in runs)
