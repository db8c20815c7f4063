"""Labelled texts, checked and put in an order that does not depend on the order they came in."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Doubles, Ints
from wordwell.models.errors import InputError
from wordwell.models.ragged import Bags, changes, gather, sizes_of, starts_of
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.trainers.inputs.labelled import Labelled, some_of
from wordwell.trainers.progress import log

ClassWeights: TypeAlias = Literal["balanced"] | Mapping[str, float] | None

MAX_LABELS = 50_000
FOLDS = 5
HELD_OUT_ROWS = 2000
"""Folds are held out one after another, until this many rows have been."""
HELD_OUT_CELLS = 1 << 23
"""Held-out rows times labels. Past it, folds get smaller."""
MANY_TEXTS = 250_000
"""Past this, only a fiftieth is held out, and settings are chosen on a sample."""


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    names: list[str]
    labels: Bags
    """The labels of each text."""
    keys: NDArray[np.uint64]
    """In rising order, and equal for copies of a text."""
    folds: Ints
    """The fold of each text, or -1 if it is never held out. Copies of a text share a fold."""
    multi_label: bool
    sources: Ints
    """The position of each text in the data as it was given."""

    @classmethod
    def arrange(cls, data: Labelled, tokenizer: Tokenizer, seed: int) -> "Examples":
        names = _label_names(data.labels)
        number = {name: at for at, name in enumerate(names)}
        starts = starts_of(np.fromiter(map(len, data.labels), np.int64, len(data.labels)))
        items = np.fromiter(map(number.__getitem__, chain.from_iterable(data.labels)), np.int32)
        keys = _fingerprints(data.texts, tokenizer, seed)
        order = np.lexsort((_first_labels(starts, items), keys))
        positions, starts = gather(starts, order)
        labels = Bags(starts, items[positions], np.ones(items.size, np.float32))
        texts = list(map(data.texts.__getitem__, order.tolist()))
        multi_label = bool((sizes_of(starts) != 1).any())
        folds = _folds(keys[order], labels, len(names))
        return cls(texts, names, labels, keys[order], folds, multi_label, order)

    def head(self, count: int) -> "Examples":
        """The first texts, which are a fair sample, with folds of their own."""
        starts, keys = self.labels.starts[: count + 1], self.keys[:count]
        labels = Bags(starts, self.labels.items[: starts[-1]], self.labels.values[: starts[-1]])
        folds = _folds(keys, labels, 1)
        texts, sources = self.texts[:count], self.sources[:count]
        return replace(self, texts=texts, labels=labels, keys=keys, folds=folds, sources=sources)

    def extended(self, texts: Mapping[int, str]) -> "Examples":
        """With a further text for some labels, at the end. These are never held out, and have no key or source."""
        old, added = self.labels, np.fromiter(texts, self.labels.items.dtype)
        starts = np.append(old.starts, old.starts[-1] + np.arange(1, added.size + 1))
        labels = Bags(starts, np.append(old.items, added), np.ones(starts[-1], np.float32))
        folds = np.append(self.folds, np.full(added.size, -1))
        return replace(self, texts=[*self.texts, *texts.values()], labels=labels, folds=folds)

    def all_held_out(self) -> "Examples":
        """With every text in a fold, even a label's only one."""
        return replace(self, folds=_spread(self.keys, self.labels, FOLDS)[0])

    @property
    def sample_size(self) -> int:
        """How many texts to choose settings on."""
        return MANY_TEXTS // 3 if len(self.texts) > MANY_TEXTS else len(self.texts)

    @cached_property
    def members(self) -> Any:
        """Texts by labels, as a sparse matrix of ones."""
        return self.labels.matrix(len(self.names))

    @cached_property
    def held_out(self) -> Ints:
        return np.flatnonzero(self.folds >= 0)

    @cached_property
    def truth(self) -> NDArray[np.bool_]:
        """Held-out texts by labels."""
        return np.asarray(self.members[self.held_out].astype(bool).toarray())

    @property
    def fold_numbers(self) -> range:
        return range(int(self.folds.max()) + 1)

    def class_weights(self, wanted: ClassWeights) -> Doubles:
        """How much an example of each label counts."""
        counts = np.bincount(self.labels.items, minlength=len(self.names))
        if wanted == "balanced":
            others = np.maximum(len(self.texts) - counts, 1)
            return np.asarray((others if self.multi_label else counts.mean()) / counts)
        given = dict(wanted or {})
        for name in given.keys() - self.names:
            labels = ", ".join(map(repr, self.names[:20]))
            raise InputError(f"There is no label {name!r} to weigh. The labels are {labels}.")
        return np.array([given.get(name, 1) for name in self.names], np.float64)


