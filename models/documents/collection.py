"""A collection of documents, and the questions that it answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import NDArray

from wordwell.models import costs
from wordwell.models.arrays import Tree, unit
from wordwell.models.documents.fields import Fields, Where
from wordwell.models.documents.keywords import MAX_TERMS, KeywordIndex
from wordwell.models.documents.meanings import Meanings
from wordwell.models.documents.passages import LONGEST, Passages
from wordwell.models.documents.queries import Mode, Query, QueryReader, vector_weight
from wordwell.models.documents.ranking import Ranked, Ranker
from wordwell.models.documents.spellings import MAX_RESPELT, Spellings
from wordwell.models.documents.terms import read_terms
from wordwell.models.errors import InputError, UnknownDocumentError
from wordwell.models.model import Model
from wordwell.models.storage.entries import Entries
from wordwell.models.storage.folder import SINCE
from wordwell.models.storage.soundness import check_strings
from wordwell.models.text.listing import listed_texts
from wordwell.models.text.strings import StringTable
from wordwell.models.text.tokenizer import Tokenizer

MODES = get_args(Mode)
SIMILAR_PASSAGES = 16
"""A long document is compared by this many of its passages, evenly spaced."""
SIMILAR_TERMS = 64
SIMILAR_VECTOR_WEIGHT = 0.4
LISTED_BYTE = 5e-8
"""Seconds for a byte of a hit. It takes less; the rest keeps the largest answer within a worker's memory."""


class Hit(NamedTuple):
    id: str
    score: float
    """At most 1. It ranks the hits of one query, and is not comparable between queries."""
    text: str
    """The document or, of a long one, the passage that matched best."""
    fields: dict[str, Any]
    """The document's other columns."""


_hit: Callable[[tuple[Any, ...]], Hit] = partial(tuple.__new__, Hit)
"""Skips the constructor's Python frame."""


class Document(NamedTuple):
    id: str
    text: str
    fields: dict[str, Any]


