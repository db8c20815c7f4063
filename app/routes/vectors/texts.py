"""Text vectors, by OpenAI's protocol."""

from typing import Annotated, Literal, TypedDict

from wordwell.app.routes.requests import (
    Field,
    Inputs,
    OneWord,
)
from wordwell.app.routes.vectors.shared import Subwords, encoded, routes
from wordwell.models.arrays import Floats
from wordwell.models.errors import InputError
from wordwell.models.vectors.vectors import WordVectors


class Embedding(TypedDict):
    object: Literal["embedding"]
    index: int
    embedding: Floats | str
    coverage: float
    """The share of tokens that had a vector. At 0 the embedding is zeros."""


class Usage(TypedDict):
    prompt_tokens: int
    total_tokens: int


class Embeddings(TypedDict):
    object: Literal["list"]
    model: str
    data: list[Embedding]
    usage: Usage


@routes.add(
    "POST /v1/embeddings",
    {"model": "en", "input": ["A cat sat on the mat.", "Stocks fell on Monday."]},
    lambda m, r: m.reading_cost(r.input),
    extra="ignore",  # Such as `user`: clients of other servers send fields of their own.
)
def embeddings(
    vectors: WordVectors,
    subwords: Subwords,
    model: OneWord,
    input: Inputs,
    encoding_format: Literal["float", "base64"] | None = "float",
    dimensions: Annotated[int | None, Field(description="If given, it must be the model's own.")] = None,
) -> Embeddings:
    """One unit vector for each text, by OpenAI's protocol"""
    if dimensions not in (None, vectors.dim):
        raise InputError(
            f"This model's vectors have {vectors.dim} dimensions and cannot be cut to another number. "
            "Leave `dimensions` out.",
            param="dimensions",
        )
    embedded = vectors.embed(input, subwords=subwords)
    data: list[Embedding] = [
        {"object": "embedding", "index": i, "embedding": encoded(row, encoding_format), "coverage": share}
        for i, (row, share) in enumerate(zip(embedded.vectors, embedded.coverage, strict=True))
    ]
    usage = Usage(prompt_tokens=sum(embedded.tokens), total_tokens=sum(embedded.tokens))
    return {"object": "list", "model": model, "data": data, "usage": usage}
