"""The tokenizer of an imported static model, which cuts text into pieces: common words, and parts of the others."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any, Self

import numpy as np

from wordwell.models.arrays import Bytes, Tree
from wordwell.models.errors import InputError
from wordwell.models.ragged import batches
from wordwell.models.text.splitters import Splitter
from wordwell.models.text.strings import StringTable

BATCH = 1024
AT_ONCE = 1 << 16
"""Characters that the library is given, since it takes some hundred bytes for each. A longer text is cut at spaces."""
_PART = re.compile(rf".{{1,{AT_ONCE}}}(?= |\Z)|.{{{AT_ONCE}}}", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, eq=False)
class Pieces(Splitter):
    """It takes text as it was typed, since it has a normaliser of its own."""

    reads_context = splits_endings = True

    definition: Bytes
    """A tokenizer.json of the `tokenizers` library, in UTF-8."""
    names: StringTable
    """The token that stands for each id. None holds whitespace, and the unknown piece's is in no vocabulary."""
    max_characters: int | None = None
    max_pieces: int | None = None
    """As in model2vec, a text is cut to `max_characters`, and then to this many pieces, unknown ones included."""

    @classmethod
    def of(cls, engine: Any, names: StringTable, max_characters: int | None, max_pieces: int | None) -> Self:
        return cls(np.frombuffer(engine.to_str().encode(), np.uint8), names, max_characters, max_pieces)

    @cached_property
    def engine(self) -> Any:
        return open_tokenizer(self.definition.tobytes())

    def cost(self, texts: Iterable[str]) -> float:
        return 5e-7 * sum(min(len(text), self.max_characters or len(text)) for text in texts)

    def split(self, text: str) -> list[str]:
        return next(self.split_each([text]))

    def split_each(self, texts: Iterable[str]) -> Iterator[list[str]]:
        cut = (readable(text[: self.max_characters]) for text in texts)
        while batch := list(islice(cut, BATCH)):
            parted = [_PART.findall(text) for text in batch]
            parts = list(chain.from_iterable(parted))
            found = chain.from_iterable(piece_ids(self.engine, parts[run]) for run in batches(parts, AT_ONCE))
            for own in parted:
                ids = list(chain.from_iterable(islice(found, len(own))))
                yield self.names.take(ids[: self.max_pieces])

    def log_share(self, name: str) -> float:
        """Of running text, by Zipf's law. Tokenizers number their pieces with the commonest first."""
        at, first = self.names.find(name), self._first_ranked
        return -math.log((1 + (at if at < first else at - first)) * math.log(2 * len(self.names)))

    @cached_property
    def _first_ranked(self) -> int:
        """Markers and an alphabet may come before it: 1,996 of them in BERT's."""
        return next((at for at, name in enumerate(self.names) if len(name) > 1 and name.isalpha()), 0)

    def dump(self) -> Tree:
        limits = {"max_characters": self.max_characters, "max_pieces": self.max_pieces}
        return {"definition": self.definition, "names": self.names.dump()} | limits

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        names = StringTable.restore(tree["names"])
        return cls(tree["definition"], names, tree["max_characters"], tree["max_pieces"])


def readable(text: str) -> str:
    """The library refuses a lone surrogate."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def open_tokenizer(definition: bytes) -> Any:
    """A `tokenizers.Tokenizer` that neither pads nor truncates, and cuts a text the same way every time."""
    import tokenizers

    with _library_errors("The tokenizer cannot be read"):
        engine = tokenizers.Tokenizer.from_buffer(definition)
    engine.no_padding()
    engine.no_truncation()
    if isinstance(engine.model, tokenizers.models.BPE):
        engine.model.dropout = None
    return engine


def piece_count(engine: Any) -> int:
    """One more than the highest id."""
    return int(np.max([-1, *engine.get_vocab().values()])) + 1


def piece_ids(engine: Any, texts: list[str]) -> list[list[int]]:
    with _library_errors("The model's tokenizer cannot read this text"):
        return [found.ids for found in engine.encode_batch_fast(texts, add_special_tokens=False)]


@contextmanager
def _library_errors(what: str) -> Iterator[None]:
    """The library raises bare exceptions, and a panic in its Rust code is not even an `Exception`."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:
        raise InputError(f"{what}: {str(error)[:200]}.") from None
