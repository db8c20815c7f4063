"""The steps that every vector method shares, from the first checks to the saved model."""

import zlib
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from wordwell.models.machine import cpu_count
from wordwell.models.parallel import Threads
from wordwell.models.text.keys import PlainWords
from wordwell.models.text.ngrams import HANGUL, NgramScheme
from wordwell.models.text.vocabulary import Vocabulary
from wordwell.models.vectors.foreign import undecorated
from wordwell.models.vectors.pooling import Sif
from wordwell.models.vectors.subwords import ListedSubwords
from wordwell.models.vectors.vectors import WordVectors
from wordwell.trainers.corpus.corpus import Corpus
from wordwell.trainers.corpus.texts import CorpusSource
from wordwell.trainers.destination import claimed
from wordwell.trainers.progress import log, stage
from wordwell.trainers.settings import DescentSettings, TextSize, VectorSettings
from wordwell.trainers.vectors.blending import Blend
from wordwell.trainers.vectors.checkpoint import Checkpoint, checkpoint_path, stored_identity
from wordwell.trainers.vectors.continuing import earlier_model, inherited, moved_aliases
from wordwell.trainers.vectors.descent import DivergedError
from wordwell.trainers.vectors.job import Job, Trained
from wordwell.trainers.vectors.preflight import check_resumable, check_room, check_trainable
from wordwell.trainers.vectors.reading import read_corpus
from wordwell.trainers.vectors.subwords.ngram_fit import NgramFit
from wordwell.trainers.vectors.subwords.ngram_groups import DEFAULT_SCHEME
from wordwell.trainers.vectors.subwords.stems import share_stems

if TYPE_CHECKING:
    from wordwell.trainers.cluster.cluster import Cluster


TOKENS_PER_THREAD = 20_000
"""On less text, threads would mostly overwrite each other's work."""


def train_vectors(source: CorpusSource | Corpus, given: VectorSettings) -> WordVectors:
    with claimed(given.out, given.force) if given.out else nullcontext():
        return _train(source, given)


