"""The innovations of a stationary series without gaps, in O(state size) a step.

From a stationary start the state's covariance changes by a matrix of rank one at each step, so it is
enough to carry that matrix's factor (Morf, Sidhu and Kailath, 1974). The results are the Kalman filter's.
"""

from __future__ import annotations

from duckts.kernels.arima.layout import AHEAD, AR_POLYNOMIAL, CROSS, GAIN, MEMORY, TEMP_A
from duckts.kernels.arima.process import ar_lags, clear, ma_lags
from duckts.kernels.lanes import (
    Lanes,
    any_lane,
    lane,
    lanes_log,
    lanes_sqrt,
    largest_lane,
    load,
    splat,
    store,
)
from duckts.kernels.runtime import Floats, Ints, inlined, lean_kernel

_CHANGE = TEMP_A  # the factor
_NEGLIGIBLE = 1e-15  # its squared length, once the gain has stopped moving
LARGE_PRODUCT = 1e150  # a product of variances goes into its logarithm before it can overflow


@inlined
def start_chandrasekhar(order: Ints, state: Floats) -> None:
    ar, cross, gain, change = state[AR_POLYNOMIAL], state[CROSS], state[GAIN], state[_CHANGE]
    size, variance = max(ar_lags(order), ma_lags(order)), load(cross, 0)
    for i in range(size):
        store(gain, i, load(cross, i + 1))
        store(change, i, load(cross, i + 1) - load(ar, i + 1) * variance)
    clear(gain, size, size + 2)
    clear(change, size, size + 2)
    clear(state[AHEAD], 0, size + 2)
    store(state[MEMORY], 0, variance)


@lean_kernel
def run_chandrasekhar(
    order: Ints, state: Floats, values: Floats, done: int, count: int, errors: Floats
) -> Lanes:
    """Standardise the next `count` innovations, and return the sum of their log variances.

    `values` begins with the last of the `done` earlier values, as many as the autoregression reaches.
    Only the last piece of a series may have an odd count.
    """
    p, q = ar_lags(order), ma_lags(order)
    gain, change, ahead = state[GAIN], state[_CHANGE], state[AHEAD]
    _apply_autoregression(state[AR_POLYNOMIAL], p, values, min(done, p), count, errors)
    variance, product, logs = load(state[MEMORY], 0), splat(1.0), splat(0.0)
    # A step shifts `ahead` and `change` by one, and turns `gain` and `change` against each other.
    # Writing them back is what costs, so each pass over them makes two steps.
    t, size = 0, max(p - done, q)
    while t < count and not ((t % 32 == 0 or size == 0) and _has_settled(change, size)):
        first_gain, first_change = load(gain, 0), load(change, 1)
        product *= variance
        weight, turn, variance = _step(errors, t, load(ahead, 0), load(change, 0), variance)
        if t + 1 == count:
            return logs + lanes_log(product)
        product *= variance
        prediction, head = load(ahead, 1) + first_gain * weight, first_change - turn * first_gain
        next_weight, next_turn, variance = _step(errors, t + 1, prediction, head, variance)
        for i in range(size):
            later_gain, later_change = load(gain, i + 1), load(change, i + 2)
            turned_gain, turned_change = first_gain - turn * first_change, later_change - turn * later_gain
            store(ahead, i, load(ahead, i + 2) + later_gain * weight + turned_gain * next_weight)
            store(gain, i, turned_gain - next_turn * turned_change)
            store(change, i, turned_change - next_turn * turned_gain)
            first_gain, first_change = later_gain, later_change
        if lane(product, 0) > LARGE_PRODUCT:
            logs, product = logs + lanes_log(product), splat(1.0)
        t += 2
        size = max(p - done - t, q)  # the unknown values before the series matter for p steps
    store(state[MEMORY], 0, variance)
    if size:
        _run_settled(gain, size, ahead, errors, t, count)
    return logs + lanes_log(product)


@inlined
def _apply_autoregression(ar: Floats, p: int, values: Floats, back: int, count: int, errors: Floats) -> None:
    """Its share of each prediction needs no recursion."""
    for t in range(count):
        store(errors, t, load(values, back + t))
    for lag in range(1, p + 1):
        term = load(ar, lag)
        if any_lane(term):
            for t in range(max(lag - back, 0), count):
                store(errors, t, load(errors, t) + term * load(values, back + t - lag))


@inlined
def _step(errors: Floats, t: int, prediction: Lanes, head: Lanes, variance: Lanes) -> tuple[Lanes, ...]:
    """Standardise error t. Returns its weight in the state, the turn, and the next variance."""
    precision, error = 1.0 / variance, load(errors, t) - prediction
    store(errors, t, error * lanes_sqrt(precision))
    return error * precision, head * precision, variance - head * head * precision


@inlined
def _run_settled(gain: Floats, size: int, ahead: Floats, errors: Floats, start: int, stop: int) -> None:
    """Once the state is known, the gain is the MA polynomial and the variance is 1."""
    prediction = load(ahead, 0)
    for t in range(start, stop):
        error = load(errors, t) - prediction
        store(errors, t, error)
        prediction = load(ahead, 1) + load(gain, 0) * error
        for i in range(1, size):
            store(ahead, i, load(ahead, i + 1) + load(gain, i) * error)
    store(ahead, 0, prediction)


@inlined
def _has_settled(change: Floats, size: int) -> bool:
    length = splat(0.0)
    for i in range(size):
        length += load(change, i) * load(change, i)
    return largest_lane(length) < _NEGLIGIBLE
