"""The three passes of X-11. The Census Bureau's tables call them B, C and D."""

from typing import NamedTuple

import numpy as np

from duckts.kernels.runtime import Floats, kernel
from duckts.kernels.x11.arithmetic import remove
from duckts.kernels.x11.extremes import damp_extremes, extreme_weights, replace_extremes
from duckts.kernels.x11.seasonal import THREE_BY_3, THREE_BY_5, chosen_filter, seasonal_factors
from duckts.kernels.x11.trend import (
    assumed_noise,
    chosen_window,
    henderson_trend,
    keep_positive,
    yearly_average,
)

AUTOMATIC = -1
_B, _C, _D = range(3)


class Settings(NamedTuple):
    period: int  # 4 or 12
    multiplicative: bool
    seasonal_filter: int  # one of FILTERS, or AUTOMATIC
    trend_window: int  # odd and no longer than the series, or AUTOMATIC
    lower_sigmas: float
    upper_sigmas: float
    forecasts: int  # how many of the last values are forecasts, which have no say in the choice of filters


@kernel
def x11(y: Floats, first_season: int, settings: Settings, trend: Floats, seasonal: Floats) -> None:
    """Tables D12 and D10 of at least three years without a gap."""
    period, multiplicative = settings.period, settings.multiplicative
    lower, upper = settings.lower_sigmas, settings.upper_sigmas
    size, half = y.size, period // 2
    automatic = settings.seasonal_filter == AUTOMATIC
    damped, si, adjusted = np.empty(size), np.empty(size), np.empty(size)
    for t in range(size):
        damped[t] = y[t]
    noise = assumed_noise(period + 1 if settings.trend_window == AUTOMATIC else settings.trend_window, period)

    for stage in range(_D + 1):
        # A rough seasonal around the yearly average, which lacks half a year at each end.
        yearly_average(damped, period, trend)
        remove(damped, trend, multiplicative, si)
        reach = THREE_BY_3 if automatic else settings.seasonal_filter
        inner, inner_season = slice(half, size - half), (first_season + half) % period
        _seasonal(si[inner], inner_season, reach, stage == _B, settings, seasonal[inner])
        for t in range(half):
            seasonal[t] = seasonal[t + period]
            seasonal[size - 1 - t] = seasonal[size - 1 - t - period]

        # A finer one around Henderson's trend.
        remove(damped, seasonal, multiplicative, adjusted)
        noise = _trend(adjusted, stage != _B, noise, settings, trend)
        remove(damped, trend, multiplicative, si)
        if automatic:
            observed = si[: size - settings.forecasts]
            reach = (
                chosen_filter(observed, period, first_season, multiplicative) if stage == _D else THREE_BY_5
            )
        _seasonal(si, first_season, reach, stage == _B, settings, seasonal)

        if stage != _D:
            irregular = si
            remove(y, seasonal, multiplicative, adjusted)
            remove(adjusted, trend, multiplicative, irregular)
            weights = extreme_weights(irregular, period, first_season, multiplicative, lower, upper)
            damp_extremes(y, irregular, weights, multiplicative, damped)

    remove(damped, seasonal, multiplicative, adjusted)
    _trend(adjusted, True, noise, settings, trend)


@kernel
def _seasonal(
    si: Floats, first_season: int, reach: int, has_extremes: bool, settings: Settings, seasonal: Floats
) -> None:
    period, multiplicative = settings.period, settings.multiplicative
    seasonal_factors(si, period, reach, multiplicative, seasonal)
    if has_extremes:
        irregular = seasonal
        remove(si, seasonal, multiplicative, irregular)
        lower, upper = settings.lower_sigmas, settings.upper_sigmas
        replace_extremes(
            si, extreme_weights(irregular, period, first_season, multiplicative, lower, upper), period
        )
        seasonal_factors(si, period, reach, multiplicative, seasonal)


@kernel
def _trend(adjusted: Floats, may_lengthen: bool, noise: float, settings: Settings, trend: Floats) -> float:
    """Returns the noise that the end weights assumed.

    The Census program keeps that from one pass to the next when it returns to the middle window.
    """
    period, window = settings.period, settings.trend_window
    if window == AUTOMATIC:
        observed = adjusted.size - settings.forecasts
        window = chosen_window(adjusted, observed, period, settings.multiplicative, may_lengthen)
        if period == 12 and window != 13:
            noise = assumed_noise(window, period)
    henderson_trend(adjusted, window, noise, trend)
    if settings.multiplicative:
        keep_positive(trend)
    return noise
