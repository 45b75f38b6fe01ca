"""The Hessian behind the standard errors."""

from __future__ import annotations

import math

from duckts.kernels.arima.layout import AR, MA, SEASONAL_AR, Room
from duckts.kernels.arima.likelihood import maximise, parameter_count
from duckts.kernels.optimiser import SLOPE, TRIAL
from duckts.kernels.runtime import Floats, Ints, lean_kernel

_STEP = 1e-3


@lean_kernel
def fill_hessian(
    target: Floats,
    columns: Floats,
    facts: Floats,
    order: Ints,
    parameters: Floats,
    room: Room,
    hessian: Floats,
) -> None:
    """Of the negative log-likelihood, by central differences of its slope. Unused rows are left alone."""
    search, k = room.search, parameter_count(order, columns)
    for i in range(k):
        step = _STEP
        # An AR term's likelihood bends ever more sharply toward a unit root.
        if i < order[AR] or 0 <= i - order[AR] - order[MA] < order[SEASONAL_AR]:
            step = min(step, 0.05 * (1.0 - abs(parameters[i])))
        for j in range(k):
            hessian[i, j] = 0.0
        for sign in (-1.0, 1.0):
            for j in range(k):
                search[TRIAL, j] = parameters[j]
            search[TRIAL, i] += sign * step
            value = maximise(target, columns, facts, order, math.inf, room)  # stops where it starts
            for j in range(k):
                hessian[i, j] += sign * search[SLOPE, j] / (2.0 * step) if value < math.inf else math.nan
