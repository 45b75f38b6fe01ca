"""The initial states of classical Holt-Winters."""

import math

import numpy as np

from duckts.kernels.classical import classical_indices
from duckts.kernels.ets.forms import LEVEL, PROPORTIONAL, SEASON, SEASONAL, SLOPE, TREND
from duckts.kernels.gaps import bridge_gaps
from duckts.kernels.runtime import Floats, kernel
from duckts.kernels.straight_line import EMPTY_LINE, extend_line, intercept_and_slope


@kernel
def classical_states(y: Floats, form: int, parameters: Floats) -> None:
    """Holt-Winters' initial states, as R takes them from the first two values or the first two cycles.

    `y` has at least that many.
    """
    period = parameters.size - SEASON
    end = 2 * period if form & (SEASONAL | TREND) else 1
    while end < y.size and math.isnan(y[end - 1]):
        end += 1
    head = y[:end].copy()
    bridge_gaps(head)
    if not form & SEASONAL:
        parameters[LEVEL], parameters[SLOPE] = (
            (head[1], head[1] - head[0]) if form & TREND else (head[0], 0.0)
        )
        return
    trend, line = np.empty(2 * period), EMPTY_LINE
    classical_indices(head[: 2 * period], form & PROPORTIONAL != 0, trend, parameters[SEASON:])
    for value in trend:
        if not math.isnan(value):
            line = extend_line(line, line.points + 1.0, value)
    parameters[LEVEL], slope = intercept_and_slope(line)
    parameters[SLOPE] = slope if form & TREND else 0.0
