"""The list of these routes, and the fields and steps that several have."""

from binascii import b2a_base64
from typing import Annotated, Any, Literal, TypedDict

from wordwell.app.routes.operations import Routes
from wordwell.app.routes.requests import (
    Field,
)
from wordwell.models.arrays import Floats
from wordwell.models.vectors.lookup import Lookup, Source
from wordwell.models.vectors.vectors import WordVectors

routes = Routes("vectors", tag="Word vectors", example_model="en", details="size, subwords and index")

Subwords = Annotated[
    bool, Field(default=True, description="Build words outside the vocabulary from their n-grams.")
]
Normalize = Annotated[bool, Field(description="Scale vectors to length 1.")]
Encoding = Annotated[
    Literal["float", "base64"], Field(description="`base64` holds little-endian float32 values.")
]
ReadAs = Annotated[
    str | None, Field(description="The known word that an unknown one was taken for, or null.")
]
UnknownWords = Annotated[
    tuple[str, ...],
    Field(description="The words at fault where the source is `unknown`, and otherwise empty."),
]


class Origins(TypedDict):
    """Where the vectors of several words came from, by word."""

    sources: dict[str, Source]
    read_as: dict[str, ReadAs]


def required(
    model: WordVectors, words: list[str], subwords: bool, param: str, skip_unknown: bool = False
) -> list[Lookup]:
    found = [model.lookup(word, subwords=subwords) for word in words]
    for word in () if skip_unknown else found:
        model.lexicon.require(word, subwords, param)
    return found


def origins_of(found: list[Lookup]) -> Origins:
    return {
        "sources": {each.word: each.source for each in found},
        "read_as": {each.word: each.read_as for each in found},
    }


def encoded(values: Floats | None, encoding: str | None) -> Any:
    if values is None or encoding != "base64":
        return values
    return b2a_base64(values.astype("<f4").tobytes(), newline=False).decode()
