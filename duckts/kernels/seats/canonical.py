"""The canonical decomposition of a model's spectrum (Hillmer and Tiao, 1982).

The spectrum is a ratio, whose denominator is that of the trend times the seasonal's times the
remainder's. Partial fractions give each component a numerator. White noise could belong to any of
them, so the trend and the seasonal give the remainder all that they can.
"""

import math

import numpy as np

from duckts.kernels.regarima.filters import at_lag, spectrum_of, spectrum_product, spectrum_sum
from duckts.kernels.regarima.linear import solve_square
from duckts.kernels.runtime import Floats, inlined, kernel, lean_kernel

_GRID_PER_DEGREE = 16
_REFINEMENTS = 16
_AT_A_POLE = 1e-12
_WORST_CONDITION = 1e8


@kernel
def canonical_numerators(
    whole: Floats, trend: Floats, seasonal: Floats, remainder: Floats
) -> tuple[Floats, Floats, Floats, float]:
    """From the model's numerator and the three denominators: the three numerators, and the noise lacking.

    A model that would leave its remainder a negative variance has no decomposition. It is given
    the least white noise with which it has one.
    """
    trend_terms, seasonal_terms = trend.size - 1, seasonal.size - 1
    size = max(trend_terms + seasonal_terms + max(remainder.size - 1, 1), whole.size)
    equations, solution = np.zeros((size, size)), np.zeros(size)
    _put_columns(equations, 0, trend_terms, spectrum_product(seasonal, remainder))
    _put_columns(equations, trend_terms, trend_terms + seasonal_terms, spectrum_product(trend, remainder))
    _put_columns(equations, trend_terms + seasonal_terms, size, spectrum_product(trend, seasonal))
    for lag in range(whole.size):
        solution[lag] = whole[lag]
    solve_square(equations, solution)
    of_trend = solution[:trend_terms]
    of_seasonal = solution[trend_terms : trend_terms + seasonal_terms]
    of_remainder = solution[trend_terms + seasonal_terms :]

    trend_noise, seasonal_noise = _minimum(of_trend, trend), _minimum(of_seasonal, seasonal)
    lacking = max(-_minimum(of_remainder, remainder) - trend_noise - seasonal_noise, 0.0)
    return (
        spectrum_sum(of_trend, -trend_noise, trend),
        spectrum_sum(of_seasonal, -seasonal_noise, seasonal),
        spectrum_sum(of_remainder, trend_noise + seasonal_noise + lacking, remainder),
        lacking,
    )


@kernel
def are_separable(own_ar: Floats, rest_ar: Floats) -> bool:
    """Where both nearly vanish at one frequency, rounding would decide which component gets it."""
    both = spectrum_sum(spectrum_of(own_ar), 1.0, spectrum_of(rest_ar))
    return _minimum(both, both[:1]) > 1 / _WORST_CONDITION


@lean_kernel
def _put_columns(equations: Floats, start: int, stop: int, others: Floats) -> None:
    """What each term of one numerator adds to the whole, over the common denominator."""
    for term in range(stop - start):
        for lag in range(len(equations)):
            mirrored = at_lag(others, lag + term) if term else 0.0
            equations[lag, start + term] = at_lag(others, lag - term) + mirrored


@lean_kernel
def _minimum(numerator: Floats, denominator: Floats) -> float:
    """Over the frequencies from 0 to π: each dip on a grid is closed in on by halving."""
    if numerator.size == 0:
        return 0.0
    points = _GRID_PER_DEGREE * max(numerator.size, denominator.size)
    spacing = math.pi / points
    least = math.inf
    before, here = _ratio(numerator, denominator, spacing), _ratio(numerator, denominator, 0.0)
    for point in range(points + 1):
        after = _ratio(numerator, denominator, (point + 1) * spacing)
        if point == points or (here < before and here <= after):
            least = min(least, _dip(numerator, denominator, point * spacing, spacing, here))
        before, here = here, after
    return least


@lean_kernel
def _dip(numerator: Floats, denominator: Floats, frequency: float, reach: float, least: float) -> float:
    for _ in range(_REFINEMENTS):
        reach /= 2
        for trial in (frequency - reach, frequency + reach):
            ratio = _ratio(numerator, denominator, trial)
            if ratio < least:
                frequency, least = trial, ratio
    return least


@lean_kernel
def _ratio(numerator: Floats, denominator: Floats, frequency: float) -> float:
    cosine = math.cos(frequency)
    below = _height(denominator, cosine)
    return _height(numerator, cosine) / below if below > _AT_A_POLE * denominator[0] else math.inf


@inlined
def _height(spectrum: Floats, cosine: float) -> float:
    """By Clenshaw's recurrence."""
    last = before = 0.0
    for lag in range(spectrum.size - 1, 0, -1):
        last, before = 2 * cosine * last + (spectrum[lag] - before), last
    return spectrum[0] + 2 * (cosine * last - before)
