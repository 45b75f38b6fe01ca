"""Differences that keep their place in time."""

import math

from duckts.kernels.runtime import Floats, lean_kernel


@lean_kernel
def lagged_differences(y: Floats, lag: int, times: int, changes: Floats) -> None:
    """y[t] - y[t - lag], taken `times` over. The first `lag * times` are missing."""
    for t in range(min(lag, y.size)):
        changes[t] = math.nan
    later, shifted = y[lag:], changes[lag:]
    for t in range(later.size):
        shifted[t] = later[t] - y[t]
    for _ in range(times - 1):
        for t in range(shifted.size - 1, -1, -1):
            shifted[t] -= changes[t]
