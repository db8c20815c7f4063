"""From lines of tokens to each line's distinct words, with their counts."""

from typing import NamedTuple

from wordwell.models.arrays import Bytes, Ints
from wordwell.models.kernels.jit import helper, nested, tiered
from wordwell.models.kernels.primitives import wrap
from wordwell.models.kernels.terms import Numbering, emptied, number
from wordwell.models.kernels.words import Index, find_hashed, hash_words, split_lines

_split_lines = nested(split_lines)


class Runs(NamedTuple):
    """Text `i` holds the words `items[starts[i]:starts[i + 1]]`, each so many times."""

    starts: Ints
    items: Ints
    counts: Ints


class Words(NamedTuple):
    """Room for the distinct words of some texts. Each array has a row for every token that they may hold."""

    spans: Ints
    numbering: Numbering
    last_entry: Ints
    ids: Ints


@helper
def number_words(index: Index, text: Bytes, words: Words, runs: Runs) -> int:
    """List each line's words by number, and find the distinct ones in `index`. Returns how many those are."""
    spans, keys, known = words.spans, words.numbering.keys, 0
    tokens = _split_lines(text, spans, runs.starts)
    hash_words(index.salt, text, spans, keys[:tokens])
    table = emptied(words.numbering, keys, 2 * tokens + 16)
    for token in range(tokens):  # A distinct word takes the key and span of a token that has been read.
        runs.items[token] = word = number(table, keys[token], known)
        spans[wrap(known), 0], spans[wrap(known), 1] = spans[token, 0], spans[token, 1]
        known += word == known
    find_hashed(index, text, spans, keys, words.ids[:known])
    return known


@tiered(lambda runs, texts: 5 * int(runs.starts[texts]))
def tally(runs: Runs, texts: int, last_entry: Ints) -> None:
    """Keep the first of each text's repeated items, and count them. `last_entry` has room for each item."""
    for token in range(runs.starts[texts]):
        last_entry[wrap(runs.items[token])] = -1
    entries = first = 0
    for text in range(texts):
        last, own = runs.starts[text + 1] + 0, entries
        for token in range(first, last):  # No branch asks whether an item is new, which is hard to predict.
            item = runs.items[wrap(token)]
            earlier = last_entry[wrap(item)] + 0
            is_new = earlier - own >> 63
            entry = earlier + (entries - earlier & is_new)
            runs.items[wrap(entries)], runs.counts[wrap(entries)] = item, 0
            runs.counts[wrap(entry)] += 1
            last_entry[wrap(item)], entries = entry, entries - is_new
        runs.starts[text + 1], first = entries, last


_tally = nested(tally)


@tiered(lambda text: 15 * text.size)
def count_words(index: Index, words: Words, runs: Runs, text: Bytes, texts: int) -> int:
    """`number_words`, and then `tally`."""
    known = number_words(index, text, words, runs)
    _tally(runs, texts, words.last_entry)
    return known
