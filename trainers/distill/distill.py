"""The steps of a distillation, from the corpus and its teachers to the saved model."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from wordwell.models.arrays import Floats
from wordwell.models.errors import InputError
from wordwell.models.text.spans import Spans
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.models.text.vocabulary import Vocabulary
from wordwell.models.vectors.vectors import WordVectors
from wordwell.trainers.corpus.corpus import Corpus
from wordwell.trainers.corpus.texts import CorpusSource
from wordwell.trainers.destination import claimed
from wordwell.trainers.distill.answers import SAME, answers_of
from wordwell.trainers.distill.endpoint import EndpointTeacher
from wordwell.trainers.distill.fitting import Table, fit_table
from wordwell.trainers.distill.joining import word_vectors
from wordwell.trainers.distill.sentences import SentenceSample
from wordwell.trainers.distill.settings import DistillSettings, TeacherSource
from wordwell.trainers.distill.teachers import FunctionTeacher, Teacher, TransformerTeacher
from wordwell.trainers.distill.vocabulary import counted_words, starter_of
from wordwell.trainers.distill.weighting import fitted_rows, text_pooling
from wordwell.trainers.progress import log
from wordwell.trainers.settings import LARGE
from wordwell.trainers.vectors.pipeline import saved, train_vectors
from wordwell.trainers.vectors.reading import read_corpus
from wordwell.trainers.vectors.subwords.ngram_fit import fit_subwords

DIM = 256
VARIED_AMONG = 1000
"""A teacher must tell some of this many words apart."""


def distill_vectors(source: CorpusSource, settings: DistillSettings) -> WordVectors:
    teachers = [_teacher(each, settings.teacher_model) for each in settings.teacher]
    if settings.teacher_model and not any(isinstance(each, EndpointTeacher) for each in teachers):
        raise InputError("`teacher_model` is for a `teacher` that is a URL.", param="teacher_model")
    with claimed(settings.out, settings.force) if settings.out else nullcontext():
        model = _distill(source, teachers, settings)
        return saved(model, settings.out, settings.force) if settings.out else model


def _teacher(source: TeacherSource, model: str | None) -> Teacher:
    if callable(source):
        return FunctionTeacher(source)
    is_url = isinstance(source, str) and source.lower().startswith(("http://", "https://"))
    return EndpointTeacher(str(source), model) if is_url else TransformerTeacher(source)


def _distill(source: CorpusSource, teachers: list[Teacher], settings: DistillSettings) -> WordVectors:
    sample = SentenceSample(settings.sentences)
    texts = sample.read(source, settings.text_column, settings.encoding)
    corpus = read_corpus(texts, settings.for_fasttext())
    if not (sentences := sample.sentences()):
        raise InputError("The corpus has no sentence to ask the teacher about.", param="corpus")
    starter, train_own = _word_sources(corpus, sentences, settings)
    words, counts = counted_words(corpus, starter, settings.max_vocab)
    vocabulary = Vocabulary.build(words, counts)
    table = _taught(teachers, vocabulary, sentences, corpus.tokenizer, starter, settings)
    own = train_own()
    training: dict[str, Any] = {
        "method": "distill",
        "teachers": [teacher.name for teacher in teachers],
        "settings": {"dim": table.words.shape[1], "sentences": len(sentences), "seed": settings.seed},
        "corpus": corpus.describe(),
        "held_out": table.held_out,
    }
    if starter and starter.stored:
        training["from"] = starter.stored.version

    layers = None
    with threadpool_limits(1):  # BLAS's own threads would change the rounding.
        vectors = word_vectors(words, counts, table, own or starter)
        subwords = fit_subwords(vocabulary, vectors, threads=settings.threads)
        if own and own.layers:
            layers = own.layers.reading(vectors, own.rows, own.vocabulary.find_all(Spans.of(words)))
    pooling = text_pooling(words, table, settings.seed)
    parts: dict[str, Any] = {"subwords": subwords, "layers": layers, "pooling": pooling}
    return WordVectors(vocabulary, vectors, tokenizer=corpus.tokenizer, training=training, **parts)


def _word_sources(
    corpus: Corpus, sentences: list[str], settings: DistillSettings
) -> tuple[WordVectors | None, Callable[[], WordVectors | None]]:
    """A small corpus leans on a starter. A large one trains vectors of its own, once the teacher has answered."""
    if corpus.tokens < LARGE:
        return starter_of(sentences), lambda: None
    return None, lambda: train_vectors(corpus, settings.for_fasttext())


def _taught(
    teachers: list[Teacher],
    vocabulary: Vocabulary,
    sentences: list[str],
    tokenizer: Tokenizer,
    starter: WordVectors | None,
    settings: DistillSettings,
) -> Table:
    """Several teachers' vectors stand side by side."""
    words, shares = list(vocabulary.words), vocabulary.probabilities(np.arange(len(vocabulary)))
    with ExitStack() as stack:
        stores = [stack.enter_context(answers_of(teacher, sentences + words)) for teacher in teachers]
        width = sum(store.width or 0 for store in stores)
        if (dim := settings.dim or min(DIM, width)) > width:
            raise InputError(f"The teacher has {width} dimensions, so `dim` cannot be {dim}.", param="dim")

        for teacher, store in zip(teachers, stores, strict=True):
            if np.ptp(store.of(words[:VARIED_AMONG]), axis=0).max() <= SAME:
                raise teacher.fault("returned the same vector for every word, so there is nothing to imitate")

        def answer(texts: Sequence[str]) -> Floats:
            return np.hstack([store.of(texts) for store in stores])

        prior = fitted_rows(starter, words) if starter else None
        with threadpool_limits(1):
            table = fit_table(words, shares, sentences, tokenizer, answer, dim, settings.seed, prior)
    if table.held_out["sentences"]:
        report = (
            "On %(sentences)d held-out sentences, the mean cosine with the teacher's vector is %(cosine).3f, "
            "and the cosines between sentences correlate with the teacher's at %(correlation).3f."
        )
        log.info(report, table.held_out)
    return table
