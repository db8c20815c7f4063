"""word2vec's binary table: a key, one space and float32 values, with or without LF after them."""

import re
from collections.abc import Iterator

import numpy as np

from wordwell.models.arrays import Floats
from wordwell.models.errors import InputError
from wordwell.models.foreign.keys import shown
from wordwell.models.foreign.stream import MAX_KEY
from wordwell.models.foreign.table import Batch, TableReader

_REST_OF_A_KEY = re.compile(rb"(?:[A-Za-z]{3,}|(?:[\xea-\xed][\x80-\xbf]{2})+) ")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def read_binary(reader: TableReader, dim: int) -> tuple[list[str], Floats]:
    reader.stream.check_dim(dim)
    reader.require_rows(4 * dim + 2)
    return reader.read(_batches(reader, dim), dim)


def _batches(reader: TableReader, dim: int) -> Iterator[Batch]:
    data, width = b"", 4 * dim
    while chunk := reader.stream.read():
        data += chunk
        keys: list[bytes] = []
        rows: list[memoryview] = []
        view, start = memoryview(data), 0
        while 0 <= (space := data.find(b" ", start)) < len(data) - width:
            keys.append(data[start:space].lstrip(b"\n"))
            if rows and _REST_OF_A_KEY.match(rows[-1]) and _is_noise(keys[-1]):
                raise _spaced_key(reader, keys[-2], rows[-1])
            start = space + 1 + width
            rows.append(view[space + 1 : start])
        yield keys, np.frombuffer(b"".join(rows), "<f4").reshape(-1, dim)
        data = data[start:]
        if len(data) > MAX_KEY + width:
            raise reader.stream.damaged(f"it has a word of more than {MAX_KEY:,} bytes")
    if data.strip():
        raise reader.too_few("it ends in the middle of a row")


def _is_noise(key: bytes) -> bool:
    """The values of a key with a space in it start too early, and their end runs into the next key."""
    return bool(_CONTROL.search(key)) or "\ufffd" in key[:8].decode("utf-8", "replace")[:2]


def _spaced_key(reader: TableReader, key: bytes, row: memoryview) -> InputError:
    word = key + b" " + bytes(row).partition(b" ")[0]
    return InputError(
        f"{reader.stream.name} has a word with a space in it, {shown(word)}, which the binary format cannot "
        "tell from its values. Export it as text, or with underscores."
    )
