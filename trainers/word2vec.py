"""word2vec and fastText. They differ only in the rows that a word is made of."""

import numpy as np

from wordwell.models.arrays import Doubles
from wordwell.models.context import Layers
from wordwell.trainers.continuing import inherit_network
from wordwell.trainers.descent import Learner, descend
from wordwell.trainers.embedding import choose_embedding
from wordwell.trainers.job import Job, Trained
from wordwell.trainers.network import compose, make_network, noise_distribution, noise_table, survival
from wordwell.trainers.pieces import reach_of
from wordwell.trainers.sampling import Hogwild
from wordwell.trainers.sampling_kernels import POOL, Network, Sampler
from wordwell.trainers.settings import WHOLE_LINE, FastTextSettings, SamplingSettings, Word2VecSettings


def train(job: Job, settings: SamplingSettings) -> Trained:
    assert settings.dim is not None and settings.sample is not None
    corpus, dim = job.corpus, settings.dim
    random = np.random.default_rng(settings.seed)
    kept = survival(corpus.counts, settings.sample)
    noise = noise_distribution(corpus.counts, settings.ns_exponent)
    if isinstance(settings, FastTextSettings):
        composition = compose(corpus.words, job.scheme, settings.own_weight)
    else:
        composition = compose(corpus.words)
    network = make_network(composition, kept * corpus.counts / (kept @ corpus.counts), dim, random)
    if job.earlier:
        inherit_network(job.earlier, corpus.words, composition, network)
    sampler = _sampler(job, settings, kept, noise, random)

    losses = descend(_learner(job, settings, network, sampler), settings, job.checkpoint)

    inputs, outputs = composition.vectors(network.input, dim), network.output[:, :dim]
    vectors, shift = choose_embedding(inputs, outputs, settings)
    prior = (
        np.zeros(noise.size) if _is_softmax(settings) else np.log(np.maximum(noise, noise[noise > 0].min()))
    )
    layers = Layers(outputs, prior.astype(np.float32), None if vectors is inputs else inputs)
    # N-gram rows live in the input layer, so they say nothing about output vectors.
    subwords = None if settings.embedding == "output" else composition.subwords(network.input[:, :dim], shift)
    return Trained(vectors, subwords, layers, {"loss": losses})


def _sampler(
    job: Job, settings: SamplingSettings, kept: Doubles, noise: Doubles, random: np.random.Generator
) -> Sampler:
    assert settings.window is not None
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
        from wordwell.trainers.softmax import Softmax

        return Softmax(job.corpus, network, sampler, settings)
    hogwild = Hogwild(job.corpus, network, sampler, settings, job.threads)
    if settings.reproducible and job.threads.count > 1:
        from wordwell.trainers.replicas import Replicas

        return Replicas(hogwild, job.corpus.counts)
    return hogwild
