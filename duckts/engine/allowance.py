"""Keeps a small input from asking for more rows than memory holds.

One UDF call returns the rows of up to 2,048 series at once, and DuckDB can neither count nor spill them.
"""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from typing import Any

from duckts.engine.calls import Call, runs_of
from duckts.functions.declaration import SeriesFunction, Shape
from duckts.functions.sizes import certain_rows, has_row_per_step, row_bytes, row_counts
from duckts.kernels.runtime import CallError, Ints
from duckts.series.layout import OnGrid

LEAST_ALLOWANCE = 4 << 30  # bytes, however low memory_limit is
_COPIES = 3  # as Arrow pieces, joined, and in DuckDB


class Allowance:
    """The memory that one UDF call may take for rows beyond those it was given."""

    def __init__(self, memory_limit: int) -> None:
        self._bytes = max(memory_limit, LEAST_ALLOWANCE)
        self._spent = 0.0
        self._lock = threading.Lock()

    def foresee(self, call: Call, given_rows: Ints) -> None:
        """Raises CallError at the outset where the options alone show that these series will not fit."""
        runs = runs_of(call, None)
        added = len(given_rows) * certain_rows(runs[0]) - int(given_rows.sum()) / len(runs)
        self._check(call.function, sum(_costs(call.function, runs, added)))

    def foresee_steps(self, call: Call, absent: int) -> None:
        """Raises CallError where a row for each of these absent steps will not fit."""
        if has_row_per_step(call.function, call.options):
            self._check(call.function, sum(_costs(call.function, runs_of(call, None), absent)))

    def spend(
        self, function: SeriesFunction, part: OnGrid, given_rows: int, runs: Sequence[Mapping[str, Any]]
    ) -> None:
        """Raises CallError unless there is room to run the function with each set of options."""
        added = int(row_counts(function, part.batch, part.steps, runs[0]).sum()) - given_rows / len(runs)
        costs = _costs(function, runs, added)
        with self._lock:
            if function.shape != Shape.ONE:  # a score keeps none of its rows
                self._spent += sum(costs)
            self._check(function, max(self._spent, *costs))

    def _check(self, function: SeriesFunction, cost: float) -> None:
        if cost > self._bytes:
            raise CallError(
                f"{function.name}: the rows asked for need more than {self._bytes / 2**30:.1f} GiB of "
                "memory at once; ask for fewer series, steps, models or quantiles, or raise memory_limit"
            )


def _costs(function: SeriesFunction, runs: Sequence[Mapping[str, Any]], rows: float) -> list[float]:
    return [_COPIES * max(rows, 0) * row_bytes(function, options) for options in runs]
