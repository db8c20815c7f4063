"""Every kind of corpus as one stream of text blocks."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, filterfalse, tee
from pathlib import Path
from typing import Any, TextIO, TypeAlias

import numpy as np

from wordwell.models.errors import InputError
from wordwell.models.model import StrPath
from wordwell.models.text.listing import column_of, is_missing
from wordwell.models.text.tokenizer import MAX_WORD_LENGTH, Tokenizer
from wordwell.trainers.corpus.layouts import is_article_json, with_suited_tokenizer, without_doc_lines
from wordwell.trainers.corpus.utf8 import Fragment, as_text, utf8_fragments
from wordwell.trainers.inputs.files import (
    codec_name,
    content_suffix,
    display_name,
    list_files,
    open_text,
    refuse_file_name,
)
from wordwell.trainers.inputs.frames import as_table
from wordwell.trainers.inputs.records import Table
from wordwell.trainers.inputs.tables import is_binary_table, looks_structured, read_column
from wordwell.trainers.progress import log

CorpusSource: TypeAlias = (
    StrPath
    | Iterable[os.PathLike[str]]
    | Iterable[str]
    | Iterable[Sequence[str]]
    | Iterable[Mapping[str, Any]]
)
"""A path, several `Path` objects, texts, lists of ready tokens, a data frame or records."""

BLOCK = 1 << 20
"""The characters in a block. It runs on to the next separator, so that no token is cut."""
OVERRUN = 1 << 14
"""The most characters that a block runs on by. Then it is cut between two words, or within a token too long to keep.

