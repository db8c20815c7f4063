"""Sums of rows, however the rows are stored."""

import math
from typing import NamedTuple

from wordwell.models.arrays import Bytes, Doubles, Floats, Ints
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import (
    AHEAD,
    LANES,
    add_levels,
    add_scaled,
    dot,
    prefetch,
    row_in,
    sum_stored,
    wrap,
)

PRODUCT = 0
"""Stands in `bits` for product-quantised rows."""


class RowArrays(NamedTuple):
    """Any kind of `Rows`. The arrays that a kind lacks are empty."""

    bits: int
    values: Floats
    codes: Bytes
    centroids: Floats
    scales: Floats


@helper
def _add_at_scale(table: RowArrays, row: int, scale: float, total: Floats) -> None:
    width = table.codes.shape[1]
    if table.bits == 32:
        add_scaled(total, table.values, row, scale)
    elif table.bits == 8:
        add_levels(total, table.codes, row, 0, 255, scale)
    elif table.bits == 4:
        add_levels(total[:width], table.codes, row, 0, 15, scale)
        add_levels(total[width:], table.codes, row, 4, 15, scale)
    else:
        size = table.centroids.shape[2]
        for part in range(width):
            for column in range(min(size, len(total) - part * size)):
                total[part * size + column] += table.centroids[part, table.codes[row, part], column] * scale


@helper
def scale_of(table: RowArrays, row: int) -> float:
    return 1.0 if table.bits == 32 else table.scales[wrap(row)] * 1.0


@helper
def add_row(table: RowArrays, row: int, weight: float, total: Floats) -> None:
    _add_at_scale(table, row, scale_of(table, row) * weight, total)


@helper
def sum_rows(table: RowArrays, rows: Ints, scales: Floats, first: int, last: int, total: Floats) -> None:
    """Set `total` to the sum of `rows[first:last]`. Each of `scales` is a weight times the row's `scale_of`."""
    width = table.codes.shape[1]
    if table.bits == 32 and table.values.shape[1] == len(total) >= LANES:
        sum_stored(total, table.values, 32, rows, scales, first, last)
    elif width >= LANES and 8 * width == table.bits * len(total):
        sum_stored(total, table.codes, table.bits, rows, scales, first, last)
    else:
        clear(total)
        for at in range(first, last):
            _add_at_scale(table, rows[at] + 0, scales[at] * 1.0, total)


@helper
def clear(total: Floats | Doubles) -> None:
    for column in range(len(total)):
        total[column] = 0.0


@helper
def is_zero(vector: Floats) -> bool:
    column = 0
    while column < len(vector) and not vector[column]:
        column += 1
    return column == len(vector)


@helper
def length_of(vector: Floats | Doubles) -> float:
    return math.sqrt(dot(vector, vector))


@helper
def prefetch_row(table: RowArrays, row: int) -> None:
    prefetch(table.scales, row)
    for column in range(0, table.values.shape[1] + 15 if table.bits == 32 else 0, 16):
        prefetch(table.values, row * table.values.shape[1] + column)
    for column in range(0, table.codes.shape[1] + 63, 64):
        prefetch(table.codes, row * table.codes.shape[1] + column)


@helper
def list_scales(table: RowArrays, rows: Ints, scales: Floats) -> None:
    """Get ready for `sum_rows`."""
    for at in range(min(AHEAD, len(rows))):
        prefetch_row(table, rows[at] + 0)
    for at in range(len(rows)):
        scales[at] = scale_of(table, rows[at] + 0)


@tiered(lambda ids, sums: 2 * (ids.size + len(sums)) * sums.shape[1])
def sum_runs(table: RowArrays, starts: Ints, ids: Ints, scales: Floats, sums: Floats, counts: Ints) -> None:
    """For each run of `ids`, add up the rows. -1 is no row. It changes `ids`, and `scales` is room as long."""
    kept = first = 0
    for run in range(len(counts)):
        counts[run] = -kept
        for place in range(starts[run], starts[run + 1]):
            ids[wrap(kept)] = row = ids[wrap(place)]
            kept += row >= 0
        counts[run] += kept
    list_scales(table, ids[:kept], scales)
    for run in range(len(counts)):
        sum_rows(table, ids[:kept], scales, first, first + counts[run], row_in(sums, run))
        first += counts[run]
