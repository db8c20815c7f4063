"""The tokens of texts. A kernel reads each text whose characters can be folded and classed one at a time."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from wordwell.models.arrays import Bytes, Ints, empty_ints
from wordwell.models.kernels import scanning
from wordwell.models.kernels.jit import pinned
from wordwell.models.kernels.scanning import (
    CHUNK_SHIFT,
    CLASS_BITS,
    GAP,
    LETTER,
    MOST_BYTES,
    ODD,
    PLAIN,
    fold_chunks,
    scan_words,
)
from wordwell.models.kernels.words import NEWLINE
from wordwell.models.ragged import parts_of, spliced, starts_of
from wordwell.models.text.scanning.characters import SYLLABLES, CharacterTable, joined_points
from wordwell.models.text.scanning.rooms import BLOCK_CHARACTERS, Rooms
from wordwell.models.text.spans import byte_array
from wordwell.models.text.splitters import Ids, Splitter, Whitespace, Words1
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.models.text.unicode import code_points

_SEPARATOR = PLAIN | ord(" ") << CLASS_BITS | GAP
_MARKS = {
    "'": (scanning.APOSTROPHE, "a'a"),
    ".": (scanning.POINT, "1.1"),
    ",": (scanning.COMMA, "1,000"),
    "+": (scanning.PLUS, "c++"),
    "#": (scanning.HASH, "c#"),
    "·": (scanning.MIDDLE_DOT, "l·l"),
}
"""Each has its class if the splitter keeps the example whole."""
_READS_CONTEXT = regex.compile("[\u05d0-\u05ea\u1100-\u11ff\U00010000-\U0001efff]")
"""Hebrew takes in quotation marks, and jamo and some rare scripts compose in NFC."""
_WORD_CLASSES = {scanning.DIGIT: regex.compile(r"\d"), LETTER: regex.compile(r"\p{L}")}


def _entry(tokenizer: Tokenizer, character: str) -> int:
    if character.isspace():
        return _SEPARATOR | ord(" ") << CHUNK_SHIFT
    folded = tokenizer.normalize(character)
    if len(folded) != 1 or tokenizer.normalize(f"a{character}") != f"a{folded}":
        return ODD
    if _READS_CONTEXT.search(character + folded) or tokenizer.splitter.spaced(folded) != folded:
        return ODD
    categories = {unicodedata.category(character), unicodedata.category(folded)}
    is_unsure = folded.isspace() or categories & {"Mn", "Mc", "Me", "Cf", "Cn", "Cs"}
    kind = ODD if is_unsure else _class_of(folded, tokenizer.splitter)
    in_words = ord(folded) << CLASS_BITS | kind | PLAIN * (kind >= LETTER and folded.isascii())
    return (_SEPARATOR if kind == GAP else in_words) | ord(folded) << CHUNK_SHIFT


def _class_of(folded: str, splitter: Splitter) -> int:
    between, doubled = splitter.split(f"a{folded}a"), splitter.split(2 * folded)
    if between == [f"a{folded}a"] and doubled == [2 * folded]:
        return next((kind for kind, of in _WORD_CLASSES.items() if of.match(folded)), scanning.SIGN)
    kind, example = _MARKS.get(folded, (ODD, ""))
    if splitter.split(example) == [example]:
        return kind
    if between == ["a", folded, "a"] and doubled == [folded, folded]:
        return scanning.EMOJI
    return GAP if between == ["a", "a"] and not doubled else ODD


def table_of(tokenizer: Tokenizer) -> CharacterTable | None:
    """None where a token depends on the words around it."""
    if tokenizer.phrases or not isinstance(tokenizer.splitter, Words1 | Whitespace | Ids):
        return None
    return _shared_table(Tokenizer(tokenizer.kind, tokenizer.keep_case, rules=tokenizer.rules))


@cache
def _shared_table(tokenizer: Tokenizer) -> CharacterTable:
    table = CharacterTable(partial(_entry, tokenizer))
    table.entries[SYLLABLES] = SYLLABLES << CHUNK_SHIFT | SYLLABLES << CLASS_BITS | LETTER
    return table


class Scanner:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._table, self._scan = tokenizer, table_of(tokenizer), pinned(scan_words)

    def __call__(self, texts: Sequence[str]) -> Bytes:
        """The tokens of each text as a line of UTF-8, with spaces between. This thread's next call may reuse it."""
        if self._table is None:
            return self._tokenized(texts)
        points, sizes = joined_points(texts)
        words, gaps = _scanned(self._scan, self._table, texts, points, sizes, *_rooms(len(points)))
        if not len(gaps):
            return words
        return _filled(words, gaps[:, 1], self._tokenized([texts[at] for at in gaps[:, 0]]))

    def _tokenized(self, texts: Sequence[str]) -> Bytes:
        return byte_array(self._tokenizer.lines(texts)[1].encode("utf-8", "surrogatepass"))


_rooms = Rooms(
    lambda size: (np.empty(MOST_BYTES * size, np.uint8), empty_ints(size, 2)), BLOCK_CHARACTERS + 1
)


def scan_lines(tokenizer: Tokenizer, texts: Sequence[str]) -> tuple[Ints, Ints]:
    """`tokenizer.lines` as code points, with perhaps more spaces."""
    if (table := table_of(tokenizer)) is None:
        chunk_lines, word_lines = tokenizer.lines(texts)
        return code_points(chunk_lines), code_points(word_lines)
    points, sizes = joined_points(texts)
    room = np.empty(3 * len(points), np.uint32), empty_ints(len(texts), 2)
    words, gaps = _scanned(scan_words, table, texts, points, sizes, *room)
    fold_chunks(table.entries, points, sizes, chunks := np.empty(len(points), np.uint32))
    if not len(gaps):
        return chunks, words
    odd = gaps[:, 0]
    odd_chunks, odd_words = map(code_points, tokenizer.lines([texts[at] for at in odd]))
    starts = np.append(starts_of(sizes + 1), len(points))
    chunks = spliced(chunks, starts[odd], starts[odd + 1], _lines(odd_chunks))
    return chunks, _filled(words, gaps[:, 1], odd_words)


def _scanned(
    scan: Callable[..., tuple[int, int]],
    table: CharacterTable,
    texts: Sequence[str],
    points: Ints,
    sizes: Ints,
    words: NDArray[Any],
    gaps: Ints,
) -> tuple[NDArray[Any], Ints]:
    """The parts of `words` and `gaps` that were written."""
    size, odd = scan(table.entries, points, sizes, words, gaps)
    if odd and table.learn([texts[at] for at in gaps[:odd, 0].tolist()]):
        size, odd = scan(table.entries, points, sizes, words, gaps)
    return words[:size], gaps[:odd]


def _filled(lines: NDArray[Any], empty: Ints, others: NDArray[Any]) -> NDArray[Any]:
    """With the lines of `others` for the empty ones that start at these places."""
    return spliced(lines, empty, empty + 1, _lines(others))


def _lines(text: NDArray[Any]) -> list[NDArray[Any]]:
    return parts_of(text, [0, *((text == NEWLINE).nonzero()[0] + 1).tolist()])
