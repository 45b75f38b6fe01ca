"""Choosing the form of the fit, and setting aside the values that would bend it."""

import math

import numpy as np

from duckts.kernels.anomalies.fit import Fit, cycles_in_window, fit_values, transformed
from duckts.kernels.gaps import count_observed
from duckts.kernels.mstl import PERIODIC
from duckts.kernels.runtime import Floats, Ints, inlined, kernel, lean_kernel
from duckts.kernels.selection import select_in_place

_MOVING_WINDOWS = (11, 7)  # for a season that changes
_WORTHWHILE = 6.0  # the fall in deviance for which the seasons' form is changed
_ROUNDS = 12
_OUTLYING = 3.5  # sigmas
_MOST_ASIDE = 0.25
USUAL_MOVE = 2.5  # sigmas, in a series that mostly repeats itself
_FEWEST_MOVES = 3  # one spike makes two


@kernel
def robust_fit(y: Floats, periods: Ints, scores: Floats, sigmas: Floats) -> tuple[Fit, int]:
    """Fill each step's score and sigma. Returns the fit, and the degrees of freedom of sigma."""
    kept, observed = np.empty(y.size), count_observed(y)
    for t in range(y.size):
        kept[t] = y[t]
    most = 0
    while most < periods.size and observed >= 2 * periods[most]:
        most += 1
    seasons, window = min(most, 1), PERIODIC
    least = _least_spread(y, periods[:most], scores)
    fit = fit_values(kept, False, periods[:seasons], window, least)
    fit, freedom = _set_aside(y, kept, fit, periods[:seasons], window, least, scores, sigmas)

    # One change of form at a time: the log, each number of seasons, then a season that moves.
    first_deviance, first_seasons = fit.deviance, seasons
    for trial in range(-1, most + 1 + len(_MOVING_WINDOWS)):
        logged, count, moving = fit.logged, seasons, window
        if trial < 0:
            logged, possible = True, least == 0 and _is_positive(kept)
        elif trial <= most:
            count, possible = trial, trial != first_seasons
        else:
            moving = _MOVING_WINDOWS[trial - most - 1]
            possible = seasons > 0 and observed > periods[0] * cycles_in_window(moving)
            if possible and trial > most + 1 and window == PERIODIC:
                possible = observed < periods[0] * _MOVING_WINDOWS[0]  # too short for the first to differ
        if possible:
            other = fit_values(kept, logged, periods[:count], moving, least)
            if other.deviance < fit.deviance - (_WORTHWHILE if trial >= 0 else 0.0):
                fit, seasons, window = other, count, moving
    if fit.deviance < first_deviance:
        fit, freedom = _set_aside(y, kept, fit, periods[:seasons], window, least, scores, sigmas)
    return fit, freedom


@lean_kernel
def clear_skewness(scores: Floats, freedom: int) -> float:
    """That of the ordinary scores, or 0 if chance could explain it."""
    count, limit = 0, outlying_score(freedom) + 0.5
    mean = square = cube = 0.0
    for score in scores:
        if abs(score) <= limit:
            count, mean, square, cube = count + 1, mean + score, square + score**2, cube + score**3
    mean, square, cube = mean / count, square / count, cube / count
    skewness = (cube - 3.0 * mean * square + 2.0 * mean**3) / (square - mean**2) ** 1.5
    # Scores far below 1 are the rounding errors of an exact series.
    return min(max(skewness, -3.0), 3.0) if square > 0.1 and count * skewness**2 > 24.0 else 0.0


@inlined
def outlying_score(freedom: int) -> float:
    """Student's t at about the rarity of `_OUTLYING` normal sigmas."""
    return _OUTLYING * (1.0 + 3.3 / freedom + 14.0 / freedom**2)


