"""Spikes: one or two values far from those on both sides. A lasting shift is not one."""

import math

import numpy as np

from duckts.kernels.magnitude import magnitude
from duckts.kernels.runtime import Floats, Ints, kernel, lean_kernel
from duckts.kernels.selection import median_in_place, select_in_place

_FAR = 3.5  # in 80th percentiles of the changes; for white noise that is six standard deviations
_NEARBY = 12  # changes on each side that show the local scale
_ECHO = 0.1  # an excess of this share, a season away, is the same one again
_FEWEST = 8


@kernel
def remove_spikes(y: Floats, seasonal: Floats, lags: Ints, cleaned: Floats) -> None:
    """Replace each spike by the median of five adjusted values. One that recurs at any lag is a season.

    The last value stays: nothing shows yet whether it is a spike or a shift.
    """
    times, adjusted, scratch, n = np.empty(y.size, np.int64), np.empty(y.size), np.empty(y.size), 0
    for t in range(y.size):
        cleaned[t] = y[t]
        if not math.isnan(y[t]):
            times[n], adjusted[n] = t, y[t] - seasonal[t]
            n += 1
    if n < _FEWEST:
        return
    overall, excesses = max(_usual_change(adjusted[:n], scratch), 1e-9 * magnitude(y)), np.zeros(y.size)
    for i in range(1, n - 1):
        half = min(2, i, n - 1 - i)
        for j in range(2 * half + 1):
            scratch[j] = adjusted[i - half + j]
        excesses[times[i]] = adjusted[i] - median_in_place(scratch[: 2 * half + 1])
    for i in range(1, n - 1):
        excess = excesses[times[i]]
        # A strong season is allowed to vary by half its size.
        size = abs(excess) - abs(seasonal[times[i]]) / 2
        if size > _FAR * overall and not _recurs(excesses, times[i], lags):
            first = max(0, min(i - _NEARBY, n - 1 - 2 * _NEARBY))
            if size > _FAR * _usual_change(adjusted[first : min(n, first + 2 * _NEARBY + 1)], scratch):
                cleaned[times[i]] -= excess


@lean_kernel
def _recurs(excesses: Floats, t: int, lags: Ints) -> bool:
    """The first and last values have no excess, so a lag that lands only on those can rule nothing out."""
    compared = False
    for lag in lags:
        if 0 < t + lag < excesses.size - 1:
            compared = True
            if excesses[t + lag] / excesses[t] > _ECHO:
                return True
    return lags.size > 0 and not compared


@lean_kernel
def _usual_change(y: Floats, scratch: Floats) -> float:
    for t in range(y.size - 1):
        scratch[t] = abs(y[t + 1] - y[t])
    return select_in_place(scratch[: y.size - 1], (y.size - 2) * 4 // 5)
