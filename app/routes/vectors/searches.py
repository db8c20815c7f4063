"""Questions that search the vocabulary for their answer."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypedDict, Unpack, cast

import numpy as np

from wordwell.app.routes.operations import as_objects
from wordwell.app.routes.requests import (
    Among,
    Count,
    Exclude,
    FewWords,
    Field,
    OneWord,
    Queries,
)
from wordwell.app.routes.vectors.shared import (
    Origins,
    ReadAs,
    Subwords,
    UnknownWords,
    origins_of,
    required,
    routes,
)
from wordwell.models import costs
from wordwell.models.vectors.lookup import Lookup, Source
from wordwell.models.vectors.questions.candidates import FEW_EXCLUDED, Neighbor
from wordwell.models.vectors.vectors import ContextWord, WordVectors


class Search(TypedDict):
    """The fields that every search takes."""

    subwords: Subwords
    k: Count
    exact: Annotated[bool, Field(default=False, description="Scan every word instead of asking the index.")]
    max_rank: Annotated[
        int | None, Field(default=None, ge=1, description="Answer from this many most frequent words alone.")
    ]


class Filters(TypedDict):
    """Which words may answer."""

    among: Annotated[Among, Field(default=None)]
    exclude: Annotated[Exclude, Field(default=None)]
    skip_unknown: Annotated[
        bool, Field(default=False, description="Pass over unknown words, and list them in `skipped`.")
    ]


class FilteredSearch(Search, Filters):
    pass


class Skipped(TypedDict, total=False):
    skipped: list[str]
    """The unknown words that were passed over. Present with `skip_unknown` alone."""


class Neighbors(TypedDict):
    word: str
    source: Source
    read_as: ReadAs
    neighbors: list[Neighbor]


def _neighbors_cost(model: WordVectors, asked: Any) -> float:
    return model.lookup_cost([asked.word]) + model.search.cost(1, asked.k, asked.exact, asked.max_rank)


@routes.add("GET neighbors", {"word": "seoul"}, _neighbors_cost)
def neighbors(
    model: WordVectors, filters: Filters | None = None, /, *, word: OneWord, **search: Unpack[Search]
) -> Neighbors:
    """The words nearest to a word"""
    # `filters` come from the command line alone: a query string has no lists.
    filters = filters or Filters(among=None, exclude=None, skip_unknown=False)
    found = model.lookup(word, subwords=search["subwords"])
    nearest = model.neighbors(found, **filters, **search)
    answer = Neighbors(word=word, source=found.source, read_as=found.read_as, neighbors=_scored(nearest))
    return cast(Neighbors, {**answer, **_skipped(nearest.skipped, filters)})


class BatchNeighbors(TypedDict):
    source: Source | None
    """Null for a query that was a vector."""
    read_as: ReadAs
    unknown_words: UnknownWords
    neighbors: list[Neighbor] | None
    """Null for an unknown word."""


class NeighborsOfEach(Skipped):
    results: Iterator[BatchNeighbors]


def _search_cost(model: WordVectors, asked: Any, queries: int, k: int, exact: bool) -> float:
    among, exclude = asked.among, asked.exclude or []
    listing = model.reading_cost([*(among or ()), *exclude]) + (len(among or ()) + len(exclude)) * costs.WORD
    if among is not None:
        return listing + model.search.cost(queries, k, True, len(among) + 1)
    if len(exclude) > FEW_EXCLUDED:
        return listing + model.search.cost(queries, k, True, asked.max_rank)
    return listing + model.search.cost(queries, k + len(exclude), exact, asked.max_rank)


def _batch_neighbors_cost(model: WordVectors, asked: Any) -> float:
    words = [query for query in asked.queries if isinstance(query, str)]
    return model.lookup_cost(words) + _search_cost(model, asked, len(asked.queries), asked.k, asked.exact)


@routes.add("POST neighbors", {"queries": ["seoul", "guitar"], "k": 5}, _batch_neighbors_cost)
def neighbors_of_each(
    model: WordVectors, queries: Queries, **search: Unpack[FilteredSearch]
) -> NeighborsOfEach:
    """The words nearest to each of many words or vectors"""
    found = [model.lookup(q, subwords=search["subwords"]) if isinstance(q, str) else q for q in queries]
    origins = [
        (q.source, q.read_as, q.unknown_words) if isinstance(q, Lookup) else (None, None, ()) for q in found
    ]
    # An unknown query never fails a batch: its answer is null.
    known = [query for query, (_, _, unknown) in zip(found, origins, strict=True) if not unknown]
    nearest, skipped = model.neighbors_in_turn(known, **search)
    scored = map(_scored, nearest)
    results: Iterator[BatchNeighbors] = (
        {
            "source": source,
            "read_as": read_as,
            "unknown_words": unknown,
            "neighbors": None if unknown else next(scored),
        }
        for source, read_as, unknown in origins
    )
    unknown_queries = [q.word for q in found if isinstance(q, Lookup) and q.vector is None]
    return {"results": results, **_skipped(unknown_queries + skipped, search)}


class Analogy(Origins, Skipped):
    neighbors: list[Neighbor]


def _analogy_cost(model: WordVectors, asked: Any) -> float:
    words = asked.positive + asked.negative
    queries, exact = (len(words), True) if asked.method == "mul" else (1, asked.exact)
    return model.lookup_cost(words) + _search_cost(model, asked, queries, asked.k + len(words), exact)


@routes.add("POST analogy", {"positive": ["king", "woman"], "negative": ["man"], "k": 3}, _analogy_cost)
def analogy(
    model: WordVectors,
    positive: Annotated[FewWords, Field(min_length=1)],
    negative: Annotated[FewWords, Field(default=[])],
    method: Annotated[
        Literal["add", "mul"], Field(description="3CosAdd, or 3CosMul, which is always exact.")
    ] = "add",
    keep_forms: Annotated[
        bool, Field(description="Keep mere forms of the words, such as `kings` in king - man + woman.")
    ] = False,
    **search: Unpack[FilteredSearch],
) -> Analogy:
    """Words like some and unlike others: king - man + woman"""
    liked = required(model, positive, search["subwords"], "positive", search["skip_unknown"])
    disliked = required(model, negative, search["subwords"], "negative", search["skip_unknown"])
    nearest = model.analogy(liked, disliked, method=method, keep_forms=keep_forms, **search)
    return {
        "neighbors": _scored(nearest),
        **origins_of(liked + disliked),
        **_skipped(nearest.skipped, search),
    }


class Context(Origins):
    predictions: list[ContextWord]


@routes.add(
    "POST context",
    {"words": ["eat"]},
    lambda m, r: m.lookup_cost(r.words) + m.search.cost(1, r.k, True, None),
)
def context(
    model: WordVectors, subwords: Subwords, words: Annotated[FewWords, Field(min_length=1)], k: Count
) -> Context:
    """The words likeliest to stand around some words"""
    found = [model.lookup(word, subwords=subwords) for word in words]
    return {"predictions": as_objects(model.context(found, k, subwords=subwords)), **origins_of(found)}


def _skipped(words: list[str], filters: Filters) -> Skipped:
    return {"skipped": list(dict.fromkeys(words))} if filters["skip_unknown"] else {}


def _scored(nearest: list[Neighbor]) -> list[Any]:
    """As `as_objects`, but with float32 scores, which are written with no more digits than they have."""
    word, score = Neighbor._fields
    cosines = np.array([cosine for _, cosine in nearest], np.float32)
    return [{word: each[0], score: cosine} for each, cosine in zip(nearest, cosines, strict=True)]
