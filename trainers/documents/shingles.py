"""The loops that compare documents by their shingles: short runs of characters, and pairs of words."""

from typing import NamedTuple

from wordwell.models.arrays import Floats, Ints
from wordwell.models.kernels.jit import helper, tiered
from wordwell.models.kernels.primitives import wrap
from wordwell.models.kernels.terms import FIRST_WIDE, NGRAM, PAIR, WORD, Keys
from wordwell.models.kernels.words import NEWLINE, SPACE

WIDTH = 4
"""Of a run of characters, where a Hangul syllable or other wide character counts as two."""


class Shingles(NamedTuple):
    """Document `d` has the rising 32-bit `hashes[starts[d]:starts[d + 1]]`."""

    starts: Ints
    hashes: Ints
    weights: Floats
    """Of a hash, at its remainder by the length of this array, which is a power of two."""


class Links(NamedTuple):
    """A forest whose trees are the groups, and each document's closest match so far."""

    parents: Ints
    closest: Ints
    scores: Floats
    refused: Ints
    """The document that each was last found too far from, which the next order often brings up again."""


@tiered(lambda points: 20 * points.size)
def list_shingles(points: Ints, listed: Keys) -> int:
    """Each as its line's number above its hash. A line is words with one space between. Returns how many."""
    count = line = 0
    word, before = wrap(0), wrap(0)
    for at in range(len(points)):
        if points[at] in (SPACE, NEWLINE):
            pair = wrap(wrap((before ^ before >> 32) * PAIR + word) * PAIR)
            listed[count], count = wrap(line) << 32 | pair >> 32, count + 1
            word, before = wrap(0), word
        else:
            word = wrap((word + wrap(points[at])) * WORD)
        if points[at] == NEWLINE:
            line, before = line + 1, wrap(0)
            continue
        key, width, place = wrap(0), 0, at
        while width < WIDTH and points[place] != NEWLINE:
            key = wrap(((key ^ key >> 32) + wrap(points[place])) * NGRAM)
            width, place = width + 1 + (points[place] >= FIRST_WIDE), place + 1
        listed[count], count = wrap(line) << 32 | key >> 32, count + 1
    return count


@helper
def _weight(shingles: Shingles, at: int) -> float:
    return shingles.weights[shingles.hashes[at] & (len(shingles.weights) - 1)]  # type: ignore[no-any-return]


@tiered(lambda shingles, factors: shingles.hashes.size * factors.size)
def sketch(shingles: Shingles, factors: Ints, least: Floats) -> None:
    """Weighted MinHash. For each factor, the shingles draw numbers, and `least` gets a document's smallest.

    A heavier shingle draws smaller numbers. So two documents have the same one about as often as their shared
    shingles' weight is a share of all their shingles' weight.
    """
    for document in range(len(shingles.starts) - 1):
        own = least[document * len(factors) : (document + 1) * len(factors)]
        for at in range(shingles.starts[document], shingles.starts[document + 1]):
            value, scale = shingles.hashes[at] + 0, 1 / _weight(shingles, at)
            for draw in range(len(factors)):
                drawn = ((value * factors[draw] >> 1 & 0x7FFFFFFF) + 1) * scale
                own[draw] = drawn if drawn < own[draw] else own[draw]


@helper
def _overlap(shingles: Shingles, a: int, b: int) -> float:
    """Dice's coefficient: the share of the two documents' weight that lies in shingles which both have."""
    i, j, shared, apart = shingles.starts[a] + 0, shingles.starts[b] + 0, 0.0, 0.0
    a_stop, b_stop = shingles.starts[a + 1], shingles.starts[b + 1]
    while i < a_stop or j < b_stop:
        if j == b_stop or (i < a_stop and shingles.hashes[i] < shingles.hashes[j]):
            apart, i = apart + _weight(shingles, i), i + 1
        elif i == a_stop or shingles.hashes[j] < shingles.hashes[i]:
            apart, j = apart + _weight(shingles, j), j + 1
        else:
            shared, i, j = shared + 2 * _weight(shingles, i), i + 1, j + 1
    return shared / (shared + apart)


@helper
def _root(parents: Ints, document: int) -> int:
    while parents[document] != document:
        parents[document] = parents[parents[document]]
        document = parents[document]
    return document


@helper
def _note(links: Links, document: int, other: int, score: float) -> None:
    if score > links.scores[document]:
        links.closest[document], links.scores[document] = other, score


@tiered(lambda order, reach: 100 * reach * order.size)
def link_neighbours(
    shingles: Shingles, sketches: Ints, order: Ints, reach: int, agreeing: int, least: float, links: Links
) -> None:
    """Join the groups of documents that stand within `reach` in `order`, and overlap by at least `least`.

    Only those whose sketches agree in `agreeing` places are compared.
    """
    size = len(sketches) // len(order)
    for place in range(1, len(order)):
        for back in range(1, min(reach, place) + 1):
            a, b, agreed = order[place - back], order[place], 0
            first, second = sketches[a * size : (a + 1) * size], sketches[b * size : (b + 1) * size]
            for draw in range(size):
                agreed += first[draw] == second[draw]
            if agreed < agreeing or links.refused[b] == a or links.refused[a] == b:
                continue
            a_root, b_root = _root(links.parents, a), _root(links.parents, b)
            score = _overlap(shingles, a, b) if a_root != b_root else 0.0
            if score >= least:
                links.parents[max(a_root, b_root)] = min(a_root, b_root)
                _note(links, a, b, score)
                _note(links, b, a, score)
            elif a_root != b_root and agreeing < size:
                links.refused[b] = a


@tiered(lambda parents: 4 * parents.size)
def flatten(parents: Ints) -> None:
    """Point each document at its root, the first of its group."""
    for document in range(len(parents)):
        parents[document] = _root(parents, document)
