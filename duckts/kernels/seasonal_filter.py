"""Seasons that keep only what earlier cycles predict of later ones.

The detrended series is laid out as a table with a row for each cycle, and split into bands from sharp
detail to broad swell. In a band, each column is a random walk from cycle to cycle, seen through noise.
The likelihood says how large that walk starts and how fast it moves, so a band that does not repeat
shrinks to 0, and one that drifts follows the latest cycles.
"""

import math

import numpy as np

from duckts.kernels.gaps import bridge_gaps
from duckts.kernels.magnitude import magnitude
from duckts.kernels.moving_mean import centred_mean
from duckts.kernels.runtime import Floats, inlined, kernel, lean_kernel
from duckts.kernels.selection import median_in_place, select_in_place

# The variances of a walk's start and of its steps, over that of the noise.
_WALKS = [
    (start, step) for start in (0.02, 0.2, 2, 20, 1000) for step in (0, 0.01, 0.05, 0.25, 1) if step <= start
]
_CANDIDATES = len(_WALKS)
_SETTLED = 100  # cycles after which the filter's gain stays as it is
_GAIN, _SMOOTHING, _LOG_VARIANCE = range(3)
_TEMPERING = 0.5  # neighbouring errors are correlated, so their likelihood is trusted only by half
_CLIP = 3 / 1.28  # three standard deviations, in 80th percentiles of the absolute error
# Days count from Monday 1969-12-29. With this shift, the 366th phase of 365.25 days is 29 February.
_LEAP_SHIFT = 668.75


def _kalman_table() -> Floats:
    """(figure, cycles seen, walk). The Kalman filter's figures do not depend on the data."""
    variance, step = np.array(_WALKS, float).T
    table = np.empty((3, _SETTLED + 1, _CANDIDATES))
    for seen in range(_SETTLED + 1):
        gain = variance / (variance + 1)
        table[:, seen] = gain, gain / (gain + step), np.log1p(variance)
        variance = gain + step
    return table


KALMAN = _kalman_table()


@kernel
def filter_seasons(
    y: Floats, start: int, periods: Floats, kalman: Floats, seasonal: Floats, cycles: Floats
) -> float:
    """Fill `seasonal`, the sum of the seasons, and `cycles`, each period's latest cycle in turn by phase.

    `start` is the calendar index of `y[0]`. Each period is 2 or more, and `y` spans two of it. Returns the
    standard deviation that not knowing the next cycle adds to a forecast.
    """
    unit, n = magnitude(y), y.size
    seasons, rest, trend = np.zeros((periods.size, n)), np.empty(n), np.empty(n)
    for t in range(n):
        seasonal[t] = 0.0
    doubt = 0.0
    for refining in (False, True):
        filled = 0
        for i in range(periods.size):
            season, phases = seasons[i], math.ceil(periods[i])
            for t in range(n):
                rest[t] = y[t] / unit - seasonal[t]
                seasonal[t] -= season[t]
            bridge_gaps(rest)
            _trend(rest, int(periods[i]), refining, trend)
            for t in range(n):
                rest[t] = y[t] / unit - seasonal[t] - trend[t]
            excess = _filter_season(
                rest, start, periods[i], refining, kalman, season, cycles[filled : filled + phases]
            )
            doubt += excess * refining
            filled += phases
            for t in range(n):
                seasonal[t] += season[t]
    for t in range(n):
        seasonal[t] *= unit
    for phase in range(cycles.size):
        cycles[phase] *= unit
    return math.sqrt(doubt) * unit


@lean_kernel
def continue_season(cycle: Floats, start: int, period: float, ahead: Floats) -> None:
    """Add a cycle's values to `ahead`, whose first step has the calendar index `start`."""
    for step in range(ahead.size):
        ahead[step] += cycle[_cell(start + step, period) % cycle.size]


