"""Reading a UTF-8 file without decoding it, which would take a third of the time, and on one thread."""

import codecs
from collections.abc import Iterator
from typing import BinaryIO, TypeAlias

import numpy as np

from wordwell.models.arrays import Bytes
from wordwell.models.kernels.primitives import wrap
from wordwell.trainers.native.jit import kernel

Fragment: TypeAlias = str | bytes
"""Part of a corpus. As bytes it is valid UTF-8, starts and ends between two chunks, and has no <doc> line."""
_OPENING, _SLASH, _D = b"</d"


def as_text(fragment: Fragment) -> str:
    return fragment if isinstance(fragment, str) else fragment.decode()


def utf8_fragments(file: BinaryIO, size: int, overrun: int) -> Iterator[Fragment]:
    """Each has `size` bytes, and then up to `overrun` to end its line, and as many to end its chunk.

    The first is decoded. Lines end in a line feed alone. Invalid text raises UnicodeDecodeError.
    """
    decoder, follows_space = codecs.getincrementaldecoder("utf-8-sig")(), False
    while data := file.read(size):
        end = file.readline(overrun)
        while not end[-1:].isspace() and len(end) < 2 * overrun and (byte := file.read(1)):
            end += byte
        data += end
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        is_whole, follows_space = follows_space and data[-1:].isspace(), data[-1:].isspace()
        yield data if is_whole and is_plain(np.frombuffer(b"   " + data, np.uint8)) else decoder.decode(data)
    yield decoder.decode(b"", final=True)


@kernel
def is_plain(data: Bytes) -> bool:
    """Whether it is valid UTF-8 without `<d` or `</d`. Three bytes of ASCII must start it, and one end it.

    The loop has no branches, so that it is vectorised.
    """
    wrong = False
    for at in range(data.size - 3):
        third, second, last, byte = data[wrap(at)], data[wrap(at + 1)], data[wrap(at + 2)], data[wrap(at + 3)]
        wrong |= ((last >= 0xC0) | (second >= 0xE0) | (third >= 0xF0)) != ((byte >= 0x80) & (byte < 0xC0))
        wrong |= (
            (byte == 0xC0)
            | (byte == 0xC1)
            | ((last == 0xE0) & (byte < 0xA0))
            | ((last == 0xF0) & (byte < 0x90))
        )
        wrong |= (byte > 0xF4) | ((last == 0xED) & (byte > 0x9F)) | ((last == 0xF4) & (byte > 0x8F))
        wrong |= (byte == _D) & ((last == _OPENING) | ((last == _SLASH) & (second == _OPENING)))
    return not wrong
