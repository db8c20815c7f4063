"""Telling text that a vectors model knows from gibberish, to which n-grams or pieces also give a vector.

A word's *evidence* is the log of how much likelier it is in the model's language than in random characters.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex

from wordwell.models.kernels.classify.recognition import is_covered, is_telling
from wordwell.models.kernels.terms import surprisal
from wordwell.models.text.pieces import Pieces
from wordwell.models.text.vocabulary import Vocabulary
from wordwell.models.vectors.lexicon import Lexicon

PIECE_SLACK = {surprisal(ord("a")): 1, surprisal(ord("가")): 5}
"""Added for each letter, or syllable, of a word of several pieces. It is known if its evidence is then positive.

Pieces are taken to follow each other by chance, which makes real words seem less likely than they are.
"""
JUDGED_CHARACTERS = 4000
"""A longer text is judged by its start."""

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+|\p{Extended_Pictographic}")


class Recognition(NamedTuple):
    coverage: float
    """The share of a text's words that the model knows."""
    is_known: bool


def recognise(lexicon: Lexicon, texts: Sequence[str]) -> list[Recognition]:
    """A text is known by the rule for a classifier's own words: they cover it, or one is too unlikely for chance."""
    split = words_of(lexicon, texts)
    evidence = known_words(lexicon, list(dict.fromkeys(chain.from_iterable(split))))
    return [_judged([evidence[word] for word in own if word in evidence], len(own)) for own in split]


def words_of(lexicon: Lexicon, texts: Sequence[str]) -> list[list[str]]:
    """Each text's tokens; or its whole words, if those would be pieces."""
    starts = (text[:JUDGED_CHARACTERS] for text in texts)
    return list(map(_WORD.findall, starts) if lexicon.tokenizer.pieces else lexicon.tokenizer.each(starts))


def known_words(lexicon: Lexicon, words: list[str]) -> dict[str, float]:
    """Those that the model knows, with their evidence."""
    pieces, vocabulary = lexicon.tokenizer.pieces, lexicon.vocabulary
    return dict(_spelt_by(pieces, vocabulary, words) if pieces else _listed_in(vocabulary, words))


def _judged(evidence: list[float], words: int) -> Recognition:
    """From the evidence of the known ones among so many `words`."""
    if not evidence:
        return Recognition(0.0, False)
    return Recognition(
        len(evidence) / words, is_covered(len(evidence), words) or is_telling(max(evidence), words)
    )


def _listed_in(vocabulary: Vocabulary, words: list[str]) -> Iterable[tuple[str, float]]:
    rows = {word: row for word in words if (row := vocabulary.find(word)) >= 0}
    shares = np.log(vocabulary.probabilities(np.array([*rows.values()], np.int64)) + 1e-30)
    return ((word, share + _surprisal(word)) for word, share in zip(rows, shares.tolist(), strict=True))


def _spelt_by(pieces: Pieces, vocabulary: Vocabulary, words: list[str]) -> Iterator[tuple[str, float]]:
    """Pieces spell any string, but gibberish takes many rare ones."""
    for word, names in zip(words, pieces.split_each(words), strict=True):
        if not (names and all(name in vocabulary.words for name in names)):
            continue
        evidence = _surprisal(word) + sum(map(pieces.log_share, names))
        if (
            len(names) == 1
            or (evidence := evidence + sum(PIECE_SLACK[surprisal(ord(letter))] for letter in word)) >= 0
        ):
            yield word, evidence


def _surprisal(word: str) -> int:
    return sum(map(surprisal, map(ord, word)))
