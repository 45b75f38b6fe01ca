"""The strength of a trend or a season (Wang, Smith and Hyndman, 2006), as feasts measures it."""

import math

import numpy as np

from duckts.kernels.gaps import count_observed
from duckts.kernels.magnitude import ROUNDING, magnitude
from duckts.kernels.runtime import Floats, kernel, lean_kernel
from duckts.kernels.stl import stl


@lean_kernel
def strength(y: Floats, component: Floats, others: Floats) -> float:
    """The share of the variance of `y - others` that the component explains, from 0 to 1."""
    shrink = 1.0 / magnitude(y)
    count, mean_with, mean_without = 0, 0.0, 0.0
    for t in range(y.size):
        if not math.isnan(y[t]):
            count += 1
            mean_with += (y[t] - others[t]) * shrink
            mean_without += (y[t] - others[t] - component[t]) * shrink
    mean_with, mean_without = mean_with / count, mean_without / count
    total = remainder = drift = 0.0
    for t in range(y.size):
        if not math.isnan(y[t]):
            deviation = (y[t] - others[t]) * shrink - mean_with
            drift += deviation
            total += deviation**2
            remainder += ((y[t] - others[t] - component[t]) * shrink - mean_without) ** 2
    total -= drift * drift / count  # the mean's own rounding
    return max(0.0, 1.0 - remainder / total) if total > count * ROUNDING**2 else 0.0


@kernel
def seasonal_strength(y: Floats, period: int) -> float:
    """By the default STL. It is 0 unless there are values for more than two seasons."""
    if period < 2 or count_observed(y) <= 2 * period:
        return 0.0
    trend, seasonal = np.empty(y.size), np.empty(y.size)
    stl(y, period, trend, seasonal)
    return strength(y, seasonal, trend)
