"""The source's rows, grouped into series but not yet on a grid."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from duckts.kernels.runtime import Bools, Floats, Ints, Ragged, Remarks
from duckts.series.sorting import time_order

NULL_TIME = -(2**63)
INFINITE_TIME = 2**63 - 1


@dataclass(frozen=True)
class SourceRows:
    times: Ragged
    values: Floats  # NaN is missing
    inputs: tuple[Floats, ...]
    remarks: Remarks

    def __len__(self) -> int:
        return len(self.times)

    def take(self, series: Ints) -> SourceRows:
        values, *inputs = (
            self.times.like(column).take(series).flat for column in (self.values, *self.inputs)
        )
        return SourceRows(self.times.take(series), values, tuple(inputs), self.remarks.take(series))

    def where(self, kept: Bools) -> SourceRows:
        return self._selected(kept, Ragged.of(self.times.flat[kept], self.times.count(kept)))

    def with_times(self, flat: Ints) -> SourceRows:
        return replace(self, times=self.times.like(flat))

    def in_time_order(self) -> SourceRows:
        order = time_order(self.times, self.values)
        return self if order is None else self._selected(order, self.times.like(self.times.flat[order]))

    def with_known_times(self) -> SourceRows:
        """Drops rows with no finite time. One that held a value fails its series."""
        times = self.times.flat
        if times.min(initial=0) != NULL_TIME and times.max(initial=0) != INFINITE_TIME:
            return self
        null, infinite, valued = times == NULL_TIME, times == INFINITE_TIME, ~np.isnan(self.values)
        advice = "filter those rows out or give them a time"
        self.remarks.fail(self.times.count(null & valued) > 0, f"a value has a NULL time; {advice}")
        self.remarks.fail(self.times.count(infinite & valued) > 0, f"a value has an infinite time; {advice}")
        return self.where(~(null | infinite))

    def _selected(self, rows: Ints | Bools, times: Ragged) -> SourceRows:
        return SourceRows(
            times, self.values[rows], tuple(column[rows] for column in self.inputs), self.remarks
        )
