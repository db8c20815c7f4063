"""Every kind of corpus as one stream of text blocks."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from wordwell.models.errors import InputError
from wordwell.models.model import StrPath
from wordwell.models.tokenizer import Tokenizer
from wordwell.trainers.files import content_suffix, display_name, list_files, open_text
from wordwell.trainers.tables import looks_structured, read_column

CorpusSource: TypeAlias = StrPath | Iterable[os.PathLike[str]] | Iterable[str] | Iterable[Sequence[str]]
"""A path, several `Path` objects, texts, or lists of ready tokens."""

BLOCK = 1 << 20
"""Characters. A block runs on to the next separator, so that no token is cut."""

TOKEN_END, TEXT_END = "\x1f", "\x1e"


@dataclass(frozen=True)
class TextStream:
    """Prose, with a line break after each text; or, if `ready`, tokens marked by TOKEN_END and TEXT_END."""

    blocks: Iterator[str]
    ready: bool
    tokenizer: Tokenizer
    """The one to store, so that queries are read as the corpus was."""

    @property
    def separators(self) -> str:
        """The first of these ends a text."""
        return _separators(self.ready)


def read_texts(
    source: CorpusSource, tokenizer: Tokenizer, column: str | None, encoding: str, span: range | None = None
) -> TextStream:
    """With `span`, the source is one file of prose, and only those bytes of it are read."""
    first, items = _peek([Path(source)] if isinstance(source, str | os.PathLike) else source)
    from_files = isinstance(first, os.PathLike)
    if isinstance(first, str) and re.fullmatch(r"[^\n]{1,250}\.\w{2,5}", first) and os.path.isfile(first):  # noqa: PTH113
        raise InputError(
            f"{first!r} is a file, but strings in a list are texts. Give files as pathlib.Path objects."
        )
    if from_files and column is None:
        pieces = chain.from_iterable(_prose(path, encoding, span) for path in list_files(items))
        if tokenizer.kind != "kiwi":
            return TextStream(_blocks(pieces, ready=False), False, tokenizer)
        items = (line for block in _blocks(pieces, False, "\n") for line in block.split("\n"))
    elif from_files and column is not None:
        items = chain.from_iterable(read_column(path, column, encoding) for path in list_files(items))
    first, items = _peek(items)
    if first is not None and not isinstance(first, str):
        as_given = Tokenizer("whitespace", keep_case=True)
        return TextStream(_blocks(map(_marked, items), ready=True), True, as_given)
    if tokenizer.kind == "kiwi":
        return TextStream(
            _blocks(map(_marked, tokenizer.each(map(_line, items))), ready=True), True, tokenizer
        )
    return TextStream(_blocks(map(_line, items), ready=False), False, tokenizer)


def _peek(items: Any) -> tuple[Any, Iterator[Any]]:
    try:
        rest = iter(items)
    except TypeError:
        raise InputError(f"A corpus is a path or an iterable of texts, not {type(items).__name__}.") from None
    for first in rest:
        return first, chain([first], rest)
    return None, rest


def _prose(path: Path, encoding: str, span: range | None) -> Iterator[str]:
    _refuse_structured(path, "")
    with open_text(path, encoding, span=span) as file:
        piece = file.read(BLOCK)
        _refuse_structured(path, "" if span and span.start else piece[:65536])
        while piece:
            yield piece
            piece = file.read(BLOCK)
    yield "\n"


def _refuse_structured(path: Path, head: str) -> None:
    if looks_structured(path, head):
        raise InputError(
            f"{display_name(path)} looks like a table or JSON Lines ({content_suffix(path) or 'by its start'}), "
            "not like prose. Name the column that holds the text with --text-column.",
            param="text_column",
        )


def _line(text: Any) -> str:
    if not isinstance(text, str):
        raise _wrong_text(text)
    return text.replace("\n", " ") + "\n"


def _marked(tokens: Any) -> str:
    if isinstance(tokens, str | bytes | dict):
        raise _wrong_text(tokens)
    try:
        return TOKEN_END.join(tokens) + TEXT_END
    except TypeError:
        raise _wrong_text(tokens) from None


def _wrong_text(text: Any) -> InputError:
    return InputError(f"Texts must be all strings, or all lists of strings, and one of them is {text!r:.60}.")


def _separators(ready: bool) -> str:
    return TEXT_END + TOKEN_END if ready else "\n \t\r\v\f" + TOKEN_END


def _blocks(pieces: Iterable[str], ready: bool, separators: str | None = None) -> Iterator[str]:
    """Join small pieces and cut large ones. Each block ends with a separator."""
    boundary = re.compile(f"[{separators or _separators(ready)}]")
    held: list[str] = []
    room = BLOCK
    for piece in pieces:
        start = 0
        while len(piece) - start > room and (found := boundary.search(piece, start + max(room, 0))):
            yield "".join([*held, piece[start : found.end()]])
            held, room, start = [], BLOCK, found.end()
        held.append(piece[start:])
        room -= len(piece) - start
    yield "".join(held)
