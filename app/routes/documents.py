"""What collections of documents answer."""

from collections.abc import Iterator
from typing import Annotated, Any, TypedDict, cast

from wordwell.app.routes.operations import Routes, as_objects
from wordwell.app.routes.requests import Count, Field, Text, Texts
from wordwell.models.documents.collection import Collection, Document, Hit
from wordwell.models.documents.queries import Mode

routes = Routes(
    "documents",
    tag="Documents",
    example_model="tickets",
    details="numbers of documents and passages, and fields",
)

MAX_FILTERS, MAX_VALUES = 100, 1000

Value = Annotated[str, Field(max_length=10_000)] | bool | int | float | None
Filter = Annotated[
    dict[str, Value | Annotated[list[Value], Field(max_length=MAX_VALUES, fail_fast=True)]] | None,
    Field(
        max_length=MAX_FILTERS,
        description="For some fields, the value that a document must have, or a list of which it must have one.",
    ),
]
ModeField = Annotated[Mode, Field(description="Rank by keywords, by text vectors, or by both.")]
Exact = Annotated[bool, Field(description="Score every passage instead of asking the indexes.")]


class Hits(TypedDict):
    hits: list[Hit]
    """Best first."""


@routes.add(
    "POST search",
    {"queries": ["late refund"], "k": 3},
    lambda m, r: m.search_cost(r.queries, r.k, r.where, r.exact),
)
def search(
    model: Collection,
    queries: Texts,
    k: Count = 10,
    mode: ModeField = "hybrid",
    where: Filter = None,
    exact: Exact = False,
) -> Iterator[Hits]:
    """The documents that best answer each query

    It needs a collection, which `wordwell index` makes. A query that matches nothing gets no hits.
    """
    return ({"hits": as_objects(hits)} for hits in model.search_in_turn(queries, k, mode, where, exact))


@routes.add("GET similar", {"id": "1", "k": 3}, lambda m, r: m.similar_cost(r.k))
def similar(model: Collection, id: Text, k: Count = 10) -> Hits:  # noqa: A002
    """The other documents that are most like one"""
    return {"hits": as_objects(model.similar(id, k))}


@routes.add("GET document", {"id": "1"}, lambda m, r: m.document_cost(r.id))
def document(model: Collection, id: Text) -> Document:  # noqa: A002
    """One document, with its whole text"""
    return cast(Document, model.document(id)._asdict())


class Documents(TypedDict):
    documents: list[Document]
    """Of a long one, the text is its first passage."""


@routes.add("GET documents", {"k": 3}, lambda m, r: m.listing_cost(r.k))
def documents(
    model: Collection, k: Count, offset: Annotated[int, Field(ge=0, description="How many to skip.")] = 0
) -> Documents:
    """The documents, in the order of indexing"""
    return {"documents": as_objects(model.documents(k, offset))}


class FieldValues(TypedDict):
    fields: dict[str, list[Any]]
    """By field, commonest first. Lists, objects and values of over 200 bytes are left out."""


@routes.add("GET fields", {"k": 5}, lambda m, r: m.values_cost(r.k))
def fields(model: Collection, k: Count) -> FieldValues:
    """The commonest values of each field, for filtering by"""
    return {"fields": model.fields.commonest(k)}
