"""Corpora that are not plain prose: baskets of ids, tagged words, and wikiextractor's output."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from wordwell.models.text.tokenizer import MAX_WORD_LENGTH, Tokenizer
from wordwell.trainers.corpus.utf8 import Fragment, as_text
from wordwell.trainers.progress import log

HEAD = 1 << 20
"""A corpus is judged by about this many characters of its start."""
EXCERPTS, EXCERPT = 16, 1000
MOST = 0.75
"""The share of chunks that must be tagged, or be ids. Prose has a few in a hundred, and a log up to half."""
MANY = 1 / 3
"""The share that is enough for unmistakable ids, outside a log."""
COMMON_TAGS = 64
"""So many tags cover nearly all of a tagged corpus."""

_TAG = r"(?:[^\W\d_]++(?:[-+][^\W\d_]++)*+[$*\d]?|-[A-Z]{3}-|[^\w\s]{1,2})"
_TAGGED = re.compile(rf"(?:[^/_|,;][^,;]*|[\d,.]+|\W+)[/_|]({_TAG})")
_ID = re.compile(
    r"(?=[!-~]*[\w/=)]$).*(?:\d|\w[-:/.@#=+~\\]+\w|^/\w).*|.{1,20}[-_:/]\d+|[\w.]*+(?:[-:/#][\w.]++)++(?<=\w)"
)
"""ASCII with a digit or with parts, a short name before a number, or joined parts in any script."""
_SURE_ID = re.compile(r"(?:(?=.*\d)(?=.*[^\W\d_])\w++(?:[-:#][\w.]++)++|(?:/[-\w.]++)++)(?<=\w)")
"""Joined parts with both a letter and a digit, or a path."""
_SLASHED = re.compile(r"[^\W\d][^\d:.]*/[^\d:.]*")
_CLOCK = re.compile(r"(?<![^\s\[T:])\d\d:\d\d:\d\d|(?<!\S)\d\d?:\d\d(?!\S)")
_TIME = re.compile(r"(?:\d{4}[-/.]\d\d[-/.]\d\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?:\d\d)(?:[T:.][-+:.\dZ]*)?")
_DOC_LINE = re.compile(r"<(?<![^\n\ufeff]<)(?:doc [^\n<]*|/doc)>[ \t]*+$", re.MULTILINE)


def with_suited_tokenizer(
    fragments: Iterable[Fragment], words: Tokenizer
) -> tuple[Iterator[Fragment], Tokenizer]:
    """The same fragments, and `words` unless it would cut up the tagged words or the ids that they hold."""
    rest, head, size = iter(fragments), [], 0
    while size < HEAD and (fragment := next(rest, None)) is not None:
        head.append(fragment)
        size += len(fragment)
    sample = _sample("".join([as_text(fragment)[:HEAD] for fragment in head]))
    tokenizer = _for_tags(sample, words) or _for_ids(sample, words) or words
    return chain(iter(head), rest), tokenizer


def _sample(head: str) -> str:
    """Evenly spaced excerpts, so that a title or a first file of notes does not decide."""
    if len(head) <= EXCERPTS * EXCERPT:
        return head
    excerpts = (head[at : at + EXCERPT] for at in range(0, len(head), len(head) // EXCERPTS + 1))
    return "\n".join(re.sub(r"(?s)^[^\s,;]*+(.*[\s,;])?.*", r"\1", excerpt) for excerpt in excerpts)


def _for_tags(sample: str, words: Tokenizer) -> Tokenizer | None:
    """Tags are few, and are seldom words too. The last item of a basket such as `milk|tea` is neither."""
    chunks = [chunk for chunk in sample.split() if len(chunk) <= MAX_WORD_LENGTH]
    found = list(filter(None, map(_TAGGED.fullmatch, chunks)))
    tags = dict(Counter(match[1] for match in found).most_common(COMMON_TAGS))
    names = set(filter(str.isalpha, tags))
    tagged = [match[0] for match in found if match[1] in tags and re.split("[/_|]", match[0])[0] not in names]
    if len(tagged) < MOST * len(chunks) or len(chunks) < 2 * _line_count(sample):
        return None
    is_needed = _would_cut(words, sample, tagged, "tagged words", "whitespace")
    return replace(words, kind="whitespace") if is_needed else None


def _for_ids(sample: str, words: Tokenizer) -> Tokenizer | None:
    """Dates and times say nothing either way, but a time on most lines marks a log."""
    ids, lines = replace(words, kind="ids", keep_case=True), _line_count(sample)
    items = [item for item in ids(sample) if len(item) <= MAX_WORD_LENGTH and not _TIME.fullmatch(item)]
    if _are_slashed_baskets(items, lines):
        items = [part for item in items for part in (item.split("/") if _SLASHED.fullmatch(item) else [item])]
    fitting = list(filter(_ID.fullmatch, items))
    if len(fitting) < MOST * len(items):
        fitting = list(filter(_SURE_ID.fullmatch, items))
        if len(fitting) <= MANY * len(items) or 2 * len(_CLOCK.findall(sample)) > lines:
            return None
    return ids if _would_cut(words, sample, fitting, "ids", "ids") else None


def _are_slashed_baskets(items: list[str], lines: int) -> bool:
    """Whether slashes part items. Ids such as `owner/name` come several to a line, with as many slashes each."""
    alike = max(Counter(item.count("/") for item in items).values(), default=0)
    return len(items) < 2 * lines or alike < MOST * len(items)


def _line_count(sample: str) -> int:
    return sum(1 for line in sample.split("\n") if line.strip())


def _would_cut(words: Tokenizer, sample: str, fitting: list[str], name: str, remedy: str) -> bool:
    """Whether `words` does not find all of these. If so, a note names one."""
    found = set(words(sample))
    lost = next((item for item in fitting if words.normalize(item) not in found), None)
    if lost:
        log.info("The corpus has %s, such as %r. Keeping them whole with `tokenizer=%r`.", name, lost, remedy)
    return lost is not None


def without_doc_lines(fragments: Iterable[Fragment]) -> Iterator[Fragment]:
    """Less the lines that wikiextractor puts around each article. No fragment may end within one."""
    noted = False
    for fragment in fragments:
        if isinstance(fragment, str) and "<" in fragment:
            fragment, found = _DOC_LINE.subn("", fragment)
            if found and not noted:
                log.info("Passing over wikiextractor's <doc> lines.")
                noted = True
        yield fragment


def is_article_json(head: str) -> bool:
    """Whether a file starts as those of `wikiextractor --json` do."""
    first = head.partition("\n")[0]
    return first.startswith('{"') and all(f'"{key}":' in first for key in ("id", "url", "title", "text"))
