"""fastText's subwords: n-grams of bytes, hashed into buckets."""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any, ClassVar, Self

import numpy as np

from wordwell.models.arrays import Floats, Ints, Tree
from wordwell.models.kernels.ngrams import Cuts, hash_spans
from wordwell.models.storage.entries import Entries
from wordwell.models.storage.rows import Rows, RowSums, dump_rows, restore_rows, storage_of
from wordwell.models.storage.soundness import check_rows
from wordwell.models.text.ngrams import MAX_NGRAM, Cutter
from wordwell.models.text.spans import Spans
from wordwell.models.text.tokenizer import MAX_WORD_LENGTH
from wordwell.models.vectors.building import WordBuilder

END = b"</s>"
"""Ends every line, and has no n-grams."""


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

    def spelt(self, words: Spans) -> Spans:
        """Words in UTF-8 as the model's training text would have held them."""
        return words if self.encoding == "utf-8" else Spans.of_bytes(list(map(self._spell, words.strings())))

    def _spell(self, word: str) -> bytes:
        try:
            return word.encode(self.encoding)
        except UnicodeEncodeError:
            return word.encode("utf-8", "surrogatepass")

    def add_up(self, starts: Ints, buckets: Ints) -> tuple[Floats, Ints]:
        """For each run of `buckets`, the sum of its rows and their number. A bucket of -1 is passed over."""
        if self.kept is not None:
            shifts, other = self._pruning
            buckets = shifts.take(buckets) + other
        return self._sums(starts, buckets)

    @cached_property
    def _sums(self) -> RowSums:
        return RowSums(self.rows)

    @cached_property
    def _pruning(self) -> tuple[Ints, int]:
        """The row of each bucket, less that of a bucket not kept. So most are zeros, which take no memory."""
        assert self.kept is not None
        shifts = np.zeros(self.buckets + 1, np.int32)
        other = self.kept.size if len(self.rows) > self.kept.size else -1
        shifts[self.kept], shifts[-1] = np.arange(self.kept.size) - other, -1 - other
        return shifts, other

    def buckets_of(self, spelt: Spans, longest_word: int = 1 << 31) -> tuple[Ints, Ints]:
        """Where each word's n-grams start, and the bucket of each."""
        ngrams, starts = self._cutter(longest_word)(spelt)
        return starts, self._hashed(ngrams)

    def _cutter(self, longest_word: int) -> Cutter:
        return _cutter(self.shortest, self.longest if self.buckets else 0, longest_word)

    def _hashed(self, ngrams: Spans) -> Ints:
        found = np.empty(len(ngrams.spans), np.int32)
        hash_spans(*ngrams, self.buckets, found)
        return found

    def ngrams(self, word: str) -> list[tuple[str, bool]]:
        ngrams, _ = self._cutter(MAX_WORD_LENGTH)(self.spelt(Spans.of([word])))
        _, counts = self.add_up(np.arange(len(ngrams.spans) + 1), self._hashed(ngrams))
        names = (ngram.decode(self.encoding, "backslashreplace") for ngram in ngrams.each())
        return list(zip(names, (counts > 0).tolist(), strict=True))

    def vectors(self, words: Spans) -> Floats:
        return self.builder(self.spelt(words))

    @cached_property
    def builder(self) -> WordBuilder:
        pruning = (None, 0) if self.kept is None else self._pruning
        return WordBuilder(self._cutter(MAX_WORD_LENGTH), self.buckets, self.rows, *pruning)

    @property
    def utf8_builder(self) -> WordBuilder | None:
        return self.builder if self.encoding == "utf-8" else None

    def describe(self) -> dict[str, Any]:
        sizes = [self.shortest, self.longest]
        return {"buckets": len(self.rows), "rows": "hashed", "storage": storage_of(self.rows), "sizes": sizes}

    def dump(self) -> Tree:
        stored = {field.name: getattr(self, field.name) for field in fields(self)}
        return stored | {"kind": "hashed", "rows": dump_rows(self.rows)}

    @staticmethod
    def check(subwords: Entries, dim: int) -> None:
        for key in ("shortest", "longest"):
            subwords.integer(key, most=MAX_NGRAM)
        buckets = subwords.integer("buckets")
        used = subwords.ids("kept", None, buckets).size if subwords.has("kept") else buckets
        subwords.require(
            "rows", check_rows(subwords, "rows", dim=dim)[0] - used in (0, 1), "does not fit the buckets"
        )
        b"\xff".decode(subwords.value("encoding", str), "backslashreplace")  # Only a text encoding does this.

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        stored = {name: value for name, value in tree.items() if name != "kind"}
        stored["rows"] = restore_rows(tree["rows"])
        return cls(**stored)


@cache
def _cutter(shortest: int, longest: int, longest_word: int) -> Cutter:
    return Cutter(Cuts(shortest, longest, 0, 0, 0, 0, longest_word), END)
