"""The test of stationarity of Kwiatkowski, Phillips, Schmidt and Shin (1992)."""

import math

import numpy as np

from duckts.kernels.gaps import count_observed
from duckts.kernels.magnitude import ROUNDING, magnitude
from duckts.kernels.runtime import Floats, kernel, reassociating_kernel
from duckts.kernels.vectors import observed_mean

# The paper's table 1.
P_VALUES = (0.1, 0.05, 0.025, 0.01)
LEVEL_CRITICAL = (0.347, 0.463, 0.574, 0.739)
TREND_CRITICAL = (0.119, 0.146, 0.176, 0.216)

USUAL_LAGS = -1  # as `lags`: 4 (n / 100)^¼, rounded down


@kernel
def kpss(y: Floats, trend: bool, lags: int, unit: float) -> float:
    """The statistic, or NaN where `y` keeps to its level or line but for rounding at the size of `unit`.

    A gap keeps its place in time and adds nothing to any sum.
    """
    n, count, mean, shrink = y.size, count_observed(y), observed_mean(y), 1.0 / unit
    centre = slope = spread = 0.0
    if trend:
        for t in range(n):
            centre += 0 if math.isnan(y[t]) else t
        centre /= count
        for t in range(n):
            if not math.isnan(y[t]):
                slope += (t - centre) * (y[t] - mean) * shrink
                spread += (t - centre) ** 2
        slope /= spread

    window = 1 + (usual_lags(count) if lags == USUAL_LAGS else lags)
    padded = np.zeros(n + 2 * window)  # the partial sums, which start from 0 and come back to it
    partial = padded[window:]
    running = squares = partial_squares = 0.0
    for t in range(n):
        if not math.isnan(y[t]):
            residual = (y[t] - mean) * shrink - slope * (t - centre)
            running += residual
            squares += residual * residual
            partial_squares += running * running
        partial[t] = running
    if not squares > count * ROUNDING**2 * (n if trend else 1):
        return math.nan
    # Bartlett's weighted autocovariances add up to the mean square of the sums over a moving window.
    return partial_squares * window / (count * _squared_distance(partial, padded))


@reassociating_kernel
def _squared_distance(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(a.size):
        total += (a[i] - b[i]) ** 2
    return total


@kernel
def usual_lags(count: int) -> int:
    return int(4.0 * math.sqrt(math.sqrt(count / 100.0)))


@kernel
def kpss_statistic(y: Floats, trend: bool, lags: int) -> float:
    return kpss(y, trend, lags, magnitude(y))
