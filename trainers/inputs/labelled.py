"""Reading labelled texts: tables, fastText's `__label__` lines, a folder for each class, or memory."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

import numpy as np

from wordwell.models.errors import InputError
from wordwell.models.text.listing import column_of, is_missing
from wordwell.trainers.inputs.columns import choose_columns
from wordwell.trainers.inputs.contents import have_spaces
from wordwell.trainers.inputs.files import (
    STDIN,
    content_suffix,
    display_name,
    is_parquet,
    list_files,
    open_text,
)
from wordwell.trainers.inputs.frames import IN_MEMORY, as_table
from wordwell.trainers.inputs.labels.cells import Cell, Labels, composed, read_labels
from wordwell.trainers.inputs.labels.flags import read_label_columns
from wordwell.trainers.inputs.labels.lines import LineSplitter, has_label_lines
from wordwell.trainers.inputs.names import LABEL_NAMES, TEXT_NAMES, name_key
from wordwell.trainers.inputs.records import Batch, Table, as_records, as_text
from wordwell.trainers.inputs.tables import OpenedFile, open_source
from wordwell.trainers.progress import log

if TYPE_CHECKING:
    from wordwell.models.classify.classifier import Classifier

Example: TypeAlias = tuple[int | str, str, Labels]


class Labelled(NamedTuple):
    texts: list[str]
    labels: list[tuple[str, ...]]
    left_out: int
    places: Sequence[int | str] = ()
    """Where each text is in its source: the number of its row, or its file."""


def usable(name: str, rows: Iterable[Example]) -> Labelled:
    """The rows, each with its place in the source, that have a text and labels. The rest are reported."""
    texts, labels, places = [], [], []
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}
    missing: dict[str, list[Any]] = defaultdict(list)
    for place, text, names in rows:
        if not text or text.isspace():
            missing["text"].append(place)
        elif names is None:
            missing["label"].append(place)
        else:
            places.append(place)
            texts.append(text)
            labels.append(shared.setdefault(names, names))
    causes = [f"{len(found):,} with no {what} ({some_of(found)})" for what, found in missing.items()]
    if not texts:
        found = f" It has {' and '.join(causes)}." if causes else ""
        raise InputError(f"{name} has no usable row: each needs a text and a label.{found}")
    if causes:
        log.warning("Rows left out: %s.", "; ".join(causes))
    return Labelled(texts, labels, sum(map(len, missing.values())), places)


def some_of(places: list[Any]) -> str:
    listed = ", ".join(map(str, places[:5])) + (", ..." if len(places) > 5 else "")
    return f"row{'s' * (len(places) > 1)} {listed}" if isinstance(places[0], int) else listed


@dataclass(frozen=True)
class Layout:
    """What the user says about a file. What is left unset is worked out."""

    text_columns: Sequence[str] | None = None
    label_columns: Sequence[str] | None = None
    label_separator: str | None = None
    sheet: str | None = None
    encoding: str = "utf-8"
    known_labels: frozenset[str] = frozenset()
    """Those of the model that the file is to test. They show where its labels are, and how they are written."""
    trained_columns: Sequence[str] = ()
    """The label columns that were named in that model's training. They are read if the file has them too."""

    def for_testing(self, model: "Classifier") -> Self:
        """So that labels are read as they were in the model's training."""
        columns = model.training.get("data", {}).get("label_columns") or ()
        return replace(self, known_labels=frozenset(model.labels), trained_columns=columns)


def read_labelled(data: Any, layout: Layout, labels: Any = None) -> Labelled:
    """From a file or folder, a data frame or records, (text, label) pairs, or texts and their `labels`."""
    if isinstance(data, str | os.PathLike):
        if labels is not None:
            raise InputError("With labels, give a list of texts, not one string or a path.", param="data")
        return _from_path(Path(data).expanduser(), layout)
    if labels is not None:
        return from_memory(column_of(data), _label_rows(labels), layout.label_separator)
    if isinstance(data := as_table(data), Table):
        return usable(data.name, _from_table(data, layout))
    return from_memory(column_of(data), None, layout.label_separator)


def _label_rows(labels: Any) -> Any:
    """Each row of a wide array is the list of a text's labels."""
    if isinstance(labels, os.PathLike):
        raise InputError("With texts, `labels` is a label for each of them, not a file.", param="labels")
    is_wide = isinstance(labels, np.ndarray) and labels.size > len(labels)
    return labels if is_wide else column_of(labels, "labels")


def _from_path(path: Path, layout: Layout) -> Labelled:
    files, name = list_files([path]), display_name(path)
    if path != STDIN and path.is_dir() and not is_parquet(path):
        return usable(name, _from_folders(path, files, layout.encoding))
    texts, labels = layout.text_columns, layout.label_columns
    with open_source(
        path, layout.encoding, layout.sheet, "test" if layout.known_labels else "train"
    ) as source:
        if not (texts or labels) and has_label_lines(source.head, content_suffix(path)):
            return usable(name, _from_label_lines(name, source, layout))
        return usable(
            name, _from_table(source.table([*(texts or TEXT_NAMES), *(labels or LABEL_NAMES)]), layout)
        )


def from_memory(data: Iterable[Any], labels: Iterable[Any] | None, separator: str | None = None) -> Labelled:
    missing = object()
    texts, cells = [], []
    for row, pair in enumerate(data if labels is None else zip_longest(data, labels, fillvalue=missing), 1):
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError("Give texts and their labels, or (text, label) pairs.", param="labels")
        text, label = pair
        if text is missing or label is missing:
            raise InputError("There must be as many labels as texts.", param="labels")
        if not isinstance(text, str) and not is_missing(text):
            raise InputError(f"Text {row} is {type(text).__name__}, not a string.", param="data")
        texts.append(text if isinstance(text, str) else "")
        cells.append(_memory_cell(label))
    rows = range(1, len(texts) + 1)
    return usable(IN_MEMORY, zip(rows, texts, read_labels(IN_MEMORY, cells, separator), strict=True))


