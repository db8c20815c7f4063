"""Tables of vectors: plain float32 arrays, or quantised ones that index the same way."""

from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np

from wordwell.models.arrays import Bytes, Floats, Ints, Tree, blocks, lengths
from wordwell.models.kernels.jit import frozen
from wordwell.models.kernels.rows import PRODUCT, RowArrays, sum_runs

Selection: TypeAlias = int | slice | list[int] | Ints
Bits: TypeAlias = Literal[4, 8]

_NO_ROWS = RowArrays(
    32, *(frozen(np.zeros((0,) * axes, kind)) for axes, kind in zip((2, 2, 3, 1), "fBff", strict=True))
)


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

    @classmethod
    def encode(cls, rows: "Rows", bits: Bits = 8, count: int | None = None) -> Self:
        """All of `rows`, or the first `count`."""
        count, dim = len(rows) if count is None else count, rows.shape[1]
        codes = np.zeros((count, -(-dim * bits // 8)), np.uint8)
        scales = np.zeros(count, np.float32)
        middle = (2**bits - 1) / 2
        for block in blocks(count, dim):
            values = np.asarray(rows[block], np.float32)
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


def arrays_of(rows: Rows) -> RowArrays:
    """`rows` as kernels take them."""
    if isinstance(rows, np.ndarray):
        return _NO_ROWS._replace(values=frozen(rows))
    coded = _NO_ROWS._replace(codes=frozen(rows.codes), scales=frozen(rows.scales))
    if isinstance(rows, ProductRows):
        return coded._replace(bits=PRODUCT, centroids=frozen(rows.centroids))
    return coded._replace(bits=rows.bits)


class RowSums:
    """Adds up runs of rows. Among their ids, -1 is no row."""

    def __init__(self, rows: Rows) -> None:
        self._table, self._dim = arrays_of(rows), rows.shape[1]

    def __call__(self, starts: Ints, ids: Ints) -> tuple[Floats, Ints]:
        """For each run `ids[starts[i]:starts[i + 1]]`, the sum of its rows and their number. It may change `ids`."""
        sums, counts = np.empty((starts.size - 1, self._dim), np.float32), np.empty(starts.size - 1, np.int64)
        sum_runs(self._table, starts, ids, np.empty(ids.size, np.float32), sums, counts)
        return sums, counts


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
