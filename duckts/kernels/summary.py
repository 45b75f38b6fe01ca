"""The figures that describe a whole series."""

import math

import numpy as np

from duckts.kernels.differencing import STRONG_SEASON, differenced, ndiffs, nsdiffs
from duckts.kernels.runtime import Floats, kernel
from duckts.kernels.selection import median_in_place
from duckts.kernels.stl import stl
from duckts.kernels.strength import strength
from duckts.kernels.super_smoother import super_smooth


@kernel
def observed_median(y: Floats) -> float:
    present, count = np.empty(y.size), 0
    for t in range(y.size):
        present[count] = y[t]
        count += not math.isnan(y[t])
    return median_in_place(present[:count])


@kernel
def describe_structure(y: Floats, period: int, figures: Floats) -> None:
    """Trend strength, seasonal strength (NaN for a period of 1), nsdiffs and ndiffs."""
    trend, seasonal = np.empty(y.size), np.zeros(y.size)
    if period > 1:
        stl(y, period, trend, seasonal)
    else:
        super_smooth(y, trend)
    figures[0] = strength(y, trend, seasonal)
    figures[1] = strength(y, seasonal, trend) if period > 1 else math.nan
    taken = 1 + nsdiffs(differenced(y, period), period, 1) if figures[1] >= STRONG_SEASON else 0
    figures[2], figures[3] = taken, ndiffs(y, period, taken, 2)
