"""Tokens with their counts, and choosing the vocabulary from them.

They stay packed in arrays, since making and sorting Python's strings would hold up every thread.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Self

import numpy as np

from wordwell.models.arrays import Bytes, Ints
from wordwell.models.errors import InputError
from wordwell.models.ragged import changes
from wordwell.models.text.tokenizer import MAX_WORD_LENGTH
from wordwell.trainers.corpus.kernels import PADDING, STRING_END
from wordwell.trainers.corpus.numbering import STRING_MARK, packed, take_strings, unpacked


@dataclass(frozen=True)
class Tally:
    """Token `i` is `text[starts[i]:starts[i + 1] - 1]`."""

    text: Bytes
    starts: Ints
    counts: Ints

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> Self:
        return cls._from(
            packed(STRING_MARK.join([*counts, ""])).copy(), np.fromiter(counts.values(), np.int64)
        )

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls._from(np.concatenate([p.text for p in parts]), np.concatenate([p.counts for p in parts]))

    @classmethod
    def _from(cls, text: Bytes, counts: Ints) -> Self:
        return cls(text, np.append(0, np.flatnonzero(text == STRING_END) + 1), counts)

    def tokens(self) -> list[str]:
        return unpacked(self.text)

    def take(self, chosen: Ints) -> Self:
        return type(self)(*take_strings(self.text, self.starts, chosen), self.counts[chosen])

    def order(self, scores: Ints) -> Ints:
        """By falling score, and then by spelling. Only ties in the first 16 bytes are compared as strings."""
        padded, sizes = np.append(self.text, np.zeros(2 * PADDING, np.uint8)), np.diff(self.starts) - 1
        words = np.ndarray(padded.size - 7, ">u8", padded, strides=(1,))
        order, is_tied = np.arange(scores.size), np.ones(scores.size, bool)
        runs = np.unique(-scores).searchsorted(-scores)  # The same for tokens that are not yet told apart.
        for skipped in (0, 8):
            tied = order[is_tied]
            beyond = (64 - 8 * (sizes[tied] - skipped).clip(0, 8)).astype(np.uint64)
            heads = words[self.starts[tied] + skipped] >> beyond << beyond
            new = _grouped(heads.argsort(), runs)
            order[is_tied], runs, heads = tied[new], runs[new], heads[new]
            is_first = changes(runs) | changes(heads)
            is_tied[is_tied.copy()] = still = ~(is_first & np.roll(is_first, -1))
            runs = is_first.cumsum()[still]
        tokens = self.take(tied := order[is_tied]).tokens()
        order[is_tied] = tied[
            _grouped(np.array(sorted(range(tied.size), key=tokens.__getitem__), np.int64), runs)
        ]
        return order


def _grouped(order: Ints, runs: Ints) -> Ints:
    """`order` sorted stably by `runs[order]`."""
    return np.asarray(order[np.sort(runs[order] << 32 | np.arange(order.size)) & 0xFFFFFFFF])


def choose_words(
    partitions: Iterable[Tally], min_count: int, max_vocab: int | None, prior: Mapping[str, int]
) -> Tally:
    """The vocabulary with its counts in this text, by falling count and then spelling."""
    old, place_of = Tally.of(dict.fromkeys(prior, 0)), {word: place for place, word in enumerate(prior)}
    new, highest = [Tally.of({})], 0
    room = None if max_vocab is None else max(0, max_vocab - len(prior))
    for part in partitions:
        highest, is_new = max(highest, part.counts.max(initial=0)), part.counts >= min_count
        if prior:
            places = np.fromiter(map(place_of.get, part.tokens(), repeat(-1)), np.int64)
            np.add.at(old.counts, places[places >= 0], part.counts[places >= 0])
            is_new &= places < 0
        long = np.flatnonzero(is_new & (np.diff(part.starts) > MAX_WORD_LENGTH))
        is_new[long] = [len(token) <= MAX_WORD_LENGTH for token in part.take(long).tokens()]
        new.append(part if is_new.all() else part.take(np.flatnonzero(is_new)))
        if room and sum(each.counts.size for each in new) > 2 * room:
            new = [_most_frequent(new, room)]
    if not any(tally.counts.any() for tally in (old, *new)):
        raise _no_words(highest, min_count)
    words = Tally.joined([old, *(new if room is None else [_most_frequent(new, room)])])
    totals = words.counts.copy()
    totals[: len(prior)] += np.fromiter(prior.values(), np.int64)
    return words.take(words.order(totals))


def _most_frequent(parts: list[Tally], most: int) -> Tally:
    whole = Tally.joined(parts)
    return whole.take(whole.order(whole.counts)[:most])


def _no_words(highest: int, min_count: int) -> InputError:
    if highest == 0:
        return InputError("The corpus is empty: it has no words to train on.")
    if highest >= min_count:
        return InputError(
            f"Every token is longer than {MAX_WORD_LENGTH} characters. Separate words with spaces."
        )
    return InputError(
        f"No word occurs {min_count} times: the most frequent has a count of {highest}. "
        "Lower `min_count`, or add text.",
        param="min_count",
    )
