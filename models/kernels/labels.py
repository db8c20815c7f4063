"""From a classifier's scores to its likeliest labels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Doubles, Ints
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import wrap

_TAYLOR = tuple(1 / math.factorial(n) for n in reversed(range(17)))


class Scores(NamedTuple):
    probabilities: Doubles
    """Texts by labels."""
    coverage: Doubles
    """The share of each text's words that the model knows."""
    known: NDArray[np.bool_]
    """Whether the model knows enough of each text to answer."""


@helper
def exp(x: float) -> float:
    """Within 1e-12 of itself, for `x` up to 700. Unlike the C library's, it lets a loop use vectors."""
    small, power = max(x, -768.0) / 1024, 0.0
    for term in _TAYLOR:
        power = power * small + term
    for _ in range(10):
        power *= power
    return power


@helper
def to_probabilities(scores: Doubles, are_apart: bool, damping: float) -> None:
    """As `scoring.to_probabilities`, for one text and in place."""
    most, total = -math.inf, 0.0
    for label in range(len(scores) if are_apart else 0):
        scores[label] = 1 / (1 + exp(-max(scores[label], -80.0)))
    count = 0 if are_apart else len(scores)
    for label in range(count):
        most = max(most, scores[label])
    most -= damping * max(most, 0.0)
    for label in range(count):
        scores[label] = exp(scores[label] - damping * max(scores[label], 0.0) - most)
    for label in range(count):
        total += scores[label]
    for label in range(count):
        scores[label] /= total


@tiered(lambda probabilities: 4 * probabilities.size)
def find_best(probabilities: Doubles, columns: Ints, values: Doubles) -> None:
    """The largest of each row, best first, and their columns. Ties go to the earlier column."""
    k = columns.shape[1]
    for row in range(len(columns)):
        for column in range(probabilities.shape[1]):
            value, rank = probabilities[row, column], min(column, k)
            while rank > 0 and value > values[row, rank - 1]:
                if rank < k:
                    columns[row, rank], values[row, rank] = columns[row, rank - 1], values[row, rank - 1]
                rank -= 1
            if rank < k:
                columns[row, rank], values[row, rank] = column, value


@helper
def descend_tree(children: Ints, rights: Doubles, reached: Doubles, probabilities: Doubles) -> None:
    """Each leaf's probability, from that of turning right at each inner node. The last node is the root."""
    labels, reached[len(reached) - 1] = len(probabilities), 1.0
    for node in range(labels - 2, -1, -1):
        here, right = reached[wrap(labels + node)], rights[wrap(node)]
        reached[wrap(children[wrap(node), 0])] = here * (1 - right)
        reached[wrap(children[wrap(node), 1])] = here * right
    for label in range(labels):
        probabilities[label] = reached[label]
