"""The random walk behind the naive, seasonal naive and drift methods."""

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
