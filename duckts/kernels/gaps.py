"""The gaps of a series: counting them, and filling them in place."""

import math

from duckts.kernels.runtime import Floats, lean_kernel


@lean_kernel
def count_observed(y: Floats) -> int:
    count = 0
    for t in range(y.size):
        count += not math.isnan(y[t])
    return count


@lean_kernel
def interpolate_gaps(y: Floats) -> None:
    """Join the values on either side of each gap by a line. Gaps at the ends stay."""
    last = -1
    for t in range(y.size):
        if math.isnan(y[t]):
            continue
        if 0 <= last < t - 1:
            slope = y[t] / (t - last) - y[last] / (t - last)
            for gap in range(last + 1, t):
                y[gap] = y[last] + slope * (gap - last)
        last = t


@lean_kernel
def carry_forward(y: Floats) -> None:
    last = 0
    for t in range(y.size):
        last = max(last, t * (y[t] == y[t]))  # no branch for scattered gaps to mispredict
        y[t] = y[last]


@lean_kernel
def bridge_gaps(y: Floats) -> None:
    """Interpolate, and hold the first and last values level out to the ends."""
    interpolate_gaps(y)
    carry_forward(y)
    for t in range(y.size - 2, -1, -1):
        if math.isnan(y[t]):
            y[t] = y[t + 1]
