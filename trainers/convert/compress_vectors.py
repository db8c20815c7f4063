"""Word vectors within a size: fewer bits first, then fewer n-grams, and fewer words last."""

from dataclasses import replace
from typing import Any

import numpy as np

from wordwell.models.arrays import unit
from wordwell.models.errors import InputError
from wordwell.models.storage.rows import Bits, QuantisedRows, dump_rows, row_bytes
from wordwell.models.storage.saving import stored_size
from wordwell.models.text.keys import PlainWords
from wordwell.models.text.strings import StringTable
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.models.text.vocabulary import Vocabulary
from wordwell.models.vectors.context import Layers
from wordwell.models.vectors.foreign import aliases_of, undecorated, with_unspaced_words
from wordwell.models.vectors.marked import MarkedSubwords
from wordwell.models.vectors.subwords import ListedSubwords
from wordwell.models.vectors.vectors import WordVectors
from wordwell.trainers.convert.budget import check_fits, folder_size, largest_within
from wordwell.trainers.vectors.subwords.ngram_fit import NGRAM_OVERHEAD, fit_subwords
from wordwell.trainers.vectors.subwords.ngram_groups import DEFAULT_SCHEME

NGRAM_SHARE = 0.2
"""The least share of the budget that is left for n-grams, even if words must be dropped for it."""
DISTILLED_SHARE, TEXT_PART = 0.25, 0.37
"""The same where texts have n-grams of their own, and the part of it that those get."""
NGRAM_FILES = 5000
"""The bytes that an empty n-gram table takes in headers and in the manifest, besides its centre."""
WORD_OVERHEAD = 22
"""The bytes that a word takes besides its text and its row: offset, hash index, count and length."""
SAMPLE = 300


def compress_vectors(
    model: WordVectors, budget: int | None, bits: Bits | None, max_words: int | None, context_words: int
) -> WordVectors:
    count = min(len(model), max_words or len(model))
    layers = _small_layers(model, context_words)
    if budget is None:
        small = _first_words(model, count, bits or 8, layers)
    else:
        small = _words_within(model, budget, count, bits, layers)
    if _ngram_share(model):
        used = folder_size(small)
        small = _with_ngrams(small, model, max(used, 1 << 20) if budget is None else budget - used)
    check_fits(small, budget)
    small.training = model.training | {"compression": _losses(model, small)}
    return small


def _ngram_share(model: WordVectors) -> float:
    return DISTILLED_SHARE if model.lexicon.pooling.subwords else NGRAM_SHARE * bool(model.subwords)


