"""fastText's subwords: n-grams of bytes, hashed into buckets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Floats, Ints, Tree
from wordwell.models.ragged import owners, starts_of
from wordwell.models.rows import Rows, dump_rows, restore_rows, storage_of, sum_rows

END = b"</s>"
"""Ends every line, and has no n-grams."""
_OFFSET, _PRIME = 2166136261, 16777619
_SIGNED = [byte if byte < 128 else byte | 0xFFFFFF00 for byte in range(256)]
_CHARACTER = re.compile(rb".[\x80-\xbf]*", re.DOTALL)
_FEW = 12
"""Python hashes fewer words than this faster than NumPy does."""


def fnv(data: bytes) -> int:
    """32-bit FNV-1a with fastText's quirk: each byte is sign-extended first."""
    value = _OFFSET
    for byte in data:
        value = (value ^ _SIGNED[byte]) * _PRIME & 0xFFFFFFFF
    return value


def cut(word: bytes, shortest: int, longest: int) -> list[bytes]:
    """The n-grams of `<word>`. A character is any byte with the UTF-8 continuation bytes that follow it."""
    characters = _CHARACTER.findall(b"<%b>" % word) if word != END else []
    return [
        b"".join(characters[start : start + size])
        for start in range(len(characters))
        for size in range(max(1, shortest), min(longest, len(characters) - start) + 1)
        if size > 1 or 0 < start < len(characters) - 1
    ]


def hash_ngrams(words: Sequence[bytes], shortest: int, longest: int) -> tuple[Ints, NDArray[np.uint32]]:
    """`fnv` of `cut` of each word, end to end, and where each word's hashes start."""
    if len(words) < _FEW or longest < max(1, shortest):
        each = [cut(word, shortest, longest) if longest else [] for word in words]
        flat = [fnv(ngram) for ngrams in each for ngram in ngrams]
        return starts_of(np.array(list(map(len, each)), np.int64)), np.array(flat, np.uint32)
    text = np.frombuffer(b"<%b>" % b"><".join(words), np.int8)
    firsts = np.flatnonzero(text >= -64)  # The bytes that start a character.
    bounds = firsts.searchsorted(starts_of(np.fromiter(map(len, words), np.int64, len(words)) + 2))
    owner = owners(bounds)
    left = bounds[1:][owner] - np.arange(firsts.size)  # Characters from here to the end of the word.
    left[np.array([word == END for word in words])[owner]] = 0
    sizes = np.arange(max(1, shortest), longest + 1)
    wanted = left[:, None] >= sizes
    if sizes[0] == 1:
        wanted[bounds[:-1], 0] = wanted[bounds[1:] - 1, 0] = False
    hashes = _running_hashes(text, firsts, longest)[sizes[0] - 1 :].T[wanted]
    return starts_of(wanted.sum(axis=1))[bounds], hashes


def _running_hashes(text: NDArray[np.int8], firsts: Ints, longest: int) -> NDArray[np.uint32]:
    """Row `n` holds the hash of the `n + 1` characters from each character on."""
    widths = np.diff(firsts, append=text.size)
    signed = text.astype(np.uint32)
    # A hash is kept at the character that it takes next, so that every step reads the same bytes.
    steps = [(slice(None), signed[firsts])]
    longer = np.flatnonzero(widths > 1)
    while longer.size:
        steps.append((longer, signed[firsts[longer] + len(steps)]))  # type: ignore[arg-type]
        longer = longer[widths[longer] > len(steps)]
    hashes = np.zeros((longest, firsts.size), np.uint32)
    running = np.full(firsts.size, _OFFSET, np.uint32)
    for size in range(min(longest, firsts.size)):
        for characters, byte in steps:
            running[characters] = (running[characters] ^ byte) * np.uint32(_PRIME)
        hashes[size, : firsts.size - size] = running[size:]
        running[1:] = running[:-1].copy()
    return hashes


@dataclass(frozen=True)
class HashedSubwords:
    """Row `b` serves the n-grams whose hash leaves remainder `b`.

    A pruned table has rows only for the sorted buckets in `kept`. If one more row follows those, every other
    bucket takes it; otherwise they do not count, as in fastText.
    """

    verbatim: ClassVar[bool] = True

    shortest: int
    longest: int
    buckets: int
    rows: Rows
    kept: Ints | None = None
    encoding: str = "utf-8"
    """Of the text that the model was trained on."""

    def __post_init__(self) -> None:
        if len(self.rows) - (self.buckets if self.kept is None else self.kept.size) not in (0, 1):
            raise ValueError("the buckets and their rows differ in number")

    def spell(self, word: str) -> bytes:
        try:
            return word.encode(self.encoding)
        except UnicodeEncodeError:
            return word.encode("utf-8", "surrogatepass")

    def locate(self, hashes: Ints) -> Ints:
        """The row of each hash, or -1."""
        if self.buckets == 0 or len(self.rows) == 0:
            return np.full(hashes.size, -1)
        buckets = (hashes % self.buckets).astype(np.int32)
        if self.kept is None:
            return buckets
        rows = self.kept.searchsorted(buckets)
        found = self.kept.take(rows, mode="clip") == buckets if self.kept.size else False
        return np.where(found, rows, self.kept.size if len(self.rows) > self.kept.size else -1)

    def add_up(self, starts: Ints, hashes: Ints) -> tuple[Floats, Ints]:
        """For each run of `hashes`, the sum of its rows and their number."""
        rows = self.locate(hashes)
        if self.kept is not None or self.buckets == 0:
            starts, rows = starts_of(rows >= 0)[starts], rows[rows >= 0]
        return sum_rows(self.rows, starts, rows), np.diff(starts)

    def sums(self, words: Sequence[bytes]) -> tuple[Floats, Ints]:
        """For each word, the sum of its n-grams' rows and their number."""
        return self.add_up(*hash_ngrams(words, self.shortest, self.longest))

    def ngrams(self, word: str) -> list[tuple[str, bool]]:
        ngrams = cut(self.spell(word), self.shortest, self.longest)
        known = self.locate(np.array(list(map(fnv, ngrams)), np.uint32)) >= 0
        names = [ngram.decode(self.encoding, "backslashreplace") for ngram in ngrams]
        return list(zip(names, known.tolist(), strict=True))

    def vector(self, word: str) -> Floats | None:
        sums, counts = self.sums([self.spell(word)])
        return sums[0] / np.float32(counts[0]) if counts[0] else None

    def describe(self) -> dict[str, Any]:
        sizes = [self.shortest, self.longest]
        return {"buckets": len(self.rows), "rows": "hashed", "storage": storage_of(self.rows), "sizes": sizes}

    def dump(self) -> Tree:
        return vars(self) | {"kind": "hashed", "rows": dump_rows(self.rows)}

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        fields = {name: value for name, value in tree.items() if name != "kind"}
        fields["rows"] = restore_rows(tree["rows"])
        return cls(**fields)
