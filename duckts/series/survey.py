"""Each series' say in what the source shares: its own step, and when its last value was."""

from __future__ import annotations

import numpy as np

from duckts.kernels.runtime import Floats, Ints
from duckts.series.clock import Clock
from duckts.series.inference import COUNT, DISTINCT, ENOUGH_TIMES, UNIT
from duckts.series.placement import by_clock, find_placement
from duckts.series.rows import INFINITE_TIME, NULL_TIME, SourceRows
from duckts.series.settings import Settings


def votes(rows: SourceRows, clock: Clock) -> dict[str, Ints]:
    """A vote weighs its gaps, up to a dozen: two chance dates say little, and one long series is not all."""
    ballots = np.zeros((4, len(rows)), np.int64)
    unit, count, digits, weight = ballots
    for series, part, reading in by_clock(rows, clock, None):
        voters = np.flatnonzero((part.times.lengths > 1) & ~part.remarks.failed)
        placement = find_placement(part.times.take(voters), reading, Settings())
        series, findings = series[voters], placement.findings
        unit[series], count[series], digits[series] = findings[:, UNIT], findings[:, COUNT], reading.digits
        weight[series] = np.minimum(findings[:, DISTINCT] - 1, ENOUGH_TIMES) * placement.placed
    return {"unit": unit, "count": count, "digits": digits, "weight": weight}


def last_value_times(rows: SourceRows) -> Ints:
    """NULL_TIME for a series with no value."""
    values: Floats = rows.values
    times = np.where(np.isnan(values) | (rows.times.flat == INFINITE_TIME), NULL_TIME, rows.times.flat)
    last = np.full(len(rows), NULL_TIME)
    present = rows.times.lengths > 0
    last[present] = np.maximum.reduceat(times, rows.times.offsets[:-1][present])
    return last
