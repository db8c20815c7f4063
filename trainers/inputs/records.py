"""A table as its header and its rows, whatever file it came from."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, Literal, TypeAlias

from wordwell.models.errors import InputError
from wordwell.trainers.inputs.delimited import Row
from wordwell.trainers.inputs.names import LABEL_NAMES, TEXT_NAMES, USUAL_NAMES, name_key
from wordwell.trainers.progress import log

Record: TypeAlias = tuple[int, dict[str, Any]]
"""A row's number in its file, and its cells by column."""

Batch: TypeAlias = tuple[Sequence[int], dict[str, list[Any]]]
"""The numbers of some rows, and their cells by column."""

BATCH_ROWS = 8192
HEAD_ROWS = 200
"""The first rows, by which a table's form and columns are told."""

_OPENS_LIST = re.compile(r"\s*[\[{][^\]}]*+")


@dataclass
class Table:
    """`first` is the row taken for a header, which a caller may find to be data after all."""

    name: str
    kind: Literal["json", "tabs", "cells"]
    columns: list[str]
    first: Row
    head: list[Row]
    rest: Iterator[Row]
    above: list[Row] = field(default_factory=list)
    """The rows before `first`, such as a title."""
    has_header: bool = True
    batches_of: Callable[[Sequence[str]], Iterator[Batch]] | None = None
    """Every row with only the given columns, where the table is kept by columns."""

    @classmethod
    def of_records(cls, name: str, rows: Iterator[Row]) -> "Table":
        """Each row is one dictionary of JSON values. The columns are the keys of the first rows."""
        if not (head := list(islice(rows, HEAD_ROWS))):
            raise empty_table(name)
        columns = list(dict.fromkeys(key for _, (record,) in head for key in record))
        return cls(name, "json", columns, head[0], head, rows, has_header=columns[:1] != ["1"])

    def column(self, wanted: str) -> str:
        """The column of this name, in any letter case, or else at this position, counted from 1."""
        if wanted in self.columns and f"{wanted} (2)" not in self.columns:
            return wanted
        keys = name_key(wanted), f"{name_key(wanted)} (2)"
        found = [name for name in self.columns if name_key(name) in keys]
        found = found or [name for at, name in enumerate(self.columns, 1) if str(at) == wanted]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{self.name} has more than one column {wanted!r}. Rename one of them.")
        raise InputError(f"{self.name} has no column {wanted!r}. Its columns are {self.listing()}.")

    def listing(self) -> str:
        return ", ".join(repr(name[:40]) for name in self.columns[:30])

    def samples(self) -> dict[str, list[str]]:
        """The filled cells of each column in the first rows, as text. A repeated header is not among them."""
        found: dict[str, list[str]] = {column: [] for column in self.columns}
        for _, cells in self.head:
            if self.kind == "json":
                pairs = [(column, _sampled(value)) for column, value in cells[0].items()]
            elif self.has_header and [*map(str.casefold, cells)] == [*map(str.casefold, self.first[1])]:
                continue
            else:
                pairs = list(zip(self.columns, cells, strict=False))
            for column, cell in pairs:
                if cell.strip():
                    found[column].append(cell.strip()[:2000])
        return found

    def drop_header(self) -> None:
        """Read the first row as data, and any above it that has several cells. Columns are then numbered."""
        self.head[:0] = [*(row for row in self.above if len(row[1]) > 1), self.first]
        self.above, self.has_header = [row for row in self.above if len(row[1]) < 2], False
        widths = Counter(len(cells) for _, cells in self.head if filled(cells))
        width = widths.most_common(1)[0][0] if self.kind == "tabs" else len(self.columns)
        used = (
            at for _, cells in self.head for at, cell in enumerate(cells[: max(width, 1)]) if cell.strip()
        )
        self.columns = [str(number + 1) for number in range(max(used, default=0) + 1)]

    def records(
        self, texts: Sequence[str] = (), *, keep_empty: bool = False, only: Sequence[str] = ()
    ) -> Iterator[Record]:
        """Every row but empty lines and repeated headers. Columns outside `only`, if given, may be absent.

        A row that is too wide is an error, except in label<TAB>text, where the column of `texts` may hold tabs.
        """
        if self.batches_of:
            yield from chain.from_iterable(map(as_records, self.batches_of(only or self.columns)))
            return
        if self.kind == "json":
            empty = dict.fromkeys(self.columns)
            yield from ((number, empty | record) for number, (record,) in chain(self.head, self.rest))
            return
        if self.above:
            log.info("Passed over %r, above the table.", " ".join(self.above[0][1]).strip()[:60])
        width, order = len(self.columns), self.columns
        rest_in_last = self.kind == "tabs" and self.columns[1:] == list(texts) != []
        names = {cell.strip().casefold() for cell in self.first[1]}.union(USUAL_NAMES) - {""}
        watched = max(at for at, cell in enumerate(self.first[1]) if cell.strip())
        may_repeat, blank = self.has_header and width > 1, dict.fromkeys(self.columns, "")
        for number, cells in chain(self.head, self.rest):
            is_name = may_repeat and len(cells) > watched and cells[watched][:200].strip().casefold() in names
            if is_name and (again := self._header_again(number, cells)):
                order = again
                continue
            if len(cells) > width and filled(cells[width:]):
                cells = self._narrowed(number, cells, rest_in_last)
            if len(cells) > 1 or filled(cells) or keep_empty:
                record = blank.copy()
                record.update(zip(order, cells, strict=False))
                yield number, record

    def batches(self, texts: Sequence[str], others: Sequence[str]) -> Iterator[Batch]:
        """As `records`, by columns, and without the rows that are blank."""
        names = [*texts, *others]
        if self.batches_of:
            for batch in self.batches_of(names):
                yield batch if all_written(batch[1][names[0]]) else _filled_rows(as_records(batch), names)
            return
        records = self.records(texts)
        for first in records:
            yield _filled_rows(chain([first], islice(records, BATCH_ROWS)), names)

    def _header_again(self, number: int, cells: list[str]) -> list[str] | None:
        """The order of the columns from here on, if this row is the header of a file that was joined on."""
        own, keys = ([name_key(name) for name in column_names(row)] for row in (self.first[1], cells))
        given = {name_key(cell) for cell in cells} - {""}
        if given == {name_key(cell) for cell in self.first[1]} - {""}:
            by_key = dict(zip(own, self.columns, strict=True))
            return (
                [by_key[key] for key in keys] if sorted(own) == sorted(keys) and own != keys else self.columns
            )
        if given <= {*own, *USUAL_NAMES} and given & {*TEXT_NAMES} and given & {*LABEL_NAMES}:
            raise InputError(
                f"{self.name}, row {number}: this is a second header, with other names than {self.listing()}. "
                "Give files the same columns before joining them."
            )
        return None

    def _narrowed(self, number: int, cells: list[str], rest_in_last: bool) -> list[str]:
        width = len(self.columns)
        if rest_in_last:
            return [*cells[: width - 1], "\t".join(cells[width - 1 :])]
        for start, cell in enumerate(cells[:width]):  # A list that was written without quotes around it.
            end = start + len(cells) - width + 1
            if _OPENS_LIST.fullmatch(cell) and cells[end - 1].rstrip().endswith(("]", "}")):
                return [*cells[:start], ",".join(cells[start:end]), *cells[end:]]
        raise InputError(
            f"{self.name}, row {number}: there are {len(cells)} cells but {width} columns. "
            "Put double quotes around a text that holds the separator."
        )


