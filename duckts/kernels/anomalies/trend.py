"""A local linear trend under noise of variance 1, by the Kalman filter.

The slope wanders in continuous time, so that the model reads the same forward and backward.
"""

import math

import numpy as np

from duckts.kernels.runtime import Floats, inlined, kernel, lean_kernel

# A prediction for the next step: level, slope, the level's variance, their covariance, the slope's variance.
State = tuple[float, float, float, float, float]

_UNKNOWN = 1e6  # the variance of a state before any data
# The candidates for how much level and slope wander: from a straight line to a random walk and beyond.
_LEVEL_NOISES = np.array([0.0, 0.01, 0.1, 0.5, 3.0, 100.0] * 5 + [0.001, 0.0])
_SLOPE_NOISES = np.array([*np.repeat([0.0, 1e-6, 1e-4, 3e-3, 0.1], 6), 0.0, 30.0])


@inlined
def advance(state: State, value: float, level_noise: float, slope_noise: float) -> State:
    """Take in this step's value, unless it is missing, and predict the next step."""
    level, slope, p11, p12, p22 = state
    if not math.isnan(value):
        share = 1.0 / (p11 + 1.0)
        error = (value - level) * share
        level, slope = level + p11 * error, slope + p12 * error
        p11, p12, p22 = p11 * share, p12 * share, max(p22 - p12 * p12 * share, 0.0)
    return (
        level + slope,
        slope,
        p11 + 2.0 * p12 + p22 + level_noise + slope_noise / 3.0,
        p12 + p22 + slope_noise / 2.0,
        p22 + slope_noise,
    )


@lean_kernel
def _line_ends(y: Floats) -> tuple[float, float, float]:
    """The line through the first and last values: its height at both ends of `y`, and its slope."""
    first, last = 0, y.size - 1
    while first < last and math.isnan(y[first]):
        first += 1
    while last > first and math.isnan(y[last]):
        last -= 1
    slope = (y[last] - y[first]) / max(last - first, 1)
    return y[first] - slope * first, y[last] + slope * (y.size - 1 - last), slope


@lean_kernel
def first_state(y: Floats) -> State:
    start, _, slope = _line_ends(y)
    return start, slope, _UNKNOWN, 0.0, _UNKNOWN


@kernel
def likeliest_noises(y: Floats) -> tuple[float, float, float, float]:
    """The level's and the slope's noise, the sigma that stands for 1, and the sum of log variances."""
    size = _LEVEL_NOISES.size
    work = np.empty(8 * size)  # row by row: the five of a state, squares, a product of variances, its log
    start = first_state(y)
    for k in range(size):
        _write(work, k, size, start)
        work[5 * size + k], work[6 * size + k], work[7 * size + k] = 0.0, 1.0, 0.0
    scored = _filter_candidates(y, work)
    best, least = 0, math.inf
    for k in range(size):
        work[7 * size + k] += math.log(work[6 * size + k])
        deviance = scored * math.log(work[5 * size + k]) + work[7 * size + k]
        if deviance < least:
            best, least = k, deviance
    sigma = math.sqrt(work[5 * size + best] / scored)
    return _LEVEL_NOISES[best], _SLOPE_NOISES[best], sigma, work[7 * size + best]


@lean_kernel
def _filter_candidates(y: Floats, work: Floats) -> int:
    """Returns how many values were scored: the first two only place the line."""
    size, seen = _LEVEL_NOISES.size, 0
    for t in range(y.size):
        value = y[t]
        seen += not math.isnan(value)
        if seen > 2 and not math.isnan(value):
            for k in range(size):
                work[5 * size + k] += (value - work[k]) ** 2 / (work[2 * size + k] + 1.0)
                work[6 * size + k] *= work[2 * size + k] + 1.0
        for k in range(size):
            _write(work, k, size, advance(_read(work, k, size), value, _LEVEL_NOISES[k], _SLOPE_NOISES[k]))
        if t % 8 == 0:
            for k in range(size):
                if work[6 * size + k] > 1e100:
                    work[7 * size + k] += math.log(work[6 * size + k])
                    work[6 * size + k] = 1.0
    return seen - 2


@kernel
def leave_each_out(
    y: Floats, level_noise: float, slope_noise: float, means: Floats, variances: Floats
) -> State:
    """Each value's mean and variance given all the others. Returns the prediction for the step after."""
    n = y.size
    start, end, slope = _line_ends(y)
    from_later, state = np.empty(5 * n), (end, -slope, _UNKNOWN, 0.0, _UNKNOWN)
    for t in range(n - 1, -1, -1):
        _write(from_later, 5 * t, 1, state)
        state = advance(state, y[t], level_noise, slope_noise)
    state = (start, slope, _UNKNOWN, 0.0, _UNKNOWN)
    for t in range(n):
        level, slope, p11, p12, p22 = state
        later_level, fall, q11, q12, q22 = _read(from_later, 5 * t, 1)
        s11, s12, s22 = p11 + q11, p12 - q12, p22 + q22
        share = 1.0 / (s11 * s22 - s12 * s12)
        of_level, of_slope = (p11 * s22 - p12 * s12) * share, (p12 * s11 - p11 * s12) * share
        means[t] = level + of_level * (later_level - level) - of_slope * (fall + slope)
        variances[t] = 1.0 + max(of_level * q11 - of_slope * q12, 0.0)
        state = advance(state, y[t], level_noise, slope_noise)
    return state


@inlined
def _read(work: Floats, at: int, stride: int) -> State:
    return work[at], work[at + stride], work[at + 2 * stride], work[at + 3 * stride], work[at + 4 * stride]


@inlined
def _write(work: Floats, at: int, stride: int, state: State) -> None:
    for place in range(5):
        work[at + place * stride] = state[place]
