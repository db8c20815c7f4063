"""Whether a string is spelt like a vocabulary's words, so that its n-grams are evidence of a meaning.

The number of known n-grams cannot tell: a random string has a few by chance, and a compressed model knows as few of
a real name's.
"""

import math
import re

import numpy as np

from wordwell.models.arrays import Ints
from wordwell.models.kernels.jit import Held, pinned
from wordwell.models.kernels.letters import ALPHABET, BITS, EDGE, Trigrams, count_run, log_odds
from wordwell.models.ragged import changes
from wordwell.models.text.strings import StringTable

LEARNT_WORDS, LEARNT_BYTES = 100_000, 1_000_000
"""The model counts the most frequent words up to these two limits, which bound its time and memory."""
LEAST_LOG_ODDS = -6.5
"""A string is gibberish when it is about 650 times as likely to be random as to be a word."""
LONGEST_ABBREVIATION = 4
"""Abbreviations follow no spelling rules, so ASCII strings up to this length are not judged."""
ENDING_SHARE = 0.002
"""A Hangul syllable that closes this share of the words counts as an ending."""
SPOKEN_ENDINGS = "죠네요냐니까걸데든던"
"""These count too, though a vocabulary of written Korean has few words that they close."""

_EDGE, _POINT = chr(EDGE), np.dtype(np.int32)
_TO_EDGES = bytes.maketrans(b" _/|#", bytes([EDGE] * 5))
"""These join the words of a phrase, or a word and its tag, as in new_york or /c/en/storm."""
_KEY_ROWS = {key: row for row in ("qwertyuiop", "asdfghjkl", "zxcvbnm") for key in row}
_DRAWN_OUT = re.compile(r"(.)\1\1+|((..)\3)\3+")
_TWO_SYLLABLES = re.compile("[가-힣]{2}")


class LetterModel:
    """Counts of the runs of up to three letters in a vocabulary. They take milliseconds, so no model stores them."""

    def __init__(self, words: StringTable) -> None:
        stored = words.dump()
        ends = stored["offsets"][1 : LEARNT_WORDS + 1]
        ends = ends[: ends.searchsorted(LEARNT_BYTES, "right")].astype(np.int64)
        text = np.insert(stored["text"][: ends.max(initial=0)], ends, EDGE).tobytes().translate(_TO_EDGES)
        points = _points(text.decode(errors="replace").lower() + chr(EDGE)).astype(np.int64)
        keys = points[:-2] << 2 * BITS | points[1:-1] << BITS | points[2:]
        keys.sort()
        firsts = changes(keys).nonzero()[0]
        self._trigrams = Held(Trigrams(np.append(keys[firsts], (1 << 63) - 1), np.append(firsts, keys.size)))
        self._words, self._log_odds, self._count = ends.size, pinned(log_odds), pinned(count_run)

    def is_plausible(self, word: str) -> bool:
        if len(word) <= LONGEST_ABBREVIATION and word.isascii():
            return True
        if _TWO_SYLLABLES.fullmatch(word) and not self._are_related(ord(word[0]), ord(word[1])):
            return False
        return self.log_odds(word) >= LEAST_LOG_ODDS

    def log_odds(self, word: str) -> float:
        """The log of how much likelier `word` is as a word than as random letters, or random keys of one row."""
        word = word.lower()
        if _DRAWN_OUT.search(word) and len(squeezed := _DRAWN_OUT.sub(r"\1\2", word)) > 1:
            word = squeezed  # Judge "cuuuute" as "cute", "hahahaha" as "haha".
        odds = self._log_odds(self._trigrams, _points(word))
        if (row := _KEY_ROWS.get(word[:1])) and not word.strip(row):
            odds -= len(word) * math.log(ALPHABET / len(row))
        return odds

    def _are_related(self, first: int, second: int) -> bool:
        """Whether two syllables stand together in a known word, or the second is an ending.

        Otherwise they share only single syllables with known words, and a syllable stands for many unrelated roots:
        배송 (delivery) would be placed by 방송 (broadcast).
        """
        together, closing = (
            self._count(self._trigrams, pair, 2) for pair in (first << BITS | second, second << BITS)
        )
        return together > 0 or chr(second) in SPOKEN_ENDINGS or closing > ENDING_SHARE * self._words


def _points(text: str) -> Ints:
    """With an edge at each end."""
    return np.frombuffer(f"{_EDGE}{text}{_EDGE}".encode("utf-32", "surrogatepass"), _POINT, -1, 4)
