"""The known word that an unknown one is most likely a form of.

N-grams alone miss much of this: "recieve" shares few with "receive", and a Korean word shares as many with
others that carry the same particles as with its own stem.
"""

from collections.abc import Iterator
from string import ascii_lowercase

from wordwell.models.ngrams import HANGUL
from wordwell.models.strings import StringTable

RESPELT = range(5, 21)
"""Lengths. A shorter word is one slip away from too many others."""
SHORTEST_STEM = 2


def lookalike(word: str, words: StringTable) -> tuple[int, float]:
    """Its row, or -1, and the share of the spelling that the two have in common."""
    if len(word) in RESPELT and word.isascii() and word.isalpha():
        rows = [row for row in map(words.find, _slips(word)) if row >= 0]
        return min(rows, default=-1), 1 - 1 / len(word)
    if HANGUL.match(word):
        for size in range(len(word) - 1, max(SHORTEST_STEM, len(word) // 3) - 1, -1):
            if (row := words.find(word[:size])) >= 0:
                return row, size / len(word)
    return -1, 0.0


def _slips(word: str) -> Iterator[str]:
    """Every spelling one swap, deletion, insertion or replacement away. People get the first letter right."""
    for place in range(1, len(word) + 1):
        head, tail, rest = word[:place], word[place:], word[place + 1 :]
        yield head + rest
        yield head + rest[:1] + tail[:1] + rest[1:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + rest
