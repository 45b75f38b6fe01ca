"""The Kalman filter on the undifferenced series, in O(state size²) a step: for gaps and forecasts.

The values before the series are unknown. Each is a diffuse direction of the state, and the first value
that depends on one is spent on it, exactly, without the usual large initial variance.
"""

from __future__ import annotations

import math

from duckts.kernels.arima.chandrasekhar import LARGE_PRODUCT
from duckts.kernels.arima.layout import (
    AHEAD,
    AR_POLYNOMIAL,
    CROSS,
    DIFFERENCES,
    GAIN,
    MA_POLYNOMIAL,
    MEMORY,
    PERIOD,
    SEASONAL_DIFFERENCES,
    TEMP_A,
)
from duckts.kernels.arima.process import clear, lost_lags, ma_lags, state_size
from duckts.kernels.lanes import Lanes, lane, lanes_log, lanes_sqrt, largest_lane, load, splat, store
from duckts.kernels.runtime import Floats, Ints, inlined, lean_kernel

_UNCERTAIN, _DIFFUSE, _CALM = range(3)  # what MEMORY counts: entries of the state, directions, steps
_SETTLED = 1 + 1e-13  # a variance that shows the state to be known
_ROUNDING = 1e-7  # a value's dependence on a diffuse direction is about 1, or else none


@lean_kernel
def start_kalman(order: Ints, state: Floats, covariance: Floats) -> None:
    """Set the covariance (its upper triangle), and multiply the differences into the AR polynomial."""
    size, lost = state_size(order), lost_lags(order)
    ar, ma, cross = state[AR_POLYNOMIAL], state[MA_POLYNOMIAL], state[CROSS]
    clear(covariance[size], 0, size + 1)
    for i in range(size - 1, -1, -1):
        row, below, own_ar = covariance[i], covariance[i + 1], load(ar, i + 1)
        shared = own_ar * load(cross, 0) - load(cross, i + 1)
        for j in range(i, size):
            carried = load(below, j + 1) + shared * load(ar, j + 1) - own_ar * load(cross, j + 1)
            store(row, j, carried + load(ma, i) * load(ma, j))
        store(row, size, 0.0)
    for first in range(lost):
        direction = covariance[size + 1 + first]
        clear(direction, 0, first)
        for i in range(first, size + 1):
            store(direction, i, load(ar, i - first))
    for taken in range(order[DIFFERENCES] + order[SEASONAL_DIFFERENCES]):
        lag = 1 if taken < order[DIFFERENCES] else order[PERIOD]
        for i in range(size, lag - 1, -1):
            store(ar, i, load(ar, i) - load(ar, i - lag))
    clear(state[AHEAD], 0, size + 1)
    counts = state[MEMORY, 0]
    counts[_UNCERTAIN], counts[_DIFFUSE], counts[_CALM] = size, lost, 0.0


@lean_kernel
def run_kalman(
    order: Ints, state: Floats, covariance: Floats, values: Floats, count: int, errors: Floats, trace: Floats
) -> Lanes:
    """Standardise the next `count` innovations (0 for none), and return the sum of their log variances.

    Row t of `trace`, which may be `values`, gets lane 0's prediction and its variance, or an infinite one.
    """
    size, q = state_size(order), ma_lags(order)
    ar, gain, ahead, counts = state[AR_POLYNOMIAL], state[GAIN], state[AHEAD], state[MEMORY, 0]
    uncertain, diffuse, calm = int(counts[_UNCERTAIN]), int(counts[_DIFFUSE]), int(counts[_CALM])
    top = covariance[0]
    product, logs = splat(1.0), splat(0.0)
    for t in range(count):
        value, prediction, variance = load(values, t), load(ahead, 0), load(top, 0)
        spent, dependence = -1, _ROUNDING
        for row in range(size + 1, size + 1 + diffuse):
            if abs(covariance[row, 0, 0]) > dependence:
                spent, dependence = row, abs(covariance[row, 0, 0])
        trace[t, 0], trace[t, 1] = lane(prediction, 0), lane(variance, 0) if spent < 0 else math.inf
        store(errors, t, 0.0)
        if math.isnan(lane(value, 0)):
            value, uncertain, calm = splat(0.0), size + 1, 0
            for i in range(size):  # with this gain, the prediction stands in for the value
                store(gain, i, load(ar, i + 1))
        elif spent >= 0:
            uncertain, calm, diffuse = size + 1, 0, diffuse - 1
            direction, last = covariance[spent], covariance[size + 1 + diffuse]
            shrink = 1.0 / load(direction, 0)
            for i in range(size):
                store(gain, i, load(direction, i + 1) * shrink)
                store(direction, i + 1, load(last, i + 1))
            store(direction, 0, load(last, 0))
        elif calm <= size:
            precision = 1.0 / variance
            store(errors, t, (value - prediction) * lanes_sqrt(precision))
            product *= variance
            if lane(product, 0) > LARGE_PRODUCT:
                logs, product = logs + lanes_log(product), splat(1.0)
            for i in range(size):
                store(gain, i, load(top, i + 1) * precision)
            calm = calm + 1 if largest_lane(variance) < _SETTLED else 0
        else:
            store(errors, t, value - prediction)
        error = value - prediction
        for i in range(size):
            store(ahead, i, load(ahead, i + 1) - load(ar, i + 1) * value + load(gain, i) * error)
        for row in range(size + 1, size + 1 + diffuse):
            direction = covariance[row]
            head = load(direction, 0)
            for i in range(size):
                store(direction, i, load(direction, i + 1) - load(gain, i) * head)
        if calm <= size:
            _advance_covariance(state, covariance, min(uncertain, size))
            # Each value in a row leaves one entry fewer that depends on unknown values.
            uncertain = max(uncertain - 1, q + 1)
    counts[_UNCERTAIN], counts[_DIFFUSE], counts[_CALM] = uncertain, diffuse, calm
    return logs + lanes_log(product)


@inlined
def _advance_covariance(state: Floats, covariance: Floats, size: int) -> None:
    """P[i, j] becomes the covariance of `state[i + 1] - gain[i] * state[0] + ma[i] * shock` with its like."""
    ma, gain, cross, top = state[MA_POLYNOMIAL], state[GAIN], state[TEMP_A], covariance[0]
    variance = load(top, 0)
    for i in range(size):
        store(cross, i, load(top, i + 1))
    for i in range(size):
        row, below = covariance[i], covariance[i + 1]
        own_ma, own_gain = load(ma, i), load(gain, i)
        unexplained = load(cross, i) - own_gain * variance
        for j in range(i, size):
            carried = load(below, j + 1) - own_gain * load(cross, j) - unexplained * load(gain, j)
            store(row, j, carried + own_ma * load(ma, j))
