"""GloVe (Pennington et al. 2014). The same seed gives the same model whatever the number of threads."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordwell.models.arrays import Floats, Ints, Records
from wordwell.trainers.continuing import earlier_layers
from wordwell.trainers.counting import Stripe, count_stripes, stripe_rows
from wordwell.trainers.descent import Learner, Step, descend
from wordwell.trainers.embedding import choose_embedding
from wordwell.trainers.glove_kernels import BIAS, CELL, ONE, STRIPES, deal_cells, train_tile
from wordwell.trainers.job import Job, Trained
from wordwell.trainers.parallel import Threads
from wordwell.trainers.pieces import reach_of
from wordwell.trainers.progress import stage
from wordwell.trainers.settings import GloveSettings
from wordwell.trainers.simd import LANES, aligned_zeros, padded
from wordwell.trainers.spool import Spool

WORST_LOSS = 100.0
CELLS_PER_TASK = 200_000


class Side(NamedTuple):
    """The words or the contexts: of all stripes, or of one."""

    vectors: Floats
    extras: Floats


def train(job: Job, settings: GloveSettings) -> Trained:
    assert settings.dim is not None and settings.window is not None
    ids, dim = np.arange(len(job.corpus.words)), settings.dim
    places = (ids % STRIPES, ids // STRIPES, slice(dim))
    random = np.random.default_rng(settings.seed)
    words, contexts = (_new_side(ids.size, dim, random) for _ in range(2))
    if job.earlier:
        known, inputs, _ = earlier_layers(job.earlier, job.corpus.words)
        for side in (words, contexts):  # Their sum is then the old vector.
            side.vectors[known % STRIPES, known // STRIPES, :dim] = inputs / 2
    learner = _learner(job, settings, reach_of(settings.window, job.corpus), words, contexts)
    losses = descend(learner, settings, job.checkpoint)
    vectors, _ = choose_embedding(words.vectors[places], contexts.vectors[places], settings)
    return Trained(vectors, facts={"loss": losses, "cells": learner.work})


def _new_side(count: int, dim: int, random: np.random.Generator) -> Side:
    shape = (STRIPES, stripe_rows(count))
    vectors = aligned_zeros(shape[0] * shape[1], padded(dim)).reshape(*shape, -1)
    for stripe in vectors:
        stripe[:, :dim] = (random.random((shape[1], dim), np.float32) - 0.5) / dim
    extras = np.ones((*shape, 4), np.float32)
    extras[..., BIAS] = 0
    return Side(vectors, extras)


def _learner(job: Job, settings: GloveSettings, window: int, words: Side, contexts: Side) -> Learner:
    corpus = job.corpus
    stripes = count_stripes(
        corpus.ids, len(corpus.words), window, job.threads, settings.memory_mb, settings.work_dir
    )
    bounds = np.zeros((STRIPES, STRIPES + 1), np.int64)
    with Spool(settings.work_dir) as spool, stage("Tiling", STRIPES) as advance:
        for number, (cells, ends) in enumerate(
            job.threads.map(lambda n: tile(*n, settings), enumerate(stripes))
        ):
            bounds[number] = ends + spool.put(cells).offset // CELL.itemsize
            advance(number + 1)
        return Tiles(spool.mapped(CELL), bounds, words, contexts, settings, job.threads)


def tile(number: int, stripe: Stripe, settings: GloveSettings) -> tuple[Records, Ints]:
    """A stripe's cells, tile after tile, and the bounds of the tiles."""
    columns = stripe.tocsc()  # This order does not depend on how the counts were added up.
    counts = (columns.data / ONE).astype(np.float32)
    weights = np.minimum(1, counts / np.float32(settings.x_max)) ** np.float32(settings.alpha)
    sizes = np.bincount(np.arange(columns.shape[1]) % STRIPES, np.diff(columns.indptr), STRIPES)
    bounds = np.append(0, sizes.cumsum()).astype(np.int64)
    draws = np.random.default_rng([settings.seed, number]).random(counts.size, np.float32)
    cells = np.zeros(counts.size, CELL)
    deal_cells(columns.indptr, columns.indices, np.log(counts), weights, bounds, bounds.copy(), draws, cells)
    return cells, bounds


def schedule(settings: GloveSettings, epoch: int) -> Ints:
    """For each round of an epoch, the stripe of contexts that each stripe of words meets."""
    random = np.random.default_rng([settings.seed, epoch, STRIPES])
    return (random.permutation(STRIPES)[:, None] + random.permutation(STRIPES)) % STRIPES


def run_tile(
    words: Side, contexts: Side, cells: Records, mirrored: Records, diagonal: bool, settings: GloveSettings
) -> Step:
    assert settings.lr is not None and settings.dim is not None
    width, extras = (True,) * (words.vectors.shape[1] // LANES), (words.extras, contexts.extras)
    loss, count = train_tile(
        width, words.vectors, contexts.vectors, extras, cells, mirrored, diagonal, settings.lr, settings.dim
    )
    return Step(count, np.array([loss, count]))


def state_of(words: Side, contexts: Side) -> dict[str, Floats]:
    return {
        "words": words.vectors,
        "word_extras": words.extras,
        "contexts": contexts.vectors,
        "context_extras": contexts.extras,
    }


class Tiles:
    unit = "cells"
    rounds = 1
    worst_loss = WORST_LOSS

    def __init__(
        self,
        cells: Records,
        bounds: Ints,
        words: Side,
        contexts: Side,
        settings: GloveSettings,
        threads: Threads,
    ) -> None:
        self._tiles = [[cells[a:b] for a, b in pairwise(ends)] for ends in bounds.tolist()]
        self._words, self._contexts = (
            [Side(*s) for s in zip(*side, strict=True)] for side in (words, contexts)
        )
        self._settings, self._threads = settings, threads
        self.state = state_of(words, contexts)
        self.work = 2 * cells.size
        self._per_task = max(1, min(STRIPES // threads.count, CELLS_PER_TASK * STRIPES**2 // self.work))

    def train(self, epoch: int, round: int) -> Iterator[Step]:
        for partners in schedule(self._settings, epoch).tolist():
            pairs = [
                (a, b) for a, b in enumerate(partners) if self._tiles[a][b].size or self._tiles[b][a].size
            ]
            tasks = [pairs[first : first + self._per_task] for first in range(0, len(pairs), self._per_task)]
            for steps in self._threads.map(self._run, tasks):
                yield from steps

    def _run(self, pairs: list[tuple[int, int]]) -> list[Step]:
        tiles = self._tiles
        return [
            run_tile(self._words[a], self._contexts[b], tiles[a][b], tiles[b][a], a == b, self._settings)
            for a, b in pairs
        ]
