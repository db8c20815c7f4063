"""fastText's hierarchical softmax. Its tree is not stored, but rebuilt from the counts of the labels."""

from collections.abc import Sequence

import numpy as np

from wordwell.models.arrays import Ints
from wordwell.models.ragged import starts_of


def label_paths(counts: Sequence[int]) -> tuple[Ints, Ints]:
    """The turns between each label and the root, end to end, and where each label's turns start.

    Turn `2 n` goes left at the inner node of output row `n`, and turn `2 n + 1` goes right.
    """
    labels, turn_to = len(counts), _turns(counts)
    paths = []
    for node in range(labels):
        path = []
        while node in turn_to:
            path.append(turn_to[node])
            node = labels + path[-1] // 2
        paths.append(path)
    turns = np.array([turn for path in paths for turn in path], np.int32)
    return starts_of(np.array(list(map(len, paths)))), turns


def _turns(counts: Sequence[int]) -> dict[int, int]:
    """The turn that leads to each node. Leaves come first, and inner nodes in the order they are made."""
    labels = len(counts)
    weights, turn_to = list(counts), {}
    leaf, inner = labels - 1, labels
    for row in range(labels - 1):
        children = []
        for side in range(2):
            if leaf >= 0 and (inner == len(weights) or weights[leaf] < weights[inner]):
                child, leaf = leaf, leaf - 1
            else:
                child, inner = inner, inner + 1
            turn_to[child] = 2 * row + side
            children.append(weights[child])
        weights.append(sum(children))
    return turn_to
