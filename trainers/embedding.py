"""From a method's two trained layers to the word vectors."""

import numpy as np

from wordwell.models.arrays import Floats
from wordwell.trainers.settings import DescentSettings

MIN_CENTERED_WORDS = 10
"""With fewer words, the mean is too much of what they mean."""


def choose_embedding(inputs: Floats, outputs: Floats, settings: DescentSettings) -> tuple[Floats, Floats]:
    """The word vectors, and the shift that brings a vector of the input layer among them."""
    if settings.embedding == "sum":
        vectors = inputs + outputs
    else:
        vectors = inputs if settings.embedding == "input" else np.ascontiguousarray(outputs)
    if settings.center and len(vectors) >= MIN_CENTERED_WORDS:
        vectors = vectors - _mean(vectors)
    return vectors, _mean(vectors) - _mean(inputs)


def _mean(rows: Floats) -> Floats:
    return np.asarray(rows.mean(axis=0, dtype=np.float64), np.float32)
