"""Cutting a word into character n-grams."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import itemgetter
from typing import Self, TypeAlias

from wordwell.models.arrays import Tree

Sizes: TypeAlias = tuple[int, int]
"""The shortest and the longest n-gram, in code points."""

HANGUL = re.compile("[가-힣]")
_NO_FINAL = "\u11a7"  # Unicode's arithmetic for "this syllable has no final consonant" lands here.


@dataclass(frozen=True)
class NgramScheme:
    """Which n-grams a word has.

    A Hangul syllable carries as much as two or three Latin letters. So where `syllables` is set, a word with
    Hangul in it takes those sizes instead of `sizes`, plus n-grams of its `jamo` (Park et al. 2018).
    """

    sizes: Sizes
    syllables: Sizes | None = None
    jamo: Sizes | None = None

    def __call__(self, word: str) -> tuple[str, ...]:
        """The n-grams of `<word>` by start and then length, repeats included, as fastText lists them."""
        if self.syllables is None or word.isascii() or not HANGUL.search(word):
            return _cut(word, self.sizes)
        if self.jamo is None:
            return _cut(word, self.syllables)
        return _cut(word, self.syllables) + _cut(word.translate(_jamo_table()), self.jamo)

    def dump(self) -> Tree:
        return {name: sizes and list(sizes) for name, sizes in vars(self).items()}

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(**{name: sizes and tuple(sizes) for name, sizes in tree.items()})


def _cut(word: str, sizes: Sizes) -> tuple[str, ...]:
    return _cutter(len(word) + 2, *sizes)(f"<{word}>")


@lru_cache(maxsize=1024)
def _cutter(length: int, shortest: int, longest: int) -> Callable[[str], tuple[str, ...]]:
    """Takes every n-gram of a string of this length in one call. A bracket alone is no n-gram."""
    spans = [
        slice(start, start + size)
        for start in range(length)
        for size in range(shortest, min(longest, length - start) + 1)
        if size > 1 or 0 < start < length - 1
    ]
    return itemgetter(*spans) if len(spans) > 1 else lambda text: tuple(text[span] for span in spans)


@cache
def _jamo_table() -> dict[int, str]:
    """Three conjoining jamo for each syllable: initial, vowel and final."""
    return {
        0xAC00 + n: chr(0x1100 + n // 588) + chr(0x1161 + n % 588 // 28) + chr(ord(_NO_FINAL) + n % 28)
        for n in range(11172)
    }
