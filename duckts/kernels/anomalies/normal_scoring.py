"""Bands and scores where errors are about normal: in hindsight, and one step ahead."""

import math

import numpy as np

from duckts.kernels.anomalies.fit import Fit, transformed
from duckts.kernels.anomalies.robust import USUAL_MOVE, outlying_score
from duckts.kernels.anomalies.trend import State, advance, first_state
from duckts.kernels.anomalies.verdicts import NEW_NORMAL, Verdicts, record, streak_after
from duckts.kernels.runtime import Floats, Ints, inlined, kernel, lean_kernel

_LONG_MEMORY, _SHORT_MEMORY = 300, 30  # of the variance, in values
_CHANCE = 0.9  # the recent variance counts only where it is clearly the larger
_NEAR_MISS = 1.25  # an outlier within this multiple of the limit may show that sigma is too small
_UNSEEN_WANDER = 50.0  # over its length squared, the level's noise that a baseline is too short to show
_GAINS = (0.15, 0.3, 0.5, 0.75, 1.0)  # the share of an error that a moving season may take up

# Student's critical values by degrees of freedom, the last serving for more; the freedom; the skewness.
Tails = tuple[Floats, int, float]


@lean_kernel
def review(fit: Fit, scores: Floats, sigmas: Floats, tails: Tails, verdicts: Verdicts) -> None:
    widths = _widths(tails, 0)
    for t in range(scores.size):
        band = _band(fit.expected[t], sigmas[t] * fit.spreads[t], widths, fit.unit, fit.logged)
        record(verdicts, t, band, scores[t])


@kernel
def watch(y: Floats, known: int, fit: Fit, periods: Ints, tails: Tails, verdicts: Verdicts) -> None:
    """Score each step from `known` on, then learn from it."""
    count, seasonals = fit.seasonals.shape[1], fit.seasonals
    state, gain, variance = fit.state, fit.leverage, fit.forward_sigma**2
    if fit.moving:
        state, gain, variance = _rehearse(fit, periods)
    outliers = np.zeros(periods[count - 1] if count else 1)  # the errors of those in the last cycle
    recent, least, last_outlier, streak, learned = variance, fit.least_sigma, 0.0, 0, 0
    level_noise = max(fit.level_noise, _UNSEEN_WANDER / known**2)
    for t in range(known, y.size):
        seasonal = _seasonal(seasonals, periods, known, t)
        sigma = max(math.sqrt(max(variance, _CHANCE * recent)), least) * math.sqrt(state[2] + 1.0)
        adjusted = transformed(y[t], fit.unit, fit.logged) - seasonal
        error, limit = adjusted - state[0], sigma * outlying_score(tails[1] + learned)
        band = _band(state[0] + seasonal, sigma, _widths(tails, learned), fit.unit, fit.logged)
        record(verdicts, t, band, error / sigma)
        if abs(error) <= _NEAR_MISS * limit:
            learned, square = learned + 1, min(abs(error), limit) ** 2 / (state[2] + 1.0)
            variance += (square - variance) / min(tails[1] + learned, _LONG_MEMORY)
            recent += (square - recent) / min(tails[1] + learned, _SHORT_MEMORY)
        if abs(error) <= limit:
            streak, outliers[t % outliers.size] = 0, 0.0
            _teach(seasonals, periods, known, t, gain * error / (state[2] + 1.0))  # of what the trend leaves
        elif not math.isnan(error):
            if fit.forward_sigma <= fit.least_sigma:  # an exact series shows its scale only by moving
                least, last_outlier = max(least, min(abs(error), last_outlier) / USUAL_MOVE), abs(error)
            earlier, outliers[t % outliers.size] = outliers[t % outliers.size], error
            streak = streak_after(streak, error)
            if abs(streak) == NEW_NORMAL:
                state, streak = (adjusted, state[1], state[2] + 1.0, state[3], state[4]), 0
                outliers.fill(0.0)
            elif error * earlier > 0:  # the same departure as a cycle ago is the season's new shape
                _teach(seasonals, periods, known, t, error if abs(error) < abs(earlier) else earlier)
            adjusted = math.nan
        state = advance(state, adjusted, level_noise, fit.slope_noise)


@kernel
def _rehearse(fit: Fit, periods: Ints) -> tuple[State, float, float]:
    """Follow the baseline's season by the gain that does best: its last state, itself and its variance.

    STL's own errors are too small for this, having seen both sides. Leaves the last cycle as that
    gain would have it, since STL's lags behind.
    """
    known, count = fit.seasonals.shape
    seasonals, start = np.empty((known, count)), periods[count - 1]
    gain, least = fit.leverage, math.inf
    for trial in range(len(_GAINS) + 1):
        tried = _GAINS[trial] if trial < len(_GAINS) else gain
        for column in range(count):
            for t in range(periods[column]):
                seasonals[_in_last_cycle(t, known, periods[column]), column] = fit.seasonals[t, column]
        state, squares, scored = first_state(fit.values), 0.0, 0
        for t in range(known):
            adjusted = fit.values[t] - _seasonal(seasonals, periods, known, t)
            if not math.isnan(adjusted):
                error = adjusted - state[0]
                _teach(seasonals, periods, known, t, tried * error / (state[2] + 1.0))
                if t >= start:
                    squares, scored = squares + error**2 / (state[2] + 1.0), scored + 1
            state = advance(state, adjusted, fit.level_noise, fit.slope_noise)
        if squares / scored < least:
            gain, least = tried, squares / scored
    for column in range(count):
        for t in range(known - periods[column], known):
            fit.seasonals[t, column] = seasonals[t, column]
    return state, gain, max(least, fit.forward_sigma**2)


@inlined
def _seasonal(seasonals: Floats, periods: Ints, known: int, t: int) -> float:
    total = 0.0
    for column in range(seasonals.shape[1]):
        total += seasonals[_in_last_cycle(t, known, periods[column]), column]
    return total


@inlined
def _teach(seasonals: Floats, periods: Ints, known: int, t: int, lesson: float) -> None:
    for column in range(seasonals.shape[1]):
        seasonals[_in_last_cycle(t, known, periods[column]), column] += lesson / seasonals.shape[1]


@inlined
def _in_last_cycle(t: int, known: int, period: int) -> int:
    return known - period + (t - known) % period


@inlined
def _widths(tails: Tails, learned: int) -> tuple[float, float]:
    """Below and above. Skewed errors have one long tail; Cornish and Fisher say how long."""
    critical, freedom, skewness = tails
    width = critical[min(freedom + learned, critical.size - 1)]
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
