"""The steps that every vector method shares, from the first checks to the saved model.

It imports only what reading needs. The rest is imported while the text is read.
"""

import os
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from wordwell.models.machine import cpu_count
from wordwell.models.parallel import Threads
from wordwell.trainers.corpus.corpus import Corpus
from wordwell.trainers.corpus.texts import CorpusSource
from wordwell.trainers.destination import claimed
from wordwell.trainers.native.jit import import_beside_kernels
from wordwell.trainers.progress import log, stage
from wordwell.trainers.settings import DescentSettings, VectorSettings
from wordwell.trainers.vectors.preflight import check_resumable, check_trainable
from wordwell.trainers.vectors.reading import read_corpus

if TYPE_CHECKING:
    from wordwell.models.vectors.vectors import WordVectors
    from wordwell.trainers.cluster.cluster import Cluster

TOKENS_PER_THREAD = 20_000
"""On less text, threads would mostly overwrite each other's work."""


def train_vectors(source: CorpusSource | Corpus, given: VectorSettings) -> "WordVectors":
    with claimed(given.out, given.force) if given.out else nullcontext():
        return _train(source, given)


def _train(source: CorpusSource | Corpus, given: VectorSettings) -> "WordVectors":
    check_resumable(given)
    earlier = _earlier(given)
    with _cluster(given) as cluster:
        count = cpu_count() if cluster else given.threads or cpu_count()
        with Threads(min(count, 2)) as beside:
            if isinstance(source, str | os.PathLike) and not cluster:  # An iterable may import things itself.
                later = "wordwell.trainers.vectors.assembly", given.trainer.partition(":")[0]
                beside.start(partial(import_beside_kernels, *later))
            corpus = source if isinstance(source, Corpus) else read_corpus(source, given, earlier, cluster)
        check_trainable(corpus)
        from wordwell.trainers.vectors.assembly import model_of

        count = min(count, corpus.ids.size // TOKENS_PER_THREAD + 1)
        model, checkpoint = model_of(corpus, given, earlier, cluster, count)
    if given.out:
        model = saved(model, given.out, given.force)
    if checkpoint:
        checkpoint.remove()
    return model


def saved(model: "WordVectors", out: Path, force: bool) -> "WordVectors":
    """The model with its index, as it now is in `out`."""
    with stage("Saving"):
        model = model.indexed()
        model.save(out, force=force)
    log.info("Saved %s words of %d dimensions to %s.", f"{len(model):,}", model.dim, out)
    return model


def _earlier(settings: VectorSettings) -> "WordVectors | None":
    if not isinstance(settings, DescentSettings) or settings.start_from is None:
        return None
    from wordwell.trainers.vectors.continuing import earlier_model

    return earlier_model(settings.start_from, settings)


def _cluster(settings: VectorSettings) -> "AbstractContextManager[Cluster | None]":
    if not isinstance(settings, DescentSettings) or settings.scheduler is None:
        return nullcontext()
    from wordwell.trainers.cluster.cluster import connect

    return connect(settings)
