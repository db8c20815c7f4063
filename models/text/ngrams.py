"""Cutting a word into character n-grams."""

import re
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from wordwell.models.arrays import Ints, Tree, empty_ints
from wordwell.models.kernels.ngrams import CutRoom, Cuts, cut_words
from wordwell.models.kernels.words import AHEAD
from wordwell.models.text.spans import Spans
from wordwell.models.text.tokenizer import MAX_WORD_LENGTH

Sizes: TypeAlias = tuple[int, int]
"""The shortest and the longest n-gram, in code points."""

MAX_NGRAM = 64
"""The longest n-gram that a model may have, in characters or in words."""
HANGUL = re.compile("[가-힣]")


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
        return tuple(self.cutter(Spans.of([word]))[0].strings())

    @cached_property
    def cutter(self) -> "Cutter":
        return Cutter(Cuts(*self.sizes, *self.syllables or (0, 0), *self.jamo or (0, 0), MAX_WORD_LENGTH))

    def dump(self) -> Tree:
        return {field.name: (sizes := getattr(self, field.name)) and list(sizes) for field in fields(self)}

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(**{name: sizes and tuple(sizes) for name, sizes in tree.items()})


class Cutter:
    def __init__(self, cuts: Cuts, blank: bytes = b"") -> None:
        """The word `blank` has no n-grams."""
        self.cuts, self.blank = cuts, np.frombuffer(blank, np.uint8)
        plain, syllables, jamo = (max(0, cuts[at + 1] - cuts[at] + 1) for at in (0, 2, 4))
        self._most_per_byte = max(plain, syllables + jamo)

    def room(self, size: int, count: int, salt: int = 0) -> CutRoom:
        """For the n-grams of `count` words of `size` bytes in all, and with a salt for their hashes."""
        size += 4 * count
        most = size * self._most_per_byte
        hashes = np.empty(most + AHEAD if salt else 0, np.uint64)
        return CutRoom(np.empty(4 * size, np.uint8), empty_ints(most, 2), empty_ints(size), hashes, salt)

    def __call__(self, words: Spans) -> tuple[Spans, Ints]:
        """The n-grams of all the words, and where each word's n-grams start."""
        count = len(words.spans)
        size = words.text.size if words.text.size < 4096 else int(np.diff(words.spans).sum())
        room, starts = self.room(size, count), np.empty(count + 1, np.int64)
        found = cut_words(*words, self.cuts, self.blank, room, starts)
        return Spans(room.text, room.spans[:found]), starts