def _words_within(
    model: WordVectors, budget: int, count: int, bits: Bits | None, layers: Layers | None
) -> WordVectors:
    room = int(budget * (1 - _ngram_share(model)))
    text = sum(len(model.words[row].encode()) for row in range(0, count, 1 + count // 1000))
    overhead = WORD_OVERHEAD + text / len(range(0, count, 1 + count // 1000))
    tables = 1 if model.lexicon.pooling.rows is None else 2
    if bits is None and count * (overhead + tables * row_bytes(model.dim, 8)) < room:
        fine = _first_words(model, count, 8, layers)
        if folder_size(fine) <= (2 * budget // 3 if _ngram_share(model) else budget):
            return fine
    count = min(count, int(room / (overhead + tables * row_bytes(model.dim, bits or 4))))
    return largest_within(room, count, lambda kept: _first_words(model, kept, bits or 4, layers))


def _first_words(model: WordVectors, count: int, bits: Bits, layers: Layers | None) -> WordVectors:
    if layers is not None:
        output = QuantisedRows.encode(layers.output[:count], bits)
        layers = replace(layers, output=output, prior=layers.prior[:count])
    vocabulary, tokenizer = _first_keys(model, count)
    return WordVectors(
        vocabulary,
        QuantisedRows.encode(model.rows, bits, count),
        tokenizer=tokenizer,
        training=model.training,
        layers=layers,
        pooling=model.lexicon.pooling.first_words(count, bits),
    ).indexed()


def _first_keys(model: WordVectors, count: int) -> tuple[Vocabulary, Tokenizer]:
    """Aliases are made again, since a dropped key's spelling may pass to one that stays."""
    whole, keys = model.vocabulary, model.words.take(range(count))
    words, plain, tokenizer = StringTable.build(keys), PlainWords.of(keys), model.tokenizer
    aliases = whole.aliases and aliases_of(plain, tokenizer)
    if tokenizer.unspaced:
        tokenizer = with_unspaced_words(tokenizer, plain)
    counts = None if whole.counts is None else whole.counts[:count]
    shares = None if whole.shares is None else whole.shares[:count]
    return Vocabulary(words, counts, aliases, shares), tokenizer


def _with_ngrams(small: WordVectors, model: WordVectors, room: int) -> WordVectors:
    pooling, own = small.lexicon.pooling, model.lexicon.pooling.subwords
    if own:
        share = int(room * TEXT_PART) if model.subwords else room
        pooling, room = pooling.with_subwords(_first_ngrams(own, share)), room - share
    return WordVectors(
        small.vocabulary,
        small.rows,
        tokenizer=small.tokenizer,
        training=small.training,
        subwords=_fitted_ngrams(model, room) if model.subwords else None,
        layers=small.layers,
        pooling=pooling,
        search=small.search,
    )


def _fitted_ngrams(model: WordVectors, room: int) -> ListedSubwords | None:
    """They are fitted to the words that were dropped too, and so stand in for them."""
    scheme = model.subwords.scheme if isinstance(model.subwords, ListedSubwords) else DEFAULT_SCHEME
    spelt = model.vocabulary
    if spelt.aliases:
        spelt = undecorated(spelt, PlainWords.of(list(model.words)))
    room -= NGRAM_FILES + 4 * model.dim
    return fit_subwords(spelt, model.rows, scheme=scheme, max_bytes=room, bits=4)


def _first_ngrams(subwords: MarkedSubwords, room: int) -> MarkedSubwords | None:
    """Distilled n-grams cannot be fitted again without the teacher. They are listed with the most useful first."""
    whole, marks = subwords.ngrams, subwords.marks
    ngrams, dim = list(whole.table), marks.shape[1]
    room -= 2 * NGRAM_FILES + 4 * dim + stored_size(dump_rows(marks))
    sizes = np.fromiter(map(len, map(str.encode, ngrams)), np.int64, len(ngrams))
    if not (count := int((sizes + NGRAM_OVERHEAD + row_bytes(dim, 4)).cumsum().searchsorted(room))):
        return None
    rows, row_of = QuantisedRows.encode(whole.rows[whole.row_of[:count]], 4), np.arange(count, dtype=np.int32)
    return MarkedSubwords(
        replace(whole, table=StringTable.build(ngrams[:count]), row_of=row_of, rows=rows), marks
    )


def _small_layers(model: WordVectors, count: int) -> Layers | None:
    """The output rows of the first words, remapped to read word vectors in place of the trained inputs."""
    if count == 0:
        return None
    if model.layers is None:
        raise InputError("This model has no output layer for `context_words` to keep.", param="context_words")
    return model.layers.reading(model.rows, model.rows, count=count)


def _losses(model: WordVectors, small: WordVectors) -> dict[str, Any]:
    """How far the small model's answers are from the original's, on words drawn evenly by rank."""
    kept = np.unique(np.linspace(0, len(small) - 1, SAMPLE).astype(int))
    before, after = unit(model.rows[kept]), unit(small.rows[kept])
    old = model.search.nearest(before, 11, exact=True, limit=len(small))
    new = small.search.nearest(after, 11, exact=True)
    shared = [
        np.isin(a[a != row], b).mean()
        for row, (a, _), (b, _) in zip(kept, old, new, strict=True)
        if a.size > 1
    ]
    losses = {
        "words_before": len(model),
        "words": len(small),
        "cosine_with_original": float((before * after).sum(axis=1).mean()),
        "neighbors_kept": float(np.mean(shared or [1])),
    }
    if len(small) < len(model):
        dropped = np.linspace(len(small), len(model) - 1, SAMPLE).astype(int).tolist()
        guesses = [(small.lookup(model.words[row], normalize=True).vector, row) for row in dropped]
        cosines = [0.0 if guess is None else float(guess @ unit(model.rows[row])) for guess, row in guesses]
        losses["cosine_of_dropped_words"] = float(np.mean(cosines))
    return {name: round(value, 4) for name, value in losses.items()}
