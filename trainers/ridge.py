"""Sparse ridge regression with many targets, by a few steps of conjugate gradient."""

import numpy as np
from scipy.sparse import csr_array

from wordwell.models.arrays import Floats
from wordwell.trainers.parallel import Threads

COLUMNS = 16
"""Targets are solved this many at a time, which keeps the work in cache. No result depends on it."""


def solve_ridge(features: csr_array, targets: Floats, *, steps: int, threads: int = 1) -> Floats:
    """Approaches the x that minimises |features x - targets|^2 + |x|^2, the same at any thread count."""
    transposed = features.T.tocsr()
    diagonal = (transposed.power(2).sum(axis=1) + 1).astype(np.float32)[:, None]
    solution = np.empty((features.shape[1], targets.shape[1]), np.float32)

    def solve(start: int) -> None:
        columns = slice(start, start + COLUMNS)
        solution[:, columns] = _descend(features, transposed, diagonal, targets[:, columns], steps)

    with Threads(threads) as pool:
        pool.run(solve, range(0, targets.shape[1], COLUMNS))
    return solution


def _descend(features: csr_array, transposed: csr_array, diagonal: Floats, y: Floats, steps: int) -> Floats:
    """Conjugate gradient on the normal equations, preconditioned by their diagonal."""
    residual: Floats = transposed @ y
    x = np.zeros_like(residual)
    direction = residual / diagonal
    error = _dots(residual, direction)
    for _ in range(steps):
        image = transposed @ (features @ direction)
        image += direction
        step = error / _dots(direction, image)
        image *= step
        residual -= image
        x += np.multiply(direction, step, out=image)
        np.divide(residual, diagonal, out=image)
        previous, error = error, _dots(residual, image)
        direction *= error / previous
        direction += image
    return x


def _dots(a: Floats, b: Floats) -> Floats:
    """Column by column. The floor keeps a column that is already solved from dividing zero by zero."""
    return np.asarray(np.maximum(np.einsum("ij,ij->j", a, b), np.float32(1e-30)))
