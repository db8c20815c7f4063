"""Vectors for words outside the vocabulary. Such a word is a list of rows, one for each of its subwords."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol, Self

from wordwell.models.arrays import Floats, Ints, Tree
from wordwell.models.storage.entries import POSITIONS, Entries
from wordwell.models.storage.rows import Rows, dump_rows, restore_rows, storage_of
from wordwell.models.storage.soundness import check_rows, check_strings
from wordwell.models.text.ngrams import MAX_NGRAM, NgramScheme
from wordwell.models.text.spans import Spans
from wordwell.models.text.strings import StringTable
from wordwell.models.vectors.building import WordBuilder
from wordwell.models.vectors.hashed import HashedSubwords


class Subwords(Protocol):
    """One way of cutting words into units that have rows. `SUBWORD_KINDS` lists the ways by their stored `kind`."""

    verbatim: ClassVar[bool]
    """Whether an unknown word is cut as typed, without passing through the tokenizer."""

    @property
    def rows(self) -> Rows: ...

    @property
    def utf8_builder(self) -> WordBuilder | None:
        """With it, the kernel that embeds texts builds their words itself. Without, it is given their `vectors`."""

    def ngrams(self, word: str) -> list[tuple[str, bool]]:
        """Each unit of `word`, and whether it has a row."""

    def vectors(self, words: Spans) -> Floats:
        """One row a word: zeros where none of its units has a row."""

    def describe(self) -> dict[str, Any]: ...

    def dump(self) -> Tree: ...

    @staticmethod
    def check(subwords: Entries, dim: int) -> None: ...

    @classmethod
    def restore(cls, tree: Tree) -> Self: ...


@dataclass(frozen=True)
class ListedSubwords:
    """A list of n-grams with their rows. N-grams that occur in just the same words share one row.

    The rows are fitted by regression, and predict a shrunken offset from the vocabulary's `centre`. So
    their mean is stretched to `radius` and added to it, so that the result lands among the known words.
    """

    verbatim: ClassVar[bool] = False

    scheme: NgramScheme
    table: StringTable
    row_of: Ints
    rows: Rows
    centre: Floats
    radius: float

    def ngrams(self, word: str) -> list[tuple[str, bool]]:
        ngrams = self.scheme.cutter(Spans.of_one(word))[0]
        return list(zip(ngrams.strings(), (self.table.find_all(ngrams) >= 0).tolist(), strict=True))

    def vectors(self, words: Spans) -> Floats:
        return self.utf8_builder(words)

    @cached_property
    def utf8_builder(self) -> WordBuilder:
        return WordBuilder(
            self.scheme.cutter, self.table, self.rows, self.row_of, 0, self.centre, self.radius
        )

    def describe(self) -> dict[str, Any]:
        return {
            "ngrams": len(self.table),
            "rows": "fitted",
            "storage": storage_of(self.rows),
        } | self.scheme.dump()

    def dump(self) -> Tree:
        return {
            "kind": "listed",
            "scheme": self.scheme.dump(),
            "ngrams": self.table.dump(),
            "row_of": self.row_of,
            "rows": dump_rows(self.rows),
            "centre": self.centre,
            "radius": self.radius,
        }

    @staticmethod
    def check(subwords: Entries, dim: int) -> None:
        scheme = subwords.part("scheme")
        for key in ("sizes", *filter(scheme.has, ("syllables", "jamo"))):
            scheme.require(key, len(scheme.integers(key, MAX_NGRAM)) == 2, "is not two sizes")
        rows, _ = check_rows(subwords, "rows", dim=dim)
        subwords.ids("row_of", check_strings(subwords.part("ngrams")), rows, least=-1, dtypes=POSITIONS)
        subwords.array("centre", "float32", dim)
        subwords.real("radius")

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        scheme, table = NgramScheme.restore(tree["scheme"]), StringTable.restore(tree["ngrams"])
        return cls(scheme, table, tree["row_of"], restore_rows(tree["rows"]), tree["centre"], tree["radius"])


SUBWORD_KINDS: dict[str, type[Subwords]] = {"listed": ListedSubwords, "hashed": HashedSubwords}
