"""Predictions from a fitted model, within the series and beyond it."""

from __future__ import annotations

import math

from duckts.kernels.arima.kalman import run_kalman, start_kalman
from duckts.kernels.arima.layout import PARAMETERS, PIECE, Room
from duckts.kernels.arima.process import arma_terms, describe_process, state_size
from duckts.kernels.lanes import store
from duckts.kernels.runtime import Floats, Ints, lean_kernel


@lean_kernel
def predict(
    y: Floats, order: Ints, reflections: Floats, horizon: int, room: Room, means: Floats, variances: Floats
) -> None:
    """Predict each step from those before, to `horizon` steps past `y`. The outputs keep the last steps.

    A step that the earlier values say nothing about has an infinite variance.
    """
    state, covariance, values = room.state[0], room.covariance[0], room.values
    for i in range(arma_terms(order)):
        store(state[PARAMETERS], i, reflections[i])
    describe_process(order, state, state_size(order))
    start_kalman(order, state, covariance)
    steps = y.size + horizon
    skipped = steps - means.size
    for start in range(0, steps, PIECE):
        count = min(PIECE, steps - start)
        for t in range(count):
            store(values, t, y[start + t] if start + t < y.size else math.nan)
        run_kalman(order, state, covariance, values, count, room.errors[0], values)
        for t in range(max(skipped - start, 0), count):
            means[start + t - skipped], variances[start + t - skipped] = values[t, 0], values[t, 1]
