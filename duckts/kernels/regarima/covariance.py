"""The exact covariance of a stationary ARMA series, in time proportional to its length.

Applying the autoregression to all but the first p values leaves a moving average, and so a
band matrix (Ansley, 1979). The moving average is given by its spectrum, which need not be factored.
"""

import numpy as np

from duckts.kernels.regarima.filters import at_lag
from duckts.kernels.regarima.linear import factorise_band, solve_band, solve_square
from duckts.kernels.runtime import Floats, kernel, lean_kernel

# A moving average with a repeated unit root would make the covariance of a long series singular.
_NUGGET = 1e-12


@kernel
def factored_covariance(ar: Floats, ma_spectrum: Floats, size: int) -> Floats:
    p = ar.size - 1
    width = max(p, ma_spectrum.size - 1)
    # The covariance of the moving average with an earlier value of the series, by lag.
    crossed = np.zeros(width + 1)
    for lag in range(width, -1, -1):
        crossed[lag] = at_lag(ma_spectrum, lag)
        for k in range(1, min(p, width - lag) + 1):
            crossed[lag] -= ar[k] * crossed[lag + k]
    own = _first_autocovariances(ar, crossed) if p else crossed
    band = np.zeros((size, width + 1))
    for i in range(size):
        for lag in range(min(i, width) + 1):
            source = own if i < p else crossed if i - lag < p else ma_spectrum
            band[i, width - lag] = at_lag(source, lag)
        band[i, width] *= 1 + _NUGGET
    factorise_band(band)
    return band


@kernel
def _first_autocovariances(ar: Floats, crossed: Floats) -> Floats:
    equations, autocovariances = np.zeros((ar.size, ar.size)), np.zeros(ar.size)
    for lag in range(ar.size):
        autocovariances[lag] = crossed[lag]
        for k in range(ar.size):
            equations[lag, abs(lag - k)] += ar[k]
    solve_square(equations, autocovariances)
    return autocovariances


@lean_kernel
def divide_by_covariance(x: Floats, ar: Floats, factor: Floats) -> None:
    p = ar.size - 1
    for t in range(x.size - 1, p - 1, -1):
        for lag in range(1, p + 1):
            x[t] += ar[lag] * x[t - lag]
    solve_band(factor, x)
    for t in range(p, x.size):
        for lag in range(1, p + 1):
            x[t - lag] += ar[lag] * x[t]
