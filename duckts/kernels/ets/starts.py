"""Initial states by rule of thumb: for the optimiser to start from, and for Holt-Winters to keep."""

import math

import numpy as np

from duckts.kernels.classical import classical_indices
from duckts.kernels.ets.forms import LEVEL, PROPORTIONAL, SEASON, SEASONAL, SLOPE, TREND
from duckts.kernels.gaps import bridge_gaps
from duckts.kernels.runtime import Floats, kernel
from duckts.kernels.straight_line import EMPTY_LINE, extend_line, intercept_and_slope

_FIRST_VALUES = 5


@kernel
def sketch_states(y: Floats, form: int, period: int, sketch: Floats) -> float:
    """Write classical seasonal indices and the adjusted series' straight line, in the units of `y`.

    Returns the mean of the first adjusted values, which suits a level that moves.
    """
    indices = sketch[SEASON : SEASON + period]
    indices[0] = 0.0
    if form & SEASONAL:
        classical_indices(y, form & PROPORTIONAL != 0, np.empty(y.size), indices)
    line, first, season = EMPTY_LINE, 0.0, 0
    for t in range(y.size):
        if not math.isnan(y[t]):
            line = extend_line(
                line, t + 1.0, y[t] / indices[season] if form & PROPORTIONAL else y[t] - indices[season]
            )
            if line.points <= _FIRST_VALUES:
                first = line.mean
        season = season + 1 if season + 1 < period else 0
    sketch[LEVEL], sketch[SLOPE] = intercept_and_slope(line)
    return first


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
