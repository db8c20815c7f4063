"""Combining what several copies of a network learned, each from its own share of the text.

Summing the changes is right for a rare word, which each copy nudges a little. A frequent word reaches its
optimum in every copy, and the sum would overshoot as many times; there the mean is right. Each row gets a share
between the two, from how often it was touched.
"""

import os

import numpy as np

from wordwell.models.arrays import Doubles, Floats
from wordwell.trainers.sampling_kernels import Network, Sampler

STIFFNESS = float(os.environ.get("STIFF", 0.1))
"""The part of its distance to the optimum that a row covers in one pair's update, per unit of learning rate."""


def touches(network: Network, sampler: Sampler, counts: Doubles) -> dict[str, Doubles]:
    """For each row of both layers: the pairs that update it, per token of text."""
    kept = counts * (sampler.keep / 2**32) / counts.sum()
    pairs = 1 if sampler.cbow else sampler.window + 1
    drawn = np.bincount(sampler.noise, minlength=counts.size) / sampler.noise.size
    # A row moves a word only by its share in it, but the word's other rows move along.
    per_entry = np.repeat(kept, np.diff(network.starts)) * network.weights[:, 1]
    inputs = np.bincount(network.rows, per_entry, len(network.input))
    outputs = (kept + drawn * kept.sum()) / 2 * pairs
    return {"input": inputs * pairs, "output": outputs}


def shares(touched: Doubles, rate: float, copies: int) -> Floats:
    """What to multiply the sum of the changes by, for rows that each copy updated `touched` times.

    One copy covers 1 - e^-a of the way, where all the text in one go would have covered 1 - e^-(copies a).
    """
    pull = np.maximum(STIFFNESS * rate * touched, 1e-9)
    return np.asarray(np.expm1(-copies * pull) / (copies * np.expm1(-pull)), np.float32)
