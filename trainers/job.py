"""What a training method is given, and what it gives back."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from wordwell.models.arrays import Floats
from wordwell.models.context import Layers
from wordwell.models.ngrams import NgramScheme
from wordwell.models.vectors import WordVectors
from wordwell.trainers.checkpoint import Checkpoint
from wordwell.trainers.corpus import Corpus
from wordwell.trainers.parallel import Threads

if TYPE_CHECKING:
    from wordwell.trainers.cluster import Cluster


@dataclass(frozen=True)
class Job:
    corpus: Corpus
    scheme: NgramScheme
    threads: Threads
    checkpoint: Checkpoint | None
    earlier: WordVectors | None
    """The model that training goes on from."""
    cluster: "Cluster | None"


@dataclass(frozen=True)
class Trained:
    vectors: Floats
    layers: Layers | None = None
    facts: dict[str, Any] = field(default_factory=dict)
