"""Tables of vectors: plain float32 arrays, or quantised ones that index the same way."""

from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np

from wordwell.models.arrays import Bytes, Floats, Ints, Tree, blocks, lengths
from wordwell.models.ragged import Bags

Selection: TypeAlias = int | slice | list[int] | Ints
Bits: TypeAlias = Literal[4, 8]


class _CodedRows:
    scales: Floats
    dim: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.scales.size, self.dim

    def __len__(self) -> int:
        return self.scales.size


@dataclass(frozen=True)
class QuantisedRows(_CodedRows):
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

    def __getitem__(self, selection: Selection) -> Floats:
        codes = self.codes[selection]
        if self.bits == 4:
            codes = np.concatenate([codes & 15, codes >> 4], axis=-1, dtype=np.uint8)[..., : self.dim]
        values: Floats = codes.astype(np.float32)
        values -= (2**self.bits - 1) / 2
        values *= self.scales[selection][..., None]
        return values


@dataclass(frozen=True)
class ProductRows(_CodedRows):
    """As in fastText's .ftz: a row is one centroid a part, end to end, times its scale."""

    codes: Bytes
    centroids: Floats
    """Parts by 256 by width."""
    scales: Floats
    dim: int

    def __post_init__(self) -> None:
        parts, choices, width = self.centroids.shape
        if self.codes.shape != (self.scales.size, parts) or choices != 256 or parts * width < self.dim:
            raise ValueError("product codes and their centroids differ in size")

    def __getitem__(self, selection: Selection) -> Floats:
        parts, _, width = self.centroids.shape
        codes = self.codes[selection] + np.arange(parts) * 256
        values = (
            self.centroids.reshape(-1, width).take(codes, axis=0).reshape(*codes.shape[:-1], parts * width)
        )
        return np.asarray(values[..., : self.dim] * self.scales[selection][..., None])


Rows: TypeAlias = Floats | QuantisedRows | ProductRows


def take_rows(rows: Rows, selection: slice | Ints) -> Rows:
    """Some of the rows, stored as they were."""
    if isinstance(rows, np.ndarray):
        return rows[selection]
    return replace(rows, codes=rows.codes[selection], scales=rows.scales[selection])


def sum_rows(rows: Rows, starts: Ints, ids: Ints) -> Floats:
    """Row `i` of the result is the sum of the rows `ids[starts[i]:starts[i + 1]]`."""
    if ids.size * rows.shape[1] <= 1 << 16:
        sums = np.zeros((starts.size - 1, rows.shape[1]), np.float32)
        filled = starts[1:] > starts[:-1]
        sums[filled] = np.add.reduceat(rows[ids], starts[:-1][filled])
        return sums
    if not isinstance(rows, np.ndarray):
        used, ids = np.unique(ids, return_inverse=True)
        rows = rows[used]
    return np.asarray(Bags(starts, ids, np.ones(ids.size, np.float32)).matrix(len(rows)) @ rows)


def row_bytes(dim: int, bits: Bits) -> int:
    """The size of one quantised row with its scale."""
    return -(-dim * bits // 8) + 4


def storage_of(rows: Rows) -> str:
    if isinstance(rows, ProductRows):
        return "product-quantised"
    return f"{rows.bits}-bit" if isinstance(rows, QuantisedRows) else "float32"


def dump_rows(rows: Rows) -> Tree:
    return {"values": rows} if isinstance(rows, np.ndarray) else dict(vars(rows))


def restore_rows(tree: Tree) -> Rows:
    if "codes" in tree:
        return ProductRows(**tree) if "centroids" in tree else QuantisedRows(**tree)
    values: Floats = tree["values"]
    if values.ndim != 2 or values.dtype != np.float32:
        raise ValueError("a table of vectors is not a float32 matrix")
    return values
