"""The mean and standard deviation of forecasts from a final state."""

import math

import numpy as np

from duckts.kernels.ets.forms import (
    ALPHA,
    BETA,
    COMPOUND,
    GAMMA,
    LEVEL,
    PHI,
    PROPORTIONAL,
    RELATIVE,
    SEASON,
    SEASONAL,
    SLOPE,
)
from duckts.kernels.runtime import Floats, inlined, kernel, lean_kernel

# Of two quantities: the first's square, their product, and the second's square.
Moments = tuple[float, float, float]


@kernel
def forecast(form: int, final: Floats, sigma: float, mean: Floats, deviation: Floats) -> None:
    # Variances are worked out in this unit, so that they neither overflow nor underflow.
    unit = (abs(final[LEVEL]) if form & RELATIVE else sigma) or 1.0
    if form & RELATIVE and form & PROPORTIONAL and not form & COMPOUND:
        _multiply_moments(final, sigma * sigma, unit, mean, deviation)
    else:
        noise = sigma if form & RELATIVE else sigma / unit
        _propagate(form, final, noise * noise, unit, np.zeros((final.size - SEASON, 3)), mean, deviation)


@lean_kernel
def _propagate(
    form: int, final: Floats, noise: float, unit: float, seasons: Floats, mean: Floats, deviation: Floats
) -> None:
    """Carry the states' covariance forward: exact unless the trend or season multiplies, else to first order.

    A row of `seasons` is that season's variance, and its covariance with the level and the slope.
    For a compound trend those two are taken in logarithms.
    """
    alpha, beta, gamma, phi = final[ALPHA], final[BETA], final[GAMMA], final[PHI]
    level, slope, period = final[LEVEL], final[SLOPE], len(seasons)
    reach, damping = 0.0, 1.0  # what a cycle adds to the level for a unit of slope, and leaves of that
    for _ in range(period):
        damping *= phi
        reach += damping
    level_var = cross = slope_var = 0.0
    for h in range(mean.size):
        slope = slope**phi if form & COMPOUND else phi * slope
        level = level * slope if form & COMPOUND else level + slope
        level_var += 2.0 * phi * cross + phi * phi * slope_var
        cross, slope_var = phi * cross + phi * phi * slope_var, phi * phi * slope_var
        index, season = final[SEASON + h % period], seasons[h % period]
        season[1], season[2] = season[1] + reach * season[2], damping * season[2]
        mean[h] = level * index if form & PROPORTIONAL else level + index

        by_level = (index if form & PROPORTIONAL else 1.0) * (level / unit if form & COMPOUND else 1.0)
        by_season = level / unit if form & PROPORTIONAL else 1.0
        inherited = (
            by_level * (by_level * level_var + 2.0 * by_season * season[1])
            + by_season * by_season * season[0]
        )
        expected = mean[h] / unit
        shock = noise * (inherited + expected * expected) if form & RELATIVE else noise
        deviation[h] = unit * math.sqrt(inherited + shock)

        to_level, to_slope, to_season = alpha / by_level, beta / by_level, gamma / by_season
        level_var += shock * to_level * to_level
        cross += shock * to_level * to_slope
        slope_var += shock * to_slope * to_slope
        if form == SEASONAL:
            # As in R, an error of ETS(A,N,A) comes round a step early: each cycle's last step is wider.
            season = seasons[(h + period - 1) % period]
        season[0] += shock * to_season * to_season
        season[1] += shock * to_season * to_level
        season[2] += shock * to_season * to_slope


@lean_kernel
def _multiply_moments(final: Floats, noise: float, unit: float, mean: Floats, deviation: Floats) -> None:
    """The exact moments when errors and season multiply (class 3 of Hyndman and others, 2008).

    One season at a time, follow the level and the slope times that season's index. As in R, damping
    starts with the second step.
    """
    period, horizon = final.size - SEASON, mean.size
    untouched = (final[LEVEL] / unit, final[SLOPE] / unit), (0.0, 0.0, 0.0)
    for season in range(min(period, horizon)):
        means, covariance = untouched
        scale = unit * final[SEASON + season]
        for h in range(season, season + (horizon - 1 - season) // period * period + 1):
            due = (h - season) % period == 0
            if due:
                base = means[0] + means[1]
                inherited = covariance[0] + 2.0 * covariance[1] + covariance[2]
                mean[h] = scale * base
                deviation[h] = abs(scale) * math.sqrt(inherited + noise * (inherited + base * base))
            means, covariance = _advance(final, final[GAMMA] if due else 0.0, noise, means, covariance)
        untouched = _advance(final, 0.0, noise, untouched[0], untouched[1])


@lean_kernel
def _advance(
    final: Floats, gamma: float, noise: float, means: tuple[float, float], covariance: Moments
) -> tuple[tuple[float, float], Moments]:
    """The pair becomes (base (1 + alpha e), phi slope + beta base e) (1 + gamma e), base being its sum."""
    alpha, beta, phi = final[ALPHA], final[BETA], final[PHI]
    base, slope = means[0] + means[1], means[1]
    central = (
        covariance[0] + 2.0 * covariance[1] + covariance[2],
        covariance[1] + covariance[2],
        covariance[2],
    )
    raw = (central[0] + base * base, central[1] + base * slope, central[2] + slope * slope)
    kept, passed = 1.0 + noise * gamma * alpha, noise * gamma * beta
    steady = _mapped(central, kept, passed, phi)
    linear = _mapped(raw, alpha + gamma, beta, gamma * phi)  # the terms in e
    square = _mapped(raw, gamma * alpha, gamma * beta, 0.0)  # and in e²
    return (kept * base, passed * base + phi * slope), (
        steady[0] + noise * (linear[0] + 2.0 * noise * square[0]),
        steady[1] + noise * (linear[1] + 2.0 * noise * square[1]),
        steady[2] + noise * (linear[2] + 2.0 * noise * square[2]),
    )


@inlined
def _mapped(moments: Moments, a: float, b: float, c: float) -> Moments:
    """From the moments of (x, y), those of (a x, b x + c y)."""
    xx, xy, yy = moments
    return a * a * xx, a * (b * xx + c * xy), b * b * xx + 2.0 * b * c * xy + c * c * yy
