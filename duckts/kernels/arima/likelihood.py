"""Maximises the likelihood of one order from one start.

The regression's errors are `target - columns @ weights`, the constant's column coming last. Both are
differenced already, unless the series has gaps.
"""

from __future__ import annotations

from duckts.kernels.arima.chandrasekhar import run_chandrasekhar, start_chandrasekhar
from duckts.kernels.arima.kalman import run_kalman, start_kalman
from duckts.kernels.arima.layout import CONSTANT, PARAMETERS, PIECE, Room
from duckts.kernels.arima.process import ar_lags, arma_terms, describe_process, lost_lags, state_size
from duckts.kernels.lanes import any_lane, load, store
from duckts.kernels.optimiser import (
    HIGH,
    LOW,
    add_errors,
    add_penalty,
    advance,
    begin,
    blocks_for,
    minimum,
    spread,
)
from duckts.kernels.runtime import Floats, Ints, inlined, lean_kernel

EDGE = 1 - 1e-6  # the largest reflection
_UNBOUNDED = 1e12
_REACH = 0.8  # the likelihood is flat at the edge of the box, so a step that lands there would stay
_UPDATE_BELOW = 0.5

# A series' `facts`. NO_CONSTANT is the last column's weight in a model without a constant.
TERMS, HAS_GAPS, KEPT_REGRESSORS, NO_CONSTANT = range(4)


@inlined
def parameter_count(order: Ints, columns: Floats) -> int:
    return arma_terms(order) + columns.shape[1] - 1 + order[CONSTANT]


@lean_kernel
def maximise(
    target: Floats, columns: Floats, facts: Floats, order: Ints, tolerance: float, room: Room
) -> float:
    """Search from `room.search[TRIAL]`. Returns the negative log-likelihood, but for a constant."""
    search, errors, values = room.search, room.errors, room.values
    k, terms, gaps = parameter_count(order, columns), arma_terms(order), facts[HAS_GAPS] > 0
    for i in range(k):
        search[HIGH, i] = EDGE if i < terms else _UNBOUNDED
        search[LOW, i] = -search[HIGH, i]
    begin(search, k, int(facts[TERMS]), tolerance, _REACH, _UPDATE_BELOW)
    first = 0 if gaps else lost_lags(order)
    going = True
    while going:
        for start in range(first, target.size, PIECE):
            count = min(PIECE, target.size - start)
            back = 0 if gaps else min(start - first, ar_lags(order))
            for block in range(blocks_for(k)):
                state = room.state[block]
                if start == first:
                    store(state[PARAMETERS], k, facts[NO_CONSTANT])
                    spread(search, block, state[PARAMETERS])
                    describe_process(order, state, state_size(order))
                    if gaps:
                        start_kalman(order, state, room.covariance[block])
                    else:
                        start_chandrasekhar(order, state)
                _subtract_regression(
                    target, columns, state[PARAMETERS], terms, start - back, count + back, values
                )
                if gaps:
                    logs = run_kalman(
                        order, state, room.covariance[block], values, count, errors[block], values
                    )
                else:
                    logs = run_chandrasekhar(order, state, values, start - first, count, errors[block])
                add_penalty(search, block, 0.5 * logs)
            add_errors(search, errors, count)
        going = advance(search)
    return minimum(search)


@inlined
def _subtract_regression(
    target: Floats, columns: Floats, parameters: Floats, first: int, start: int, count: int, values: Floats
) -> None:
    stretch = target[start:]
    for t in range(count):
        store(values, t, stretch[t])
    for j in range(columns.shape[1]):
        weight = load(parameters, first + j)
        if any_lane(weight):
            column = columns[start:, j]
            for t in range(count):
                store(values, t, load(values, t) - weight * column[t])
