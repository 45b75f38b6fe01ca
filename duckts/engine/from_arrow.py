"""Arrow columns as NumPy buffers.

Nothing here calls `to_numpy` or `pyarrow.array`, which import pandas and take a third of a second to.
"""

from __future__ import annotations

from datetime import tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from duckts.kernels.runtime import Bools, CallError, Floats, Ints, Ragged, Remarks
from duckts.series.clock import Clock
from duckts.series.rows import INFINITE_TIME, NULL_TIME, SourceRows
from duckts.series.time_text import read_days

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_INFINITE_DATE = 2**31 - 1
_LATEST_MICROSECOND = 9 * 10**18  # a little short of where DuckDB's timestamps end


def as_array(column: Any) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def row_counts(lists: pa.Array) -> Ints:
    if pa.types.is_null(lists.type):
        return np.zeros(len(lists), np.int64)
    return _numbers(pc.list_value_length(lists).cast(pa.int64()), np.int64, 0)


def distinct_texts(texts: pa.Array) -> tuple[list[Any], Ints]:
    """The different texts, NULL among them, and which one each row has."""
    coded = texts.cast(pa.large_string()).dictionary_encode(null_encoding="encode")
    return coded.dictionary.to_pylist(), _numbers(coded.indices, np.int32, 0).astype(np.int64)


def read_rows(
    times: pa.Array, values: pa.Array, inputs: pa.Array | None, zone: str
) -> tuple[SourceRows, Clock]:
    """From a list of times, a list of values and a list of structs of inputs for each series."""
    lengths, remarks = row_counts(times), Remarks(len(times))
    ticks, clock = _read_times(_items(times), lengths, zone, remarks)
    unread = pa.types.is_null(values.type)  # the survey needs no values
    numbers = np.zeros(len(ticks)) if unread else _doubles(_items(values))
    fields = _items(inputs).flatten() if inputs is not None else ()
    return SourceRows(Ragged.of(ticks, lengths), numbers, tuple(map(_doubles, fields)), remarks), clock


def _items(lists: pa.Array) -> pa.Array:
    return pa.nulls(0, pa.int64()) if pa.types.is_null(lists.type) else lists.flatten()


def _read_times(times: pa.Array, lengths: Ints, zone: str, remarks: Remarks) -> tuple[Ints, Clock]:
    kind = times.type
    if pa.types.is_date32(kind):
        days = _view(times, np.int32).astype(np.int64)
        return _marked(days, times, _INFINITE_DATE), Clock(1, latest=_INFINITE_DATE - 1)
    if pa.types.is_timestamp(kind):
        per_second = _TICKS_PER_SECOND[kind.unit]
        latest = min(_LATEST_MICROSECOND * per_second // 10**6, INFINITE_TIME - 86_400 * per_second)
        clock = Clock(86_400 * per_second, _zone(zone) if kind.tz else None, latest=latest)
        return _marked(_view(times, np.int64).copy(), times, INFINITE_TIME), clock
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        unsigned = pa.types.is_unsigned_integer(kind)
        latest = 10**kind.precision if pa.types.is_decimal(kind) else 2 ** (kind.bit_width - 1 + unsigned)
        try:
            counts = times.cast(pa.int64())
        except pa.ArrowInvalid:
            raise CallError("time must fit in a BIGINT; count it in a coarser unit") from None
        return _numbers(counts, np.int64, NULL_TIME), Clock(0, latest=min(latest, INFINITE_TIME) - 1)
    texts, codes = distinct_texts(times)
    return read_days(Ragged.of(codes, lengths), texts, remarks), Clock(1, latest=_INFINITE_DATE - 1)


def _zone(name: str) -> tzinfo | None:
    try:
        return None if name in ("UTC", "Etc/UTC") else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError):
        raise CallError(f"TimeZone must be an IANA name such as 'Europe/Paris', not '{name}'") from None


def _marked(ticks: Ints, times: pa.Array, infinity: int) -> Ints:
    if ticks.max(initial=0) >= infinity or ticks.min(initial=0) <= -infinity:
        ticks[(ticks >= infinity) | (ticks <= -infinity)] = INFINITE_TIME
    if times.null_count:
        ticks[_nulls(times)] = NULL_TIME
    return ticks


def _doubles(numbers: pa.Array) -> Floats:
    if pa.types.is_decimal(numbers.type):  # Arrow's own cast is not correctly rounded, as DuckDB's is
        numbers = numbers.cast(pa.string())
    return _numbers(numbers.cast(pa.float64(), safe=False), np.float64, np.nan)


def _numbers(array: pa.Array, dtype: DTypeLike, null: float) -> NDArray[Any]:
    """A copy, because kernels compile again for a read-only buffer."""
    numbers = _view(array, dtype).copy()
    if array.null_count:
        numbers[_nulls(array)] = null
    return numbers


def _view(array: pa.Array, dtype: DTypeLike) -> NDArray[Any]:
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def _nulls(array: pa.Array) -> Bools:
    first_byte, skipped = divmod(array.offset, 8)
    validity = np.frombuffer(array.buffers()[0], np.uint8)[first_byte:]
    return np.unpackbits(validity, count=skipped + len(array), bitorder="little")[skipped:] == 0
