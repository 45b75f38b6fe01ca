"""Chooses an order by AICc, and estimates it.

Candidates are scored quickly, from two starts. The leader is then fitted exactly as if it had been
asked for, and scored again, until a leader keeps its place: so asking for the chosen order repeats the fit.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from duckts.kernels.arima.layout import CHOICES, CONSTANT, Room
from duckts.kernels.arima.likelihood import KEPT_REGRESSORS, TERMS, maximise, parameter_count
from duckts.kernels.arima.process import arma_terms
from duckts.kernels.arima.starts import roots_are_clear, set_inherited_start, set_start, start_count
from duckts.kernels.optimiser import BEST, TRIAL, sum_of_squares
from duckts.kernels.runtime import Floats, Ints, inlined, lean_kernel

STEPWISE_MODELS = 94  # the limit of Hyndman and Khandakar (2008)
ROUGH, FINE = 1e-3, 1e-9  # tolerances, in log-likelihood

# Their first models, and then the changes to the leader, as (p, q, P, Q, constant).
_FIRST = np.array([[2, 2, 1, 1, 1], [0, 0, 0, 0, 1], [1, 0, 1, 0, 1], [0, 1, 0, 1, 1], [0, 0, 0, 0, 0]])
_PAIRS = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]
_MOVES = np.array(
    [(0, 0, *pair, 0) for pair in _PAIRS]
    + [(*pair, 0, 0, 0) for pair in _PAIRS]
    + [(0, 0, 0, 0, 1), (0, 0, 0, 0, -1)]
)

_SCORE, _SQUARES, _IS_FINAL = range(3)


class Candidates(NamedTuple):
    """The models tried on one series, a row each."""

    orders: Ints
    results: Floats
    parameters: Floats


def new_candidates(models: int, parameters: int) -> Candidates:
    return Candidates(
        np.zeros((models, CHOICES), np.int64), np.zeros((models, 3)), np.zeros((models, parameters))
    )


@lean_kernel
def estimate(
    target: Floats,
    columns: Floats,
    facts: Floats,
    low: Ints,
    high: Ints,
    most_terms: int,
    stepwise: bool,
    resume: bool,
    room: Room,
    tried: Candidates,
    order: Ints,
    parameters: Floats,
) -> float:
    """Set `order`, between `low` and `high`, and its `parameters`. Returns the sum of squared innovations.

    That is NaN if no model is acceptable. With `resume`, the one order is fitted from `parameters` alone.
    """
    search, results = room.search, tried.results
    fixed = True
    for i in range(CHOICES):
        fixed &= low[i] == high[i]
    count, leader, move = 0, -1, 0
    while True:
        # Pick the next row to fit: a new candidate while there is one, and then the leader.
        row = -1
        while row < 0 and count < len(results) and _propose(move, stepwise, low, high, tried, leader, order):
            move += 1
            if _is_worth_trying(order, low, high, most_terms, facts) and _is_new(order, tried, count):
                row, count = count, count + 1
        final = row < 0 or fixed or not stepwise
        if row < 0:
            if leader < 0 or results[leader, _IS_FINAL]:
                break
            row = leader
            for i in range(CHOICES):
                order[i] = tried.orders[row, i]
        for i in range(CHOICES):
            tried.orders[row, i] = order[i]

        k, found, lowest = parameter_count(order, columns), tried.parameters[row], math.inf
        inherits = leader >= 0 and move > len(_FIRST)
        starts = 0 if resume else start_count(order) if final else 1 + inherits
        for start in range(starts + final):
            polish = start == starts
            if polish:
                for i in range(k):
                    search[TRIAL, i] = parameters[i] if resume else found[i]
            elif final or start == 0:
                set_start(order, start, k, search[TRIAL])
            else:
                set_inherited_start(order, tried.orders[leader], tried.parameters[leader], k, search[TRIAL])
            value = maximise(target, columns, facts, order, FINE if polish else ROUGH, room)
            if value < lowest:
                lowest, results[row, _SQUARES] = value, sum_of_squares(search)
                for i in range(k):
                    found[i] = search[BEST, i]
        if not fixed and not roots_are_clear(order, found, room.state[0]):
            lowest = math.inf
        results[row, _SCORE], results[row, _IS_FINAL] = 2.0 * lowest + _penalty(order, facts), final

        former, leader = leader, _lowest_score(results, count)
        if stepwise and leader != former:
            move = min(move, len(_FIRST))
    if leader < 0:
        return math.nan
    for i in range(CHOICES):
        order[i] = tried.orders[leader, i]
    for i in range(parameters.size):
        parameters[i] = tried.parameters[leader, i] if i < parameter_count(order, columns) else 0.0
    return results[leader, _SQUARES]


@inlined
def _propose(
    move: int, stepwise: bool, low: Ints, high: Ints, tried: Candidates, leader: int, order: Ints
) -> bool:
    """Set `order` to proposal number `move`, if there are that many."""
    if not stepwise:
        for i in range(CHOICES):
            choices = high[i] - low[i] + 1
            order[i], move = low[i] + move % choices, move // choices
        return move == 0
    if move < len(_FIRST):
        for i in range(CHOICES):
            order[i] = min(max(_FIRST[move, i], low[i]), high[i])
        return True
    if leader < 0 or move >= len(_FIRST) + len(_MOVES):
        return False
    for i in range(CHOICES):
        order[i] = tried.orders[leader, i] + _MOVES[move - len(_FIRST), i]
    return True


@inlined
def _estimated(order: Ints, facts: Floats) -> float:
    """The k of the information criteria, which counts the variance."""
    return arma_terms(order) + order[CONSTANT] + facts[KEPT_REGRESSORS] + 1.0


@inlined
def _penalty(order: Ints, facts: Floats) -> float:
    k, n = _estimated(order, facts), facts[TERMS]
    return 2.0 * k * n / max(n - k - 1.0, 0.5)


@inlined
def _is_worth_trying(order: Ints, low: Ints, high: Ints, most_terms: int, facts: Floats) -> bool:
    """Within the bounds, and small enough to have an AICc, as the smallest model need not be."""
    inside = smallest = True
    for i in range(CHOICES):
        inside &= low[i] <= order[i] <= high[i]
        smallest &= order[i] == low[i]
    return smallest or (
        inside and arma_terms(order) <= most_terms and _estimated(order, facts) + 1.0 < facts[TERMS]
    )


@inlined
def _is_new(order: Ints, tried: Candidates, count: int) -> bool:
    for row in range(count):
        same = True
        for i in range(CHOICES):
            same &= tried.orders[row, i] == order[i]
        if same:
            return False
    return True


@inlined
def _lowest_score(results: Floats, count: int) -> int:
    best, lowest = -1, math.inf
    for row in range(count):
        if results[row, _SCORE] < lowest:
            best, lowest = row, results[row, _SCORE]
    return best
