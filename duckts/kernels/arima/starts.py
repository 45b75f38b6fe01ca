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
_STRONG = 0.85  # a reflection


@inlined
def _pair_starts(order: Ints) -> int:
    if order[MA] < 2:
        return 0
    return min(max(4 * (min(order[AR], order[MA]) - 1), 2), _MOST_PAIRS)


@inlined
def start_count(order: Ints) -> int:
    mixed = min(order[AR], order[MA]) > 0 or min(order[SEASONAL_AR], order[SEASONAL_MA]) > 0
    return 3 + _pair_starts(order) if mixed or order[MA] >= 2 else 1


@lean_kernel
def set_start(order: Ints, start: int, k: int, point: Floats) -> None:
    """First 0, then MA roots near the unit circle, which the AR side cancels as far as it can.

    Local optima differ mostly in the frequency at which the MA side has such roots.
    """
    for i in range(k):
        point[i] = 0.0
    if start == 0:
        return
    first, second = _STRONG * (2 * start - 3), 0.0  # a root at frequency 0, then at π
    if start >= 3:
        first, second = -math.cos(math.pi * (start - 2.5) / _pair_starts(order)), _STRONG
    p, q = order[AR], order[MA]
    for i in range(min(q, 2)):
        point[p + i] = second if i else first
        if i < p:
            point[i] = point[p + i]
    if start == 1 and min(order[SEASONAL_AR], order[SEASONAL_MA]) > 0:
        point[p + q] = point[p + q + order[SEASONAL_AR]] = -_STRONG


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