@lean_kernel
def _least_spread(y: Floats, periods: Ints, scratch: Floats) -> float:
    """For a series that mostly repeats itself, like a price or a rounded reading: room for its usual moves.

    It is 0 where moves are the rule. Where they are rare, from one step or one cycle to the next, only the
    level gives a scale, and the room shrinks the longer the series has held still.
    """
    least = math.inf
    for column in range(-1, periods.size):
        lag, pairs, moves = 1 if column < 0 else periods[column], 0, 0
        for t in range(lag, y.size):
            scratch[moves] = abs(y[t] - y[t - lag])
            pairs, moves = pairs + (scratch[moves] >= 0), moves + (scratch[moves] > 0)
        if column < 0 and (moves > pairs // 2 or pairs == 0):
            return 0.0
        if moves < max(_FEWEST_MOVES if column < 0 else 1, pairs // 25):
            return _level_over_length(y, scratch)
        least = min(least, select_in_place(scratch[:moves], (moves - 1) * 3 // 4) / USUAL_MOVE)
    return least


@lean_kernel
def _level_over_length(y: Floats, scratch: Floats) -> float:
    count = 0
    for value in y:
        scratch[count] = abs(value)
        count += not math.isnan(value)
    return select_in_place(scratch[:count], count // 2) / count


@lean_kernel
def _is_positive(y: Floats) -> bool:
    positive = True
    for t in range(y.size):
        positive &= not y[t] <= 0
    return positive


@kernel
def _set_aside(
    y: Floats,
    kept: Floats,
    fit: Fit,
    periods: Ints,
    window: int,
    least: float,
    scores: Floats,
    sigmas: Floats,
) -> tuple[Fit, int]:
    """Blank outliers in `kept` and fit again, until none is left. One that proves ordinary comes back."""
    observed, rounds = count_observed(y), 0
    while True:
        freedom = _score(y, kept, fit, scores, sigmas)
        limit = outlying_score(freedom)
        # The largest of many normal errors is no reason for another round.
        by_chance = max(limit, math.sqrt(2.0 * math.log(observed)) + 0.3)
        worst, pardoned, beyond = 0.0, 0, 0
        for t in range(y.size):
            beyond += abs(scores[t]) > limit
            if math.isnan(kept[t]):
                pardoned += abs(scores[t]) <= limit
            else:
                worst = max(worst, abs(scores[t]))
        settled = worst <= by_chance and pardoned <= observed // 1000
        if settled or rounds == _ROUNDS or beyond > _MOST_ASIDE * observed:
            return fit, freedom
        for t in range(y.size):
            # A spike echoes, at half its size or less, in its neighbours and a season away.
            size = abs(scores[t])
            chief = size >= 0.6 * worst and not (
                t > 0 and abs(scores[t - 1]) > size and kept[t - 1] == y[t - 1]
            )
            chief &= not (t + 1 < y.size and abs(scores[t + 1]) > size and kept[t + 1] == y[t + 1])
            kept[t] = math.nan if size > limit and (chief or math.isnan(kept[t])) else y[t]
        fit = fit_values(kept, fit.logged, periods, window, least)
        rounds += 1


@lean_kernel
def _score(y: Floats, kept: Floats, fit: Fit, scores: Floats, sigmas: Floats) -> int:
    """A value's sigma comes from the other ordinary values. Returns its degrees of freedom."""
    count = 0
    for t in range(y.size):
        scores[t] = (transformed(y[t], fit.unit, fit.logged) - fit.expected[t]) / fit.spreads[t]
        if not math.isnan(kept[t]):
            sigmas[count] = abs(scores[t])
            count += 1
    # A high quantile, not the median: in a quiet series most errors are nearly nothing.
    sigma = select_in_place(sigmas[:count], max(min(int(0.9 * count), count - 2), 0)) / 1.645
    for _ in range(3):
        limit = max(sigma, fit.least_sigma) * (outlying_score(count) + 0.5)
        squares, ordinary = 0.0, 0
        for t in range(y.size):
            if abs(scores[t]) <= limit and not math.isnan(kept[t]):
                squares += scores[t] ** 2
                ordinary += 1
        sigma = max(sigma, math.sqrt(squares / ordinary))
    for t in range(y.size):
        own = abs(scores[t]) <= limit and not math.isnan(kept[t])
        others = max(squares - scores[t] ** 2, 0.0) / (ordinary - 1) if own else squares / ordinary
        sigmas[t] = max(math.sqrt(others), fit.least_sigma)
        scores[t] /= sigmas[t]
    return max(int((ordinary - 3) * (1.0 - fit.leverage)), 1)
