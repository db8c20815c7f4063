"""Array types and the few helpers that every numerical module needs."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bytes: TypeAlias = NDArray[np.uint8]
Records: TypeAlias = NDArray[np.void]

Tree: TypeAlias = dict[str, Any]
"""The stored form of a model or a part of one: JSON values, arrays and nested trees."""


def blocks(rows: int, width: int, cells: int = 1 << 20) -> Iterator[slice]:
    """Slices that cover `rows` rows about `cells` values at a time, so that temporaries stay small."""
    step = max(1, cells // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def lengths(vectors: Floats) -> Floats:
    """Euclidean lengths along the last axis, summed in float64 so that large values do not overflow."""
    squares = np.einsum("...i,...i->...", vectors, vectors, dtype=np.float64)
    return np.asarray(np.sqrt(squares), np.float32)


def unit(vectors: Floats) -> Floats:
    """`vectors` scaled to length 1 along the last axis. A zero vector stays zero."""
    length = lengths(vectors)[..., None]
    return np.asarray(vectors / np.where(length > 0, length, np.float32(1)))


def top(scores: NDArray[np.floating[Any]], k: int) -> Ints:
    """Positions of the `k` largest scores, best first. Among those, ties go to the earlier position."""
    if scores.size <= max(k, 256):
        return np.argsort(-scores, kind="stable")[:k]
    best = np.argpartition(scores, -k)[-k:]
    return np.asarray(best[np.lexsort((best, -scores[best]))])
