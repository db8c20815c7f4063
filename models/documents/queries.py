"""Reading a query: its keywords with any slips undone, its vector, and how much each of the two counts."""

import re
from dataclasses import dataclass
from itertools import compress
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from wordwell.models.arrays import Floats
from wordwell.models.documents.keywords import KeywordIndex, Keywords
from wordwell.models.documents.meanings import ALL, Meanings, language_group
from wordwell.models.documents.spellings import LENGTHS, MAX_RESPELT, Spellings
from wordwell.models.documents.terms import ReadTexts, read_terms
from wordwell.models.kernels.documents.keywords import CODE, COMPACT_CODE, INITIAL, WORD
from wordwell.models.text.tokenizer import Tokenizer

Mode: TypeAlias = Literal["hybrid", "keywords", "vectors"]

SHORT_TEXT, LONG_TEXT = 60, 600
SHORT_WEIGHT, LONG_WEIGHT = 0.45, 0.25
"""The cosine's part of a hybrid score, where passages have so many bytes. Keywords miss more in short ones."""
RARE_SHARE = 2e-5
"""A word in no more than one passage and this share of them may be a slip that a document made too."""
COMMONER = 20
"""It is then also searched as a word of like spelling that is in so many times as many."""
COMMON_WORDS = 30_000
"""So many of the vectors' commonest words are taken to be spelt rightly. Some slips are among the rarer ones."""

_LETTERS = re.compile(r"[^\W\d_가-힣]+")


class Query(NamedTuple):
    keywords: Keywords
    vector: Floats = np.zeros(0, np.float32)
    vector_weight: float = 0.0
    group: str | None = None
    """That of the vectors which `vector` is compared with, if there is one."""


def vector_weight(mean_bytes: float) -> float:
    sizes = np.log([SHORT_TEXT, LONG_TEXT])
    return round(float(np.interp(np.log(max(mean_bytes, 1)), sizes, [SHORT_WEIGHT, LONG_WEIGHT])), 2)


@dataclass(frozen=True)
class QueryReader:
    tokenizer: Tokenizer
    index: KeywordIndex
    spellings: Spellings
    meanings: dict[str, Meanings]
    vector_weight: float

    def read(self, text: str, mode: Mode) -> Query | None:
        """None if neither the collection nor the vectors know anything of it."""
        group = ALL if ALL in self.meanings else language_group(text)
        meanings = self.meanings.get(group)
        read = read_terms(self.tokenizer, text)
        keywords = self.index.weigh(read.terms)
        if fixes := self._respellings(read, keywords, meanings):
            text = _LETTERS.sub(lambda word: fixes.get(word[0], word[0]), self.tokenizer.normalize(text))
            read = read_terms(self.tokenizer, text)
            keywords = self.index.weigh(read.terms)
        held = set(compress(read.terms.kinds.tolist(), keywords.counts))
        # Many a random string starts with the same syllable as some word.
        if held <= {INITIAL} and not (meanings and meanings.knows(text)):
            return None
        if (
            meanings
            and mode != "keywords"
            and np.count_nonzero(vector := meanings.lexicon.embed([text]).vectors[0])
        ):
            # A code means nothing to the vectors, which would prefer any short text with a code like it.
            is_code = (CODE in held or COMPACT_CODE in held) and len(text.split(None, 1)) == 1
            weight = 1.0 if mode == "vectors" else self.vector_weight / (10 if is_code else 1)
            return Query(keywords, vector, weight, group)
        return None if mode == "vectors" else Query(keywords)

    def _respellings(self, read: ReadTexts, keywords: Keywords, meanings: Meanings | None) -> dict[str, str]:
        """What to search for in place of each word that seems misspelt."""
        rare = 1 + RARE_SHARE * self.index.size
        if min(keywords.counts, default=rare + 1) > rare:
            return {}
        terms = enumerate(zip(read.terms.kinds.tolist(), keywords.counts, strict=True))
        suspects = [(at, count) for at, (kind, count) in terms if count <= rare and kind == WORD]
        rank = meanings.lexicon.vocabulary.find if meanings else lambda _: -1
        fixes = {}
        for at, count in suspects[:MAX_RESPELT]:
            word = read.tokens[slice(*read.terms.spans[at].tolist())]
            known = rank(word)
            is_common = 0 <= known < COMMON_WORDS
            if len(word) not in LENGTHS or (count and is_common):
                continue
            other = self.spellings.nearest(word, COMMONER * count, any_start=not count and known < 0)
            if other and not (is_common and rank(other) >= 0):  # `sofa` is not a slip for `soda`.
                fixes[word] = f"{word} {other}" if count or is_common else other
        return fixes
