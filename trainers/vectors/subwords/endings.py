"""Cutting Korean words into a stem and an ending, from a vocabulary's counts alone.

A noun is recognised by the case particles that it takes. An ending is what follows many nouns without making
a new one, so 에서 and 하였다 are endings, and the 시 of 원주시 is not.
"""

from collections import Counter
from collections.abc import Mapping

from wordwell.models.text.ngrams import HANGUL

AFTER_CONSONANT, AFTER_VOWEL, AFTER_EITHER = "이을", "가를", "의에"
PARTICLES = AFTER_CONSONANT + AFTER_VOWEL + AFTER_EITHER
NOUN_SHARE = 0.03
"""A noun's count with a subject or object particle is at least this share of its count with no particle."""
FEWEST_NOUNS = 10
"""The fewest distinct nouns that a suffix must follow to count as an ending."""
MOST_DERIVED = 0.05
"""If more than this share of the words with a suffix are nouns, it derives new words and is not an ending."""
COMMON_ENDINGS = 16
"""Only this many of the commonest endings are cut from a one-syllable stem, which begins many words by chance."""


def cut_endings(counts: Mapping[str, int]) -> dict[str, int]:
    """The length of the stem of each word that has an ending."""
    particles, nouns = _find_nouns(counts)
    endings = _find_endings(counts, nouns)
    common = set(endings[:COMMON_ENDINGS])
    known = set(endings)
    cuts = {word: [n for n in range(1, len(word)) if word[n:] in known] for word in counts if known}
    forms = Counter(word[:size] for word, sizes in cuts.items() for size in (*sizes, len(word)))

    def is_stem(stem: str, ending: str) -> bool:
        return forms[stem] >= 2 if len(stem) > 1 else particles[stem] >= 3 and ending in common

    stems = {}
    for word, sizes in cuts.items():
        if word not in nouns and (fitting := [n for n in sizes if is_stem(word[:n], word[n:])]):
            stems[word] = max(fitting, key=lambda n: (n if word[:n] in nouns else 0, forms[word[:n]]))
    return stems


def _find_nouns(counts: Mapping[str, int]) -> tuple[Counter[str], set[str]]:
    """How many of the six particles each stem takes, and the stems that are nouns."""
    particles: Counter[str] = Counter()
    in_case: Counter[str] = Counter()
    for word, count in counts.items():
        if word[-1] in PARTICLES and len(word) > 1 and word[-1] in _particles_after(word[-2]):
            particles[word[:-1]] += 1
            in_case[word[:-1]] += 0 if word[-1] in AFTER_EITHER else count
    return particles, {
        stem
        for stem, kinds in particles.items()
        if kinds + (stem in counts) >= 2 and in_case[stem] >= NOUN_SHARE * counts.get(stem, 0)
    }


def _particles_after(letter: str) -> str:
    if not HANGUL.match(letter):  # A digit or a Latin letter does not show how it is said.
        return PARTICLES
    return AFTER_EITHER + (AFTER_CONSONANT if (ord(letter) - ord("가")) % 28 else AFTER_VOWEL)


def _find_endings(counts: Mapping[str, int], nouns: set[str]) -> list[str]:
    """The endings, with those that follow the most nouns first."""
    follows: Counter[str] = Counter()
    derives: Counter[str] = Counter()
    for word in counts if nouns else ():
        size = next((n for n in range(len(word) - 1, 1, -1) if word[:n] in nouns), 0)
        if size and all(map(HANGUL.match, word[size:])):
            follows[word[size:]] += 1
            derives[word[size:]] += word in nouns
    return [end for end, n in follows.most_common() if n >= FEWEST_NOUNS and derives[end] < MOST_DERIVED * n]
