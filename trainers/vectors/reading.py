"""From a corpus as the user names it to the encoded corpus, under the settings of a run."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wordwell.models.text.tokenizer import Tokenizer
from wordwell.trainers.corpus.baskets import read_baskets
from wordwell.trainers.corpus.corpus import Corpus, encode
from wordwell.trainers.corpus.texts import CorpusSource, read_texts
from wordwell.trainers.inputs.files import list_files
from wordwell.trainers.progress import log
from wordwell.trainers.settings import CorpusSettings

if TYPE_CHECKING:
    from wordwell.models.text.vocabulary import Vocabulary
    from wordwell.models.vectors.vectors import WordVectors
    from wordwell.trainers.cluster.cluster import Cluster

RAREST_COUNT = 5
"""How often the last word of a table without counts is taken to have been seen: most trainers' `min_count`."""


def read_corpus(
    source: CorpusSource,
    settings: CorpusSettings,
    earlier: "WordVectors | None" = None,
    cluster: "Cluster | None" = None,
) -> Corpus:
    """Text that goes on from an `earlier` model is read with its tokenizer, and keeps all its words.

    A token that reaches one of its rows by an alias counts for that row.
    """
    keep_case = settings.keep_case or settings.tokenizer == "ids"  # Case tells many ids apart.
    tokenizer = earlier.tokenizer if earlier else Tokenizer(settings.tokenizer or "words", keep_case)
    with_phrases = bool(tokenizer.phrases) if earlier else settings.phrases
    prior = earlier_counts(earlier)
    key_of = partial(_key_of, earlier.vocabulary) if earlier and earlier.vocabulary.aliases else None
    choose = not earlier and settings.tokenizer is None
    if settings.group_column is None:
        unphrased = replace(tokenizer, phrases=None)
        stream = read_texts(source, unphrased, settings.text_column, settings.encoding, choose=choose)
    else:
        stream, with_phrases = read_baskets(source, settings), False

    def read_here() -> Corpus:
        if not with_phrases:
            return encode(stream, settings, prior, key_of=key_of)
        from wordwell.trainers.corpus.phrases import encode_with_phrases

        return encode_with_phrases(stream, tokenizer.phrases, settings, prior)

    if cluster is None:
        corpus = read_here()
    else:
        from wordwell.trainers.cluster.shards import encode_shards, shared

        is_local = with_phrases or key_of or settings.group_column  # A basket may span the files.
        if not is_local and (files := _regular_files(source)) is not None:
            chosen = tokenizer if stream.ready else stream.tokenizer  # One for all the shards.
            corpus = encode_shards(cluster, files, chosen, settings, prior)
        else:
            corpus = shared(cluster, read_here())
    counts = (f"{number:,}" for number in (corpus.tokens, corpus.texts, len(corpus.words)))
    log.info("Read %s tokens in %s texts. The vocabulary has %s words.", *counts)
    return replace(corpus, tokenizer=tokenizer) if earlier else corpus


def _key_of(vocabulary: "Vocabulary", token: str) -> str:
    row = vocabulary.find(token)
    return token if row < 0 else vocabulary.words[row]


def _regular_files(source: Any) -> list[Path] | None:
    """The corpus as files that workers can read for themselves. None for texts in memory, or a pipe."""
    if isinstance(source, str | os.PathLike):
        source = [source]
    elif not isinstance(source, list | tuple) or not all(isinstance(path, os.PathLike) for path in source):
        return None
    files = list_files(source)
    return files if all(file.is_file() for file in files) else None


def earlier_counts(earlier: "WordVectors | None") -> dict[str, int]:
    """They decide how firmly each word is held. A table without counts gets those of Zipf's law."""
    if earlier is None:
        return {}
    counts = earlier.vocabulary.counts
    if counts is None:
        counts = RAREST_COUNT * len(earlier) // np.arange(1, len(earlier) + 1)
    return dict(zip(earlier.words, counts.tolist(), strict=True))
