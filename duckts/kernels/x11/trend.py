"""Trends: the centred yearly average, and Henderson's filters with Musgrave's end weights."""

import math

import numpy as np

from duckts.kernels.moving_mean import centred_mean
from duckts.kernels.runtime import Floats, kernel, lean_kernel
from duckts.kernels.vectors import dot
from duckts.kernels.x11.arithmetic import change, without

# End weights depend on how large the irregular's movements are taken to be beside the trend's.
_NOISE_OF_5_TERMS = 0.001
_NOISE_OF_9_TERMS = 1.0
_NOISE_OF_13_TERMS = 3.5
_NOISE_OF_LONGER = 4.5


@lean_kernel
def yearly_average(y: Floats, period: int, average: Floats) -> None:
    """The 2 × period average. Its first and last values are repeated over the half years at the ends."""
    half = period // 2
    centred_mean(y, period, average)
    for t in range(half):
        average[t] = average[half]
        average[y.size - 1 - t] = average[y.size - 1 - half]


@lean_kernel
def assumed_noise(window: int, period: int) -> float:
    if period == 4:
        return _NOISE_OF_5_TERMS if window <= 5 else _NOISE_OF_LONGER
    if window <= 9:
        return _NOISE_OF_9_TERMS
    return _NOISE_OF_13_TERMS if window <= 13 else _NOISE_OF_LONGER


@kernel
def chosen_window(y: Floats, observed: int, period: int, multiplicative: bool, may_lengthen: bool) -> int:
    """The Henderson window that suits the I/C ratio: the irregular's movement over the trend's."""
    weights = _henderson_weights(period + 1)
    half = period // 2
    trend_movement = irregular_movement = trend = irregular = 0.0
    for t in range(half, observed - half):
        last_trend, last_irregular = trend, irregular
        trend = dot(weights, y[t - half : t + half + 1])
        irregular = without(y[t], trend, multiplicative)
        if t > half:
            trend_movement += change(last_trend, trend, multiplicative)
            irregular_movement += change(last_irregular, irregular, multiplicative)
    monthly_ratio = irregular_movement / trend_movement * 12 / period if trend_movement else math.inf
    if monthly_ratio < 1:
        return 9 if period == 12 else 5
    if monthly_ratio >= 3.5 and may_lengthen:
        return 23 if period == 12 else 7
    return period + 1


@kernel
def henderson_trend(y: Floats, window: int, noise: float, trend: Floats) -> None:
    # The 7-term filter has no end weights of its own: the 5-term one takes over there.
    at_ends = 5 if window == 7 else window
    weights = _henderson_weights(at_ends)
    _smooth_ends(y, weights, _NOISE_OF_5_TERMS if window == 7 else noise, trend)
    _smooth_middle(y, weights, trend)
    if window == 7:
        _smooth_middle(y, _henderson_weights(window), trend)


@lean_kernel
def keep_positive(trend: Floats) -> None:
    """Henderson's negative weights can take a trend below zero, where ratios to it mean nothing."""
    before, after = math.nan, 0
    for t in range(trend.size):
        if trend[t] <= 0:
            after = max(after, t)
            while after < trend.size and trend[after] <= 0:
                after += 1
            if after == trend.size:
                trend[t] = before
            else:
                trend[t] = (before + trend[after]) / 2 if t else trend[after]
        before = trend[t]


@kernel
def _henderson_weights(window: int) -> Floats:
    weights = np.empty(window)
    m = window // 2 + 2.0
    total = 0.0
    for i in range(window):
        j = i - window // 2
        taper = ((m - 1) * (m - 1) - j * j) * (m * m - j * j) * ((m + 1) * (m + 1) - j * j)
        weights[i] = taper * (3 * m * m - 16 - 11 * j * j)
        total += weights[i]
    for i in range(window):
        weights[i] /= total
    return weights


@lean_kernel
def _smooth_middle(y: Floats, weights: Floats, trend: Floats) -> None:
    half = weights.size // 2
    for t in range(half, y.size - half):
        trend[t] = dot(weights, y[t - half : t + half + 1])


@lean_kernel
def _smooth_ends(y: Floats, weights: Floats, noise: float, trend: Floats) -> None:
    """The weights that fall off the series go to a line through the rest, whose slope is shrunk."""
    half, last = weights.size // 2, y.size - 1
    slope_variance = 4 / (math.pi * noise * noise)
    for t in range(half):
        kept = half + t + 1
        centre = (kept - 1) / 2
        lost = lost_moment = 0.0
        for i in range(kept, weights.size):
            lost += weights[i]
            lost_moment += (i - centre) * weights[i]
        tilt = lost_moment / (1 / slope_variance + kept * (kept * kept - 1) / 12)
        trend[t] = trend[last - t] = 0.0
        for i in range(kept):
            weight = weights[i] + lost / kept + (i - centre) * tilt
            trend[t] += weight * y[kept - 1 - i]
            trend[last - t] += weight * y[last - (kept - 1 - i)]