This also bounds what Kiwi is given at once, whose time grows with the square of that.
"""
TAIL = 16 * MAX_WORD_LENGTH
"""The last characters of a block, where that cut is made. Even half of them, in NFC, are too long for a word."""

TOKEN_END, TEXT_END = "\x1f", "\x1e"
PROSE_SEPARATORS, TOKEN_SEPARATORS = "\n \t\r\v\f" + TOKEN_END, TEXT_END + TOKEN_END


@dataclass(frozen=True)
class TextStream:
    """Prose, with a line break after each text; or, if `ready`, tokens marked by TOKEN_END and TEXT_END."""

    raw_blocks: Iterator[Fragment]
    ready: bool
    tokenizer: Tokenizer
    """The one to store, so that queries are read as the corpus was."""

    @property
    def blocks(self) -> Iterator[str]:
        return map(as_text, self.raw_blocks)

    @property
    def separators(self) -> str:
        """The first of these ends a text."""
        return TOKEN_SEPARATORS if self.ready else PROSE_SEPARATORS


def read_texts(
    source: CorpusSource,
    tokenizer: Tokenizer,
    column: str | None,
    encoding: str,
    span: range | None = None,
    *,
    choose: bool = False,
) -> TextStream:
    """With `span`, the source is one file of prose, and only those bytes of it are read.

    With `choose`, another tokenizer takes the place of one that would cut up tagged words or ids.
    """
    first, items = _peek([Path(source)] if isinstance(source, str | os.PathLike) else _rows(source, column))
    from_files = isinstance(first, os.PathLike)
    refuse_file_name(first)
    fragments: Iterable[Fragment]
    if from_files and column is None:
        fragments = _files(list_files(items), encoding, span, tokenizer.kind == "ids")
    else:
        if from_files and column is not None:
            items = chain.from_iterable(read_column(path, column, encoding) for path in list_files(items))
        first, items = _peek(items)
        if first is not None and not isinstance(first, str):
            return ready_stream(map(_marked, items), replace(tokenizer, kind="whitespace", keep_case=True))
        fragments = map(_line, items)
    fragments = without_doc_lines(fragments)
    if choose:
        fragments, tokenizer = with_suited_tokenizer(fragments, tokenizer)
    if tokenizer.splitter.reads_context:
        return ready_stream(_morphemes(map(as_text, fragments), tokenizer), tokenizer)
    cut = partial(_cut_prose, tokenizer)
    return TextStream(_blocks(fragments, BLOCK, PROSE_SEPARATORS, cut), False, tokenizer)


def ready_stream(fragments: Iterable[str], tokenizer: Tokenizer) -> TextStream:
    return TextStream(_blocks(fragments, BLOCK, TOKEN_SEPARATORS, _cut_token), True, tokenizer)


def _morphemes(fragments: Iterable[str], tokenizer: Tokenizer) -> Iterator[str]:
    """Kiwi reads a word in its context, so it is given whole lines, and only a very long one in parts."""
    cut = partial(_cut_prose, replace(tokenizer, kind="words"))
    parts, copies = tee(map(as_text, _blocks(fragments, 0, "\n", cut)))
    for tokens, part in zip(tokenizer.each(parts), copies, strict=True):
        yield TOKEN_END.join(tokens) + (TEXT_END if part.endswith("\n") else TOKEN_END)


def _rows(source: Any, column: str | None) -> Any:
    """A table gives its `column`, or its only one. Each row of a wide array is a list of tokens."""
    if isinstance(source := as_table(source), Table):
        if column is None and len(source.columns) > 1:
            raise InputError(
                f"Give the corpus as one column, not as a table of {len(source.columns):,} columns "
                f"({source.listing()}), or name the one that holds the text with `text_column`.",
                param="text_column",
            )
        return read_column(source, column or source.columns[0])
    is_wide = isinstance(source, np.ndarray) and source.shape[1:] != (1,)
    rows = source if is_wide else column_of(source, "corpus")
    return filterfalse(is_missing, rows) if isinstance(rows, Iterable) else rows


def _peek(items: Any) -> tuple[Any, Iterator[Any]]:
    try:
        rest = iter(items)
    except TypeError:
        raise InputError(f"A corpus is a path or an iterable of texts, not {type(items).__name__}.") from None
    for first in rest:
        return first, chain([first], rest)
    return None, rest


def _files(paths: list[Path], encoding: str, span: range | None, baskets: bool) -> Iterator[Fragment]:
    """A text a line. A file of `baskets` may be named like a table, so only its content is judged."""
    noted = False
    for path in paths:
        if is_binary_table(path):
            raise _not_prose(path)
        with open_text(path, encoding, span=span) as file:
            is_utf8 = codec_name(encoding) == "utf-8"
            fragments = utf8_fragments(file.buffer, BLOCK, TAIL) if is_utf8 else _decoded(file)
            first = as_text(next(fragments, ""))
            head = "" if span and span.start else first[:65536]
            if is_article_json(head) and path.is_file():
                if not noted:
                    log.info("Reading the field 'text' of wikiextractor's JSON.")
                noted = True
                yield from (f"{article}\n" for article in read_column(path, "text", encoding))
                continue
            if looks_structured(Path() if baskets else path, head):
                raise _not_prose(path)
            yield first
            yield from fragments
        yield "\n"


def _decoded(file: TextIO) -> Iterator[Fragment]:
    while fragment := file.read(BLOCK):
        yield fragment + file.readline(TAIL)  # So that a line of markup comes whole.


def _not_prose(path: Path) -> InputError:
    suffix = content_suffix(path)
    baskets = " If each row is a basket of ids, train word2vec with `tokenizer='ids'`." * (
        suffix in (".csv", ".tsv")
    )
    return InputError(
        f"{display_name(path)} looks like a table or JSON Lines ({suffix or 'by its start'}), "
        f"not like prose. Name the column that holds the text with `text_column`.{baskets}",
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


def _blocks(
    fragments: Iterable[Fragment], size: int, separators: str, cut: Callable[[str], tuple[str, str]]
) -> Iterator[Fragment]:
    """Join small fragments and split large ones at separators. Where none comes, `cut` divides the block's tail."""
    boundary = re.compile(f"[{separators}]")
    held: list[str] = []
    room = size
    for fragment in fragments:
        if isinstance(fragment, bytes):
            yield from filter(None, ["".join(held), fragment])
            held, room = [], size
            continue
        start = 0
        while len(fragment) - start > room:
            limit = start + room + OVERRUN
            if found := boundary.search(fragment, start + max(room, 0), limit):
                yield "".join([*held, fragment[start : found.end()]])
                held, room, start = [], size, found.end()
            elif limit <= len(fragment):
                block = "".join([*held, fragment[start:limit]])
                end, rest = cut(block[-TAIL:])
                yield block[:-TAIL] + end
                held, room, start = [rest], size - len(rest), limit
            else:
                break
        held.append(fragment[start:])
        room -= len(fragment) - start
    yield "".join(held)


def _cut_prose(tokenizer: Tokenizer, tail: str) -> tuple[str, str]:
    """Cut after the first token, or before it if it may continue. A token that fills the tail is halved.

    A clause of an unspaced script counts as one token here, since its words depend on all of it.
    """
    tail = tokenizer.normalize(tail)
    token = next(iter(tokenizer.splitter.split(tail)), "")
    start = tail.find(token)
    end = start + len(token)
    if end > len(tail) - MAX_WORD_LENGTH:
        end = start or len(tail) // 2
    end += tail.startswith("\ufe0f", end)  # This selector is what makes the sign before it an emoji.
    return tail[:end] + " ", tail[end:]


def _cut_token(tail: str) -> tuple[str, str]:
    return tail[: TAIL // 2] + TOKEN_END, tail[TAIL // 2 :]
