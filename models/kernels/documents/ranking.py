"""Scoring a collection's passages for a query: by BM25 from an inverted index, and by cosine.

Scores are added up as integers, since the compiler may run an integer sum on whole registers.
"""

import math
from typing import NamedTuple

from wordwell.models.arrays import Bytes, Doubles, Floats, Ints
from wordwell.models.kernels.documents.keywords import TermList
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import prefetch
from wordwell.models.kernels.terms import Keys

BLOCK = 64
"""The passages that share one maximum, by which most are passed over together.

They are evenly spaced, not neighbours, so that a whole register of maxima is updated at once.
"""
AHEAD = 12
NEARBY = 16
"""How far a key is likely to be from where interpolation puts it."""


class Postings(NamedTuple):
    """Term `t` is in `passages[starts[t]:starts[t + 1]]`, each with its impact: BM25's factor for it, of 255.

    A common term has a column instead, with an impact for every passage, which is quicker to add and to consult.
    """

    keys: Keys
    """In rising order."""
    counts: Ints
    """The passages that hold each term."""
    starts: Ints
    passages: Ints
    impacts: Bytes
    common: Ints
    """The terms that have columns, in rising order."""
    columns: Bytes
    """End to end."""


class PassageArrays(NamedTuple):
    owners: Ints
    """The document of each passage."""
    columns: Bytes
    row_of: Ints
    """The row of each passage's vector, or -1. It is empty where every passage has one, in order."""
    codes: Bytes
    """The 8-bit rows, end to end."""
    scales: Floats


@helper
def position(rising: Ints, value: int) -> int:
    """Where `value` is, or -1."""
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if rising[middle] < value else (low, middle)
    return low if low < len(rising) and rising[low] == value else -1


@helper
def _key_position(keys: Keys, key: int) -> int:
    """`position` with fewer reads from memory, since hashes are spread evenly."""
    if not len(keys):
        return -1
    guess, there, density = 0, 0.0, len(keys) / 2.0**64
    for _ in range(3):
        guess = max(0, min(guess + int((key - there) * density), len(keys) - 1))
        there = float(keys[guess])
    low, high = max(guess - NEARBY, 0), min(guess + NEARBY, len(keys) - 1)
    low, high = low if keys[low] <= key else 0, high + 1 if key <= keys[high] else len(keys)
    found = position(keys[low:high], key)
    return low + found if found >= 0 else -1


@tiered(lambda order: 50 * order.size)
def weigh_terms(
    index: Postings,
    size: int,
    asked: TermList,
    order: Ints,
    shares: Doubles,
    counts: Ints,
    terms: Ints,
    weights: Doubles,
) -> tuple[int, float]:
    """List the query's distinct terms that any of the `size` passages hold, each with its weight.

    `order` sorts the keys, and `counts` gets the passages that hold each. A weight is the share of the term's
    kind times its IDF, and n repeats count 1 + ln(n) times. Returns how many terms there are, and the weight of
    those that no passage holds.
    """
    listed, absent, first = 0, 0.0, 0
    while first < len(order):
        key, share, stop = asked.keys[order[first]], 0.0, first + 0
        term = _key_position(index.keys, key)
        count = index.counts[term] + 0 if term >= 0 else 0
        while stop < len(order) and asked.keys[order[stop]] == key:
            share, counts[order[stop]], stop = max(share, shares[asked.kinds[order[stop]]]), count, stop + 1
        weight = share * (1 + math.log(stop - first)) * math.log((size + 1) / (max(count, 1) + 0.5))
        if count:
            terms[listed], weights[listed], listed = term, weight, listed + 1
        else:
            absent += weight
        first = stop
    return listed, absent


@helper
def _points(weight: int, impact: int) -> int:
    """Rounded up, so that any match counts."""
    return (weight * impact + 255) >> 8


