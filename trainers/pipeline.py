"""The steps that every vector method shares, from the first checks to the saved model."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from threadpoolctl import threadpool_limits

from wordwell.models.errors import InputError, TrainingError
from wordwell.models.loading import load_model
from wordwell.models.machine import cpu_count, memory_bytes
from wordwell.models.model import Model
from wordwell.models.ngrams import HANGUL, NgramScheme
from wordwell.models.saving import check_destination
from wordwell.models.subwords import ListedSubwords
from wordwell.models.vectors import WordVectors
from wordwell.models.vocabulary import Vocabulary
from wordwell.trainers.checkpoint import Checkpoint, checkpoint_path
from wordwell.trainers.corpus import Corpus
from wordwell.trainers.job import Job, Trained
from wordwell.trainers.ngram_groups import DEFAULT_SCHEME
from wordwell.trainers.parallel import Threads
from wordwell.trainers.progress import log, stage
from wordwell.trainers.reading import earlier_counts, read_corpus
from wordwell.trainers.settings import DescentSettings, TextSize, VectorSettings
from wordwell.trainers.texts import CorpusSource

if TYPE_CHECKING:
    from wordwell.trainers.cluster import Cluster

Settings = TypeVar("Settings", bound=VectorSettings)

TOKENS_PER_THREAD = 20_000
"""On less text, threads would mostly overwrite each other's work."""
TABLES = {"word2vec": 3, "fasttext": 4, "glove": 3, "lsa": 2}
"""About how many words-by-dimensions tables a method's model holds."""


def train_vectors(
    source: CorpusSource, settings: Settings, method: Callable[[Job, Settings], Trained]
) -> WordVectors:
    if settings.out:
        check_destination(settings.out, force=settings.force)
    _check_resumable(settings)
    earlier = _earlier_model(settings)
    with _cluster(settings) as cluster:
        corpus = read_corpus(source, settings, earlier, cluster)
        _check_trainable(corpus)
        settings = _scaled(settings, corpus, earlier)
        _check_room(settings, corpus)
        checkpoint = _checkpoint(settings, corpus, earlier)
        count = cpu_count() if cluster else settings.threads or cpu_count()
        count = min(count, corpus.ids.size // TOKENS_PER_THREAD + 1)
        with Threads(count) as threads, threadpool_limits(1):  # BLAS's own threads would change the rounding.
            job = Job(corpus, _scheme(settings, earlier), threads, checkpoint, earlier, cluster)
            model = _assemble(job, settings, method(job, settings))
    if settings.out:
        with stage("Saving"):
            model.save(settings.out, force=settings.force)
        log.info("Saved %s words of %d dimensions to %s.", f"{len(model):,}", model.dim, settings.out)
    if checkpoint:
        checkpoint.remove()
    return model


def _cluster(settings: VectorSettings) -> "AbstractContextManager[Cluster | None]":
    if not isinstance(settings, DescentSettings) or settings.scheduler is None:
        return nullcontext()
    from wordwell.trainers.cluster import connect

    return connect(settings)


def _check_resumable(settings: VectorSettings) -> None:
    if isinstance(settings, DescentSettings) and settings.resume:
        if settings.out is None:
            raise InputError(
                "Resuming needs `out`, the folder that the first run was to write.", param="resume"
            )
        if not checkpoint_path(settings.out).exists():
            raise InputError(
                f"There is no checkpoint for {settings.out} to resume from. One is written after each epoch. "
                "Start without --resume.",
                param="resume",
            )


def _earlier_model(settings: VectorSettings) -> WordVectors | None:
    if not isinstance(settings, DescentSettings) or settings.start_from is None:
        return None
    given = settings.start_from
    earlier = (given if isinstance(given, Model) else load_model(given)).expect(WordVectors)
    if settings.dim not in (None, earlier.dim):
        raise InputError(f"The --from model has {earlier.dim} dimensions, so --dim cannot be {settings.dim}.")
    return earlier


def _check_trainable(corpus: Corpus) -> None:
    if len(corpus.words) < 2 or corpus.kept_tokens == corpus.texts:
        raise InputError(
            "There is nothing to learn: no text has two different words of the vocabulary. "
            "Give one sentence or document a line, not one word, or lower --min-count."
        )


def _scaled(given: Settings, corpus: Corpus, earlier: WordVectors | None) -> Settings:
    settings = replace(given, min_count=corpus.min_count, dim=earlier.dim if earlier else given.dim)
    hangul = sum(
        count for word, count in zip(corpus.words, corpus.counts.tolist(), strict=True) if HANGUL.match(word)
    )
    korean = 2 * hangul > corpus.kept_tokens and corpus.tokenizer.kind != "kiwi"
    settings = settings.scaled(TextSize(corpus.kept_tokens, len(corpus.words), korean))
    before = given.recorded()
    chosen = [
        f"--{name.replace('_', '-')} {v}" for name, v in settings.recorded().items() if v != before[name]
    ]
    if chosen:
        log.info("Settings chosen for this corpus: %s", " ".join(chosen))
    return replace(settings, tokenizer=corpus.tokenizer.kind, keep_case=corpus.tokenizer.keep_case)


def _check_room(settings: VectorSettings, corpus: Corpus) -> None:
    assert settings.dim is not None
    size = TABLES[settings.method] * len(corpus.words) * settings.dim * 4
    if size > memory_bytes():
        raise TrainingError(
            f"{len(corpus.words):,} words of {settings.dim} dimensions need about {size / 1e9:.1f} GB of memory, "
            f"and there is {memory_bytes() / 1e9:.1f} GB. Lower --dim or --max-vocab, or raise --min-count."
        )
    if settings.out:
        check_destination(settings.out, force=settings.force, size=2 * size)  # The model and a checkpoint.


def _checkpoint(settings: VectorSettings, corpus: Corpus, earlier: WordVectors | None) -> Checkpoint | None:
    if settings.out is None or not isinstance(settings, DescentSettings):
        return None
    identity = {"method": settings.method, "text": corpus.checksum(), "from": _version(earlier)}
    return Checkpoint(checkpoint_path(settings.out), identity | settings.recorded())


def _version(model: WordVectors | None) -> str | None:
    return model.stored.version if model and model.stored else None


def _scheme(settings: VectorSettings, earlier: WordVectors | None) -> NgramScheme:
    if sizes := settings.ngram_sizes():
        return NgramScheme(sizes)
    return (
        earlier.subwords.scheme
        if earlier and isinstance(earlier.subwords, ListedSubwords)
        else DEFAULT_SCHEME
    )


def _assemble(job: Job, settings: VectorSettings, trained: Trained) -> WordVectors:
    corpus, prior = job.corpus, earlier_counts(job.earlier)
    counts = corpus.counts + [prior.get(word, 0) for word in corpus.words] if prior else corpus.counts
    vocabulary = Vocabulary.build(corpus.words, counts)
    subwords = None
    if settings.subwords:
        # Also for fastText: rows fitted to the finished vectors place unknown words better than the trained ones.
        from wordwell.trainers.ngram_fit import fit_subwords

        subwords = fit_subwords(vocabulary, trained.vectors, scheme=job.scheme, threads=job.threads.count)
    training: dict[str, Any] = {
        "method": settings.method,
        "settings": settings.recorded(),
        "corpus": corpus.describe(),
    }
    if job.earlier:
        training["from"] = _version(job.earlier)
    return WordVectors(
        vocabulary,
        trained.vectors,
        tokenizer=corpus.tokenizer,
        training=training | trained.facts,
        subwords=subwords,
        layers=trained.layers,
    )
