"""Learning by negative sampling on this machine's threads."""

import math
import threading
from collections.abc import Iterator

import numpy as np

from wordwell.models.arrays import Ints
from wordwell.trainers.corpus import Corpus
from wordwell.trainers.descent import Step
from wordwell.trainers.network import make_scratch
from wordwell.trainers.parallel import Threads
from wordwell.trainers.pieces import Pieces, length_of
from wordwell.trainers.sampling_kernels import GROUP, Network, Sampler, train_pieces
from wordwell.trainers.settings import SamplingSettings

TASK_COST = 80_000_000
"""Tokens x window x groups of targets x width: about 20 ms of work, which is how long Ctrl-C waits."""
FINAL_RATE = 1e-4
"""As a share of the first."""


def rate_at(settings: SamplingSettings, epochs_done: float) -> float:
    assert settings.lr is not None and settings.epochs is not None
    return settings.lr * max(FINAL_RATE, 1 - epochs_done / settings.epochs)


class Hogwild:
    """All threads update one network without locks."""

    unit = "words"
    rounds = 1

    def __init__(
        self, corpus: Corpus, network: Network, sampler: Sampler, settings: SamplingSettings, threads: Threads
    ) -> None:
        assert settings.epochs is not None
        self.network, self.sampler, self.settings, self.threads = network, sampler, settings, threads
        self.state = {"input": network.input, "output": network.output}
        self.ids, self.work = corpus.ids, corpus.ids.size
        self.worst_loss = 1.5 * (1 + sampler.negatives) * math.log(2)
        tokens = TASK_COST // (sampler.window * (sampler.negatives // GROUP + 1) * network.input.shape[1])
        self.pieces = Pieces.of(corpus, tokens, sampler.window, settings.seed)
        self._longest = self.pieces.longest
        # The rate falls between tasks, so even a single epoch needs a few dozen of them.
        self.per_task = max(
            1, min(tokens * len(self.pieces) // self.work, len(self.pieces) * settings.epochs // 64)
        )
        self._local = threading.local()

    def train(self, epoch: int, round: int) -> Iterator[Step]:
        return self.threads.map(lambda task: self.run(self.network, *task), self.tasks(epoch))

    def tasks(self, epoch: int) -> list[tuple[Ints, float]]:
        """The epoch's pieces a few at a time, with their learning rate."""
        pieces = self.pieces.shuffled(epoch)
        return [
            (pieces[first : first + self.per_task], rate_at(self.settings, epoch + first / len(pieces)))
            for first in range(0, len(pieces), self.per_task)
        ]

    def run(self, network: Network, pieces: Ints, rate: float) -> Step:
        if not hasattr(self._local, "scratch"):
            self._local.scratch = make_scratch(network, self.sampler, self._longest)
        loss = np.zeros(2)
        train_pieces(network, self.sampler, self._local.scratch, self.ids, pieces, rate, loss)
        return Step(length_of(pieces), loss)