@tiered(lambda terms, points: terms.size * points.size // 8)
def add_postings(
    index: Postings, terms: Ints, weights: Ints, spare: int, points: Ints, deferred: Ints
) -> tuple[int, int]:
    """Add each term's `points`. The weights must add up to less than 2^16. As 16-bit items, they keep the lanes narrow.

    Light columns that weigh up to `spare` together are only listed in `deferred`: where each starts, and its weight.
    Returns how many they are, and their weight.
    """
    for place in range(len(terms)):
        start = index.starts[terms[place]]
        prefetch(index.passages, start)
        prefetch(index.impacts, start)
    skipped = skipped_weight = 0
    for place in range(len(terms)):
        term, weight = terms[place], weights[place]
        start, stop = index.starts[term], index.starts[term + 1]
        passages, impacts = index.passages[start:stop], index.impacts[start:stop]
        for at in range(len(passages)):
            points[passages[at]] += _points(weight, impacts[at])
        column = position(index.common, term) if start == stop else -1
        if column >= 0 and 4 * weight <= spare and skipped_weight + weight <= spare:
            deferred[skipped, 0], deferred[skipped, 1] = column * len(points), weight
            skipped, skipped_weight = skipped + 1, skipped_weight + int(weight)
        elif column >= 0:
            impacts = index.columns[column * len(points) : (column + 1) * len(points)]
            for at in range(len(points)):
                points[at] += _points(weight, impacts[at])
    return skipped, skipped_weight


@helper
def _reached_by(values: Ints, count: int) -> int:
    """The highest number that `count` of the 16-bit values reach, or 0. It is found a bit at a time."""
    bar = 0
    for bit in range(15, -1, -1):
        tried, reached = (bar | 1 << bit) & 0xFFFF, 0
        for at in range(len(values)):
            reached += values[at] >= tried
        bar = tried if reached & 0xFFFFFFFF >= count else bar
    return bar


@tiered(lambda points: 3 * points.size)
def list_candidates(points: Ints, wanted: int, maxima: Ints, blocks: Ints, found: Ints) -> tuple[int, int]:
    """The `wanted` passages with the most points and up to `BLOCK` times as many others, in order; none with 0.

    `maxima` and `blocks` have room for each block. Returns how many passages there are, and the most points that
    any other may have.
    """
    for block in range(len(maxima)):
        maxima[block] = 0
    for first in range(0, len(points), len(maxima)):
        own = points[first : first + len(maxima)]
        for block in range(len(own)):
            maxima[block] = max(maxima[block], own[block])
    bar, reaching = _reached_by(maxima if 2 * wanted < len(maxima) else points, wanted), 0
    count, ties, least = 0, wanted, max(bar, 1)
    for block in range(len(maxima)):
        blocks[reaching], reaching = block, reaching + (maxima[block] >= least)
    for first in range(0, len(points), len(maxima)):
        own = points[first : first + len(maxima)]
        while reaching and blocks[reaching - 1] >= len(own):
            reaching -= 1
        for at in range(reaching):
            if own[blocks[at]] >= least:
                found[count], count, ties = first + blocks[at], count + 1, ties - (own[blocks[at]] == bar)
                least = least if ties else bar + 1
    return count, bar


@helper
def _is_worse(score: float, passage: int, other_score: float, other: int) -> bool:
    return score < other_score or (score == other_score and passage > other)


@helper
def _replace_worst(passages: Ints, scores: Doubles, size: int, passage: int, score: float) -> None:
    """In a heap of the first `size`, whose worst is at its root."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _is_worse(scores[child + 1], passages[child + 1], scores[child], passages[child])
        if not _is_worse(scores[child], passages[child], score, passage):
            break
        passages[at], scores[at], at = passages[child], scores[child], child
    passages[at], scores[at] = passage, score


@helper
def _row(table: PassageArrays, passage: int) -> int:
    return int(table.row_of[passage]) if len(table.row_of) else passage


@helper
def _product(codes: Bytes, row: int, levels: Ints) -> int:
    """It must fit in 32 bits, which lets the compiler add in lanes of that width."""
    own, total = codes[row * len(levels) : (row + 1) * len(levels)], 0
    for column in range(len(levels)):
        total += levels[column] * own[column]
    return ((total + 0x80000000) & 0xFFFFFFFF) - 0x80000000


@tiered(lambda deferred, levels, chosen: chosen.size * (levels.size + len(deferred) + 10))
def rank_passages(
    table: PassageArrays,
    points: Ints,
    deferred: Ints,
    scale: float,
    vector: Floats,
    weight: float,
    levels: Ints,
    chosen: Ints,
    passages: Ints,
    scores: Doubles,
) -> tuple[int, float]:
    """Fill `passages` and `scores` with the best of the rising `chosen`: best first, and one to a document.

    A score is the points, with those `deferred`, times `scale`, plus the product with the unit `vector` times
    `weight`. Returns how many were filled in, and the most that any score owes to the vector.
    """
    dim, middle, nearest, found = len(vector), 0.0, -math.inf, 0
    length = min(
        32_000.0, 2**30 / 255 / math.sqrt(dim + 1)
    )  # So that levels fit in 16 bits, and products in 32.
    for column in range(dim):
        levels[column] = math.floor(vector[column] * length + 0.5)
        middle += 127.5 * levels[column]
    for at in range(len(scores)):
        passages[at], scores[at] = -1, -math.inf
    held, held_score = -1, 0.0  # The best passage so far of the latest document, not yet in the heap.
    for place in range(len(chosen)):
        passage, coming = chosen[place], chosen[min(place + AHEAD, len(chosen) - 1)]
        own, ahead = _row(table, passage), _row(table, coming)
        prefetch(table.scales, ahead)
        prefetch(table.owners, coming)
        for column in range(0, dim + 63, 64):
            prefetch(table.codes, ahead * dim + column)
        total = points[passage] + 0
        for row in range(len(deferred)):
            prefetch(table.columns, deferred[row, 0] + coming)
            total += _points(deferred[row, 1], table.columns[deferred[row, 0] + passage])
        cosine = 0.0
        if dim and own >= 0:
            cosine = (_product(table.codes, own, levels) - middle) * table.scales[own] / length
        score, nearest = total * scale + cosine * weight, max(nearest, cosine * weight)
        if score <= scores[0]:
            continue
        if held >= 0 and table.owners[held] != table.owners[passage]:
            _replace_worst(passages, scores, len(scores), held, held_score)
            held, found = -1, found + 1
        if score > (scores[0] if held < 0 else held_score):
            held, held_score = passage, score
    if held >= 0:
        _replace_worst(passages, scores, len(scores), held, held_score)
    for last in range(len(scores) - 1, 0, -1):
        worst, worst_score = passages[0], scores[0]
        _replace_worst(passages, scores, last, passages[last], scores[last])
        passages[last], scores[last] = worst, worst_score
    return min(found + (held >= 0), len(scores)), nearest
