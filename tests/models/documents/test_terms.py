"""Which spellings share a term, and which word a misspelt one stands for."""

import random
from functools import cache

import numpy as np
import pytest

from wordwell.models.documents.spellings import LONG_WORD, Spellings
from wordwell.models.documents.terms import read_lines, read_terms
from wordwell.models.kernels.documents.keywords import CODE, COMPACT_CODE, STEM
from wordwell.models.ragged import starts_of
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.models.text.unicode import code_points

pytestmark = pytest.mark.usefixtures("tier")


def keys(text, *kinds):
    terms = read_terms(Tokenizer(), text).terms
    return set(terms.keys[np.isin(terms.kinds, kinds) if kinds else slice(None)].tolist())


def test_the_forms_of_a_word_share_a_stem():
    families = [
        "ship ships shipped shipping",
        "copy copies copied",
        "user users user's",
        "pass passes",
        "cat cats",
    ]
    stems = [keys(family, STEM) for family in [*families, "refund Refunds refundable", "доставка доставки"]]

    assert [len(own) for own in stems] == [1] * 7
    assert len(set().union(*stems)) == 7


def test_a_korean_word_shares_its_first_terms_with_its_inflections():
    assert keys("배송") == keys("배송이") & keys("배송은")
    assert keys("책을") & keys("책이") == keys("책")
    assert keys("iPhone은") == keys("iphone") | keys("은")


def test_a_code_is_one_term_however_it_is_written():
    def codes(text):
        return keys(text, CODE, COMPACT_CODE)

    assert len(codes("ERR-4012 err4012 (Err_4012). 오류:ERR-4012가 ＥＲＲ－４０１２")) == 1
    assert len(codes("ERR-4012 ERR-4013 1.2.3 12.3 max_retries")) == 5
    assert codes("well-known words, and/or 4012.") == set()


def test_each_text_of_a_batch_has_the_terms_that_it_has_alone():
    rng = random.Random(0)
    texts = [
        "".join(rng.choices("aes1_-.' \t\xa0\u2028\x85가나猫が😀ÉΣİ\u0301\0", k=rng.randrange(30)))
        for _ in range(100)
    ]
    terms = read_lines(Tokenizer(), "".join(text + "\n" for text in texts)).terms

    assert [set(own.tolist()) for own in np.split(terms.keys, terms.starts[1:-1])] == list(map(keys, texts))


@cache
def edits(a, b):
    if not a or not b:
        return len(a + b)
    ways = [edits(a[1:], b) + 1, edits(a, b[1:]) + 1, edits(a[1:], b[1:]) + (a[0] != b[0])]
    return min(ways + [edits(a[2:], b[2:]) + 1] * (len(a) > 1 and a[:2] == b[1::-1]))


def test_the_nearest_spelling_is_that_of_a_plain_search():
    rng = random.Random(0)
    drawn = ["".join(rng.choices("abя", k=rng.randint(4, 9))) for _ in range(160)]
    words = sorted(set(drawn[:120]))
    counts = dict(zip(words, rng.sample(range(1, 500), len(words)), strict=True))
    starts = starts_of(np.array(list(map(len, words))))
    spellings = Spellings.build(
        code_points("".join(words)).astype(np.uint16), starts, np.int32([*counts.values()])
    )

    def nearest(word):
        ranked = sorted((edits(word, w), -counts[w], w) for w in words if counts[w] >= 50 and w != word)
        alike = [w for far, _, w in ranked if far <= 1 + (len(word) >= LONG_WORD) and w[0] == word[0]]
        return [*alike, *(w for far, _, w in ranked if far == 1 and len(word) > 4), None][0]

    expected = list(map(nearest, drawn[100:]))
    assert [spellings.nearest(word, 50, any_start=True) for word in drawn[100:]] == expected
    assert 5 < expected.count(None) < 50
