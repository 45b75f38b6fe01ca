"""How many differences a series needs, by the rules of feasts and fable. Gaps keep their places."""

import numpy as np

from duckts.kernels.differences import lagged_differences
from duckts.kernels.kpss import LEVEL_CRITICAL, USUAL_LAGS, kpss
from duckts.kernels.magnitude import magnitude
from duckts.kernels.runtime import Floats, kernel
from duckts.kernels.strength import seasonal_strength

STRONG_SEASON = 0.64
KPSS_AT_5_PERCENT = LEVEL_CRITICAL[1]


@kernel
def nsdiffs(y: Floats, period: int, most: int) -> int:
    """Seasonal differences until the season is no longer strong. fable allows 1, feasts 2."""
    for taken in range(most):
        if not seasonal_strength(y, period) >= STRONG_SEASON:
            return taken
        y = differenced(y, period)
    return most


@kernel
def ndiffs(y: Floats, period: int, seasonal_differences: int, most: int) -> int:
    """First differences, after the given seasonal ones, until KPSS accepts a steady level at 5%."""
    unit = magnitude(y)
    for _ in range(seasonal_differences):
        y = differenced(y, period)
    for taken in range(most):
        if not kpss(y, False, USUAL_LAGS, unit) > KPSS_AT_5_PERCENT:
            return taken
        y = differenced(y, 1)
    return most


@kernel
def differenced(y: Floats, lag: int) -> Floats:
    changes = np.empty(y.size)
    lagged_differences(y, lag, 1, changes)
    return changes[lag:]
