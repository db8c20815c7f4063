"""What a training method is given, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any

from wordwell.models.arrays import Floats
from wordwell.models.context import Layers
from wordwell.models.ngrams import NgramScheme
from wordwell.models.subwords import ListedSubwords
from wordwell.models.vectors import WordVectors
from wordwell.trainers.checkpoint import Checkpoint
from wordwell.trainers.corpus import Corpus
from wordwell.trainers.parallel import Threads


@dataclass(frozen=True)
class Job:
    corpus: Corpus
    scheme: NgramScheme
    threads: Threads
    checkpoint: Checkpoint | None
    earlier: WordVectors | None
    """The model that training goes on from."""


@dataclass(frozen=True)
class Trained:
    vectors: Floats
    subwords: ListedSubwords | None = None
    """Where the method learns n-gram rows. Otherwise they are fitted afterwards."""
    layers: Layers | None = None
    facts: dict[str, Any] = field(default_factory=dict)
