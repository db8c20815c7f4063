"""`--reproducible`: each thread trains its own copy of the network, and the copies are merged in a fixed order."""

import os
from collections.abc import Iterator
from functools import partial

import numpy as np

from wordwell.models.arrays import Floats, Ints, blocks
from wordwell.models.machine import memory_bytes
from wordwell.trainers.descent import Step
from wordwell.trainers.jit import kernel
from wordwell.trainers.merging import shares, touches
from wordwell.trainers.pieces import length_of
from wordwell.trainers.sampling import Hogwild
from wordwell.trainers.simd import LANES, aligned_zeros, fma, load, splat, store, sub

TOKENS_PER_ROW = float(os.environ.get("TPR", 4))
"""A merge visits every row, so each copy trains on this much text between merges."""
MERGES = 100
"""But a run has at least this many."""


@kernel
def merge_copies(base: Floats, copies: Floats, first: int, shares: Floats) -> None:
    """Add `shares` of the copies' summed changes to the rows from `first` on, and reset the copies to them."""
    width = base.shape[1]
    for row in range(first, first + shares.size):
        for column in range(row * width, (row + 1) * width, LANES):
            old, change = load(base, 0, column), splat(0.0)
            for copy in range(0, copies.size, base.size):
                change = fma(sub(load(copies, copy, column), old), 1.0, change)
            new = fma(change, shares[row - first], old)
            store(base, 0, column, new)
            for copy in range(0, copies.size, base.size):
                store(copies, copy, column, new)


class Replicas:
    rounds = 1

    def __init__(self, local: Hogwild, counts: Ints) -> None:
        self._local = local
        self.state, self.unit, self.work, self.worst_loss = (
            local.state,
            local.unit,
            local.work,
            local.worst_loss,
        )
        size = sum(layer.nbytes for layer in self.state.values())
        self._count = max(1, min(local.threads.count, memory_bytes() // (2 * size)))
        self._copies = {
            name: aligned_zeros(self._count * len(layer), layer.shape[1]).reshape(self._count, *layer.shape)
            for name, layer in self.state.items()
        }
        self._touches = touches(local.network, local.sampler, counts.astype(np.float64))
        self._filled = False

    def train(self, epoch: int, round: int) -> Iterator[Step]:
        local, tasks = self._local, self._local.tasks(epoch)
        if not self._filled:  # Not earlier, since a checkpoint may have been restored.
            for name, layer in self.state.items():
                self._copies[name][:] = layer
            self._filled = True
        assert local.settings.epochs is not None
        rows = sum(map(len, self.state.values()))
        tokens = min(TOKENS_PER_ROW * rows, self.work * local.settings.epochs / (MERGES * self._count))
        per_merge = self._count * max(1, int(tokens * len(tasks) / self.work))
        for first in range(0, len(tasks), per_merge):
            due = tasks[first : first + per_merge]
            for start in range(0, len(due), 8 * self._count):  # A few at a time, for Ctrl-C.
                yield from local.threads.map(
                    partial(self._run, due[start:][: 8 * self._count]), range(self._count)
                )
            self._merge(sum(length_of(pieces) for pieces, _ in due), due[0][1], min(self._count, len(due)))

    def _run(self, tasks: list[tuple[Ints, float]], copy: int) -> Step:
        network = self._local.network._replace(
            **{name: copies[copy] for name, copies in self._copies.items()}
        )
        steps = [self._local.run(network, *task) for task in tasks[copy :: self._count]]
        return Step(sum(step.work for step in steps), sum((step.loss for step in steps), np.zeros(2)))

    def _merge(self, tokens: int, rate: float, active: int) -> None:
        def merge(job: tuple[str, slice]) -> None:
            name, block = job
            share = shares(self._touches[name][block] * (tokens / active), rate, active)
            merge_copies(self.state[name], self._copies[name], block.start, share)

        jobs = [(name, block) for name, layer in self.state.items() for block in blocks(*layer.shape)]
        self._local.threads.run(merge, jobs)
