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
    store(change, size, 0.0)
    clear(state[AHEAD], 0, size + 1)
    store(state[MEMORY], 0, variance)


@lean_kernel
def run_chandrasekhar(
    order: Ints, state: Floats, values: Floats, done: int, count: int, errors: Floats
) -> Lanes:
    """Standardise the next `count` innovations, and return the sum of their log variances.

    `values` begins with the last of the `done` earlier values, as many as the autoregression reaches.
    """
    p, q = ar_lags(order), ma_lags(order)
    ar, gain, change, ahead = state[AR_POLYNOMIAL], state[GAIN], state[_CHANGE], state[AHEAD]
    # The autoregression's share of each prediction needs no recursion.
    back = min(done, p)
    for t in range(count):
        store(errors, t, load(values, back + t))
    for lag in range(1, p + 1):
        term = load(ar, lag)
        if any_lane(term):
            for t in range(max(lag - back, 0), count):
                store(errors, t, load(errors, t) + term * load(values, back + t - lag))

    variance, product, logs = load(state[MEMORY], 0), splat(1.0), splat(0.0)
    t = 0
    while t < count:
        size = max(p - done - t, q)  # the unknown values before the series matter for p steps
        if t % 32 == 0 and _has_settled(change, size):
            break
        precision = 1.0 / variance
        error = load(errors, t) - load(ahead, 0)
        store(errors, t, error * lanes_sqrt(precision))
        product *= variance
        if lane(product, 0) > LARGE_PRODUCT:
            logs, product = logs + lanes_log(product), splat(1.0)
        head = load(change, 0)
        turn, weight = head * precision, error * precision
        variance -= head * turn
        for i in range(size):
            old_gain, old_change = load(gain, i), load(change, i + 1)
            store(ahead, i, load(ahead, i + 1) + old_gain * weight)
            store(gain, i, old_gain - turn * old_change)
            store(change, i, old_change - turn * old_gain)
        t += 1
    store(state[MEMORY], 0, variance)

    # Once settled, the gain is the MA polynomial and the variance is 1.
    size = max(p - done - t, q)
    for later in range(t, count):
        error = load(errors, later) - load(ahead, 0)
        store(errors, later, error)
        for i in range(size):
            store(ahead, i, load(ahead, i + 1) + load(gain, i) * error)
    return logs + lanes_log(product)


@inlined
def _has_settled(change: Floats, size: int) -> bool:
    length = splat(0.0)
    for i in range(size):
        length += load(change, i) * load(change, i)
    return largest_lane(length) < _NEGLIGIBLE
