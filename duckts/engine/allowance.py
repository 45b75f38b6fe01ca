"""Keeps a small input from asking for more rows than memory holds.

One UDF call returns the rows of up to 2,048 series at once, and DuckDB can neither count nor spill them.
"""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from typing import Any

from duckts.functions.declaration import SeriesFunction, Shape
from duckts.functions.sizes import row_bytes, row_counts
from duckts.kernels.runtime import CallError
from duckts.series.layout import OnGrid

LEAST_ALLOWANCE = 4 << 30  # bytes, however low memory_limit is
_COPIES = 3  # as Arrow pieces, joined, and in DuckDB


class Allowance:
    """The memory that one UDF call may take for rows beyond those it was given."""

    def __init__(self, memory_limit: int) -> None:
        self._bytes = max(memory_limit, LEAST_ALLOWANCE)
        self._spent = 0.0
        self._lock = threading.Lock()

    def spend(
        self, function: SeriesFunction, part: OnGrid, given_rows: int, runs: Sequence[Mapping[str, Any]]
    ) -> None:
        """Raises CallError unless there is room to run the function with each set of options."""
        added = int(row_counts(function, part.batch, part.steps, runs[0]).sum()) - given_rows / len(runs)
        costs = [_COPIES * max(added, 0) * row_bytes(function, options) for options in runs]
        with self._lock:
            if function.shape != Shape.ONE:  # a score keeps none of its rows
                self._spent += sum(costs)
            if max(self._spent, *costs) > self._bytes:
                raise CallError(
                    f"{function.name}: the rows asked for need more than {self._bytes / 2**30:.1f} GiB of "
                    "memory at once; ask for fewer series, steps, models or quantiles, or raise memory_limit"
                )
