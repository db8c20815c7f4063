"""The text vector of each passage, with the part of a vectors model that gives a query its own."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self, cast

import numpy as np

from wordwell.models.arrays import Floats, Ints, Tree
from wordwell.models.documents.spellings import MAX_RESPELT
from wordwell.models.search.index import side_by_side
from wordwell.models.search.search import NeighborSearch
from wordwell.models.storage.entries import Entries
from wordwell.models.storage.rows import QuantisedRows, dump_rows
from wordwell.models.storage.soundness import check_rows, check_tokenizer
from wordwell.models.text.ngrams import HANGUL
from wordwell.models.vectors.checks import check_lexicon, check_search
from wordwell.models.vectors.lexicon import Lexicon
from wordwell.models.vectors.recognition import JUDGED_CHARACTERS, recognise

ALL, KOREAN, OTHER = "all", "korean", "other"
"""The passages that one table of vectors covers. A collection has none, one for all, or one for each of the others."""


def language_group(text: str) -> str:
    words = text[:400].split()
    is_korean = not text.isascii() and sum(map(bool, map(HANGUL.search, words))) > len(words) / 5
    return KOREAN if is_korean else OTHER


@dataclass(frozen=True)
class Meanings:
    lexicon: Lexicon
    search: NeighborSearch
    """Over unit rows of 8 bits."""
    covered: Ints
    """The passage of each row, rising. The others have no vector."""

    @property
    def rows(self) -> QuantisedRows:
        return cast(QuantisedRows, self.search.rows)

    def knows(self, text: str) -> bool:
        """Whether the vectors tell `text` from gibberish, or know a word that one of its own is a form of."""
        lexicon = self.lexicon
        if (is_known := recognise(lexicon, [text])[0].is_known) or lexicon.tokenizer.pieces:
            return is_known
        words = lexicon.tokenizer(text[:JUDGED_CHARACTERS])[:MAX_RESPELT]
        return any(word not in lexicon.vocabulary.words and lexicon.lookalike(word)[0] >= 0 for word in words)

    def row_of(self, size: int) -> Ints:
        """The row of each of the `size` passages, or -1."""
        rows = np.full(size, -1, np.int32)
        rows[self.covered] = np.arange(self.covered.size)
        return rows

    def rows_among(self, passages: Ints) -> Floats:
        """The vectors of those `passages` that have one."""
        rows = self.covered.searchsorted(passages).clip(0, self.covered.size - 1)
        return self.rows[rows[self.covered[rows] == passages]]

    def candidates(self, vector: Floats, k: int) -> Ints | None:
        """Passages among which the `k` nearest are likely to be; None where the index would not help."""
        if not (index := self.search.index_for(k, self.covered.size)):
            return None
        rows = np.concatenate(
            side_by_side(partial(index.candidates, vector[None], k), len(index.parts)), axis=1
        )
        return np.asarray(self.covered[rows[rows >= 0]])

    def describe(self) -> dict[str, Any]:
        return {
            "passages": self.covered.size,
            "words": len(self.lexicon.vocabulary),
            "dim": self.rows.dim,
            "index": self.search.describe(),
        }

    def dump(self) -> Tree:
        return {
            "lexicon": self.lexicon.dump("vectors"),
            "rows": dump_rows(self.rows),
            "search": self.search.dump(),
            "covered": self.covered,
        }

    @staticmethod
    def check(meanings: Entries, size: int) -> None:
        lexicon = meanings.part("lexicon")
        check_tokenizer(lexicon.part("tokenizer"))
        _, dim = check_lexicon(lexicon, "vectors")
        meanings.part("rows").choice("bits", 8)
        covered = meanings.ids("covered", None, size, dtypes="int64")
        meanings.require("covered", covered.size and (covered[:-1] < covered[1:]).all(), "does not rise")
        check_rows(meanings, "rows", covered.size, dim)
        check_search(meanings.part("search"), covered.size)

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        search = NeighborSearch.restore(tree["search"], QuantisedRows(**tree["rows"]))
        return cls(Lexicon.restore(tree["lexicon"], "vectors"), search, tree["covered"])
