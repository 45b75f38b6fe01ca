"""STL with all its options, and with several seasons at once (Bandara, Hyndman and Bergmeir, 2021)."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from duckts.kernels.runtime import Floats, Ints, Ragged, for_each_series, kernel, lean_kernel
from duckts.kernels.selection import median_in_place
from duckts.kernels.stl import INNER_PASSES, SEASONAL_WINDOW, stl_passes

PERIODIC = 0  # as a seasonal window: the same pattern in every cycle
_ROBUST_ROUNDS = 15


def decompose_stl(
    values: Ragged,
    periods: Sequence[int],
    seasonal_windows: Sequence[int] | None = None,
    seasonal_degree: int = 0,
    trend_window: int | None = None,
    robust: bool = False,
    jumps: bool = True,
) -> tuple[Floats, Floats]:
    """The trend, and a column of seasonals for each period, in the layout of `values`.

    The periods ascend from 2 or more. Each series needs a value. One shorter than a period gives NaN.
    """
    windows = seasonal_windows or [SEASONAL_WINDOW + 4 * place for place in range(len(periods))]
    seasons = np.array(list(zip(periods, windows, strict=True)), np.int64)
    trend, seasonals = values.blank(), values.blank(len(periods))
    settings = (seasonal_degree, trend_window or 0, robust, None if jumps else True)
    for_each_series(mstl, values, seasons, *settings, trend, seasonals)
    return trend.flat, seasonals.flat


@kernel
def mstl(
    y: Floats,
    seasons: Ints,
    seasonal_degree: int,
    trend_window: int,
    robust: bool,
    no_jumps: bool | None,
    trend: Floats,
    seasonals: Floats,
) -> None:
    """`seasons` has a row of period and window for each column of `seasonals`."""
    n, count = y.size, len(seasons)
    if n < seasons[count - 1, 0]:
        trend.fill(math.nan)
        seasonals.fill(math.nan)
        return
    rest, seasonal, weights = np.empty(n), np.empty(n), np.empty(n)
    for t in range(n):
        rest[t] = y[t]
    for turn in range(1 if count == 1 else 2 * count):
        column = turn % count
        period, window, degree = seasons[column, 0], seasons[column, 1], seasonal_degree
        periodic = window == PERIODIC
        if periodic:
            window, degree = 10 * n + 1, 0
        for t in range(n):
            weights[t], trend[t] = 1.0, 0.0
            if turn >= count:
                rest[t] += seasonals[t, column]
        passes = 1 if robust else INNER_PASSES
        for again in range(1 + _ROBUST_ROUNDS * robust):
            if again:
                _bisquare_weights(rest, trend, seasonal, weights)
            stl_passes(rest, weights, period, window, degree, trend_window, no_jumps, passes, trend, seasonal)
        if periodic:
            _average_cycles(seasonal, period)
        for t in range(n):
            seasonals[t, column] = seasonal[t]
            rest[t] -= seasonal[t]


@lean_kernel
def _bisquare_weights(y: Floats, trend: Floats, seasonal: Floats, weights: Floats) -> None:
    count = 0
    for t in range(y.size):
        if not math.isnan(y[t]):
            weights[count] = abs(y[t] - (trend[t] + seasonal[t]))
            count += 1
    limit = 6.0 * median_in_place(weights[: max(count, 1)])
    for t in range(y.size):
        distance = abs(y[t] - (trend[t] + seasonal[t]))
        weight = (1.0 - (distance / limit) ** 2) ** 2 if distance <= 0.999 * limit else 0.0
        weights[t] = 1.0 if distance <= 0.001 * limit else weight


@lean_kernel
def _average_cycles(seasonal: Floats, period: int) -> None:
    for season in range(period):
        total, count = 0.0, 0
        for t in range(season, seasonal.size, period):
            total += seasonal[t]
            count += 1
        for t in range(season, seasonal.size, period):
            seasonal[t] = total / count
