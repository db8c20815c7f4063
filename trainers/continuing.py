"""Starting from a trained model instead of from noise."""

import numpy as np

from wordwell.models.arrays import Floats, Ints
from wordwell.models.subwords import ListedSubwords
from wordwell.models.vectors import WordVectors
from wordwell.trainers.network import Composition
from wordwell.trainers.sampling_kernels import Network


def earlier_layers(earlier: WordVectors, words: list[str]) -> tuple[Ints, Floats, Floats | None]:
    """Where the earlier model's words stand in `words`, with their input and output vectors."""
    id_of = {word: number for number, word in enumerate(words)}
    ids = np.array([id_of[word] for word in earlier.words])
    layers = earlier.layers
    if layers is None or len(layers.output) != len(earlier):
        return ids, earlier.rows[:], None
    return ids, (earlier.rows if layers.input is None else layers.input)[:], layers.output[:]


def inherit_network(
    earlier: WordVectors, words: list[str], composition: Composition, network: Network
) -> None:
    """Set the rows so that each old word has its old vectors, and each new word starts from its n-grams."""
    ids, inputs, outputs = earlier_layers(earlier, words)
    rows, old = network.input[:, : earlier.dim], earlier.subwords
    if outputs is not None:
        network.output[ids, : earlier.dim] = outputs
    if (
        composition.ngrams
        and composition.row_of is not None
        and isinstance(old, ListedSubwords)
        and old.centre is None
    ):
        found = np.fromiter(map(old.table.find, composition.ngrams), np.int64)
        shift = inputs.mean(axis=0) - earlier.rows[:].mean(axis=0)  # Undoes the centring.
        rows[composition.row_of[found >= 0]] = old.rows[old.row_of[found[found >= 0]]] + shift
    missing = inputs - composition.vectors(network.input, earlier.dim)[ids]
    rows[ids] += missing / composition.matrix.diagonal()[ids, None]
