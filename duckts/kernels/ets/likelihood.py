"""Climbs one form's likelihood from one starting point.

A *point* is a parameter vector in the optimiser's terms: the states are scaled, and unless they are
given, beta is a share of alpha and gamma a share of 1 - alpha, so that the usual region is a box.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from duckts.kernels import optimiser
from duckts.kernels.ets.admissibility import is_admissible
from duckts.kernels.ets.forms import (
    ALPHA,
    BETA,
    CLASSICAL,
    GAMMA,
    LEVEL,
    NEEDS,
    PHI,
    PROPORTIONAL,
    RELATIVE,
    SEASON,
    SEASONAL,
    TREND,
)
from duckts.kernels.ets.recursion import PIECE, smooth
from duckts.kernels.lanes import WIDTH, aligned_zeros, lanes_log, load, splat, store
from duckts.kernels.optimiser import BEST, HIGH, LOW, TRIAL
from duckts.kernels.runtime import Floats, Ints, inlined, lean_kernel

LONGEST_ESTIMATED_SEASON = 24  # each seasonal state is a parameter, and a step costs their square
MARGIN = 1e-4  # how far an estimated weight stays from 0 and 1
LOWEST_PHI, HIGHEST_PHI = 0.8, 0.98


class Workspace(NamedTuple):
    """Buffers that the series of a batch use in turn."""

    search: Floats
    rows: Ints  # the row of the point that each free parameter stands for
    free: Floats  # (parameter, lane)
    states: Floats  # (block, row, lane)
    errors: Floats  # (block, step, lane)
    forecasts: Floats
    polynomial: Floats

    @staticmethod
    def for_period(period: int) -> Workspace:
        most = SEASON + LONGEST_ESTIMATED_SEASON
        blocks = most // WIDTH + 1
        return Workspace(
            optimiser.new_search(most),
            np.empty(most, np.int64),
            aligned_zeros(most, WIDTH),
            aligned_zeros(blocks, SEASON + period, WIDTH),
            aligned_zeros(blocks, PIECE, WIDTH),
            aligned_zeros(PIECE, WIDTH),
            np.empty(period + 3),
        )


class Problem(NamedTuple):
    form: int
    period: int  # 1 for a form without a season
    free_rows: int  # the rows from this one on are held
    observed: int
    origin: float
    unit: float


@lean_kernel
def climb(
    y: Floats, problem: Problem, given: Floats, point: Floats, tolerance: float, work: Workspace
) -> float:
    """Improve `point` in place; a weight is free where `given` is NaN.

    Returns n/2 log(sum of squared errors), plus the sum of log(forecast / value) for relative errors.
    """
    form, period, _, observed, origin, unit = problem
    search, states, errors = work.search, work.states, work.errors
    k = _list_free(problem, given, point, search, work.rows)
    optimiser.begin(search, k, observed, tolerance, 1.0, 0.5)
    blocks = optimiser.blocks_for(k)
    going = True
    while going:
        for block in range(blocks):
            optimiser.spread(search, block, work.free)
            _fill_lanes(problem, given, point, work.rows[:k], work.free, states[block])
        if _is_refused(form, period, states[0], work.polynomial):
            optimiser.add_penalty(search, 0, splat(math.inf))
        else:
            for start in range(0, y.size, PIECE):
                piece = y[start : start + PIECE]
                for block in range(blocks):
                    product = smooth(
                        piece,
                        origin,
                        unit,
                        form,
                        period,
                        start % period,
                        states[block],
                        work.forecasts,
                        errors[block],
                    )
                    if form & RELATIVE:
                        optimiser.add_penalty(search, block, lanes_log(product))
                optimiser.add_errors(search, errors, piece.size)
        going = optimiser.advance(search)
    if optimiser.minimum(search) < math.inf:
        for i in range(k):
            point[work.rows[i]] = search[BEST, i]
    return optimiser.minimum(search)


@lean_kernel
def _list_free(problem: Problem, given: Floats, point: Floats, search: Floats, rows: Ints) -> int:
    """Hand the optimiser each free parameter with its bounds, and count them."""
    k, classical = 0, problem.form & CLASSICAL
    for row in range(problem.free_rows):
        if row < SEASON and problem.form & NEEDS[row] != NEEDS[row]:
            continue
        if row < LEVEL and not math.isnan(given[row]):
            point[row] = given[row]
            continue
        low, high = (0.0, 1.0) if classical else (MARGIN, 1.0 - MARGIN)
        if row >= LEVEL:
            low, high = -1e100, 1e100
        elif row == PHI:
            low, high = LOWEST_PHI, HIGHEST_PHI
        elif row == ALPHA and not classical:
            low = given[BETA] if given[BETA] > low else low
            high = 1.0 - given[GAMMA] if 1.0 - given[GAMMA] < high else high
        rows[k], search[LOW, k], search[HIGH, k] = row, low, high
        search[TRIAL, k] = min(max(point[row], low), high)
        k += 1
    return k


@inlined
def _fill_lanes(
    problem: Problem, given: Floats, point: Floats, rows: Ints, free: Floats, state: Floats
) -> None:
    last = SEASON + problem.period - 1
    for row in range(last + 1):
        store(state, row, point[row])
    for i in range(rows.size):
        store(state, rows[i], load(free, i))
    if problem.form & CLASSICAL or math.isnan(given[BETA]):
        store(state, BETA, load(state, BETA) * load(state, ALPHA))
    if problem.form & CLASSICAL or math.isnan(given[GAMMA]):
        store(state, GAMMA, load(state, GAMMA) * (1.0 - load(state, ALPHA)))
    if problem.free_rows > SEASON:  # the seasons average 0, or 1
        rest = splat(problem.period if problem.form & PROPORTIONAL else 0)
        for row in range(SEASON, last):
            rest -= load(state, row)
        store(state, last, rest)


@lean_kernel
def write_parameters(
    problem: Problem, given: Floats, point: Floats, work: Workspace, parameters: Floats
) -> None:
    """The parameter vector that a point stands for, its states still scaled."""
    _fill_lanes(problem, given, point, work.rows[:0], work.free, work.states[0])
    for row in range(SEASON + problem.period):
        parameters[row] = point[row] if problem.form & CLASSICAL else work.states[0, row, 0]


@inlined
def _is_refused(form: int, period: int, state: Floats, polynomial: Floats) -> bool:
    """Inside the usual region, only a trend together with a season can be unstable."""
    if form & CLASSICAL or not (form & TREND and form & SEASONAL):
        return False
    return not is_admissible(
        state[ALPHA, 0], state[BETA, 0], state[GAMMA, 0], state[PHI, 0], period, polynomial
    )