def _label_names(labels: list[tuple[str, ...]]) -> list[str]:
    counts = Counter(chain.from_iterable(labels))
    names = sorted(counts)
    if len(names) < 2:
        found = f"only one class, {names[0]!r}" if names else "no class"
        raise InputError(f"The data has {found}. A classifier needs at least two labels to choose from.")
    if len(names) > MAX_LABELS or (len(names) > 1000 and len(names) > 0.9 * counts.total()):
        raise InputError(
            f"The data has {len(names):,} different labels in {len(labels):,} rows, such as "
            f"{names[0][:40]!r}. That looks like texts or ids, not up to {MAX_LABELS:,} classes. "
            "Check `label_column`."
        )
    alike = defaultdict(list)
    for name in names:
        alike[bare_label(name)].append(f"{name!r} ({counts[name]:,})")
    if groups := [" and ".join(group) for group in alike.values() if len(group) > 1]:
        log.warning("These labels differ only in case or spaces, and stay apart: %s.", "; ".join(groups[:20]))
    if single := [repr(name) for name in names if counts[name] == 1]:
        log.info("Labels with one example, which are kept: %s.", some_of(single))
    return names


def bare_label(name: str) -> str:
    """Equal for labels that differ only in case or spaces."""
    return "".join(name.casefold().split())


def _fingerprints(texts: list[str], tokenizer: Tokenizer, seed: int) -> NDArray[np.uint64]:
    """Equal for texts that differ only in spacing or in what the tokenizer normalises."""
    bare = (
        tokenizer.normalize(text).encode("utf-8", "replace").translate(None, b" \t\r\n") for text in texts
    )
    keys = np.fromiter((zlib.crc32(text) << 32 | zlib.adler32(text) for text in bare), np.uint64, len(texts))
    for odd in np.random.default_rng(seed).integers(0, 1 << 64, 2, np.uint64) | np.uint64(1):
        keys = (keys ^ keys >> np.uint64(32)) * odd
    return keys


def _first_labels(starts: Ints, items: Ints) -> Ints:
    """Counted from 1, with 0 for a text that has none."""
    return np.where(sizes_of(starts) > 0, np.append(items, 0)[starts[:-1]] + 1, 0)


def _folds(keys: NDArray[np.uint64], bags: Bags, label_count: int) -> Ints:
    """Only as many folds as give enough rows are used. A label's only text is never held out."""
    count = max(50 if keys.size > MANY_TEXTS else FOLDS, -(-keys.size * label_count // HELD_OUT_CELLS))
    folds, is_alone = _spread(keys, bags, count)
    distinct = int(changes(keys).sum())
    used = min(FOLDS, -(-HELD_OUT_ROWS * count // distinct)) if count == FOLDS else 1
    return np.where((folds >= used) | is_alone, -1, folds)


def _spread(keys: NDArray[np.uint64], bags: Bags, count: int) -> tuple[Ints, NDArray[np.bool_]]:
    """Each text's fold, with a label's distinct texts spread evenly, and whether it is its label's only text."""
    is_first = changes(keys)
    labels, distinct = _first_labels(bags.starts, bags.items)[is_first], is_first.cumsum() - 1
    folds = np.empty(labels.size, np.int64)
    folds[np.argsort(labels, kind="stable")] = np.arange(labels.size) % count
    return folds[distinct], (np.bincount(labels)[labels] < 2)[distinct]