def as_records(batch: Batch) -> Iterator[Record]:
    numbers, columns = batch
    rows = zip(*columns.values(), strict=True)
    return zip(numbers, (dict(zip(columns, cells, strict=True)) for cells in rows), strict=True)


def all_written(cells: list[Any]) -> bool:
    """Whether each is a string that is not blank."""
    return set(map(type, cells)) == {str} and all(cells) and not any(map(str.isspace, cells))


def _filled_rows(records: Iterator[Record], names: Sequence[str]) -> Batch:
    numbers, columns = [], {name: list[Any]() for name in names}
    first, filling = names[0], columns.items()
    for number, record in records:
        cell = record[first]
        is_written = cell.strip() if isinstance(cell, str) else cell is not None and cell != []
        if is_written or any(str(other or "").strip() for other in record.values()):
            numbers.append(number)
            for name, cells in filling:
                cells.append(record[name])
    return numbers, columns


def empty_table(name: str) -> InputError:
    return InputError(f"{name} is empty: there are no rows in it.")


def column_names(header: Sequence[str]) -> list[str]:
    """A different name for each cell."""
    columns: dict[str, None] = {}
    copies = Counter[str]()
    for number, cell in enumerate(header, 1):
        stem = column = cell.strip() or f"column {number}"
        while column in columns:
            copies[stem] += 1
            column = f"{stem} ({copies[stem] + 1})"
        columns[column] = None
    return list(columns)


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def as_text(value: Any, file: str, row: int, column: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        raise InputError(f"{file}, row {row}: {column!r} holds nested JSON, not text. Name another column.")
    return "" if value is None else str(value) if type(value) is int else json.dumps(value)


def _sampled(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(_sampled(item) for item in value[:200] if not isinstance(item, list))
    return "" if isinstance(value, dict) else as_text(value, "", 0, "")
