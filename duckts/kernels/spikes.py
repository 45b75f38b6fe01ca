"""Spikes: one or two values far from those on both sides. A lasting shift is not one."""

import math

import numpy as np

from duckts.kernels.magnitude import magnitude
from duckts.kernels.runtime import Floats, kernel, lean_kernel
from duckts.kernels.selection import median_in_place, select_in_place

_FAR = 3.5  # in 80th percentiles of the changes; for white noise that is six standard deviations
_NEARBY = 12  # changes on each side that show the local scale
_FEWEST = 8


@kernel
def remove_spikes(y: Floats, seasonal: Floats, cleaned: Floats) -> float:
    """Replace each spike by the median of five adjusted values, and return their number.

    The last value stays: nothing shows yet whether it is a spike or a shift.
    """
    times, adjusted, scratch, n = np.empty(y.size, np.int64), np.empty(y.size), np.empty(y.size), 0
    for t in range(y.size):
        cleaned[t] = y[t]
        if not math.isnan(y[t]):
            times[n], adjusted[n] = t, y[t] - seasonal[t]
            n += 1
    if n < _FEWEST:
        return 0.0
    overall, spikes = max(_usual_change(adjusted[:n], scratch), 1e-9 * magnitude(y)), 0
    for i in range(1, n - 1):
        half = min(2, i, n - 1 - i)
        for j in range(2 * half + 1):
            scratch[j] = adjusted[i - half + j]
        excess = adjusted[i] - median_in_place(scratch[: 2 * half + 1])
        # A strong season is allowed to vary by half its size.
        size = abs(excess) - abs(seasonal[times[i]]) / 2
        if size > _FAR * overall:
            first = max(0, min(i - _NEARBY, n - 1 - 2 * _NEARBY))
            if size > _FAR * _usual_change(adjusted[first : min(n, first + 2 * _NEARBY + 1)], scratch):
                cleaned[times[i]] -= excess
                spikes += 1
    return spikes


@lean_kernel
def _usual_change(y: Floats, scratch: Floats) -> float:
    for t in range(y.size - 1):
        scratch[t] = abs(y[t + 1] - y[t])
    return select_in_place(scratch[: y.size - 1], (y.size - 2) * 4 // 5)
