"""The theta method, in the state-space form of Fiorucci and others (2016).

    forecast = level + share (decay intercept + lag slope),   share = 1 - 1 / theta

`level` is simple exponential smoothing, and the bracket is how far that smoothing falls behind the
series' least-squares line. The line goes through the whole series or, if dynamic, the values so far.
"""

import math

import numpy as np

from duckts.kernels.lanes import WIDTH, load, splat, store
from duckts.kernels.magnitude import magnitude
from duckts.kernels.runtime import Floats, inlined, kernel, lean_kernel
from duckts.kernels.straight_line import EMPTY_LINE, Line, extend_line, intercept_and_slope

ALPHA, SHARE, SLOPE, LEVEL = range(4)  # a parameter vector
LARGEST_SHARE = 1 - 1e-6  # keeps theta finite
DYNAMIC_START = 2  # a dynamic line needs this many values before it forecasts

_ROUNDS = 9  # each narrows alpha's range 3.5 times
_ALPHAS, _SQUARES, _SHARES, _LEVELS = range(4)  # the rows of a table of trials
_FADED = 1e-100  # keeps `decay` out of the denormal numbers, which are slow


@kernel
def estimate(y: Floats, dynamic: bool, low: float, high: float, parameters: Floats) -> None:
    """Least squares for the level, and for each other parameter that is NaN.

    The forecasts are linear in the level and the share, which leaves a search over alpha alone.
    """
    origin, unit = y[0], magnitude(y)
    if math.isnan(parameters[SLOPE]):
        line = EMPTY_LINE
        for t in range(y.size):
            if not math.isnan(y[t]):
                line = extend_line(line, t + 1.0, (y[t] - origin) / unit)
        parameters[SLOPE] = unit * intercept_and_slope(line)[1]
    if not math.isnan(parameters[ALPHA]):
        low = high = parameters[ALPHA]
    trials, best = np.empty((4, WIDTH)), 0
    for _ in range(_ROUNDS if low < high else 1):
        for i in range(WIDTH):
            trials[_ALPHAS, i] = low + (high - low) * i / (WIDTH - 1)
        _try_alphas(y, unit, dynamic, parameters[SHARE], parameters[SLOPE] / unit, trials)
        best = 0
        for i in range(WIDTH):
            if trials[_SQUARES, i] < trials[_SQUARES, best]:
                best = i
        low, high = trials[_ALPHAS, max(best - 1, 0)], trials[_ALPHAS, min(best + 1, WIDTH - 1)]
    parameters[ALPHA], parameters[SHARE] = trials[_ALPHAS, best], trials[_SHARES, best]
    parameters[LEVEL] = origin + unit * trials[_LEVELS, best]


@lean_kernel
def _try_alphas(y: Floats, unit: float, dynamic: bool, share: float, slope: float, trials: Floats) -> None:
    """For each alpha, regress the errors of smoothing from y[0] (e) on the decay (d) and the bracket (b)."""
    alpha, per_unit = load(trials, _ALPHAS), 1.0 / unit
    level, decay, lag, line = splat(0.0), splat(1.0), splat(1.0 if dynamic else 0.0), EMPTY_LINE
    ee = ed = eb = dd = db = bb = splat(0.0)
    for t in range(y.size):
        if math.isnan(y[t]):
            lag += 1.0
            continue
        value = (y[t] - y[0]) * per_unit
        error = value - level
        if not dynamic or line.points >= DYNAMIC_START:
            bracket = _bracket(dynamic, line, slope, decay, lag)
            ee, ed, eb = ee + error * error, ed + error * decay, eb + error * bracket
            dd, db, bb = dd + decay * decay, db + decay * bracket, bb + bracket * bracket
        level += alpha * error
        decay, lag = (1.0 - alpha) * decay + _FADED, (1.0 - alpha) * lag + 1.0
        if dynamic:
            line = extend_line(line, t + 1.0, value)
    dd += _FADED
    ee, eb, bb = ee - ed * ed / dd, eb - ed * db / dd, bb - db * db / dd
    store(trials, _SHARES, eb / (bb + _FADED))
    for i in range(WIDTH):
        trials[_SHARES, i] = min(max(trials[_SHARES, i], 0.0), LARGEST_SHARE) if math.isnan(share) else share
    shares = load(trials, _SHARES)
    store(trials, _SQUARES, ee + shares * (shares * bb - 2.0 * eb))
    store(trials, _LEVELS, (ed - shares * db) / dd)


@inlined
def _bracket(dynamic: bool, line: Line, slope: float, decay: float, lag: float) -> float:
    """A fixed line's intercept fades just as the initial level does, which therefore stands for both."""
    if not dynamic:
        return lag * slope
    intercept, slope = intercept_and_slope(line)
    return decay * intercept + lag * slope


@lean_kernel
def follow(y: Floats, dynamic: bool, parameters: Floats, fitted: Floats, ahead: Floats) -> None:
    """One-step forecasts of `y`, then forecasts past its end, each taken as the next value."""
    alpha, share, level = parameters[ALPHA], parameters[SHARE], parameters[LEVEL] - y[0]
    decay, lag, line = 1.0, 1.0 if dynamic else 0.0, EMPTY_LINE
    for t in range(y.size + ahead.size):
        forecast = level + share * _bracket(dynamic, line, parameters[SLOPE], decay, lag)
        if t < y.size:
            fitted[t] = math.nan if dynamic and line.points < DYNAMIC_START else y[0] + forecast
            value = y[t] - y[0]
        else:
            ahead[t - y.size], value = y[0] + forecast, forecast
        if math.isnan(value):
            lag += 1.0
            continue
        level += alpha * (value - level)
        decay, lag = (1.0 - alpha) * decay + _FADED, (1.0 - alpha) * lag + 1.0
        if dynamic:
            line = extend_line(line, t + 1.0, value)
