"""Questions about given words, which read only their own rows."""

from typing import Annotated, Literal, TypedDict, cast

import numpy as np

from wordwell.app.routes.operations import as_objects
from wordwell.app.routes.requests import (
    Count,
    Field,
    OneWord,
    Words,
)
from wordwell.app.routes.vectors.shared import (
    Encoding,
    Normalize,
    Origins,
    ReadAs,
    Subwords,
    UnknownWords,
    encoded,
    origins_of,
    required,
    routes,
)
from wordwell.models import costs
from wordwell.models.arrays import Floats
from wordwell.models.vectors.lookup import Source
from wordwell.models.vectors.projection import Projection, project
from wordwell.models.vectors.vectors import WordVectors


class WordVector(TypedDict):
    word: str
    vector: Floats
    source: Source
    read_as: ReadAs


@routes.add("GET vector", {"word": "king"}, lambda m, r: m.lookup_cost([r.word]))
def vector(model: WordVectors, subwords: Subwords, word: OneWord, normalize: Normalize = False) -> WordVector:
    """The vector of a word"""
    found = model.lookup(word, normalize=normalize, subwords=subwords)
    values, _ = model.lexicon.require(found, subwords)
    return {"word": word, "vector": values, "source": found.source, "read_as": found.read_as}


class BatchVector(TypedDict):
    word: str
    vector: Floats | str | None
    """Null for an unknown word."""
    source: Source
    read_as: ReadAs
    unknown_words: UnknownWords


@routes.add("POST vectors", {"words": ["king", "kingdomm", "new york"]}, lambda m, r: m.lookup_cost(r.words))
def vectors(
    model: WordVectors,
    subwords: Subwords,
    words: Words,
    normalize: Normalize = False,
    encoding_format: Encoding = "float",
) -> list[BatchVector]:
    """The vectors of many words"""
    found = model.lexicon.lookup_all(words, subwords)
    found = [each.normalized() for each in found] if normalize else found
    return [
        {
            "word": each.word,
            "vector": encoded(each.vector, encoding_format),
            "source": each.source,
            "read_as": each.read_as,
            "unknown_words": each.unknown_words,
        }
        for each in found
    ]


class Similarity(Origins):
    score: np.float32


@routes.add("GET similarity", {"a": "cat", "b": "dog"}, lambda m, r: m.lookup_cost([r.a, r.b]))
def similarity(model: WordVectors, subwords: Subwords, a: OneWord, b: OneWord) -> Similarity:
    """The cosine of two words"""
    found = required(model, [a], subwords, "a") + required(model, [b], subwords, "b")
    return {"score": np.float32(model.similarity(*found)), **origins_of(found)}


class Distance(TypedDict):
    word: str
    distance: float
    source: Source
    read_as: ReadAs


class OddOneOut(TypedDict):
    word: str
    distances: list[Distance]


@routes.add(
    "POST odd-one-out",
    {"words": ["math", "shopping", "reading", "science"]},
    lambda m, r: m.lookup_cost(r.words) + costs.scan(len(r.words), m.dim, len(r.words)),
)
def odd_one_out(
    model: WordVectors,
    subwords: Subwords,
    words: Annotated[Words, Field(min_length=3)],
    metric: Literal["euclidean", "cosine"] = "euclidean",
    normalize: Normalize = True,
) -> OddOneOut:
    """The word farthest from the others"""
    found = [model.lookup(word, subwords=subwords) for word in words]
    read_as = {each.word: each.read_as for each in found}
    distances: list[Distance] = [
        {"word": word, "distance": distance, "source": source, "read_as": read_as[word]}
        for word, distance, source in model.odd_one_out(
            found, metric=metric, normalize=normalize, subwords=subwords
        )
    ]
    return {"word": distances[0]["word"], "distances": distances}


class Ngram(TypedDict):
    ngram: str
    known: bool


class Ngrams(TypedDict):
    word: str
    source: Source
    read_as: ReadAs
    unknown_words: UnknownWords
    ngrams: list[Ngram]


@routes.add("GET subwords", {"word": "kingdomm"}, lambda m, r: m.lookup_cost([r.word]))
def ngrams(model: WordVectors, subwords: Subwords, word: OneWord) -> Ngrams:
    """A word's n-grams, and which of them the model knows"""
    listed: list[Ngram] = [{"ngram": ngram, "known": known} for ngram, known in model.ngrams(word)]
    found = model.lookup(word, subwords=subwords)
    return {
        "word": word,
        "source": found.source,
        "read_as": found.read_as,
        "unknown_words": found.unknown_words,
        "ngrams": listed,
    }


class Vocabulary(TypedDict):
    words: list[str]


@routes.add("GET words", {"k": 20}, lambda _, r: r.k * costs.WORD)
def words(
    model: WordVectors, k: Count, offset: Annotated[int, Field(ge=0, description="How many to skip.")] = 0
) -> Vocabulary:
    """The vocabulary, most frequent first"""
    return {"words": model.words.take(range(len(model))[offset : offset + k])}


@routes.add(
    "POST projection",
    {"words": ["man", "woman", "king", "queen"]},
    lambda m, r: m.lookup_cost(r.words) + costs.projection(len(r.words), m.dim),
)
def projection(
    model: WordVectors, subwords: Subwords, words: Annotated[Words, Field(min_length=1)]
) -> Projection:
    """Words on a plane, for drawing a map"""
    plane = project(model.lexicon.lookup_all(words, subwords))
    return cast(Projection, plane._asdict() | {"points": as_objects(plane.points)})