@inlined
def _cell(index: int, period: float) -> int:
    """Counts through cycles of `ceil(period)` phases. A short cycle skips its last."""
    cycle = math.floor((index + _LEAP_SHIFT) / period)
    return cycle * math.ceil(period) + int(index + _LEAP_SHIFT - cycle * period)


@lean_kernel
def _trend(y: Floats, span: int, adjusted: bool, trend: Floats) -> None:
    """The centred mean, carried straight to the ends. Once `y` is adjusted, its slope there counts too."""
    centred_mean(y, span, trend)
    half = span // 2
    first, last = half, y.size - 1 - half
    reach = min(span, last - first)
    opening, closing = (
        (trend[first + reach] - trend[first]) / reach,
        (trend[last] - trend[last - reach]) / reach,
    )
    if adjusted:
        opening, closing = (opening + _slope(y[:span])) / 2, (closing + _slope(y[y.size - span :])) / 2
    for step in range(1, half + 1):
        trend[first - step], trend[last + step] = trend[first] - step * opening, trend[last] + step * closing


@lean_kernel
def _slope(y: Floats) -> float:
    products, n = 0.0, float(y.size)
    for t in range(y.size):
        products += (t - (n - 1) / 2) * y[t]
    return 12 * products / (n * (n * n - 1))


