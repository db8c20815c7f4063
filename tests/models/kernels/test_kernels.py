"""The query kernels against plain Python, interpreted and compiled, and the choice between the two."""

import os
import pickle
import subprocess
import sys
import unicodedata
from string import ascii_lowercase
from typing import NamedTuple
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordwell.models.arrays import top
from wordwell.models.classify.classifier import _best
from wordwell.models.kernels import jit, primitives
from wordwell.models.kernels.labels import exp
from wordwell.models.kernels.letters import list_slips
from wordwell.models.storage.rows import ProductRows, QuantisedRows, RowSums
from wordwell.models.text import strings
from wordwell.models.text.ngrams import HANGUL, NgramScheme
from wordwell.models.text.spans import Spans, byte_array
from wordwell.models.text.spelling import Lookalikes
from wordwell.models.text.strings import StringTable
from wordwell.models.text.vocabulary import Vocabulary

WORDS = st.lists(st.text("ab é한글\n😀\0", max_size=7))


@pytest.mark.parametrize("keyed", [0, 100])
@given(WORDS, WORDS)
def test_a_table_finds_many_words_as_a_dict_would(tier, keyed, held, others):
    positions = {word: at for at, word in enumerate(dict.fromkeys(held))}
    asked = [*held, *others, "\ud800"]
    for table in (StringTable.build(positions), StringTable.pack(Spans.of(list(positions)))):
        with mock.patch.object(strings, "MOST_KEYED", keyed):
            found = table.find_all(Spans.of(asked))
        assert found.tolist() == [positions.get(word, -1) for word in asked]
        assert list(map(table.find, asked)) == [positions.get(word, -1) for word in asked]


def test_a_table_finds_the_words_of_crowded_homes(tier):
    words = [f"{'long' * (at % 20)}{at}" for at in range(4000)]
    found = StringTable.build(words[:3000]).find_all(Spans.of(words))
    assert found.tolist() == [*range(3000), *[-1] * 1000]


def plain_ngrams(word, shortest, longest):
    padded = f"<{word}>"
    spans = [(at, at + n) for at in range(len(padded)) for n in range(shortest, longest + 1)]
    return [padded[a:b] for a, b in spans if b <= len(padded) and (b - a > 1 or 0 < a < len(padded) - 1)]


@given(st.text("aé가힣한글ㅋ😀\ud7a4", min_size=1, max_size=6))
def test_ngrams_follow_the_script(tier, word):
    jamo = "".join(unicodedata.normalize("NFD", c).ljust(3, "\u11a7") if HANGUL.match(c) else c for c in word)
    korean = plain_ngrams(word, 1, 4) + plain_ngrams(jamo, 3, 5)
    expected = korean if HANGUL.search(word) else plain_ngrams(word, 3, 6)
    assert list(NgramScheme((3, 6), (1, 4), (3, 5))(word)) == expected


def plain_slips(word):
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    slips = {a + letter + b[skip:] for a, b in cuts for letter in ascii_lowercase for skip in (0, 1)}
    return slips | {a + b[1:] for a, b in cuts} | {a + b[1:2] + b[:1] + b[2:] for a, b in cuts}


@settings(max_examples=20)
@given(st.text("abz", min_size=2, max_size=7))
def test_slips_are_all_edits_after_the_first_letter(tier, word):
    text, spans = np.empty(4000, np.uint8), np.empty((400, 2), np.int32)
    count, _ = list_slips(StringTable.build([]).arrays, text[:0], byte_array(word.encode()), text, spans)
    assert set(Spans(text, spans[:count]).strings()) | {word} == plain_slips(word) | {word}


@settings(max_examples=30)
@given(st.integers(5, 20), st.randoms(use_true_random=True))
def test_a_lookalike_is_the_commonest_word_one_slip_away(tier, size, draw):
    word = "".join(draw.choices("abz", k=size))
    slips = sorted(plain_slips(word) - {word})
    words = list(dict.fromkeys([word[::-1] + "qq", *draw.sample(slips, draw.randrange(3)), word + "xx"]))
    expected = next((at for at, known in enumerate(words) if known in slips), -1)
    assert Lookalikes(Vocabulary.build(words))(word)[0] == expected


