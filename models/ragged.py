"""Rows of unequal length in flat arrays, as in a compressed sparse row matrix."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Doubles, Floats, Ints
from wordwell.models.parallel import thread_count


class Bags(NamedTuple):
    """Row `i` holds `items[starts[i]:starts[i + 1]]`, each with its value."""

    starts: Ints
    items: Ints
    values: Floats

    def matrix(self, width: int) -> Any:
        from scipy.sparse import csr_array

        starts = self.starts.astype(self.items.dtype)  # Or SciPy widens the items to match.
        return csr_array((self.values, self.items, starts), shape=(starts.size - 1, width))


def batches(texts: Sequence[str], characters: int) -> Iterator[slice]:
    """Runs of texts with at most this many characters. A longer text is alone in its run."""
    if sum(map(len, texts)) + len(texts) <= characters:
        return iter([slice(0, len(texts))])
    return _runs(_starts_as_lines(texts), characters)


def shares(texts: Sequence[str], most: int, least: int = 12_000) -> list[slice]:
    """`batches` of up to `most` characters, of which every thread gets the same number in a large job."""
    if len(texts) < 100 and sum(map(len, texts)) + len(texts) <= min(most, least):
        return [slice(0, len(texts))]
    starts, threads = _starts_as_lines(texts), thread_count()
    total = starts.item(-1)
    count = max(1, min(total // least, -(-total // (most * threads)) * threads))
    return list(_runs(starts, min(most, total // count + least // 8)))


def _starts_as_lines(texts: Sequence[str]) -> Ints:
    return starts_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)


def _runs(starts: Ints, characters: int) -> Iterator[slice]:
    start, places = 0, starts.data
    while start < len(starts) - 1:
        stop = max(start + 1, bisect_right(places, places[start] + characters) - 1)
        yield slice(start, stop)
        start = stop


def starts_of(sizes: NDArray[Any]) -> Ints:
    starts = np.zeros(sizes.size + 1, np.int64)
    sizes.cumsum(out=starts[1:])
    return starts


def sizes_of(starts: Ints) -> Ints:
    return starts[1:] - starts[:-1]


def owners(starts: Ints) -> Ints:
    """The row of each item."""
    return np.arange(starts.size - 1, dtype=np.int32).repeat(sizes_of(starts))


def gather(starts: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The positions of the items of `rows`, in order, and where each row starts among them."""
    firsts = starts[rows].astype(np.int64)
    sizes = starts[1:][rows] - firsts
    picked = starts_of(sizes)
    positions = (firsts - picked[:-1]).repeat(sizes)
    positions += np.arange(positions.size)
    return positions, picked


def parts_of(items: NDArray[Any], starts: Iterable[int]) -> list[NDArray[Any]]:
    """Each row's items."""
    return [items[start:stop] for start, stop in pairwise(starts)]


def spliced(items: NDArray[Any], starts: Ints, stops: Ints, others: list[NDArray[Any]]) -> NDArray[Any]:
    """A copy of `items`, with each of `others` in place of those from a start to its stop."""
    kept = map(items.__getitem__, map(slice, [0, *stops.tolist()], [*starts.tolist(), None]))
    return np.concatenate([*chain.from_iterable(zip(kept, [*others, items[:0]], strict=True))])


def row_sums(starts: Ints, values: NDArray[Any]) -> Doubles:
    sums = np.zeros(starts.size - 1)
    filled = sizes_of(starts) > 0
    sums[filled] = np.add.reduceat(values, starts[:-1][filled], dtype=np.float64)
    return sums


def changes(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each value differs from the one before."""
    changed = np.ones(values.size, bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed
