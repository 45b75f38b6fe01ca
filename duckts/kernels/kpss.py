"""The test of stationarity of Kwiatkowski, Phillips, Schmidt and Shin (1992)."""

import math

import numpy as np

from duckts.kernels.magnitude import ROUNDING, magnitude
from duckts.kernels.runtime import Floats, kernel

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
    n, count, first, mean, centre = y.size, 0, math.nan, 0.0, 0.0
    shrink = 1.0 / unit
    for t in range(n):
        if not math.isnan(y[t]):
            first = first if count else y[t] * shrink
            count += 1
            mean += y[t] * shrink - first
            centre += t
    mean, centre = mean / count, centre / count
    slope = spread = 0.0
    if trend:
        for t in range(n):
            if not math.isnan(y[t]):
                slope += (t - centre) * (y[t] * shrink - first - mean)
                spread += (t - centre) ** 2
        slope /= spread

    partial = np.empty(n)
    running = squares = partial_squares = 0.0
    for t in range(n):
        if not math.isnan(y[t]):
            residual = y[t] * shrink - first - mean - slope * (t - centre)
            running += residual
            squares += residual * residual
            partial_squares += running * running
        partial[t] = running
    if not squares > count * ROUNDING**2 * (n if trend else 1):
        return math.nan

    # Bartlett's weighted autocovariances add up to the mean square of the sums over a moving window.
    window = 1 + (usual_lags(count) if lags == USUAL_LAGS else lags)
    long_run = 0.0
    for t in range(n + window - 1):
        long_run += (partial[min(t, n - 1)] - (partial[t - window] if t >= window else 0.0)) ** 2
    return partial_squares * window / (count * long_run)


@kernel
def usual_lags(count: int) -> int:
    return int(4.0 * math.sqrt(math.sqrt(count / 100.0)))


@kernel
def kpss_statistic(y: Floats, trend: bool, lags: int) -> float:
    return kpss(y, trend, lags, magnitude(y))
