"""Letting the forms of a Korean word share what each has learned.

학교, 학교가 and 학교에서 each see a part of the word's contexts. So vectors are fitted as a stem plus an ending, and
each word leans toward its stem's. The ending is then stressed, or a word's own forms would fill its neighbours
and win its analogies.
"""

import numpy as np
from scipy.sparse import csr_array

from wordwell.models.arrays import Doubles, Floats, Ints, blocks, lengths, unit
from wordwell.models.vectors.vectors import WordVectors
from wordwell.trainers.vectors.subwords.endings import cut_endings

OWN_SHARE = 0.3
"""The weight of a word's own vector in its meaning. Its stem's vector has the rest."""
STRESS = 3
ROUNDS = 4
"""Iterations of alternating least squares."""
MOST_AXES = 12


def unstressed(model: WordVectors) -> Floats:
    """The model's vectors to train on from. The stress is taken off their endings, or it would compound."""
    vectors = np.array(model.rows[:])
    if model.lexicon.pooling.endings is not None and model.vocabulary.counts is not None:
        share_stems(vectors, list(model.words), model.vocabulary.counts, own_share=1, stress=1 / STRESS)
    return vectors


def share_stems(
    vectors: Floats, words: list[str], counts: Ints, own_share: float = OWN_SHARE, stress: float = STRESS
) -> Floats | None:
    """Change `vectors` in place, keeping their lengths. Returns the axes along which endings differ, as rows."""
    sizes = cut_endings(dict(zip(words, counts.tolist(), strict=True)))
    return share_cut_stems(vectors, words, counts, sizes, own_share, stress) if sizes else None


def share_cut_stems(
    vectors: Floats,
    words: list[str],
    counts: Ints,
    sizes: dict[str, int],
    own_share: float = OWN_SHARE,
    stress: float = STRESS,
) -> Floats:
    """As `share_stems`, given the `sizes` that `cut_endings` found."""
    stem_of = _numbered([word[: sizes.get(word)] for word in words])
    ending_of = _numbered(["", *(word[sizes.get(word, len(word)) :] for word in words)])[1:]
    weights, length = np.sqrt(counts.clip(1)), lengths(vectors)[:, None]
    vectors /= np.where(length > 0, length, np.float32(1))
    stems, endings = _fit(vectors, stem_of, ending_of, weights)
    for block in blocks(*vectors.shape):
        ending = endings[ending_of[block]]
        meaning = unit(own_share * (vectors[block] - ending) + (1 - own_share) * stems[stem_of[block]])
        vectors[block] = unit(meaning + stress * ending) * length[block]
    spread = (endings * np.bincount(ending_of, weights)[:, None]).T @ endings
    count = min(MOST_AXES, ending_of.max(), vectors.shape[1] // 8)
    return np.ascontiguousarray(np.linalg.eigh(spread)[1].T[::-1][:count], np.float32)


def _numbered(keys: list[str]) -> Ints:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _fit(vectors: Floats, stem_of: Ints, ending_of: Ints, weights: Doubles) -> tuple[Floats, Floats]:
    """Stems and endings whose sums come near `vectors`. Ending 0, which is none, is zero."""
    by_stem = _averager(stem_of, weights)
    by_ending = _averager(ending_of, (np.bincount(stem_of)[stem_of] > 1).astype(np.float64))
    stem_means, ending_means = by_stem @ vectors, by_ending @ vectors
    endings_in, stems_in = by_stem @ _members(ending_of).T, by_ending @ _members(stem_of).T
    endings = np.zeros_like(ending_means)
    for _ in range(ROUNDS):
        endings = ending_means - stems_in @ stem_means + (stems_in @ endings_in) @ endings
        endings -= endings[0]
    stem_means -= endings_in @ endings
    return stem_means, endings


def _members(groups: Ints, weights: Doubles | float = 1.0) -> csr_array:
    """Groups by words."""
    cells = np.broadcast_to(weights, groups.shape).astype(np.float32)
    return csr_array((cells, (groups, np.arange(groups.size))))


def _averager(groups: Ints, weights: Doubles) -> csr_array:
    return _members(groups, weights / np.bincount(groups, weights).clip(1e-9)[groups])
