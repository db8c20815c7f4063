"""From texts to the terms by which they are found. Documents and queries take the same way."""

import re
from typing import NamedTuple

import numpy as np

from wordwell.models.arrays import Ints
from wordwell.models.kernels.documents.keywords import TermList, list_terms
from wordwell.models.kernels.jit import pinned
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.models.text.unicode import code_points

_OTHER_SPACES = re.compile(r"[^\S \n]")
_list_terms = pinned(list_terms)


class ReadTexts(NamedTuple):
    tokens: str
    """A line for each text."""
    points: Ints
    """The same, as code points."""
    terms: TermList


def read_terms(tokenizer: Tokenizer, text: str) -> ReadTexts:
    return read_lines(tokenizer, text.replace("\n", " ") + "\n")


def read_lines(tokenizer: Tokenizer, lines: str) -> ReadTexts:
    """Many texts at once, with a line feed after each."""
    chunks = tokenizer.normalize(lines)
    if not chunks[:-1].isprintable():  # The only whitespace that is printable is the plain space.
        chunks = _OTHER_SPACES.sub(" ", chunks)
    chunks = chunks if chunks.isascii() else tokenizer.splitter.spaced(chunks)
    tokens = tokenizer.splitter.split_lines(chunks)
    points, most = code_points(tokens), 2 * len(tokens) + len(chunks) // 2
    keys, kinds, spans = np.empty(most, np.uint64), np.empty(most, np.uint8), np.empty((most, 2), np.int32)
    starts = np.empty(chunks.count("\n") + 1, np.int64)
    count = _list_terms(code_points(chunks), points, TermList(keys, kinds, spans, starts))
    return ReadTexts(tokens, points, TermList(keys[:count], kinds[:count], spans[:count], starts))