@pytest.mark.parametrize("dim", [1, 7, 16, 33, 100, 500])
@pytest.mark.parametrize("kind", [32, 8, 4, "product"])
def test_runs_of_rows_are_summed(tier, kind, dim):
    draw = np.random.default_rng(0)
    rows = draw.standard_normal((20, dim), np.float32)
    if kind == "product":
        centroids = draw.standard_normal((-(-dim // 3), 256, 3), np.float32)
        rows = ProductRows(draw.integers(0, 256, (20, len(centroids)), np.uint8), centroids, rows[:, 0], dim)
    elif kind != 32:
        rows = QuantisedRows.encode(rows, kind)
    runs = [[3, -1, 3, 19], [], [-1], [0]]
    sums, counts = RowSums(rows)(np.array([0, 4, 4, 5, 6]), np.array([3, -1, 3, 19, -1, 0], np.int32))
    expected = [rows[[at for at in run if at >= 0]].sum(axis=0) for run in runs]
    np.testing.assert_allclose(sums, expected, atol=1e-5)
    assert counts.tolist() == [3, 0, 0, 1]


@given(st.lists(st.integers(0, 9), min_size=1, max_size=40), st.integers(1, 40), st.sampled_from([1, 300]))
def test_the_best_are_those_of_a_stable_sort(tier, values, k, repeats):
    scores, k = np.array(values * repeats, np.float64), min(k, len(values))
    expected = sorted(range(scores.size), key=lambda at: -scores[at])[:k]
    assert _best(scores[None], k)[0][0].tolist() == top(scores, k).tolist() == expected


@jit.tiered(lambda bits: bits.size)
def decode_and_raise(bits, values, powers):
    for at in range(len(bits)):
        values[at] = primitives.half(bits[at])
        powers[at] = exp(min(values[at], 700.0))


def test_halves_and_their_exponentials_are_numpys(tier):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    halves = halves[halves.view(np.uint16) & 0x7C00 != 0x7C00]
    values, powers = np.empty((2, halves.size))
    decode_and_raise(halves.view(np.uint16), values, powers)
    np.testing.assert_array_equal(values, halves)
    np.testing.assert_allclose(powers, np.exp(values.clip(None, 700)), rtol=1e-12, atol=1e-300)


class Pair(NamedTuple):
    step: int
    counts: np.ndarray


@jit.tiered(lambda pair: pair.counts.size)
def step_up(pair):
    pair.counts[0] += pair.step
    return pair.counts[0]


def test_held_tuples_keep_their_own_arrays(tier):
    ones, tens = (jit.Held(Pair(step, np.zeros(1, np.int64))) for step in (1, 10))
    copy, call = pickle.loads(pickle.dumps(ones)), jit.pinned(step_up)
    assert [call(held) for held in (ones, tens, ones, copy, tens, copy)] == [1, 10, 2, 1, 20, 2]


SCRIPT = """
import numpy, sys, wordwell
from wordwell.models.kernels import jit, primitives
from wordwell.models.kernels.labels import find_best
model = wordwell.load("intents")
assert model.classify("will it rain")[0].label == "weather" and "numba" not in sys.modules

def best(rows, kind=numpy.int32):
    columns = numpy.zeros((rows, 1), kind)
    find_best(numpy.tile([0.2, 0.8], (rows, 1)), columns, numpy.zeros((rows, 1)))
    return columns.all()

assert best(10) and "numba" not in sys.modules
assert best(200_000) and "numba" in sys.modules
try:  # Another type of array needs another compilation.
    jit.without_compiling(lambda: best(200_000, int))
    raise AssertionError
except jit.NotCompiledError:
    assert jit.without_compiling(lambda: best(10, int)) and jit.compiling_aside(lambda: best(2_000_000, int))
    assert jit.without_compiling(lambda: best(200_000, int))
print(len(find_best._dispatcher.stats.cache_hits))
"""


@pytest.mark.parametrize("has_cache", [False, True])
def test_only_enough_work_loads_the_compiler_and_a_request_leaves_it_to_another_process(tmp_path, has_cache):
    cache = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(tmp_path) * has_cache,
    }
    result = subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | cache, capture_output=True)
    assert (result.returncode, result.stderr, result.stdout.strip()) == (0, b"", b"%d" % has_cache)


@jit.tiered(lambda calls: calls.size)
def count_and_fail(calls):
    calls[0] += 1
    raise TypeError("the kernel's own")


def test_a_kernel_that_raises_a_type_error_is_not_run_again(tier):
    calls = np.zeros(1)
    for _ in range(2):
        with pytest.raises(TypeError, match="own"):
            count_and_fail(calls)
    assert calls[0] == 2
