"""Telling the texts that a linear classifier can answer from nonsense.

A known term proves little by being known: a large model holds most strings of three letters. Its evidence is
the log of how much likelier it is in the training texts than in random characters, which is its log share of
the training terms plus its `surprisal`. So a rare term must be long to count, in a model of any size.
"""

import math

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Doubles, Floats, Ints
from wordwell.models.kernels.classify.linear import KNOWN_WORDS, WORDS, Features, TermBatch
from wordwell.models.kernels.jit import helper
from wordwell.models.kernels.terms import IS_WORD, START, STOP, surprisal
from wordwell.models.ragged import Bags

# Fitted on held-out English and Korean texts, their misspellings and random strings.
WORD_EVIDENCE = -2.0
"""What the word of a one-word text would need. It is negative because `surprisal` leaves out a word's end."""
LEAST_NGRAM_EVIDENCE, MOST_NGRAM_EVIDENCE = -2.6, 5.0
"""An unknown n-gram has the least. The bounds keep one slip or one lucky hit from deciding."""


@helper
def is_covered(known_words: int, words: int) -> bool:
    """Whether all words are known, or one of two. So short a text has little evidence to give, real or not."""
    return known_words > 0 and (known_words == words or words == 2)


@helper
def is_telling(evidence: float, words: int) -> bool:
    """Whether one known word marks its text as real. More words have more chances of a lucky one."""
    return evidence > WORD_EVIDENCE + math.log(words)


@helper
def recognise_words(
    points: Ints,
    places: Ints,
    terms: Bags,
    rows: Ints,
    idf: Floats,
    base: float,
    counts: Ints,
    coverage: Doubles,
    known: NDArray[np.bool_],
) -> int:
    """Mark the texts that are covered or have a telling word. Returns how many others there are.

    A word's log share is `base` minus its IDF.
    """
    others = 0
    for text in range(len(known)):
        words, known_words, entry = counts[text, WORDS], counts[text, KNOWN_WORDS], terms.starts[text]
        coverage[text], is_known = known_words / max(1, words), is_covered(known_words, words)
        while not is_known and entry < terms.starts[text + 1]:
            term, entry = terms.items[entry], entry + 1
            if places[term, IS_WORD] and rows[term] >= 0:
                evidence = base - idf[rows[term]]
                for at in range(places[term, START], places[term, STOP]):
                    evidence += surprisal(points[at])
                is_known = is_telling(evidence, words)
        known[text], others = is_known, others + (not is_known)
    return others


@helper
def recognise_ngrams(
    batch: TermBatch, features: Features, idf: Floats, base: float, known: NDArray[np.bool_]
) -> None:
    """Also mark the texts whose n-grams, all together, are evidence for them."""
    for text in range(len(known)):
        if known[text]:
            continue
        total = 0.0
        for chunk in batch.chunks.items[batch.chunks.starts[text] : batch.chunks.starts[text + 1]]:
            for ngram in batch.ngrams[batch.ngram_starts[chunk] : batch.ngram_starts[chunk + 1]]:
                row = features.ngram_rows[ngram]
                evidence = base - idf[row] + batch.ngram_surprisals[ngram] if row >= 0 else -math.inf
                total += min(max(evidence, LEAST_NGRAM_EVIDENCE), MOST_NGRAM_EVIDENCE)
        known[text] = total > 0
