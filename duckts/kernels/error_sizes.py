"""The typical size of errors, at any scale. Gaps are skipped, and nothing to measure gives NaN."""

import math

from duckts.kernels.magnitude import magnitude
from duckts.kernels.runtime import Floats, lean_kernel


@lean_kernel
def root_mean_square(errors: Floats) -> float:
    shrink, squares, count = 1 / magnitude(errors), 0.0, 0
    for error in errors:
        if not math.isnan(error):
            squares += (error * shrink) ** 2
            count += 1
    return math.sqrt(squares / count) / shrink


@lean_kernel
def naive_error_sizes(values: Floats, start: int, length: int, lag: int, sizes: Floats) -> None:
    """Write the mean absolute change over `lag` steps in a window, and the root mean square change."""
    y = values[start : start + length]
    shrink, absolutes, squares, count = 1 / magnitude(y), 0.0, 0.0, 0
    for t in range(lag, y.size):
        change = (y[t] - y[t - lag]) * shrink
        if not math.isnan(change):
            absolutes += abs(change)
            squares += change * change
            count += 1
    sizes[0], sizes[1] = absolutes / count / shrink, math.sqrt(squares / count) / shrink
