"""The types of a function's columns, and what its implementation returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from duckts.kernels.runtime import Each, Ints

# Any numeric array serves for the first four, and NaN in it becomes NULL.
DOUBLE = "DOUBLE"
INTEGER = "BIGINT"
BOOLEAN = "BOOLEAN"
TIME = "TIME"  # given as positions on the series' grid; shown in the user's own time type
TEXT = "VARCHAR"  # an object array of str or None


@dataclass(frozen=True)
class ListOf:
    """A list of a scalar type, or of structs with these fields. Given as `Lists`."""

    item: str | Mapping[str, ColumnType]


ColumnType = str | ListOf


@dataclass(frozen=True)
class Lists:
    """A list in each row: how many items each has, and all the items end to end."""

    counts: Ints
    items: NDArray[Any] | Columns


# An array has an entry per row. `Each` has one per series, repeated in its rows. None is all NULL.
Column = NDArray[Any] | Each | Lists | None
Columns = Mapping[str, Column]


@dataclass(frozen=True)
class Rows:
    """Any number of rows for each series, end to end. A series with none gets one row of NULLs."""

    counts: Ints
    columns: Columns
    positions: Ints | None = None  # each row's place on its series' grid
