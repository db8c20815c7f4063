"""The pieces of an imported static model's texts, by the quickest way that its tokenizer allows.

A kernel does the whole work of most WordPiece and Unigram tokenizers, and leaves odd texts to the library. If that
reads each chunk on its own, it is asked about a chunk once. Otherwise it is given whole texts.
"""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
import orjson

from wordwell.models.kernels.texts.counting import Runs
from wordwell.models.ragged import parts_of, sizes_of, spliced, starts_of
from wordwell.models.text.pieces import Pieces, piece_ids, readable
from wordwell.models.text.scanning.piece_kernel import BY_CHARACTER, PieceKernel, steps

REMEMBERED_CHARACTERS = 1_000_000
"""The chunks whose pieces are kept are forgotten when they have so many in all."""

_CHUNK = re.compile(" ++[^ ]*+|[^ ]++")
"""With the spaces before it, which some tokenizers make pieces of."""
_AT_SPACES = {"BertPreTokenizer", "Whitespace", "WhitespaceSplit", "Metaspace"}


class PieceScanner:
    def __init__(self, pieces: Pieces) -> None:
        self._pieces, self._known, self._remembered = pieces, dict[str, list[int]](), 0
        spec = orjson.loads(pieces.definition.tobytes())
        cutters, added = steps(spec["pre_tokenizer"]), spec["added_tokens"]
        self._reads_chunks = (
            {step["type"] for step in steps(spec["normalizer"])} <= BY_CHARACTER
            and bool(cutters)
            and all(step["type"] in _AT_SPACES and step.get("split", True) for step in cutters)
            and not any(step.get("prepend_scheme") == "first" for step in cutters[1:])
            and not any(token["rstrip"] or token["lstrip"] > (len(cutters) > 1) for token in added)
            and not any(re.search(r"\s", token["content"]) for token in added)
        )
        self.kernel, tokens = PieceKernel.of(pieces, spec), [token["content"] for token in added]
        self._initials, self._added = (
            {token[:1] for token in tokens},
            re.compile("|".join(map(re.escape, tokens))),
        )

    def is_plain(self, text: str) -> bool:
        """Whether the kernel may read it as it stands."""
        most = self._pieces.max_characters
        return (most is None or len(text) <= most) and not (self._initials and self._added.search(text))

    def __call__(self, texts: Sequence[str]) -> Runs:
        """Each text's pieces by id, in order and not yet counted. This thread's next call may reuse the room."""
        if (most := self._pieces.max_characters) is not None and max(map(len, texts)) > most:
            texts = [text[:most] for text in texts]
        if self.kernel is None:
            return self._by_library(texts)
        runs, odd = self.kernel(texts)
        if odd and self.kernel.learn([texts[at] for at in odd]):
            runs = _copied(runs, len(texts))
            again, still = self.kernel([texts[at] for at in odd])
            runs, odd = _replaced(runs, len(texts), odd, again), [odd[at] for at in still]
        joined = "".join(texts)
        for initial in filter(joined.__contains__, self._initials):  # Of added tokens, such as [CLS].
            odd += [at for at, text in enumerate(texts) if initial in text and self._added.search(text)]
        if not odd:
            return runs
        odd = sorted(set(odd))
        return _replaced(runs, len(texts), odd, self._by_library([texts[at] for at in odd]))

    def _by_library(self, texts: Sequence[str]) -> Runs:
        texts = list(map(readable, texts))
        each = self._by_chunks(texts) if self._reads_chunks else piece_ids(self._pieces.engine, texts)
        kept = [ids[: self._pieces.max_pieces] for ids in each]
        starts = starts_of(np.fromiter(map(len, kept), np.int64, len(kept)))
        items = np.fromiter(chain.from_iterable(kept), np.int32, starts[-1])
        return Runs(starts, items, np.empty_like(items))

    def _by_chunks(self, texts: list[str]) -> list[list[int]]:
        known, chunked = self._known, list(map(_CHUNK.findall, texts))
        if new := list(set().union(*chunked).difference(known)):
            known.update(zip(new, piece_ids(self._pieces.engine, new), strict=True))
            self._remembered += sum(map(len, new))
            if self._remembered > REMEMBERED_CHARACTERS:
                self._known, self._remembered = {}, 0
        return [list(chain.from_iterable(map(known.__getitem__, chunks))) for chunks in chunked]


def _copied(runs: Runs, count: int) -> Runs:
    return runs._replace(
        starts=runs.starts[: count + 1].copy(), items=runs.items[: runs.starts[count]].copy()
    )


def _replaced(runs: Runs, count: int, places: list[int], others: Runs) -> Runs:
    """The first `count` of `runs`, with the first of `others` at these places."""
    starts, bounds = runs.starts[: count + 1], others.starts[: len(places) + 1]
    sizes, parts = sizes_of(starts), parts_of(others.items, bounds.tolist())
    sizes[places] = sizes_of(bounds)
    items = spliced(runs.items[: starts[-1]], starts[places], starts[1:][places], parts)
    return Runs(starts_of(sizes), items, np.empty_like(items))
