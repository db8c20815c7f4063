"""From the encoded corpus to the model: scaling the settings, calling the method, and adding the other parts."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from wordwell.models.parallel import Threads
from wordwell.models.search.indexing import EXACT_CELLS
from wordwell.models.text.keys import PlainWords
from wordwell.models.text.ngrams import HANGUL, NgramScheme
from wordwell.models.text.vocabulary import Vocabulary
from wordwell.models.vectors.foreign import undecorated
from wordwell.models.vectors.pooling import Sif
from wordwell.models.vectors.subwords import ListedSubwords
from wordwell.models.vectors.vectors import WordVectors
from wordwell.trainers.corpus.corpus import Corpus
from wordwell.trainers.native.crew import Crew
from wordwell.trainers.progress import log
from wordwell.trainers.settings import DescentSettings, TextSize, VectorSettings
from wordwell.trainers.vectors.blending import Blend
from wordwell.trainers.vectors.checkpoint import Checkpoint, checkpoint_path, stored_identity
from wordwell.trainers.vectors.continuing import inherited, moved_aliases
from wordwell.trainers.vectors.descent import DivergedError
from wordwell.trainers.vectors.job import Job, Trained
from wordwell.trainers.vectors.preflight import check_room
from wordwell.trainers.vectors.subwords.endings import cut_endings
from wordwell.trainers.vectors.subwords.ngram_fit import NgramFit
from wordwell.trainers.vectors.subwords.ngram_groups import DEFAULT_SCHEME
from wordwell.trainers.vectors.subwords.stems import share_cut_stems

if TYPE_CHECKING:
    from wordwell.trainers.cluster.cluster import Cluster


def model_of(
    corpus: Corpus, given: VectorSettings, earlier: WordVectors | None, cluster: "Cluster | None", count: int
) -> tuple[WordVectors, Checkpoint | None]:
    """Train on `count` threads. The checkpoint is for the caller to remove once the model is saved."""
    # BLAS's own threads would change the rounding. `beside` is for what can be done during the training.
    with Threads(count) as threads, Crew(min(count, 2)) as beside, threadpool_limits(1):
        checksum = cache(beside.start(corpus.checksum) if given.out else corpus.checksum)
        settings = _scaled(given, corpus, earlier)
        check_room(settings, corpus)
        job = Job(corpus, _scheme(settings, earlier), threads, None, earlier, cluster)
        spelling = beside.start(partial(_spelling, job, settings))
        if given.out and len(corpus.words) * settings.dim > EXACT_CELLS:
            beside.start(partial(import_module, "faiss"))  # For the index.

        def attempt(settings: VectorSettings) -> tuple[WordVectors, Checkpoint | None]:
            own = replace(job, checkpoint=_checkpoint(settings, job, checksum))
            return _assemble(
                own, settings, resolve_name(given.trainer)(own, settings), *spelling()
            ), own.checkpoint

        *bolder, last = _attempts(given, settings)
        for each in bolder:
            try:
                return attempt(each)
            except DivergedError:
                log.info("Training diverged. Starting again at a quarter of the learning rate.")
        return attempt(last)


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


def _scaled(given: VectorSettings, corpus: Corpus, earlier: WordVectors | None) -> VectorSettings:
    settings = replace(inherited(given, earlier, corpus), min_count=corpus.min_count)
    hangul = corpus.counts[np.fromiter(map(HANGUL.match, corpus.words), bool)].sum()
    korean = bool(2 * hangul > corpus.kept_tokens) and not corpus.tokenizer.splitter.splits_endings
    settings = settings.scaled(TextSize(corpus.kept_tokens, len(corpus.words), korean))
    before = given.recorded()
    chosen = [f"`{name}={v!r}`" for name, v in settings.recorded().items() if v != before[name]]
    if chosen:
        log.info("Settings chosen for this corpus: %s", " ".join(chosen))
    kind = corpus.tokenizer.kind
    named = None if kind in ("keys", "pieces") or given.group_column else kind  # No option names those.
    return replace(settings, tokenizer=named, keep_case=corpus.tokenizer.keep_case)


def _checkpoint(settings: VectorSettings, job: Job, checksum: Callable[[], int]) -> Checkpoint | None:
    if settings.out is None or not isinstance(settings, DescentSettings):
        return None
    identity = {"method": settings.method, "text": checksum(), "from": _version(job.earlier)}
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


def _spelling(job: Job, settings: VectorSettings) -> tuple[Vocabulary, NgramFit | None, dict[str, int]]:
    """The parts of the model that need no vectors. The last is where Korean words are cut into stem and ending."""
    words = job.corpus.words
    vocabulary = Vocabulary.build(words, job.counts)
    if job.earlier:
        vocabulary = replace(vocabulary, aliases=moved_aliases(job.earlier, words))
    has_endings = isinstance(settings, DescentSettings) and settings.stems
    has_endings = has_endings and not job.corpus.tokenizer.splitter.splits_endings
    cuts = cut_endings(dict(zip(words, job.counts.tolist(), strict=True))) if has_endings else {}
    if not settings.subwords:
        return vocabulary, None, cuts
    spelt = undecorated(vocabulary, PlainWords.of(words)) if vocabulary.aliases else vocabulary
    return vocabulary, NgramFit(spelt, job.scheme), cuts


def _assemble(
    job: Job,
    settings: VectorSettings,
    trained: Trained,
    vocabulary: Vocabulary,
    fit: NgramFit | None,
    cuts: dict[str, int],
) -> WordVectors:
    corpus = job.corpus
    if cuts:
        trained = replace(trained, endings=share_cut_stems(trained.vectors, corpus.words, job.counts, cuts))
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