def _memory_cell(value: Any) -> Cell:
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | dict):
        items = [(cell,) if isinstance(cell, str) else cell or () for cell in map(_memory_cell, value)]
        return tuple(name for names in items for name in names)
    return None if is_missing(value) else str(value)


def _from_table(table: Table, layout: Layout) -> Iterator[Example]:
    separator, known = layout.label_separator, layout.known_labels
    header = {name_key(name) for name in table.columns if not name.isdecimal()}
    is_alike = header.issuperset(map(name_key, layout.trained_columns))
    given = layout.label_columns or (layout.trained_columns if is_alike else ())
    chosen, names = choose_columns(table, layout.text_columns or (), given, known)
    rows, texts = list[int](), list[str]()
    columns: dict[str, list[Cell]] = {name: [] for name in names}
    shared: dict[Cell, Cell] = {}
    has_examples = _lists_examples(table, chosen, names)
    for batch in table.batches(chosen, names):
        numbers, cells = batch = _one_example_a_row(table, batch, chosen[0]) if has_examples else batch
        rows += numbers
        if len(chosen) == 1 and set(map(type, cells[chosen[0]])) == {str}:
            texts += cells[chosen[0]]
        else:
            texts += [joined_text(table, row, record, chosen) for row, record in as_records(batch)]
        for name, column in columns.items():
            read = [
                value.strip() if isinstance(value, str) else _json_cell(table, row, name, value)
                for row, value in zip(numbers, cells[name], strict=True)
            ]
            column += map(shared.setdefault, read, read)
    if len(columns) > 1:
        return zip(rows, texts, read_label_columns(table.name, rows, columns, separator, known), strict=True)
    _refuse_group_labels(table.name, columns[names[0]])
    return zip(rows, texts, read_labels(table.name, columns[names[0]], separator, known), strict=True)


def _one_example_a_row(table: Table, batch: Batch, text: str) -> Batch:
    """A row whose `text` is a list is repeated for each of its items."""
    numbers, columns = [], {name: list[Any]() for name in batch[1]}
    for row, record in as_records(batch):
        for example in record[text] if isinstance(record[text], list) else [record[text]]:
            numbers.append(row)
            for name, cells in columns.items():
                cells.append(as_text(example, table.name, row, text) if name == text else record[name])
    return numbers, columns


def _json_cell(table: Table, row: int, column: str, value: Any) -> Cell:
    if isinstance(value, list):
        return tuple(as_text(item, table.name, row, column).strip() for item in value)
    return as_text(value, table.name, row, column)


def _lists_examples(table: Table, texts: list[str], labels: list[str]) -> bool:
    """Whether each record is a whole class with a list of its texts, as chatbots keep their intents."""
    if table.kind != "json" or len(texts) > 1:
        return False
    lists, names = [record.get(texts[0]) for _, (record,) in table.head], table.samples()[labels[0]]
    if len(set(names)) < len(names) or not all(isinstance(items, list) for items in lists):
        return False
    return have_spaces([str(item) for items in lists for item in items])


def _refuse_group_labels(source: str, cells: list[Cell]) -> None:
    """Merged cells that were saved as CSV leave each label in the first row of its group only."""
    rows = [at for at, cell in enumerate(cells) if cell != ""]
    spread = len(rows) > 1 and rows[0] == 0 and all(b > a + 1 for a, b in pairwise([*rows, len(cells)]))
    if spread and len({cells[at] for at in rows}) == len(rows):
        raise InputError(
            f"{source} has each label once, above rows that have none, as merged cells do when saved as text. "
            "Give the workbook itself, fill each label down, or remove the rows that have no label."
        )


def joined_text(table: Table, row: int, record: dict[str, Any], columns: Sequence[str]) -> str:
    """The text of a row. A JSON list is taken as its words."""
    if len(columns) == 1 and isinstance(text := record[columns[0]], str):
        return text
    cells = [(record[name] if isinstance(record[name], list) else [record[name]], name) for name in columns]
    return "\n".join(" ".join(as_text(v, table.name, row, name) for v in values) for values, name in cells)


def _from_label_lines(name: str, source: OpenedFile, layout: Layout) -> Iterator[Example]:
    split = LineSplitter(source.head).split
    rows, texts = [], []
    cells: list[Cell] = []
    for row, line in enumerate(source.lines(), 1):
        if line.strip():
            text, names = split(line)
            rows.append(row)
            texts.append(text)
            cells.append(names[0] if names and len(names) == 1 else names)
    return zip(
        rows, texts, read_labels(name, cells, layout.label_separator, layout.known_labels), strict=True
    )


def _from_folders(root: Path, files: list[Path], encoding: str) -> Iterator[Example]:
    """Each folder under `root` is a class, and each file in it one text."""
    places = [file.relative_to(root) for file in files]
    if all(len(place.parts) == 1 for place in places):
        raise InputError(f"{root} has no folder for each class. Give such a folder, or one labelled file.")
    if {place.parts[0].lower() for place in places if len(place.parts) > 2} >= {"train", "test"}:
        raise InputError(f"{root} holds a training and a test set, not classes. Give one of those folders.")
    for file, place in zip(files, places, strict=True):
        if len(place.parts) == 1:
            yield str(place), "not in a class folder", None
            continue
        with open_text(file, encoding) as text:
            yield str(place), text.read(), (composed(place.parts[0]),)
