"""What an unknown word adds to a text in a distilled model."""

from dataclasses import dataclass
from typing import Self

from wordwell.models.arrays import Floats, Tree
from wordwell.models.kernels.texts.marks import add_marks
from wordwell.models.storage.entries import Entries
from wordwell.models.storage.rows import Rows, arrays_of, dump_rows, restore_rows
from wordwell.models.storage.soundness import check_rows
from wordwell.models.text.spans import Spans
from wordwell.models.vectors.subwords import ListedSubwords


@dataclass(frozen=True)
class MarkedSubwords:
    """N-grams that were fitted to a teacher, plus a mark: a random row, which a word's first bytes choose.

    Rare words of one field get much the same fitted vector. The mark tells them apart, so that texts which share
    a rare word, in whichever form, are alike. A known word's row holds its mark already.
    """

    ngrams: ListedSubwords
    marks: Rows

    def mark(self, words: Spans, vectors: Floats) -> None:
        add_marks(arrays_of(self.marks), *words, vectors)

    def dump(self) -> Tree:
        return {"ngrams": self.ngrams.dump(), "marks": dump_rows(self.marks)}

    @staticmethod
    def check(subwords: Entries, dim: int) -> None:
        ListedSubwords.check(subwords.part("ngrams"), dim)
        subwords.require("marks", check_rows(subwords, "marks", dim=dim)[0], "is empty")

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(ListedSubwords.restore(tree["ngrams"]), restore_rows(tree["marks"]))
