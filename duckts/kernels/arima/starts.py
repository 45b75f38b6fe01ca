"""Where the search for one order's parameters starts, and whether its end is acceptable."""

from __future__ import annotations

import math

from duckts.kernels.arima.layout import (
    AR,
    CONSTANT,
    FACTORS,
    MA,
    PARAMETERS,
    PERIOD,
    SEASONAL_AR,
    SEASONAL_MA,
    TEMP_A,
)
from duckts.kernels.arima.process import step_down, step_up
from duckts.kernels.lanes import load, store
from duckts.kernels.runtime import Floats, Ints, inlined, lean_kernel

SMALLEST_ROOT = 1.01
_MOST_PAIRS = 16


@inlined
def _pair_starts(order: Ints) -> int:
    shared = min(order[AR], order[MA])
    return 0 if shared < 2 else min(4 * (shared - 1), _MOST_PAIRS)


@inlined
def start_count(order: Ints) -> int:
    mixed, mixed_seasons = min(order[AR], order[MA]) > 0, min(order[SEASONAL_AR], order[SEASONAL_MA]) > 0
    return 1 + 2 * (mixed or mixed_seasons) + _pair_starts(order)


@lean_kernel
def set_start(order: Ints, start: int, k: int, point: Floats) -> None:
    """Every start is white noise: 0, or a root or a pair of roots that the AR and MA sides share.

    A mixed model's local optima differ in the frequency at which its two sides nearly cancel.
    """
    for i in range(k):
        point[i] = 0.0
    p, seasonal = order[AR], order[AR] + order[MA]
    if start >= 3:
        frequency = math.pi * (start - 2.5) / _pair_starts(order)
        point[0] = point[p] = -math.cos(frequency)
        point[1] = point[p + 1] = 0.8
    elif start >= 1:
        shared = 0.85 if start == 2 else -0.85
        if min(p, order[MA]) > 0:
            point[0] = point[p] = shared
        if min(order[SEASONAL_AR], order[SEASONAL_MA]) > 0:
            point[seasonal] = point[seasonal + order[SEASONAL_AR]] = -0.7 if start == 1 else 0.0


@lean_kernel
def set_inherited_start(order: Ints, parent: Ints, inheritance: Floats, k: int, point: Floats) -> None:
    """Another order's parameters, each polynomial cut short or padded with zeros."""
    own = theirs = 0
    for factor in range(FACTORS):
        for i in range(order[factor]):
            point[own + i] = inheritance[theirs + i] if i < parent[factor] else 0.0
        own, theirs = own + order[factor], theirs + parent[factor]
    for i in range(k - own):
        point[own + i] = inheritance[theirs + i]
    if order[CONSTANT] > parent[CONSTANT]:
        point[k - 1] = 0.0


@lean_kernel
def roots_are_clear(order: Ints, reflections: Floats, state: Floats) -> bool:
    """Whether every root lies beyond SMALLEST_ROOT: Schur and Cohn's test, which finds no roots."""
    parameters, polynomial, first = state[PARAMETERS], state[TEMP_A], 0
    for factor in range(FACTORS):
        count = order[factor]
        for i in range(count):
            store(parameters, i, reflections[first + i])
        first += count
        step_up(parameters, 0, count, polynomial)
        radius, power = math.pow(SMALLEST_ROOT, float(order[PERIOD] if factor >= SEASONAL_AR else 1)), 1.0
        for i in range(1, count + 1):
            power *= radius
            store(polynomial, i, load(polynomial, i) * power)
        step_down(polynomial, count)
        for i in range(1, count + 1):
            if not abs(polynomial[i, 0]) < 1.0:
                return False
    return True
