"""The variance of a series' changes over each lag."""

import math

import numpy as np

from duckts.kernels.autocorrelation import MOST_DIRECT_LAGS, lagged_sums_by_fft
from duckts.kernels.magnitude import magnitude
from duckts.kernels.runtime import Floats, Ints, Ragged, for_each_series, lean_kernel, reassociating_kernel


def change_variances(values: Ragged, counts: Ints) -> Ragged:
    """var(y[t + lag] - y[t]) from lag 1, with the series' largest magnitude as the unit.

    NaN at a lag with fewer than two pairs.
    """
    levelled, variances = values.blank(), Ragged.empty(counts)
    for_each_series(_direct_variances, values, levelled, variances)
    # The first lags stay direct: on a smooth series the FFT's sums cancel most there.
    for series in np.flatnonzero(counts > MOST_DIRECT_LAGS).tolist():
        later = variances[series][MOST_DIRECT_LAGS:]
        later[:] = _variances_by_fft(levelled[series], MOST_DIRECT_LAGS + 1, len(later))
    return variances


@lean_kernel
def _direct_variances(y: Floats, levelled: Floats, variances: Floats) -> None:
    # Taking out a line changes no variance, and leaves changes whose mean is small.
    unit = magnitude(y)
    first = y[0] / unit
    slope = (y[-1] / unit - first) / max(y.size - 1, 1)
    for t in range(y.size):
        levelled[t] = y[t] / unit - first - slope * t
    for k in range(min(variances.size, MOST_DIRECT_LAGS)):
        variances[k] = _variance_of_changes(levelled[k + 1 :], levelled)


@reassociating_kernel
def _variance_of_changes(later: Floats, earlier: Floats) -> float:
    total = squares = pairs = 0.0
    for t in range(later.size):
        change = later[t] - earlier[t]
        present = not math.isnan(change)
        change = change if present else 0.0
        total += change
        squares += change * change
        pairs += 1.0 if present else 0.0
    return max(squares - total * total / pairs, 0.0) / (pairs - 1) if pairs > 1 else math.nan


def _variances_by_fft(y: Floats, first_lag: int, count: int) -> Floats:
    def sums(later: Floats, earlier: Floats) -> Floats:
        return lagged_sums_by_fft(later, earlier, first_lag, count)

    present, y = 1.0 - np.isnan(y), np.nan_to_num(y - np.nanmean(y))
    pairs = np.rint(sums(present, present))
    pairs[pairs < 2] = np.nan
    total = sums(y, present) - sums(present, y)
    squares = sums(y * y, present) + sums(present, y * y) - 2 * sums(y, y)
    return np.maximum(squares - total * total / pairs, 0) / (pairs - 1)
