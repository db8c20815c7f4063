"""What a training method is given, and what it gives back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordwell.models.arrays import Doubles, Floats, Ints
from wordwell.models.parallel import Threads
from wordwell.models.text.ngrams import NgramScheme
from wordwell.models.vectors.context import Layers
from wordwell.models.vectors.vectors import WordVectors
from wordwell.trainers.corpus.corpus import Corpus
from wordwell.trainers.vectors.checkpoint import Checkpoint
from wordwell.trainers.vectors.reading import earlier_counts

if TYPE_CHECKING:
    from wordwell.trainers.cluster.cluster import Cluster

BACKGROUND_TOKENS = 50_000
"""The most that an earlier model's text weighs in `Job.background`."""


@dataclass(frozen=True)
class Job:
    corpus: Corpus
    scheme: NgramScheme
    threads: Threads
    checkpoint: Checkpoint | None
    earlier: WordVectors | None
    """The model that training goes on from."""
    cluster: "Cluster | None"

    @cached_property
    def counts(self) -> Ints:
        """Of each word, in this text and in the earlier model's."""
        if not (prior := earlier_counts(self.earlier)):
            return self.corpus.counts
        return np.asarray(self.corpus.counts + [prior.get(word, 0) for word in self.corpus.words])

    @cached_property
    def background(self) -> Doubles:
        """The counts that subsampling and noise words follow: this text's, steadied by the earlier model's.

        By a very short text alone, every word is frequent. By both texts in full, all the words of a new kind of
        text would be drawn together, merely for being of that kind.
        """
        prior = self.counts - self.corpus.counts
        return np.asarray(self.corpus.counts + prior * min(1.0, BACKGROUND_TOKENS / max(1, prior.sum())))


@dataclass(frozen=True)
class Trained:
    vectors: Floats
    layers: Layers | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    endings: Floats | None = None
    """The axes along which Korean endings differ, once stems have been shared."""