class Collection(Model):
    kind = "documents"

    def __init__(
        self,
        ids: StringTable,
        passages: Passages,
        fields: Fields,
        keywords: KeywordIndex,
        spellings: Spellings,
        meanings: dict[str, Meanings],
        *,
        tokenizer: Tokenizer,
        training: dict[str, Any],
    ) -> None:
        super().__init__(tokenizer, training)
        self.ids, self.passages, self.fields = ids, passages, fields
        self.keywords, self.spellings, self.meanings = keywords, spellings, meanings
        self.vector_weight = vector_weight(passages.text.size / len(passages))
        """The cosine's part of a hybrid score."""
        self._reader = QueryReader(tokenizer, keywords, spellings, meanings, self.vector_weight)
        self._ranker = Ranker(passages, keywords, meanings)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Collection: {len(self):,} documents>"

    def document(self, document_id: str | int) -> Document:
        """A document with its whole text."""
        number = self._number(document_id)
        text = self.passages.whole(np.array([number]))[0]
        return Document(self.ids[number], text, self.fields.take([number])[0])

    def documents(self, k: int = 10, offset: int = 0) -> list[Document]:
        """`k` documents in the order of indexing. Of a long one, the text is its first passage."""
        _check_count(k)
        numbers = list(range(len(self))[offset:][:k])
        texts = self.passages.take(self.passages.firsts[numbers])
        return list(map(Document, self.ids.take(numbers), texts, self.fields.take(numbers)))

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        mode: Mode = "hybrid",
        where: Where | None = None,
        exact: bool = False,
    ) -> list[Hit]:
        """The `k` documents that best answer `query`. Options as in `search_each`."""
        return next(self.search_in_turn([query], k, mode, where, exact))

    def search_each(
        self,
        queries: Iterable[str],
        k: int = 10,
        *,
        mode: Mode = "hybrid",
        where: Where | None = None,
        exact: bool = False,
    ) -> list[list[Hit]]:
        """The hits of each query, among the documents whose fields have the values in `where`.

        `exact` scores every passage instead of asking the indexes for candidates.
        """
        return list(self.search_in_turn(queries, k, mode, where, exact))

    def search_in_turn(
        self, queries: Iterable[str], k: int, mode: Mode, where: Where | None, exact: bool
    ) -> Iterator[list[Hit]]:
        """The hits of `search_each`, each query's found when they are asked for."""
        _check_count(k)
        if mode not in MODES:
            raise InputError(f"There is no mode {mode!r}. Choose hybrid, keywords or vectors.", param="mode")
        if mode == "vectors" and not self.meanings:
            raise InputError(
                "This collection has no vectors. Search it by keywords, or index it again with `vectors`.",
                param="mode",
            )
        allowed, read = (
            self._allowed(where),
            (self._reader.read(text, mode) for text in listed_texts(queries)),
        )
        return (self._hits(self._ranker.rank(query, k, allowed, exact)) if query else [] for query in read)

    def similar(
        self, document_id: str | int, k: int = 10, *, where: Where | None = None, exact: bool = False
    ) -> list[Hit]:
        """The `k` other documents that are most like this one."""
        _check_count(k)
        number = self._number(document_id)
        first, stop = self.passages.firsts[number : number + 2].tolist()
        own = np.arange(first, stop, -(-(stop - first) // SIMILAR_PASSAGES))
        terms = read_terms(self.tokenizer, " ".join(self.passages.take(own))).terms
        query = Query(self.keywords.weigh(terms).heaviest(SIMILAR_TERMS))
        rows = {group: meanings.rows_among(own) for group, meanings in self.meanings.items()}
        if (group := max(rows, key=lambda name: len(rows[name]), default=None)) and rows[group].size:
            query = Query(query.keywords, unit(rows[group].sum(axis=0)), SIMILAR_VECTOR_WEIGHT, group)
        allowed = self._allowed(where)
        allowed = np.ones(len(self.passages), bool) if allowed is None else allowed
        allowed[first:stop] = False
        return self._hits(self._ranker.rank(query, k, allowed, exact))

    def _number(self, document_id: str | int) -> int:
        if (number := self.ids.find(str(document_id))) < 0:
            raise UnknownDocumentError(f"There is no document with the id {document_id!r:.200}.", param="id")
        return number

    def _allowed(self, where: Where | None) -> NDArray[np.bool_] | None:
        if where is None or where == {}:
            return None
        documents = self.fields.matching(where)
        return documents if self.passages.are_documents else documents[self.passages.owners]

    def _hits(self, ranked: Ranked) -> list[Hit]:
        passages = self.passages
        numbers = (ranked.passages if passages.are_documents else passages.owners[ranked.passages]).tolist()
        texts, scores = passages.take(ranked.passages), ranked.scores.tolist()
        return list(
            map(_hit, zip(self.ids.take(numbers), scores, texts, self.fields.take(numbers), strict=True))
        )

    def warm(self) -> None:
        super().warm()
        self.listing_cost(1)
        self.search(self.passages.take(slice(1))[0][:100] + " wramed", 1)
        for meanings in self.meanings.values():
            meanings.search.warm()

    def search_cost(self, queries: Sequence[str], k: int, where: Where | None, exact: bool) -> float:
        """Estimated seconds. Each character may add a term, and each few a word to respell."""
        characters = [len(query) for query in queries]
        terms = sum(min(size, MAX_TERMS) for size in characters)
        respelt = sum(min(size // 5, MAX_RESPELT) for size in characters)
        respelling = respelt * (costs.ITEM + self.spellings.arrays.counts.size * 2e-10)
        return 2 * self.reading_cost(queries) + respelling + self._cost(len(queries), terms, k, where, exact)

    def similar_cost(self, k: int) -> float:
        return SIMILAR_PASSAGES * LONGEST * costs.CHARACTER / 10 + self._cost(
            1, SIMILAR_TERMS, k, None, False
        )

    def listing_cost(self, k: int) -> float:
        """Of putting `k` passages in an answer, with their documents' fields."""
        k = min(k, len(self))
        return k * costs.RESULT + (k * self.passages.longest + self.fields.most_bytes(k)) * LISTED_BYTE

    def document_cost(self, document_id: str) -> float:
        [(start, stop)] = self.passages.document_spans(np.array([self._number(document_id)])).tolist()
        return self.listing_cost(1) + float(stop - start) * 1e-8

    def values_cost(self, k: int) -> float:
        cells = len(self.fields.cells)
        listed = min(k * len(self.fields.columns), cells)
        return self.fields.members.size * 5e-9 + cells * 1e-7 + listed * costs.RESULT

    def _cost(self, queries: int, terms: int, k: int, where: Where | None, exact: bool) -> float:
        size, k = len(self.passages), min(k, len(self))
        hits = self.listing_cost(k)
        values = sum(len(wanted) if isinstance(wanted, list) else 1 for wanted in (where or {}).values())
        filtering = len(where or ()) * (self.fields.members.size + size) * 5e-9 + values * costs.ITEM
        scanning = 0.0
        for meanings in self.meanings.values():
            is_indexed = not (where or exact) and meanings.search.index_for(10 * k, meanings.covered.size)
            scanning = max(scanning, size * meanings.rows.dim * (1e-11 if is_indexed else 1e-10))
        return filtering + terms * size * 1e-10 + queries * (4 * costs.ITEM + hits + scanning)

    def _describe(self) -> dict[str, Any]:
        return {
            "documents": len(self),
            "passages": len(self.passages),
            "terms": self.keywords.postings.keys.size,
            "fields": self.fields.columns,
            "modes": list(MODES) if self.meanings else ["hybrid", "keywords"],
            "vector_weight": self.vector_weight if self.meanings else 0.0,
            "vectors": {group: meanings.describe() for group, meanings in self.meanings.items()},
        }

    def _dump(self) -> Tree:
        parts = {name: getattr(self, name) for name in ("ids", "passages", "fields", "keywords", "spellings")}
        meanings = {"meanings": {group: part.dump() for group, part in self.meanings.items()}}
        return {SINCE: 2} | {name: part.dump() for name, part in parts.items()} | meanings

    @staticmethod
    def check(model: Entries) -> None:
        documents = check_strings(model.part("ids"))
        size = Passages.check(model.part("passages"), documents)
        Fields.check(model.part("fields"), documents)
        KeywordIndex.check(model.part("keywords"), size)
        Spellings.check(model.part("spellings"))
        for group in (meanings := model.part("meanings")).tree:
            Meanings.check(meanings.part(group), size)

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        passages = Passages.restore(tree["passages"])
        return cls(
            StringTable.restore(tree["ids"]),
            passages,
            Fields.restore(tree["fields"]),
            KeywordIndex.restore(tree["keywords"], len(passages)),
            Spellings.restore(tree["spellings"]),
            {group: Meanings.restore(part) for group, part in tree["meanings"].items()},
            tokenizer=Tokenizer.restore(tree["tokenizer"]),
            training=tree["training"],
        )


def _check_count(k: int) -> None:
    if not isinstance(k, (int, Integral)) or k < 1:
        raise InputError(f"`k` must be a whole number of at least 1, not {k!r}.", param="k")
