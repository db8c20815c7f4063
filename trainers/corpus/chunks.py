"""The tokens of a corpus's distinct chunks. A kernel cuts the plain ones, so few wait for the interpreter."""

import string
import threading
import unicodedata
from functools import cache

import numpy as np

from wordwell.models.arrays import Bytes, Ints
from wordwell.models.kernels.primitives import wrap
from wordwell.models.kernels.scanning import put
from wordwell.models.text.splitters import Ids, Whitespace, Words1
from wordwell.models.text.tokenizer import MAX_WORD_LENGTH, Tokenizer
from wordwell.models.text.unspaced import LONGEST_HANJA
from wordwell.trainers.corpus.kernels import CHUNK_END, END, STRING_END
from wordwell.trainers.corpus.numbering import (
    CHUNK_MARK,
    STRING_MARK,
    Numbering,
    packed,
    take_strings,
    unpacked,
)
from wordwell.trainers.corpus.texts import TOKEN_END, TextStream
from wordwell.trainers.native.jit import inlined, kernel

KEPT_LENGTH = 4 * MAX_WORD_LENGTH
"""Tokens are cut to this many characters, which is still too long for the vocabulary."""
AT_ONCE = 20_000
ODD, BETWEEN, HANJA = range(3)
"""In place of a character's spelling: only the tokenizer can tell; it is a mark that parts two words, unless it is
the one in don't, 3.14 or 1,000; it is a Chinese character, which is a plain letter in Korean such as 학교(學校)."""
_COMMON = (
    range(0x21, 0x7F),
    range(0xA1, 0x2B0),
    range(0x386, 0x460),
    range(0x2010, 0x2028),
    range(0x3008, 0x3012),
)
"""ASCII, Latin, Greek and Cyrillic letters, punctuation, and East Asian brackets."""
_APOSTROPHE, _COMMA, _STOP, _ZERO, _NINE, _BRACKET, _LOWER_L, _MIDDLE_DOT, _CURLY_APOSTROPHE = map(
    ord, "',.09(l·’"
)
_FIRST_SYLLABLE, _LAST_SYLLABLE, _FIRST_HANJA, _LAST_HANJA = 0xAC00, 0xD7A3, 0x4E00, 0x9FFF
_interpreting = threading.Lock()
"""Two threads in the tokenizer would hand each other the interpreter lock at every match."""


class ChunkTokens:
    """The tokens of a growing set of chunks.

    They are cut as they come, so that one thread's turn in the interpreter falls beside the others' kernels.
    """

    def __init__(self, chunks: Numbering, stream: TextStream) -> None:
        self._chunks, self._stream = chunks, stream
        self._parts: list[Bytes] = []
        self._odd_parts: list[Bytes] = []
        self._odd: list[Ints] = []
        self._done = 0

    def catch_up(self) -> None:
        starts = self._chunks.starts[self._done : self._chunks.size + 1]
        plain, is_odd = (
            np.empty(starts[-1] - starts[0] + starts.size, np.uint8),
            np.empty(starts.size - 1, bool),
        )
        with _interpreting:
            spellings = _spellings(self._stream.tokenizer, self._stream.ready)
        self._parts.append(plain[: cut_plain(self._chunks.text, starts, spellings, plain, is_odd)])
        self._odd.append(odd := np.flatnonzero(is_odd) + self._done)
        for first in range(0, odd.size, AT_ONCE):
            text = take_strings(self._chunks.text, self._chunks.starts, odd[first : first + AT_ONCE])[0]
            with _interpreting:
                self._odd_parts.append(_cut_odd(unpacked(text), self._stream))
        self._done = self._chunks.size

    def numbered(self) -> tuple[Numbering, Ints, Ints]:
        """The distinct tokens, `members` and `spans`: chunk `c` is the tokens `members[spans[c, 0]:spans[c, 1]]`."""
        tokens, members = Numbering.of(self._parts + self._odd_parts)
        ends = np.flatnonzero(members == END).astype(np.int32)
        spans = np.stack([np.append(np.int32(0), ends + 1)[:-1], ends], axis=1)
        spans[np.concatenate(self._odd)] = spans[self._done :]
        return tokens, members, spans[: self._done]


def _cut_odd(chunks: list[str], stream: TextStream) -> Bytes:
    tokenizer = stream.tokenizer
    text = tokenizer.normalize(TOKEN_END.join(chunks))
    split = _whole if stream.ready else tokenizer.splitter.split
    chunks = (text if stream.ready else tokenizer.splitter.spaced(text)).split(TOKEN_END)
    found = map(split, chunks)
    if max(map(len, chunks)) > KEPT_LENGTH:
        found = map(_shortened, found)
    end = STRING_MARK + CHUNK_MARK
    return packed(end.join(map(STRING_MARK.join, found)) + end)


