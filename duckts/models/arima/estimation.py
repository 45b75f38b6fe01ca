"""Runs the order search and the likelihood over a batch."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from duckts.kernels.arima.layout import CHOICES, CONSTANT, FACTORS, lost_steps, new_room, state_sizes
from duckts.kernels.arima.likelihood import HAS_GAPS, TERMS
from duckts.kernels.arima.search import STEPWISE_MODELS, estimate, new_candidates
from duckts.kernels.runtime import Each, Floats, Ints, Remarks, map_series
from duckts.models.arima.regression import Problem
from duckts.models.arima.space import Space
from duckts.models.arima.specification import Specification

_AUTOMATIC_TERMS = 6  # the most ARMA terms that the automatic model takes, as in fable
_SEARCHED_REGRESSORS = (
    6  # with more, orders and starts are compared with them held at their least-squares coefficients
)
# Orders and starts are compared on at most this many of a series' last values,
_RECENT_VALUES = 10_000
# and with gaps on this many divided by the square of the state's size.
_RECENT_WORK = 10_000_000


@dataclass(frozen=True)
class Optimum:
    orders: Ints
    parameters: Floats  # the reflections, then the columns' weights, then zeros
    squares: Floats  # of the innovations, in the target's unit; NaN where no model was acceptable


def find_optimum(specification: Specification, problem: Problem, space: Space, remarks: Remarks) -> Optimum:
    """Where the problem is large, orders and starts are compared on a smaller one first."""
    width, trial = problem.columns.flat.shape[1], _recent_part(problem, space)
    reduced = trial.target.lengths < problem.target.lengths
    remarks.note(
        reduced & (space.low != space.high).any(axis=1),
        lambda i: f"the orders were chosen on the last {trial.target.lengths[i]:,} steps",
    )
    if width > _SEARCHED_REGRESSORS + 1:
        trial = replace(trial, columns=trial.columns.like(trial.columns.flat[:, -1:].copy()))
        reduced[:] = True
    parameters = np.zeros((len(reduced), int(space.high[:, :FACTORS].sum(axis=1).max()) + width))
    optimum = _run(specification, trial, space, parameters, resume=False)
    if len(series := np.flatnonzero(reduced & ~np.isnan(optimum.squares))):
        whole = Problem(problem.target.take(series), problem.columns.take(series), problem.facts[series])
        orders = optimum.orders[series]
        is_reflection = np.arange(parameters.shape[1]) < orders[:, :FACTORS].sum(axis=1, keepdims=True)
        resumed = _run(
            specification, whole, Space(orders, orders), parameters[series] * is_reflection, resume=True
        )
        parameters[series], optimum.squares[series] = resumed.parameters, resumed.squares
    return optimum


def split_weights(optimum: Optimum, width: int, no_constant: Floats) -> Floats:
    """The weight of each of the `width` columns."""
    places = optimum.orders[:, :FACTORS].sum(axis=1, keepdims=True) + np.arange(width)
    weights = np.take_along_axis(optimum.parameters, places, axis=1)
    weights[:, -1] = np.where(optimum.orders[:, CONSTANT], weights[:, -1], no_constant)
    return weights


def _run(
    specification: Specification, problem: Problem, space: Space, parameters: Floats, resume: bool
) -> Optimum:
    orders, width, most = space.low.copy(), problem.columns.flat.shape[1], parameters.shape[1]
    models = int((space.high - space.low + 1)[:, :CHOICES].prod(axis=1).max())
    squares = map_series(
        estimate,
        *problem.arguments,
        Each(space.low),
        Each(space.high),
        _AUTOMATIC_TERMS if specification.automatic else most,
        specification.stepwise,
        resume,
        new_room(space.high, width, kalman=bool(problem.facts[:, HAS_GAPS].any())),
        new_candidates(min(models, STEPWISE_MODELS) if specification.stepwise else models, most),
        Each(orders),
        Each(parameters),
    )
    return Optimum(orders, parameters, squares)


def _recent_part(problem: Problem, space: Space) -> Problem:
    sizes, terms = state_sizes(space.high), problem.facts[:, TERMS].astype(np.int64)
    affordable = np.where(problem.facts[:, HAS_GAPS], _RECENT_WORK // sizes**2, _RECENT_VALUES)
    kept = np.maximum(np.minimum(affordable, _RECENT_VALUES), 10 * sizes)
    long = terms > 2 * kept  # any shorter, and the saving would not pay for the second fit
    if not long.any():
        return problem
    target, lost = problem.target, lost_steps(space.low)
    present = np.flatnonzero(~np.isnan(target.flat))
    first = np.searchsorted(present, target.offsets[1:][long]) - (kept + lost)[long]
    starts = np.zeros(len(target), np.int64)
    starts[long] = present[first] - target.offsets[:-1][long]
    facts = problem.facts.copy()
    facts[long, TERMS] = kept[long]
    window = np.arange(len(target)), starts, target.lengths - starts
    return Problem(target.windows(*window), problem.columns.windows(*window), facts)
