"""The benchmark methods: a constant, and a random walk at some lag."""

import numpy as np

from duckts.kernels.runtime import Floats, lean_kernel


@lean_kernel
def walk(y: Floats, lag: int, drift: float, fitted: Floats, strides: Floats) -> None:
    """Forecast each value from the latest one a whole number of lags before it, which is its `strides`."""
    for t in range(y.size):
        if t < lag:
            fitted[t] = strides[t] = np.nan
        elif np.isnan(y[t - lag]):
            fitted[t], strides[t] = fitted[t - lag] + drift, strides[t - lag] + 1
        else:
            fitted[t], strides[t] = y[t - lag] + drift, 1.0


@lean_kernel
def root_sum_of_squares(x: Floats, centre: float) -> float:
    """Of the values present, about `centre`. Scaled, so that no square overflows."""
    largest = total = 0.0
    for value in x:
        if abs(value - centre) > largest:
            largest = abs(value - centre)
    if largest == 0:
        return 0.0
    for value in x:
        if not np.isnan(value):
            total += ((value - centre) / largest) ** 2
    return largest * np.sqrt(total)


@lean_kernel
def mean_of_present(x: Floats) -> float:
    """Summed about the first value, so that the mean of a constant is exact."""
    first, total, count = np.nan, 0.0, 0
    for value in x:
        if not np.isnan(value):
            if count == 0:
                first = value
            total += value - first
            count += 1
    return first + total / max(count, 1)