@kernel
def _filter_season(
    detrended: Floats, start: int, period: float, clips: bool, kalman: Floats, season: Floats, cycle: Floats
) -> float:
    """Replace `season`. Returns the variance by which forecast errors exceed residuals."""
    n, width = detrended.size, cycle.size
    last = _cell(start + n - 1, period)
    rows = (last - _cell(start, period)) // width + 1
    origin = last + 1 - rows * width  # the last value ends the last row
    table, smooth, predicted = np.empty(rows * width), np.zeros(rows * width), np.zeros(rows * width)
    for cell in range(table.size):
        table[cell] = math.nan
    for t in range(n):
        cell = _cell(start + t, period) - origin
        table[cell], smooth[cell] = detrended[t], season[t]
    if clips:
        _clip(table, smooth, width)
    _filter_bands(table, width, kalman, smooth, predicted)
    for t in range(n):
        season[t] = smooth[_cell(start + t, period) - origin]
    for column in range(width):
        cycle[(origin + column) % width] = smooth[table.size - width + column]
    excess, count = 0.0, 0
    for cell in range(max(table.size - n // 2, table.size - n + width), table.size):
        if not math.isnan(table[cell]):
            excess += (table[cell] - predicted[cell]) ** 2 - (table[cell] - smooth[cell]) ** 2
            count += 1
    return max(excess, 0.0) / max(count, 1)


@kernel
def _clip(table: Floats, smooth: Floats, width: int) -> None:
    """Pull each stray value toward the median of its phase in the five nearest cycles."""
    errors, near, count = np.empty(table.size), np.empty(5), 0
    for cell in range(table.size):
        if not math.isnan(table[cell]):
            errors[count] = abs(table[cell] - smooth[cell])
            count += 1
    reach, rows = _CLIP * select_in_place(errors[:count], count * 4 // 5), table.size // width
    for cell in range(table.size):
        if abs(table[cell] - smooth[cell]) > reach / 2:
            top, count = max(0, min(cell // width - 2, rows - 5)), 0
            for row in range(top, min(top + 5, rows)):
                near[count] = table[row * width + cell % width]
                count += not math.isnan(near[count])
            if count >= 3:
                median = median_in_place(near[:count])
                table[cell] = min(max(table[cell], median - reach), median + reach)


@kernel
def _filter_bands(table: Floats, width: int, kalman: Floats, smooth: Floats, predicted: Floats) -> None:
    """Each row is smoothed around its circle at doubling strides; a band is what one smoothing removes."""
    rows = table.size // width
    rest, band, means, scratch = (
        np.empty(table.size),
        np.empty(table.size),
        np.empty(width),
        np.empty((4, _SETTLED + 1)),
    )
    for column in range(width):
        total, count = 0.0, 0
        for cell in range(column, table.size, width):
            if not math.isnan(table[cell]):
                total, count = total + table[cell], count + 1
        means[column] = total / count if count else math.nan
    bridge_gaps(means)
    for cell in range(table.size):
        rest[cell] = means[cell % width] if math.isnan(table[cell]) else table[cell]
        smooth[cell] = 0.0
    stride, broadest = 1, False
    while not broadest:
        broadest = 4 * stride > width
        for row in range(rows):
            values, detail, total = rest[row * width :], band[row * width :], 0.0
            for column in range(width):
                total += values[column]
            for column in range(width):
                if broadest:
                    detail[column] = values[column] - total / width
                else:
                    left = column - stride + width * (column < stride)
                    right = column + stride - width * (column + stride >= width)
                    detail[column] = values[column] / 2 - (values[left] + values[right]) / 4
            for column in range(width):
                values[column] -= detail[column]
        _weigh_walks(band, table, width, stride, kalman, scratch)
        _smooth_columns(band, table, width, scratch[0], scratch[1], smooth, predicted)
        stride *= 2


@lean_kernel
def _weigh_walks(
    band: Floats, table: Floats, width: int, stride: int, kalman: Floats, scratch: Floats
) -> None:
    """Leave the likelihood-weighted gains in `scratch[0]`, and those of the smoother in `scratch[1]`."""
    state, squares, deviance, count = scratch[1], scratch[2], scratch[3], 0
    for walk in range(_CANDIDATES):
        squares[walk], deviance[walk] = 1e-24, 0.0  # errors below this are rounding
    for column in range(width):
        seen = 0
        for walk in range(_CANDIDATES):
            state[walk] = 0.0
        for cell in range(column, band.size, width):
            if not math.isnan(table[cell]):
                value, gains, log_variances = band[cell], kalman[_GAIN, seen], kalman[_LOG_VARIANCE, seen]
                for walk in range(_CANDIDATES):
                    error = value - state[walk]
                    state[walk] += gains[walk] * error
                    squares[walk] += (1 - gains[walk]) * error * error
                    deviance[walk] += log_variances[walk]
                seen, count = min(seen + 1, _SETTLED), count + 1
    least, total, weights = math.inf, 0.0, squares
    for walk in range(_CANDIDATES):
        deviance[walk] += count * math.log(squares[walk])
        least = min(least, deviance[walk])
    for walk in range(_CANDIDATES):
        # Only about one in `stride` of a smoothed band's values is news.
        weights[walk] = math.exp(_TEMPERING * (least - deviance[walk]) / (2 * stride))
        total += weights[walk]
    for figure in (_GAIN, _SMOOTHING):
        for seen in range(min(band.size // width, _SETTLED + 1)):
            mean = 0.0
            for walk in range(_CANDIDATES):
                mean += weights[walk] * kalman[figure, seen, walk]
            scratch[figure, seen] = mean / total


@lean_kernel
def _smooth_columns(
    band: Floats,
    table: Floats,
    width: int,
    gains: Floats,
    smoothing: Floats,
    smooth: Floats,
    predicted: Floats,
) -> None:
    """Filter down each column, overwriting the band, and smooth back up."""
    for column in range(width):
        state, seen, latest = 0.0, 0, band[band.size - width + column]
        for cell in range(column, band.size, width):
            predicted[cell] += state
            if not math.isnan(table[cell]):
                state += gains[min(seen, _SETTLED)] * (band[cell] - state)
                seen += 1
            band[cell] = state
        if not seen:  # a phase that never had a value was bridged from its neighbours
            state = latest
        for cell in range(band.size - width + column, -1, -width):
            if seen:
                state = band[cell] + smoothing[min(seen - 1, _SETTLED)] * (state - band[cell])
            smooth[cell] += state
            seen -= not math.isnan(table[cell])
