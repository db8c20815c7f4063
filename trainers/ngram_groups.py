"""The n-grams of a vocabulary, grouped by the words they occur in.

N-grams that occur in just the same words get the same gradients, and the same regression weights. One row
can stand for them all, which takes over half of the rows out of training and out of the model.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from wordwell.models.arrays import Ints
from wordwell.models.ngrams import NgramScheme

DEFAULT_SCHEME = NgramScheme(sizes=(3, 6), syllables=(1, 4), jamo=(3, 5))


@dataclass(frozen=True)
class NgramGroups:
    ngrams: list[str]
    group_of: Ints
    """The group of each n-gram. Groups are numbered in the order of the first word they occur in."""
    sizes: Ints
    """How many n-grams each group holds."""
    matrix: csr_array
    """Words by groups, float32: how often each one n-gram of the group occurs in the word."""


def group_ngrams(words: Iterable[str], scheme: NgramScheme) -> NgramGroups:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    found: list[int] = []
    ends = [0]
    for word in words:
        found += map(numbers.__getitem__, scheme(word))
        ends.append(len(found))
    ngram_of = np.array(found, np.int32)
    del found
    word_of = np.repeat(np.arange(len(ends) - 1, dtype=np.int32), np.diff(ends))

    # The sum of a random 64-bit key per word identifies the set of words.
    keys = np.random.default_rng(0).integers(0, 1 << 64, len(ends), np.uint64)
    signatures = np.zeros(len(numbers), np.uint64)
    np.add.at(signatures, ngram_of, keys[word_of])
    _, leaders, signature_of = np.unique(signatures, return_index=True, return_inverse=True)
    is_leader = np.zeros(len(numbers), bool)
    is_leader[leaders] = True
    group_of = (is_leader.cumsum() - 1).astype(np.int32)[leaders][signature_of]

    kept = is_leader[ngram_of]
    cells = (np.ones(kept.sum(), np.float32), (word_of[kept], group_of[ngram_of[kept]]))
    matrix = csr_array(cells, shape=(len(ends) - 1, leaders.size))
    return NgramGroups(list(numbers), group_of, np.bincount(group_of, minlength=leaders.size), matrix)
