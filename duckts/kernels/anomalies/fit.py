"""One fit to the values that are not set aside: STL's seasons, then a Kalman trend."""

import math
from typing import NamedTuple

import numpy as np

from duckts.kernels.anomalies.trend import State, leave_each_out, likeliest_noises
from duckts.kernels.gaps import count_observed
from duckts.kernels.magnitude import magnitude
from duckts.kernels.mstl import PERIODIC, mstl
from duckts.kernels.runtime import Floats, Ints, inlined, kernel, lean_kernel

_ROUNDING = 1e-12  # of values scaled to 1
_UNIT_OF_ZEROS = 1e-140  # so that any other value stands out
_WIDEST_END = 2.0  # so that a spike there does not hide itself
_STL_PRECISION = 1e-4  # of the season's size: what a few passes leave of an exact pattern


class Fit(NamedTuple):
    """On the scale of `transformed`."""

    unit: float
    logged: bool
    moving: bool  # whether there is a season, and it changes
    values: Floats  # those that were kept
    expected: Floats  # each step's value, had it been left out
    spreads: Floats  # the standard deviation of that guess's error, as a multiple of one sigma
    seasonals: Floats  # a column for each period used
    leverage: float  # a value's weight in its own seasonal
    state: State
    level_noise: float
    slope_noise: float
    forward_sigma: float  # the sigma of errors that are predicted from earlier values alone
    least_sigma: float
    deviance: float  # of those predictions; comparable between fits to the same values


@inlined
def transformed(value: float, unit: float, logged: bool) -> float:
    """Under the log, zero and below are taken as the smallest value that can be told from zero."""
    if math.isnan(value) or not logged:
        return value / unit
    return math.log(max(value / unit, _ROUNDING))


@inlined
def cycles_in_window(window: int) -> float:
    """The sum of a tricube's weights."""
    return math.inf if window == PERIODIC else 0.58 * (window - 1)


@kernel
def fit_values(kept: Floats, logged: bool, periods: Ints, window: int, least_spread: float) -> Fit:
    n, count = kept.size, count_observed(kept)
    unit = magnitude(kept)  # not of the outliers, which may dwarf everything else
    unit = unit if unit > 1e-300 else _UNIT_OF_ZEROS
    y, rest, seasonals = np.empty(n), np.empty(n), np.empty((n, periods.size))
    expected, spreads = np.empty(n), np.empty(n)
    for t in range(n):
        y[t] = transformed(kept[t], unit, logged)
    freedom = 1.0
    if periods.size:
        seasons = np.empty((periods.size, 2), np.int64)
        for column in range(periods.size):
            seasons[column, 0], seasons[column, 1] = periods[column], window
            freedom *= 1.0 - 1.0 / max(min(count / periods[column], cycles_in_window(window)), 1.5)
        # A steep trend would leak into STL's first passes.
        slope = _mean_slope(y, periods[periods.size - 1])
        for t in range(n):
            rest[t] = y[t] - slope * t
        mstl(rest, seasons, 0, 0, False, None, expected, seasonals)
    for t in range(n):
        rest[t] = y[t]
        for column in range(periods.size):
            rest[t] -= seasonals[t, column]

    level_noise, slope_noise, sigma, log_variances = likeliest_noises(rest)
    state = leave_each_out(rest, level_noise, slope_noise, expected, spreads)
    log_jacobian = 0.0
    for t in range(n):
        spreads[t] = math.sqrt(spreads[t])
        if math.isnan(y[t]):
            for column in range(periods.size):
                expected[t] += seasonals[t, column]
        else:
            expected[t] = y[t] - (rest[t] - expected[t]) / freedom
            log_jacobian += y[t] if logged else 0.0
    if periods.size and window != PERIODIC:
        _widen_at_ends(y, expected, periods[periods.size - 1], spreads)
    least_sigma = _ROUNDING + _STL_PRECISION * magnitude(seasonals.reshape(seasonals.size))
    least_sigma = max(least_sigma, least_spread / unit)
    forward_sigma = max(sigma / freedom, least_sigma)
    deviance = 2.0 * (count - 2) * (math.log(forward_sigma) + log_jacobian / count) + log_variances
    return Fit(
        unit, logged, periods.size > 0 and window != PERIODIC, y, expected, spreads, seasonals,
        1.0 - freedom, state, level_noise, slope_noise, forward_sigma, least_sigma, deviance,
    )  # fmt: skip


@lean_kernel
def _widen_at_ends(y: Floats, expected: Floats, period: int, spreads: Floats) -> None:
    """A moving season is seen from one side only in the first and last cycles, and errs more there."""
    n = y.size
    for cycle in range(2):
        outer = inner = outer_count = inner_count = 0.0
        for t in range(n):
            ring, size = min(t, n - 1 - t) // period, abs(y[t] - expected[t]) / spreads[t]
            if ring == cycle and not math.isnan(size):
                outer, outer_count = outer + size, outer_count + 1
            elif ring > cycle and not math.isnan(size):
                inner, inner_count = inner + size, inner_count + 1
        ratio = (outer / outer_count) / (inner / inner_count)
        for t in range(n if ratio > 1 else 0):
            if min(t, n - 1 - t) // period == cycle:
                spreads[t] *= min(ratio, _WIDEST_END)


@lean_kernel
def _mean_slope(y: Floats, period: int) -> float:
    total, count = 0.0, 0
    for t in range(period, y.size):
        if not math.isnan(y[t] - y[t - period]):
            total += y[t] - y[t - period]
            count += 1
    return total / (max(count, 1) * period)
