"""One declaration gives a function's SQL forms in every host, its help and its reference entry."""

from __future__ import annotations

import enum
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from duckts.functions.options import Option
from duckts.functions.results import ColumnType

Implementation = Callable[..., Any]


class Shape(enum.Enum):
    """What a function gives for one series, and so what its implementation returns."""

    ONE = "one per series"  # columns with an entry per series
    BY_TIME = "one per time"  # columns laid out as the batch's values; `value` is filled in if left out
    LIST = "several per series"  # Rows
    TIMED = "several per series, each with a time"  # Rows with positions


@dataclass(frozen=True)
class Declaration:
    name: str
    doc: str  # its first line is the summary
    example: str  # one query, on the sample table `sales`


@dataclass(frozen=True)
class SeriesFunction(Declaration):
    """A function of series, in the table form and the grouped form."""

    shape: Shape
    options: Sequence[Option]  # in positional order, after the value column
    columns: Mapping[str, ColumnType]
    implementation: Implementation
    check: Callable[..., None] | None
    fans_out: str | None
    keeps_edges: bool
    failed_positions: Implementation | None
    across: Callable[..., None] | None


@dataclass(frozen=True)
class TableFunction(Declaration):
    """A table computed from its options alone."""

    options: Sequence[Option]
    columns: Mapping[str, ColumnType]
    implementation: Implementation


@dataclass(frozen=True)
class SqlMacro(Declaration):
    """Plain SQL, whose body is the expression in `sql/<name>.sql`."""

    parameters: Sequence[str]


def series_function(
    *,
    shape: Shape,
    columns: Mapping[str, ColumnType],
    example: str,
    options: Sequence[Option] = (),
    check: Callable[..., None] | None = None,
    fans_out: str | None = None,
    keeps_edges: bool = False,
    failed_positions: Implementation | None = None,
    across: Callable[..., None] | None = None,
) -> Callable[[Implementation], SeriesFunction]:
    """Declare `implementation(batch, **options)`, under its own name and docstring.

    It reports trouble with a series in `batch.remarks`; the engine then blanks that series' columns.
    Column options do not come as arguments: they are `batch.inputs`.

    check: given every option by keyword before any work; raises CallError where they clash.
    fans_out: an option whose value may be a list. The implementation runs once per item, with fresh
        remarks, and the column of the same name repeats the item.
    keeps_edges: the batch includes the missing values before the first value and after the last.
    failed_positions: for TIMED, `(batch, **options) -> Rows` without columns: the rows of series that
        failed before the implementation but whose times are known. Their values may be missing or infinite.
    across: `(results, remarks, **options)`, given a list of each once every item of `fans_out` has run.
        It may set columns that compare the items. The options are those of the first item.
    """

    def declare(implementation: Implementation) -> SeriesFunction:
        name, doc = implementation.__name__, inspect.getdoc(implementation) or ""
        return SeriesFunction(
            name, doc, example, shape, options, columns, implementation, check, fans_out, keeps_edges,
            failed_positions, across,
        )  # fmt: skip

    return declare


def table_function(
    *, columns: Mapping[str, ColumnType], example: str, options: Sequence[Option] = ()
) -> Callable[[Implementation], TableFunction]:
    """Declare `implementation(**options)`, which returns columns or raises CallError."""

    def declare(implementation: Implementation) -> TableFunction:
        doc = inspect.getdoc(implementation) or ""
        return TableFunction(implementation.__name__, doc, example, options, columns, implementation)

    return declare
