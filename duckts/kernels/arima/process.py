"""From a model's parameters to its polynomials and covariances, in every lane at once.

The state is Harvey's: entry `i` is what the present and the past contribute to the value `i` steps on.
"""

from __future__ import annotations

from duckts.kernels.arima.layout import (
    AR,
    AR_POLYNOMIAL,
    CROSS,
    DIFFERENCES,
    MA,
    MA_POLYNOMIAL,
    PARAMETERS,
    PERIOD,
    SEASONAL_AR,
    SEASONAL_DIFFERENCES,
    SEASONAL_MA,
    TEMP_A,
    TEMP_B,
    TEMP_C,
)
from duckts.kernels.lanes import Lanes, any_lane, load, splat, store
from duckts.kernels.runtime import Floats, Ints, inlined, lean_kernel


@inlined
def ar_lags(order: Ints) -> int:
    return order[AR] + order[PERIOD] * order[SEASONAL_AR]


@inlined
def ma_lags(order: Ints) -> int:
    return order[MA] + order[PERIOD] * order[SEASONAL_MA]


@inlined
def lost_lags(order: Ints) -> int:
    return order[DIFFERENCES] + order[PERIOD] * order[SEASONAL_DIFFERENCES]


@inlined
def state_size(order: Ints) -> int:
    return max(ar_lags(order) + lost_lags(order), ma_lags(order) + 1)


@inlined
def arma_terms(order: Ints) -> int:
    return order[AR] + order[MA] + order[SEASONAL_AR] + order[SEASONAL_MA]


@inlined
def clear(rows: Floats, start: int, stop: int) -> None:
    for i in range(start, stop):
        store(rows, i, 0.0)


@inlined
def reflect(polynomial: Floats, degree: int, reflection: Lanes) -> None:
    """Levinson's step on the terms between the first and `degree`."""
    for i in range(1, degree // 2 + 1):
        near, far = load(polynomial, i), load(polynomial, degree - i)
        store(polynomial, i, near + reflection * far)
        store(polynomial, degree - i, far + reflection * near)


@inlined
def step_up(reflections: Floats, first: int, count: int, polynomial: Floats) -> None:
    store(polynomial, 0, 1.0)
    for degree in range(1, count + 1):
        reflection = load(reflections, first + degree - 1)
        reflect(polynomial, degree, reflection)
        store(polynomial, degree, reflection)


@inlined
def step_down(polynomial: Floats, count: int) -> Lanes:
    """Turn terms 1 to `count` into reflections. Returns the variance of that autoregression."""
    variance = splat(1.0)
    for degree in range(count, 0, -1):
        reflection = load(polynomial, degree)
        growth = 1.0 / (1.0 - reflection * reflection)
        variance *= growth
        for i in range(1, degree // 2 + 1):
            near, far = load(polynomial, i), load(polynomial, degree - i)
            store(polynomial, i, (near - reflection * far) * growth)
            store(polynomial, degree - i, (far - reflection * near) * growth)
    return variance


@lean_kernel
def describe_process(order: Ints, state: Floats, size: int) -> None:
    """Fill rows 0 to `size` of the polynomials and of CROSS, the state's covariance with the value."""
    parameters, ordinary, seasonal = state[PARAMETERS], state[TEMP_A], state[TEMP_B]
    for side in range(2):
        count, seasonal_count, product = (
            order[AR + side],
            order[SEASONAL_AR + side],
            state[AR_POLYNOMIAL + side],
        )
        step_up(parameters, side * order[AR], count, ordinary)
        step_up(parameters, order[AR] + order[MA] + side * order[SEASONAL_AR], seasonal_count, seasonal)
        clear(product, 0, size + 1)
        for season in range(seasonal_count + 1):
            for i in range(count + 1):
                lag = season * order[PERIOD] + i
                store(product, lag, load(product, lag) + load(seasonal, season) * load(ordinary, i))

    p, q = ar_lags(order), ma_lags(order)
    ar, ma, cross = state[AR_POLYNOMIAL], state[MA_POLYNOMIAL], state[CROSS]
    clear(cross, 0, size + 1)
    psi = state[TEMP_A]
    for i in range(q + 1):
        store(psi, i, load(ma, i))
    for i in range(q):
        weight = load(psi, i)
        for lag in range(1, min(p, q - i) + 1):
            store(psi, i + lag, load(psi, i + lag) - load(ar, lag) * weight)
    for lag in range(q + 1):
        term = load(ma, lag)
        if any_lane(term):  # most terms of a seasonal polynomial are 0
            for i in range(lag + 1):
                store(cross, i, load(cross, i) + term * load(psi, lag - i))
    if p == 0:
        return
    autocovariances = state[TEMP_B]
    _fill_autocovariances(ar, p, ma, q, autocovariances, state[TEMP_A], state[TEMP_C])
    for lag in range(1, p + 1):
        term = load(ar, lag)
        if any_lane(term):
            for i in range(1, lag):
                store(cross, i, load(cross, i) - term * load(autocovariances, lag - i))
    store(cross, 0, load(autocovariances, 0))


@inlined
def _fill_autocovariances(
    ar: Floats, p: int, ma: Floats, q: int, out: Floats, pure: Floats, temp: Floats
) -> None:
    """Lags 0 to p - 1, with no linear solve: those of the pure autoregression, passed through the MA."""
    for i in range(p + 1):
        store(temp, i, load(ar, i))
    variance = step_down(temp, p)
    store(pure, 0, variance)
    for lag in range(1, p + 1):
        reflection = load(temp, lag)
        total = reflection * variance
        for i in range(lag - 1, 0, -1):
            total += load(temp, i) * load(pure, lag - i)
        store(pure, lag, 0.0 - total)
        variance *= 1.0 - reflection * reflection
        reflect(temp, lag, reflection)
    for lag in range(p + 1, p + q):
        total = splat(0.0)
        for i in range(p, 0, -1):
            total -= load(ar, i) * load(pure, lag - i)
        store(pure, lag, total)

    clear(temp, 0, q + 1)
    for lag in range(q + 1):
        term = load(ma, lag)
        if any_lane(term):
            for i in range(lag + 1):
                store(temp, i, load(temp, i) + term * load(ma, lag - i))
    for lag in range(p):
        store(out, lag, load(temp, 0) * load(pure, lag))
    for i in range(1, q + 1):
        weight = load(temp, i)
        if any_lane(weight):
            for lag in range(p):
                store(out, lag, load(out, lag) + weight * (load(pure, lag + i) + load(pure, abs(lag - i))))
