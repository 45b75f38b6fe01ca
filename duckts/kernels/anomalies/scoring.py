"""Expected values, bands and scores: in hindsight over the baseline, and one step ahead after it."""

import math

import numpy as np

from duckts.kernels.anomalies.fit import Fit, transformed
from duckts.kernels.anomalies.robust import clear_skewness, outlying_score, robust_fit
from duckts.kernels.anomalies.trend import advance
from duckts.kernels.gaps import count_observed
from duckts.kernels.runtime import Floats, Ints, inlined, kernel, lean_kernel

FEWEST_VALUES = 8
_SIGMA_MEMORY = 300  # values
_NEW_NORMAL = 3  # outliers in a row on one side, after which the level is taken to have moved


@kernel
def score_anomalies(
    y: Floats,
    baseline: int,
    periods: Ints,
    critical: Floats,
    expected: Floats,
    lower: Floats,
    upper: Floats,
    scores: Floats,
) -> int:
    """`critical` is the band's half width in sigmas, by degrees of freedom; its last entry serves for more.

    Returns the number of values in the baseline. With fewer than `FEWEST_VALUES`, nothing is written.
    """
    observed = count_observed(y[:baseline])
    if observed < FEWEST_VALUES:
        return observed
    hindsight, sigmas, known = np.empty(y.size), np.empty(y.size), baseline
    while True:
        fit, freedom = robust_fit(y[:known], periods, hindsight, sigmas)
        skewness = clear_skewness(hindsight[:known], freedom)
        if known == baseline:
            widths = _widths(critical, freedom, skewness)
            for t in range(known):
                sigma = sigmas[t] * fit.spreads[t]
                expected[t], lower[t], upper[t] = _band(fit.expected[t], sigma, widths, fit.unit, fit.logged)
                scores[t] = hindsight[t]
        # Fitting afresh whenever the history has grown by half keeps the whole cost linear.
        until = min(known + known // 2, y.size)
        _watch(y[:until], known, fit, periods, freedom, critical, skewness, expected, lower, upper, scores)
        if until == y.size:
            return observed
        known = until


@inlined
def _widths(critical: Floats, freedom: int, skewness: float) -> tuple[float, float]:
    """Below and above. Counts and sparse sales have one long tail; Cornish and Fisher say how long."""
    width = critical[min(freedom, critical.size - 1)]
    tail = skewness * max(width * width - 1.0, 0.0) / 6.0
    return width - min(tail, 0.0), width + max(tail, 0.0)


@inlined
def _band(
    centre: float, sigma: float, widths: tuple[float, float], unit: float, logged: bool
) -> tuple[float, float, float]:
    low, high = centre - widths[0] * sigma, centre + widths[1] * sigma
    if logged:
        return math.exp(centre) * unit, math.exp(low) * unit, math.exp(high) * unit
    return centre * unit, low * unit, high * unit


@lean_kernel
def _watch(
    y: Floats,
    known: int,
    fit: Fit,
    periods: Ints,
    freedom: int,
    critical: Floats,
    skewness: float,
    expected: Floats,
    lower: Floats,
    upper: Floats,
    scores: Floats,
) -> None:
    """Score each step from `known` on, then learn from it unless it is an outlier."""
    state, seasonals, streak = fit.state, fit.seasonals, 0
    count, limit = seasonals.shape[1], outlying_score(freedom)
    variance = fit.forward_sigma**2
    for t in range(known, y.size):
        seasonal = 0.0
        for column in range(count):
            seasonal += seasonals[_in_last_cycle(t, known, periods[column]), column]
        sigma = max(math.sqrt(variance), fit.least_sigma) * math.sqrt(state[2] + 1.0)
        adjusted = transformed(y[t], fit.unit, fit.logged) - seasonal
        error, widths = adjusted - state[0], _widths(critical, freedom, skewness)
        expected[t], lower[t], upper[t] = _band(state[0] + seasonal, sigma, widths, fit.unit, fit.logged)
        scores[t] = error / sigma
        if abs(scores[t]) > limit:
            streak = (streak if streak * error > 0 else 0) + (1 if error > 0 else -1)
            if abs(streak) == _NEW_NORMAL:
                state, streak = (adjusted, state[1], state[2] + 1.0, state[3], state[4]), 0
            adjusted = math.nan
        elif not math.isnan(error):
            freedom += 1
            variance += (error**2 / (state[2] + 1.0) - variance) / min(freedom, _SIGMA_MEMORY)
            streak, lesson = 0, fit.leverage * error / (state[2] + 1.0)  # of what the trend leaves
            for column in range(count):
                seasonals[_in_last_cycle(t, known, periods[column]), column] += lesson / count
        state = advance(state, adjusted, fit.level_noise, fit.slope_noise)


@inlined
def _in_last_cycle(t: int, known: int, period: int) -> int:
    return known - period + (t - known) % period
