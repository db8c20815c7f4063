"""The texts of a collection, and the passages that they are cut into."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wordwell.models.arrays import Bytes, Ints, Tree
from wordwell.models.ragged import owners, sizes_of
from wordwell.models.storage.entries import Entries

LONGEST = 3000
"""The most bytes in a passage."""


@dataclass(frozen=True)
class Passages:
    text: Bytes
    """All the documents in UTF-8, end to end."""
    spans: Ints
    """Where each passage starts and stops in `text`. Those of one document overlap, and cover it."""
    firsts: Ints
    """Document `d` has the passages from `firsts[d]` up to `firsts[d + 1]`."""

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def are_documents(self) -> bool:
        """Whether each document is one passage."""
        return self.firsts.size == len(self.spans) + 1

    @cached_property
    def owners(self) -> Ints:
        return owners(self.firsts)

    @cached_property
    def longest(self) -> int:
        """In bytes."""
        return int(np.diff(self.spans).max())

    def take(self, passages: slice | Ints) -> list[str]:
        return self._strings(self.spans[passages])

    def whole(self, documents: Ints) -> list[str]:
        return self._strings(self.document_spans(documents))

    def document_spans(self, documents: Ints) -> Ints:
        starts, stops = self.spans[self.firsts[documents], 0], self.spans[self.firsts[documents + 1] - 1, 1]
        return np.stack([starts, stops], axis=1)

    def _strings(self, spans: Ints) -> list[str]:
        text = self.text.data
        return [str(text[start:stop], "utf-8", "replace") for start, stop in spans.tolist()]

    def dump(self) -> Tree:
        return {"text": self.text, "spans": self.spans, "firsts": self.firsts}

    @staticmethod
    def check(passages: Entries, documents: int) -> int:
        """Returns how many there are."""
        size, spans = passages.array("text", "uint8", None).size, passages.array("spans", "int64", None, 2)
        passages.require("spans", spans.size and 0 <= spans.min() <= spans.max() <= size, "is out of range")
        passages.require("spans", (spans[:, 1] - spans[:, 0] <= LONGEST).all(), "has too long a passage")
        firsts = passages.starts("firsts", documents, len(spans))
        passages.require("firsts", sizes_of(firsts).all(), "leaves a document without a passage")
        return len(spans)

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        return cls(**tree)
