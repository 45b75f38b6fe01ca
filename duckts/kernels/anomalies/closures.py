"""Steps of a cycle that are always zero, as a shop's Sundays are. They follow no trend."""

import math

import numpy as np

from duckts.kernels.anomalies.verdicts import Verdicts, record
from duckts.kernels.runtime import Floats, Ints, kernel, lean_kernel

_NEARLY_ALWAYS = 0.9


@kernel
def without_closures(y: Floats, known: int, periods: Ints) -> Floats:
    """A copy with a gap at each step that the first `known` show to be closed."""
    opened = np.empty(y.size)
    for t in range(y.size):
        opened[t] = y[t]
    for period in periods:
        for season in range(period if known >= 2 * period else 0):
            zeros = observed = 0
            for t in range(season, known, period):
                zeros, observed = zeros + (y[t] == 0), observed + (not math.isnan(y[t]))
            if zeros >= max(2, _NEARLY_ALWAYS * observed):
                for t in range(season, y.size, period):
                    opened[t] = math.nan
    return opened


@lean_kernel
def judge_closures(y: Floats, opened: Floats, start: int, verdicts: Verdicts) -> None:
    for t in range(start, y.size):
        if math.isnan(opened[t]) and not math.isnan(y[t]):
            record(verdicts, t, (0.0, 0.0, 0.0), y[t] * math.inf if y[t] != 0 else 0.0)
