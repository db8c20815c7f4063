"""word2vec and fastText. They differ only in the rows that a word is made of."""

from functools import partial

import numpy as np

from wordwell.models.arrays import Doubles
from wordwell.models.machine import memory_bytes
from wordwell.models.vectors.context import Layers
from wordwell.models.vectors.vectors import WordVectors
from wordwell.trainers.corpus.corpus import reach_of
from wordwell.trainers.settings import WHOLE_LINE, FastTextSettings, SamplingSettings, Word2VecSettings
from wordwell.trainers.vectors.continuing import places_of, starting_vectors, trained_layers
from wordwell.trainers.vectors.descent import Learner, descend
from wordwell.trainers.vectors.embedding import choose_embedding
from wordwell.trainers.vectors.job import Job, Trained
from wordwell.trainers.vectors.word2vec.hot_rows import HotRows
from wordwell.trainers.vectors.word2vec.kernels import POOL, Network, Sampler
from wordwell.trainers.vectors.word2vec.network import (
    compose,
    make_network,
    noise_distribution,
    noise_table,
    parts_of,
    survival,
    word_inputs,
)
from wordwell.trainers.vectors.word2vec.replicas import Replicas
from wordwell.trainers.vectors.word2vec.sampling import Hogwild

FEW_THREADS = 4
SMALL_NETWORK = 16_000_000
"""Up to these threads and bytes, each thread trains a whole copy, since most rows would pass between cores."""


def train(job: Job, settings: SamplingSettings) -> Trained:
    corpus, dim = job.corpus, settings.dim
    random = np.random.default_rng(settings.seed)
    kept = survival(job.background, settings.sample)
    noise = noise_distribution(job.background, settings.ns_exponent)
    parts = (job.scheme, settings.own_weight) if isinstance(settings, FastTextSettings) else ()
    sampling = job.threads.start(partial(_sampler, job, settings, kept, noise, random.spawn(1)[0]))
    network = make_network(
        compose(corpus.words, *parts), kept * corpus.counts / (kept @ corpus.counts), dim, random
    )
    if job.earlier:
        _inherit(job.earlier, corpus.words, network, settings)

    losses = descend(_learner(job, settings, network, sampling()), settings, job.checkpoint)

    inputs, outputs = word_inputs(network, dim, job.threads), network.output[:, :dim]
    drawn = noise_distribution(job.counts.clip(1), settings.ns_exponent)
    prior = np.zeros(drawn.size) if _is_softmax(settings) else np.log(drawn)
    layers = Layers(outputs, prior.astype(np.float32), inputs)
    vectors = choose_embedding(inputs, outputs, job.counts, settings, job.threads)
    return Trained(vectors, layers, {"loss": losses})


def _inherit(earlier: WordVectors, words: list[str], network: Network, settings: SamplingSettings) -> None:
    """Give each old word its old vectors, and each new one their mean. In fastText, its own row carries all."""
    ids, dim = places_of(earlier, words), earlier.dim
    inputs, outputs = trained_layers(earlier, settings) or (starting_vectors(earlier), None)
    own, parts = network.input[: len(words), :dim], parts_of(network).diagonal()[:, None]
    own += inputs.mean(axis=0) / parts
    own[ids] = inputs / parts[ids]
    if outputs is not None:
        network.output[:, :dim] = outputs.mean(axis=0)
        network.output[ids, :dim] = outputs


def _sampler(
    job: Job, settings: SamplingSettings, kept: Doubles, noise: Doubles, random: np.random.Generator
) -> Sampler:
    size = max(min(1 << 21, job.corpus.ids.size * 4), 16 * noise.size, 16 * POOL * settings.negatives)
    return Sampler(
        keep=(kept * (2**32 - 1)).astype(np.uint32),
        noise=noise_table(noise, size, random),
        window=reach_of(settings.window, job.corpus),
        shrink=settings.window != WHOLE_LINE,
        negatives=settings.negatives,
        cbow=settings.architecture == "cbow",
        loss_every=31 if job.corpus.ids.size > 100_000 else 1,
    )


def _is_softmax(settings: SamplingSettings) -> bool:
    return isinstance(settings, Word2VecSettings) and settings.loss == "softmax"


def _learner(job: Job, settings: SamplingSettings, network: Network, sampler: Sampler) -> Learner:
    if _is_softmax(settings):
        from wordwell.trainers.vectors.word2vec.softmax import Softmax

        return Softmax(job.corpus, network, sampler, settings)
    hogwild = Hogwild(job.corpus, network, sampler, settings, job.threads)
    if job.cluster:
        from wordwell.trainers.vectors.word2vec.rounds import Rounds

        return Rounds(hogwild, job.corpus, job.cluster)
    size, threads = network.input.nbytes + network.output.nbytes, job.threads.count
    if threads == 1:
        return hogwild
    if settings.reproducible:
        copies = max(1, min(threads, memory_bytes() // (2 * size)))
        return Replicas(hogwild, job.corpus.counts, copies)
    is_small = threads <= FEW_THREADS and size <= SMALL_NETWORK
    return (Replicas if is_small else HotRows)(hogwild, job.corpus.counts, threads)
