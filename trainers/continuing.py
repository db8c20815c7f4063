"""Starting from a trained model instead of from noise."""

import numpy as np

from wordwell.models.arrays import Ints
from wordwell.models.vectors import WordVectors
from wordwell.trainers.network import parts_of
from wordwell.trainers.sampling_kernels import Network


def places_of(earlier: WordVectors, words: list[str]) -> Ints:
    """Where the earlier model's words stand in `words`."""
    id_of = {word: number for number, word in enumerate(words)}
    return np.array([id_of[word] for word in earlier.words])


def inherit_network(earlier: WordVectors, words: list[str], network: Network) -> None:
    """Give each old word its old vectors. In fastText, its own row carries all of it."""
    ids, layers, inputs = places_of(earlier, words), earlier.layers, earlier.rows[:]
    if layers is not None and len(layers.output) == len(earlier):
        network.output[ids, : earlier.dim] = layers.output[:]
        inputs = inputs if layers.input is None else layers.input
    network.input[ids, : earlier.dim] = inputs / parts_of(network).diagonal()[ids, None]
