"""The n-grams of a vocabulary, grouped by the words they occur in.

N-grams that occur in just the same words get the same gradients, and the same regression weights. One row
can stand for them all, which takes over half of the rows out of training and out of the model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from wordwell.models.arrays import Bytes, Ints
from wordwell.models.classify.terms import numbering
from wordwell.models.kernels.jit import tiered
from wordwell.models.kernels.primitives import wrap
from wordwell.models.kernels.terms import NGRAM, Numbering, number
from wordwell.models.ragged import owners
from wordwell.models.text.ngrams import NgramScheme
from wordwell.models.text.spans import Spans

DEFAULT_SCHEME = NgramScheme(sizes=(3, 6), syllables=(1, 4), jamo=(3, 5))


@dataclass(frozen=True)
class NgramGroups:
    ngrams: Spans
    group_of: Ints
    """The group of each n-gram. Groups are numbered in the order of the first word they occur in."""
    sizes: Ints
    """How many n-grams each group holds."""
    matrix: csr_array
    """Words by groups, float32: how often each one n-gram of the group occurs in the word."""


@tiered(lambda numbers: 30 * numbers.size)
def _number_ngrams(text: Bytes, spans: Ints, table: Numbering, numbers: Ints) -> int:
    """Number the n-grams by a 64-bit hash, and move the first of each to the front of `spans`."""
    known = 0
    for i in range(len(numbers)):
        key = wrap(0)
        for at in range(spans[i, 0], spans[i, 1]):
            key = wrap((key + wrap(text[at] + 1)) * NGRAM)
        numbers[i] = number(table, key, known)
        if numbers[i] == known:
            spans[known, 0], spans[known, 1] = spans[i, 0], spans[i, 1]
            known += 1
    return known


def numbered_ngrams(words: Sequence[str], scheme: NgramScheme) -> tuple[Spans, Ints, Ints]:
    """The distinct n-grams, which of them each n-gram of each word is, and where each word's n-grams start."""
    ngrams, starts = scheme.cutter(Spans.of(words))
    numbers = np.empty(len(ngrams.spans), np.int32)
    known = _number_ngrams(*ngrams, numbering(numbers.size), numbers)
    return Spans(ngrams.text, ngrams.spans[:known].copy()), numbers, starts


def group_ngrams(words: Sequence[str], scheme: NgramScheme) -> NgramGroups:
    ngrams, ngram_of, starts = numbered_ngrams(words, scheme)
    word_of, count = owners(starts), len(ngrams.spans)

    # The sum of a random 64-bit key per word identifies the set of words.
    keys = np.random.default_rng(0).integers(0, 1 << 64, len(words) + 1, np.uint64)
    signatures = np.zeros(count, np.uint64)
    np.add.at(signatures, ngram_of, keys[word_of])
    _, leaders, signature_of = np.unique(signatures, return_index=True, return_inverse=True)
    is_leader = np.zeros(count, bool)
    is_leader[leaders] = True
    group_of = (is_leader.cumsum() - 1).astype(np.int32)[leaders][signature_of]

    kept = is_leader[ngram_of]
    cells = (np.ones(kept.sum(), np.float32), (word_of[kept], group_of[ngram_of[kept]]))
    matrix = csr_array(cells, shape=(len(words), leaders.size))
    return NgramGroups(ngrams, group_of, np.bincount(group_of, minlength=leaders.size), matrix)
