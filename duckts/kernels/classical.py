"""Classical decomposition: a centred moving mean, and one fixed index for each season."""

import math

import numpy as np

from duckts.kernels.gaps import bridge_gaps, count_observed
from duckts.kernels.moving_mean import centred_mean
from duckts.kernels.runtime import Floats, kernel, lean_kernel

_ROUNDS_WITH_GAPS = 8


@kernel
def classical_indices(y: Floats, multiplicative: bool, trend: Floats, indices: Floats) -> int:
    """Fill `trend`, which is NaN for half a season at each end, and an index for each season.

    The period is `indices.size`, and position t has `indices[t % period]`. For the trend's sake a gap
    is bridged in the adjusted series; only observed values enter the indices. Returns how many
    seasons have no value to go by. Their index is neutral.
    """
    period = indices.size
    centred_mean(y, period, trend)
    if count_observed(y) == y.size:
        return _average_seasons(y, trend, multiplicative, indices)
    filled, unseen = np.empty(y.size), 0
    for season in range(period):
        indices[season] = 1.0 if multiplicative else 0.0
    for _ in range(_ROUNDS_WITH_GAPS):
        for t in range(y.size):
            filled[t] = y[t] / indices[t % period] if multiplicative else y[t] - indices[t % period]
        bridge_gaps(filled)
        for t in range(y.size):
            filled[t] = filled[t] * indices[t % period] if multiplicative else filled[t] + indices[t % period]
        centred_mean(filled, period, trend)
        unseen = _average_seasons(y, trend, multiplicative, indices)
    return unseen


@kernel
def classical(y: Floats, period: int, multiplicative: bool, trend: Floats, seasonal: Floats) -> int:
    """As `classical_indices`, with an index at every step. A series shorter than the period gets none."""
    if y.size < period:
        return period
    unseen = classical_indices(y, multiplicative, trend, seasonal[:period])
    for t in range(period, y.size):
        seasonal[t] = seasonal[t - period]
    return unseen


@lean_kernel
def _average_seasons(y: Floats, trend: Floats, multiplicative: bool, indices: Floats) -> int:
    period, overall, seen = indices.size, 0.0, 0
    for season in range(period):
        total, count = 0.0, 0
        for t in range(season, y.size, period):
            detrended = y[t] / trend[t] if multiplicative else y[t] - trend[t]
            if not math.isnan(detrended):
                total += detrended
                count += 1
        indices[season] = total / count if count else math.nan
        if count:
            overall += indices[season]
            seen += 1
    for season in range(period):
        if math.isnan(indices[season]):
            indices[season] = 1.0 if multiplicative else 0.0
        elif multiplicative:
            indices[season] /= overall / seen
        else:
            indices[season] -= overall / seen
    return period - seen