def _train(source: CorpusSource | Corpus, given: VectorSettings) -> WordVectors:
    check_resumable(given)
    earlier = earlier_model(given)
    with _cluster(given) as cluster:
        corpus = source if isinstance(source, Corpus) else read_corpus(source, given, earlier, cluster)
        check_trainable(corpus)
        settings = _scaled(given, corpus, earlier)
        check_room(settings, corpus)
        count = cpu_count() if cluster else settings.threads or cpu_count()
        count = min(count, corpus.ids.size // TOKENS_PER_THREAD + 1)
        # BLAS's own threads would change the rounding. `beside` is for what can be done during the training.
        with Threads(count) as threads, Threads(min(count, 2)) as beside, threadpool_limits(1):
            job = Job(corpus, _scheme(settings, earlier), threads, None, earlier, cluster)
            spelling = beside.start(partial(_spelling, job, settings))
            for attempt in (attempts := _attempts(given, settings)):
                job = replace(job, checkpoint=_checkpoint(attempt, job))
                try:
                    model = _assemble(job, attempt, resolve_name(given.trainer)(job, attempt), *spelling())
                    break
                except DivergedError:
                    if attempt is attempts[-1]:
                        raise
                    log.info("Training diverged. Starting again at a quarter of the learning rate.")
    if settings.out:
        model = saved(model, settings.out, settings.force)
    if job.checkpoint:
        job.checkpoint.remove()
    return model


def saved(model: WordVectors, out: Path, force: bool) -> WordVectors:
    """The model with its index, as it now is in `out`."""
    with stage("Saving"):
        model = model.indexed()
        model.save(out, force=force)
    log.info("Saved %s words of %d dimensions to %s.", f"{len(model):,}", model.dim, out)
    return model


def _attempts(given: VectorSettings, settings: VectorSettings) -> list[VectorSettings]:
    """A learning rate that the user did not choose backs off if it diverges, as it can on very repetitive text."""
    if not isinstance(settings, DescentSettings) or given.recorded()["lr"] is not None:
        return [settings]
    rates = [settings.lr / 4**retry for retry in range(4)]
    reached = (
        stored_identity(checkpoint_path(settings.out)).get("lr") if settings.out and settings.resume else None
    )
    first = rates.index(reached) if reached in rates else 0
    return [
        replace(settings, lr=rate, resume=settings.resume and rate == rates[first]) for rate in rates[first:]
    ]


def _cluster(settings: VectorSettings) -> "AbstractContextManager[Cluster | None]":
    if not isinstance(settings, DescentSettings) or settings.scheduler is None:
        return nullcontext()
    from wordwell.trainers.cluster.cluster import connect

    return connect(settings)


def _scaled(given: VectorSettings, corpus: Corpus, earlier: WordVectors | None) -> VectorSettings:
    settings = replace(inherited(given, earlier, corpus), min_count=corpus.min_count)
    hangul = corpus.counts[[bool(HANGUL.match(word)) for word in corpus.words]].sum()
    korean = bool(2 * hangul > corpus.kept_tokens) and not corpus.tokenizer.splitter.splits_endings
    settings = settings.scaled(TextSize(corpus.kept_tokens, len(corpus.words), korean))
    before = given.recorded()
    chosen = [f"`{name}={v!r}`" for name, v in settings.recorded().items() if v != before[name]]
    if chosen:
        log.info("Settings chosen for this corpus: %s", " ".join(chosen))
    kind = corpus.tokenizer.kind
    named = None if kind in ("keys", "pieces") or given.group_column else kind  # No option names those.
    return replace(settings, tokenizer=named, keep_case=corpus.tokenizer.keep_case)


def _checkpoint(settings: VectorSettings, job: Job) -> Checkpoint | None:
    if settings.out is None or not isinstance(settings, DescentSettings):
        return None
    identity = {"method": settings.method, "text": job.corpus.checksum(), "from": _version(job.earlier)}
    identity["scheduler"] = "given" if settings.scheduler else "left out"
    return Checkpoint(checkpoint_path(settings.out), identity | settings.recorded())


def _version(model: WordVectors | None) -> str | None:
    if model is None:
        return None
    return model.stored.version if model.stored else f"{zlib.crc32(model.rows[:1000].tobytes()):08x}"


def _scheme(settings: VectorSettings, earlier: WordVectors | None) -> NgramScheme:
    if settings.ngrams:
        sizes = settings.ngrams.split("-")
        return NgramScheme((int(sizes[0]), int(sizes[-1])))
    subwords = earlier.subwords if earlier else None
    return subwords.scheme if isinstance(subwords, ListedSubwords) else DEFAULT_SCHEME


def _spelling(job: Job, settings: VectorSettings) -> tuple[Vocabulary, NgramFit | None]:
    """The parts of the model that need no vectors."""
    words = job.corpus.words
    vocabulary = Vocabulary.build(words, job.counts)
    if job.earlier:
        vocabulary = replace(vocabulary, aliases=moved_aliases(job.earlier, words))
    if not settings.subwords:
        return vocabulary, None
    spelt = undecorated(vocabulary, PlainWords.of(words)) if vocabulary.aliases else vocabulary
    return vocabulary, NgramFit(spelt, job.scheme)


def _assemble(
    job: Job, settings: VectorSettings, trained: Trained, vocabulary: Vocabulary, fit: NgramFit | None
) -> WordVectors:
    corpus = job.corpus
    whole_words = not corpus.tokenizer.splitter.splits_endings
    if isinstance(settings, DescentSettings) and settings.stems and whole_words:
        trained = replace(trained, endings=share_stems(trained.vectors, corpus.words, job.counts))
    if job.earlier and isinstance(settings, DescentSettings):
        trained = Blend(job, job.earlier, settings).of(trained)
    earlier = job.earlier and job.earlier.lexicon
    carried = earlier and earlier.pooling.carried(earlier, corpus.words, trained.vectors)
    # Also for fastText: rows fitted to the finished vectors place unknown words better than the trained ones.
    subwords = fit.to(trained.vectors, job.threads.count) if fit else None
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
        pooling=carried or Sif.fit(vocabulary, trained.vectors, trained.endings),
    )