def _whole(token: str) -> list[str]:
    return [token] if token.strip() else []


def _shortened(tokens: list[str]) -> list[str]:
    return [token[:KEPT_LENGTH] for token in tokens]


@cache
def _spellings(tokenizer: Tokenizer, ready: bool) -> Ints:
    """For each character below U+10000: its spelling in a token, or ODD, BETWEEN or HANJA. The last is ODD."""
    splitter, spellings = tokenizer.splitter, np.zeros(0x10000, np.uint16)
    if not ready and not isinstance(splitter, Whitespace | Words1 | Ids):
        return spellings
    for character in (chr(point) for points in _COMMON for point in points):
        spelt = tokenizer.normalize(character)
        if (
            len(spelt) != 1 or len(spelt.encode()) > len(character.encode()) or character == "Σ"
        ):  # It may be ς.
            continue
        if ready or isinstance(splitter, Whitespace) or spelt.isalpha() or spelt in string.digits + "_":
            spellings[ord(character)] = ord(spelt) * (unicodedata.category(spelt)[0] in "LNPS")
        elif isinstance(splitter, Ids):
            spellings[ord(character)] = ord(spelt) * (spelt in "-./:")
        elif character in "'’" or (
            spelt == character and splitter.split(f"a{spelt}{spelt} {spelt}a") == ["a", "a"]
        ):
            spellings[ord(character)] = BETWEEN
    syllables = np.arange(_FIRST_SYLLABLE, _LAST_SYLLABLE + 1)
    spellings[syllables], spellings[_FIRST_HANJA : _LAST_HANJA + 1] = syllables, HANJA
    return spellings


@inlined
def _character(text: Bytes, at: int) -> tuple[int, int]:
    """The code point at this place, and its bytes. One of four bytes, and the end of a string, give U+FFFF."""
    byte = np.int64(text[wrap(at)])
    if byte < 0x80:
        return int(byte), 1
    if byte >= 0xF0:
        return 0xFFFF, 1
    point = (byte & 31) << 6 | text[wrap(at + 1)] & 63
    return (int(point), 2) if byte < 0xE0 else (int(point << 6 | text[wrap(at + 2)] & 63), 3)


@inlined
def _is_syllable(point: int) -> bool:
    return _FIRST_SYLLABLE <= point <= _LAST_SYLLABLE


@inlined
def _digits_at(text: Bytes, at: int) -> int:
    """How many follow each other here, up to four."""
    count = 0
    while count < 4 and _ZERO <= text[at + count] <= _NINE:
        count += 1
    return count


@kernel
def cut_plain(text: Bytes, starts: Ints, spellings: Ints, tokens: Bytes, is_odd: Ints) -> int:
    """Pack the tokens of each chunk whose characters all have `spellings`, then CHUNK_END. Returns the bytes written.

    Any other chunk is marked in `is_odd`, and gets CHUNK_END alone.
    """
    written = 0
    for chunk in range(starts.size - 1):
        at, stop, first = starts[chunk], starts[chunk + 1] - 1, written
        odd, before, hanja, after_korean = stop - at > KEPT_LENGTH, BETWEEN, 0, False
        while at < stop and not odd:
            point, size = _character(text, at)
            spelt, at = int(np.int64(spellings[point])), at + size
            if spelt == HANJA:
                spelt, hanja = point, hanja + 1
                odd = hanja > LONGEST_HANJA or not after_korean
            else:
                odd, hanja = spelt == ODD, 0
                after_korean = _is_syllable(point) or (point == _BRACKET and _is_syllable(before))
            if spelt == BETWEEN and before > HANJA:
                if point in (_APOSTROPHE, _CURLY_APOSTROPHE):
                    spelt = _APOSTROPHE if spellings[_character(text, at)[0]] > BETWEEN else spelt
                elif point == _MIDDLE_DOT:
                    odd = before | 32 == _LOWER_L
                elif _ZERO <= before <= _NINE:
                    digits = _digits_at(text, at)
                    if (point == _STOP and digits > 0) or (point == _COMMA and digits == 3):
                        spelt = point
            if spelt < 0x80:
                tokens[wrap(written)], written = STRING_END if spelt == BETWEEN else spelt, written + 1
            else:
                written = put(spelt, tokens, written)
            before = spelt
        is_odd[chunk] = odd
        tokens[written] = STRING_END
        written = first if odd else written + 1
        tokens[written] = CHUNK_END
        written += 1
    return written
