"""The steps of kernels that plain Python cannot say quickly, as the interpreter runs them.

`intrinsics.py` says what each is in compiled code.
"""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Bytes, Doubles, Floats, Ints

AHEAD = 16
"""How many rows ahead to prefetch."""
PLAIN_RUN = 32
"""The characters that `copy_plain` looks at together."""
LANES = 16
"""The floats that the widest registers hold."""

_HALF = struct.Struct("<e")


def wrap(number: int) -> int:
    """`number` modulo 2^64."""
    return number & 0xFFFFFFFFFFFFFFFF


def signed(number: int) -> int:
    """A number below 2^63 as one that may go negative. Numba's `int` leaves it unsigned."""
    return number


def prefetch(array: NDArray[Any], place: int) -> None:
    """Start fetching `array.flat[place]`. Any place is safe."""


def constant(array: NDArray[Any], place: int) -> Any:
    """An item of an array that is a global, and so is compiled into the kernel."""
    return array.item(place)


def row_in(matrix: NDArray[Any], row: int) -> Any:
    """`matrix[row]`, which a memoryview cannot give."""
    return np.asarray(matrix)[row].data


def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


def highest_bit(bits: int) -> int:
    return bits.bit_length() - 1


def load_word(text: Bytes, at: int) -> int:
    """Eight bytes as one number, the first in the lowest bits. All must lie within `text`."""
    return int.from_bytes(text[at : at + 8], "little")


def equal_bits(text: Bytes, at: int, byte: int) -> int:
    """A bit for each of the next 64 bytes, set where it is this one, which is not 0."""
    return int.from_bytes(np.packbits(np.asarray(text[at : at + 64]) == byte, bitorder="little"), "little")


def copy_plain(points: Ints, at: int, out: NDArray[Any], written: int, lowering: int) -> int:
    """Copy any number of the next characters that are spaces, or ASCII letters or digits. Returns how many.

    Capitals gain `lowering`. Compiled, it looks at `PLAIN_RUN` at once, and needs room for so many.
    """
    return 0


def half(bits: int) -> float:
    """The finite float16 that has these bits."""
    return float(_HALF.unpack(bits.to_bytes(2, "little"))[0])


def dot(x: Floats | Doubles, y: Floats | Doubles) -> float:
    """In float64 and in any order, whose effect is too small to show in a float32."""
    return float(np.asarray(x, np.float64).dot(y))


def add_scaled(total: Floats, values: Floats, row: int, scale: float) -> None:
    """Add the start of a row times `scale`. Python's numbers are too wide to round as float32 does, so NumPy does."""
    np.asarray(total)[:] += np.asarray(values)[row, : len(total)] * np.float32(scale)


def add_levels(total: Floats, codes: Bytes, row: int, shift: int, mask: int, scale: float) -> None:
    """As `add_scaled`, for the levels that these bits of each byte stand for, evenly spaced around zero."""
    levels = (np.asarray(codes)[row, : len(total)] >> shift & mask) - np.float32(mask / 2)
    np.asarray(total)[:] += levels * np.float32(scale)


def sum_stored(
    total: Floats, stored: Floats | Bytes, bits: int, rows: Ints, scales: Floats, first: int, last: int
) -> None:
    """Set `total` to the sum of `rows[first:last]` times their scales. It stays in registers meanwhile.

    A row has at least `LANES` items. They are floats, levels, or pairs of levels for the two halves of `total`.
    Each step is rounded once, as a fused multiply-add is. The rows that follow are prefetched.
    """
    sums = np.asarray(total)
    sums.fill(0)
    for at in range(first, last):
        values = np.asarray(stored)[rows[at]]
        values = np.concatenate([values & 15, values >> 4]) if bits == 4 else values
        sums[:] = sums + (values - np.float64((2**bits - 1) / 2 if bits < 32 else 0)) * scales[at]
