"""STL (Cleveland, Cleveland, McRae and Terpenning, 1990), with the defaults of R's `stl` and `mstl`.

Gaps are left out of every loess, so the trend and the seasonal have values there too.
"""

from __future__ import annotations

import math

import numpy as np

from duckts.kernels.gaps import bridge_gaps, count_observed
from duckts.kernels.loess import (
    POSITION,
    VALUE,
    WEIGHT,
    extend_loess,
    least_sloped_variance,
    loess,
    wide_loess,
)
from duckts.kernels.moving_mean import window_means
from duckts.kernels.runtime import Floats, kernel, lean_kernel

SEASONAL_WINDOW = 11
INNER_PASSES = 2
_EXTRA_PASSES_WITH_GAPS = 2  # uneven subseries let more of the trend into the first seasonal
_WIDE_WINDOW = 256  # from here on, running sums are quicker than a sum for each point


@kernel
def stl(y: Floats, period: int, trend: Floats, seasonal: Floats) -> None:
    """STL as feasts runs it by default. `y` needs a value, and two seasons of steps."""
    weights = np.empty(y.size)
    for t in range(y.size):
        weights[t], trend[t] = 1.0, 0.0
    stl_passes(y, weights, period, SEASONAL_WINDOW, 0, 0, None, INNER_PASSES, trend, seasonal)


@kernel
def stl_passes(
    y: Floats,
    weights: Floats,
    period: int,
    seasonal_window: int,
    seasonal_degree: int,
    trend_window: int,
    no_jumps: bool | None,
    passes: int,
    trend: Floats,
    seasonal: Floats,
) -> None:
    """The inner loop, from the given trend. A `trend_window` of 0 is the usual one for the season.

    `no_jumps` is True or None, because only None keeps Numba from compiling the other branch.
    """
    n = y.size
    if trend_window == 0:
        trend_window = math.ceil(1.5 * period / (1.0 - 1.5 / seasonal_window))
    points, cycles, low = np.empty((4, n)), np.empty(n + 2 * period), np.empty(n + 2 * period)
    gaps = count_observed(y) < n
    for _ in range(passes + _EXTRA_PASSES_WITH_GAPS * gaps):
        for season in range(period):
            # Each subseries is carried one cycle beyond both ends.
            fit = low[: (n - 1 - season) // period + 3]
            count = _gather(y, trend, weights, season, period, 1, points)
            if count:
                _smooth(points, count, seasonal_window, seasonal_degree, no_jumps, fit)
            for cycle in range(fit.size):
                cycles[season + cycle * period] = fit[cycle] if count else math.nan
        if gaps:
            bridge_gaps(cycles)  # a season that was never observed

        window_means(cycles, period, low)
        window_means(low[: n + period + 1], period, low)
        window_means(low[: n + 2], 3, low)
        for t in range(n):
            points[POSITION, t], points[VALUE, t], points[WEIGHT, t] = t, low[t], 1.0
        _smooth(points, n, period, 1, no_jumps, seasonal)
        for t in range(n):
            seasonal[t] = cycles[period + t] - seasonal[t]

        count = _gather(y, seasonal, weights, 0, 1, 0, points)
        if count:  # an overflow in another season can leave nothing
            _smooth(points, count, trend_window, 1, no_jumps, trend)


@lean_kernel
def _gather(
    y: Floats, removed: Floats, weights: Floats, start: int, stride: int, position: int, points: Floats
) -> int:
    """The observed ones of every `stride`-th value less a component, numbered from `position`."""
    count = 0
    for t in range(start, y.size, stride):
        if not math.isnan(y[t]):
            points[POSITION, count] = position
            points[VALUE, count] = y[t] - removed[t]
            points[WEIGHT, count] = weights[t]
            count += 1
        position += 1
    return count


@lean_kernel
def _smooth(points: Floats, count: int, window: int, degree: int, no_jumps: bool | None, fit: Floats) -> None:
    window |= 1
    if no_jumps is None:
        loess(points, count, window, degree, (window + 9) // 10, fit)
    elif min(window, count) < _WIDE_WINDOW:
        loess(points, count, window, degree, 1, fit)
    else:
        wide_loess(points, count, window, degree, least_sloped_variance(points[POSITION], count), fit)
    extend_loess(points, count, window, degree, fit)
