"""Tables whose cells have types: data frames, lists of records and Parquet files.

Their cells become JSON values, so they follow the same rules as JSON Lines.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from wordwell.models.errors import InputError
from wordwell.models.text.listing import is_missing
from wordwell.trainers.inputs.delimited import Row
from wordwell.trainers.inputs.records import (
    BATCH_ROWS,
    HEAD_ROWS,
    Batch,
    Table,
    as_records,
    column_names,
    empty_table,
)

Batches: TypeAlias = Callable[[list[int], int], Iterable[list[list[Any]]]]
"""Given the positions of some columns and a number of rows, those columns' values, so many rows at a time."""

IN_MEMORY = "The data"
"""What messages call a table that is no file."""

_PLAIN = {str, int, bool, type(None)}
_EXACT = 2**53
"""Below this, a float holds any integer exactly."""


def as_table(data: Any) -> Any:
    """A `Table` if `data` is a data frame or an iterable of records, and otherwise the same items as `data`."""
    if _is_frame(data):
        return _frame_table(data)
    if not isinstance(data, Iterable) or isinstance(data, str | Mapping):
        return data
    items = iter(data)
    first = list(islice(items, 1))
    if first and isinstance(first[0], Mapping):
        return Table.of_records(IN_MEMORY, _record_rows(chain(first, items)))
    return data if isinstance(data, Sequence) or hasattr(data, "shape") else chain(first, items)


def parquet_table(path: Path) -> Table:
    """A file, or a folder of parts as Spark writes it. Only a batch of rows is in memory at a time."""
    try:
        import pyarrow
        from pyarrow import dataset, parquet
    except ImportError:
        raise InputError("Reading Parquet needs pyarrow. Run: pip install 'wordwell[parquet]'") from None

    def batches(positions: list[int], size: int) -> Iterator[list[list[Any]]]:
        """A data set's own scanner would read ahead without limit."""
        names = [parts.schema.names[at] for at in positions]
        try:
            for part in parts.get_fragments():
                in_path = dataset.get_partition_keys(part.partition_expression)  # As in `year=2024/`.
                with parquet.ParquetFile(part.path, buffer_size=1 << 20, pre_buffer=False) as file:
                    for batch in file.iter_batches(size, columns=names, use_threads=False):
                        cells = batch.to_pydict()
                        yield [cells.get(name) or [in_path.get(name)] * len(batch) for name in names]
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise _unreadable(path, error) from None

    try:
        parts = dataset.dataset(Path(path), format="parquet", partitioning="hive" if path.is_dir() else None)
    except (pyarrow.ArrowException, OSError) as error:
        raise _unreadable(path, error) from None
    return _from_batches(str(path), parts.schema.names, batches)


def json_value(cell: Any) -> Any:
    """A whole float becomes an integer, since pandas turns a column of ids into floats if one is missing."""
    if type(cell) in _PLAIN:
        return cell
    if is_missing(cell):
        return None
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < _EXACT else float(cell)
    if isinstance(cell, np.generic) and cell.dtype.kind in "biuf":
        return json_value(cell.item())
    if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
        return list(map(json_value, cell))
    if isinstance(cell, Mapping):
        return {str(key): json_value(value) for key, value in cell.items()}
    if isinstance(cell, Decimal) and cell.is_finite() and cell == cell.to_integral_value():
        return int(cell)
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace")
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _unreadable(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} cannot be read as Parquet: {str(error).splitlines()[0][:300].rstrip('.')}.")


def _is_frame(data: Any) -> bool:
    """Of pandas, Polars or Arrow. narwhals is not asked, so that other data does not wait for its import."""
    return any(hasattr(type(data), name) for name in ("collect_schema", "itertuples", "to_batches"))


def _frame_table(native: Any) -> Table:
    import narwhals

    if any(getattr(getattr(native, "index", None), "names", ())):  # pandas keeps a named index apart.
        native = native.reset_index([name for name in native.index.names if name and name not in native])
    try:
        found = narwhals.from_native(native)
    except (TypeError, ValueError) as error:
        raise InputError(f"The data frame cannot be read: {error}", param="data") from None
    frame = found.collect() if isinstance(found, narwhals.LazyFrame) else found

    def batches(positions: list[int], size: int) -> Iterator[list[list[Any]]]:
        columns = [frame[:, at] for at in positions]
        for start in range(0, len(frame), size):
            yield [column[start : start + size].to_list() for column in columns]

    return _from_batches(IN_MEMORY, frame.columns, batches)


def _from_batches(name: str, header: Sequence[Any], batches: Batches) -> Table:
    columns = column_names(list(map(str, header)))

    def batches_of(wanted: Sequence[str], size: int = BATCH_ROWS) -> Iterator[Batch]:
        first = 1
        for batch in batches(list(map(columns.index, wanted)), size):
            plain = [
                cells if set(map(type, cells)) <= _PLAIN else [*map(json_value, cells)] for cells in batch
            ]
            count = len(plain[0]) if plain else 0
            yield range(first, first := first + count), dict(zip(wanted, plain, strict=True))

    def rows(wanted: Sequence[str], size: int = BATCH_ROWS) -> Iterator[Row]:
        records = chain.from_iterable(map(as_records, batches_of(wanted, size)))
        return ((number, [record]) for number, record in records)

    if not (head := list(islice(rows(columns, HEAD_ROWS), HEAD_ROWS))):
        raise empty_table(name)
    rest, has_header = islice(rows(columns), len(head), None), not all(map(str.isdecimal, columns))
    return Table(name, "json", columns, head[0], head, rest, has_header=has_header, batches_of=batches_of)


def _record_rows(records: Iterable[Any]) -> Iterator[Row]:
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise InputError(
                f"{IN_MEMORY}, row {number}: this is a {type(record).__name__}, not a record with named fields.",
                param="data",
            )
        yield number, [{str(key): json_value(value) for key, value in record.items()}]
