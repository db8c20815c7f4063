"""Tables of vectors: plain float32 arrays, or quantised ones that index the same way."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from wordwell.models.arrays import Bytes, Floats, Ints, Tree, blocks, lengths

Selection: TypeAlias = int | slice | list[int] | Ints
Bits: TypeAlias = Literal[4, 8]


@dataclass(frozen=True)
class QuantisedRows:
    """Evenly spaced levels around zero, with one scale a row. Indexing decodes to float32.

    With 4 bits a byte holds column `c` in its low half and column `c + ceil(dim / 2)` in its high half.
    """

    codes: Bytes
    scales: Floats
    dim: int
    bits: Bits

    def __post_init__(self) -> None:
        if self.codes.shape != (self.scales.size, -(-self.dim * self.bits // 8)):
            raise ValueError("quantised codes and their scales differ in size")

    @classmethod
    def encode(cls, rows: "Rows", bits: Bits = 8, count: int | None = None) -> Self:
        """All of `rows`, or the first `count`."""
        count, dim = len(rows) if count is None else count, rows.shape[1]
        codes = np.zeros((count, -(-dim * bits // 8)), np.uint8)
        scales = np.zeros(count, np.float32)
        middle = (2**bits - 1) / 2
        for block in blocks(count, dim):
            values = rows[block]
            step = np.abs(values).max(axis=1) / middle
            if bits == 4:  # Sixteen levels lose least on bell-shaped values when 0.335 deviations apart.
                step = np.minimum(step, 0.335 * lengths(values) / dim**0.5)
            levels = (values / np.where(step > 0, step, 1)[:, None] + middle).round().clip(0, 2 * middle)
            scales[block] = lengths(values) / lengths(levels - middle)  # Each row keeps its length.
            width = codes.shape[1]
            codes[block] = levels[:, :width]
            codes[block, : dim - width] |= levels[:, width:].astype(np.uint8) << 4
        return cls(codes, scales, dim, bits)

    @property
    def shape(self) -> tuple[int, int]:
        return self.scales.size, self.dim

    def __len__(self) -> int:
        return self.scales.size

    def __getitem__(self, selection: Selection) -> Floats:
        codes = self.codes[selection]
        if self.bits == 4:
            codes = np.concatenate([codes & 15, codes >> 4], axis=-1, dtype=np.uint8)[..., : self.dim]
        values: Floats = codes.astype(np.float32)
        values -= (2**self.bits - 1) / 2
        values *= self.scales[selection][..., None]
        return values


Rows: TypeAlias = Floats | QuantisedRows


def row_bytes(dim: int, bits: Bits) -> int:
    """The size of one quantised row with its scale."""
    return -(-dim * bits // 8) + 4


def storage_of(rows: Rows) -> str:
    return f"{rows.bits}-bit" if isinstance(rows, QuantisedRows) else "float32"


def dump_rows(rows: Rows) -> Tree:
    return dict(vars(rows)) if isinstance(rows, QuantisedRows) else {"values": rows}


def restore_rows(tree: Tree) -> Rows:
    if "codes" in tree:
        return QuantisedRows(**tree)
    values: Floats = tree["values"]
    if values.ndim != 2 or values.dtype != np.float32:
        raise ValueError("a table of vectors is not a float32 matrix")
    return values
