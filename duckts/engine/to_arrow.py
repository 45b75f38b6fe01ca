"""A function's columns as Arrow arrays, built on their buffers (see `from_arrow` for why)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from duckts.functions.results import (
    BOOLEAN,
    DOUBLE,
    INTEGER,
    TEXT,
    TIME,
    Column,
    Columns,
    ColumnType,
    ListOf,
    Lists,
)
from duckts.kernels.runtime import Bools, Ints
from duckts.kernels.runtime.arrays import offsets_of

_SCALARS = {
    DOUBLE: pa.float64(),
    INTEGER: pa.int64(),
    TIME: pa.int64(),
    BOOLEAN: pa.bool_(),
    TEXT: pa.large_string(),
}


def arrow_type(column: ColumnType | Mapping[str, ColumnType]) -> pa.DataType:
    if isinstance(column, ListOf):
        return pa.large_list(arrow_type(column.item))
    if isinstance(column, Mapping):
        return pa.struct([(name, arrow_type(field)) for name, field in column.items()])
    return _SCALARS[column]


def column_array(column_type: ColumnType, column: Column, size: int) -> pa.Array:
    if column is None:
        return pa.nulls(size, arrow_type(column_type))
    if isinstance(column_type, ListOf):
        assert isinstance(column, Lists)
        return list_array(
            column.counts, _items_array(column_type.item, column.items, int(column.counts.sum()))
        )
    assert isinstance(column, np.ndarray)
    if column_type == TEXT:
        return text_array(column.tolist())
    return number_array(column_type, column, np.isnan(column) if column.dtype.kind == "f" else None)


def struct_array(fields: Mapping[str, ColumnType], columns: Columns, size: int | None = None) -> pa.Array:
    """Without `size`, the first field must be a plain array."""
    size = np.size(columns[next(iter(fields))]) if size is None else size  # type: ignore[arg-type]
    arrays = [column_array(field_type, columns.get(name), size) for name, field_type in fields.items()]
    return pa.StructArray.from_arrays(arrays, list(fields))


def list_array(counts: Ints, items: pa.Array) -> pa.Array:
    assert counts.sum() == len(items)
    offsets = pa.py_buffer(offsets_of(counts))
    return pa.Array.from_buffers(pa.large_list(items.type), len(counts), [None, offsets], children=[items])


def number_array(column_type: str, numbers: NDArray[Any], missing: Bools | None = None) -> pa.Array:
    validity = _bitmap(~missing) if missing is not None and missing.any() else None
    if column_type == BOOLEAN:
        data = _bitmap(numbers != 0)
    else:
        with np.errstate(invalid="ignore"):  # NaN, which is masked
            data = pa.py_buffer(
                np.ascontiguousarray(numbers, np.float64 if column_type == DOUBLE else np.int64)
            )
    return pa.Array.from_buffers(_SCALARS[column_type], len(numbers), [validity, data])


def text_array(texts: Sequence[str | None]) -> pa.Array:
    """Each different text is encoded once."""
    codes = dict.fromkeys(texts, -1)
    distinct = [text for text in codes if text is not None]
    codes.update(zip(distinct, range(len(distinct)), strict=True))
    encoded = [text.encode(errors="replace") for text in distinct]
    offsets = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    array = pa.Array.from_buffers(_SCALARS[TEXT], len(encoded), buffers)
    return take(array, np.fromiter(map(codes.__getitem__, texts), np.int64, len(texts)))


def joined(arrays: Sequence[pa.Array]) -> pa.Array:
    return arrays[0] if len(arrays) == 1 else pa.concat_arrays(arrays)


def take(array: pa.Array, rows: Ints) -> pa.Array:
    """A negative row is NULL."""
    return array.take(number_array(INTEGER, rows, rows < 0))


def _items_array(item: str | Mapping[str, ColumnType], items: NDArray[Any] | Columns, size: int) -> pa.Array:
    if isinstance(item, Mapping):
        assert isinstance(items, Mapping)
        return struct_array(item, items, size)
    assert isinstance(items, np.ndarray)
    return column_array(item, items, size)


def _bitmap(flags: Bools) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
