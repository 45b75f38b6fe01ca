"""Estimates a series' outliers and its ARIMA coefficients in turn, until neither moves the other."""

import math

import numpy as np

from duckts.kernels.arima.layout import (
    AR_POLYNOMIAL,
    CONSTANT,
    DIFFERENCES,
    MA_POLYNOMIAL,
    PARAMETERS,
    SEASONAL_DIFFERENCES,
    Room,
)
from duckts.kernels.arima.likelihood import HAS_GAPS, NO_CONSTANT, TERMS
from duckts.kernels.arima.process import ar_lags, arma_terms, describe_process, ma_lags, state_size
from duckts.kernels.arima.search import Candidates, estimate
from duckts.kernels.arima.starts import start_count
from duckts.kernels.lanes import store
from duckts.kernels.magnitude import ROUNDING, magnitude
from duckts.kernels.regarima.filters import filtered, trimmed
from duckts.kernels.regarima.outliers import (
    ADDING,
    NO_POWER,
    SETTLED,
    UNFILLABLE,
    critical_value,
    revise_outliers,
)
from duckts.kernels.runtime import Floats, Ints, kernel
from duckts.kernels.vectors import norm

# Outliers distort the fit by which they are judged, so each of the first is followed by a new fit.
_CAREFUL_ROUNDS = 10
_FRESH_ROUNDS = 2  # after these, a model that is fitted from many starts goes on from its last estimates
_MOST_ROUNDS = 40
_MOST_CHANGES = 64  # in one round
_ON_TRIAL = 3
_CONVERGED = 0.02  # the largest move of an outlier's size, in sigmas, that calls for no new fit


@kernel
def clean(
    y: Floats,
    order: Ints,
    differences: Floats,
    outliers: bool,
    gaps: bool,
    to_beat: float,
    room: Room,
    tried: Candidates,
    reflections: Floats,
    levels: Floats,
    marks: Ints,
    cleaned: Floats,
    shifts: Floats,
) -> float:
    """Revises `reflections` and the one entry of `levels`. Returns the score, or NaN if UNFILLABLE.

    `cleaned` starts as a copy of `y`. It and the other results are those of `revise_outliers`.
    A second search has a finite score `to_beat`. It takes every outlier that the first coefficients show
    before it fits others, and a few on trial, since in a short series they swell the sigma that judges them.
    """
    if not (outliers or gaps):
        return 0.0
    differences = trimmed(differences)
    power = order[DIFFERENCES] + order[SEASONAL_DIFFERENCES]
    if power and not order[CONSTANT]:  # the search centres a series, so without differences it has a mean
        power = NO_POWER
    # The constant is the regression's, so the ARMA terms are fitted without one.
    bare, chosen = np.zeros(order.size, np.int64), np.zeros(order.size, np.int64)
    for i in range(order.size):
        bare[i] = chosen[i] = 0 if i == CONSTANT else order[i]
    target, no_columns, facts = np.zeros(y.size), np.zeros((y.size, 1)), np.zeros(NO_CONSTANT + 1)
    before = np.zeros(y.size)
    stage, sigma, score = ADDING if outliers else SETTLED, 0.0, 0.0

    for turn in range(_MOST_ROUNDS):
        for t in range(y.size):
            before[t] = cleaned[t]
        changes, on_trial = min(1 << max(turn + 1 - _CAREFUL_ROUNDS, 0), _MOST_CHANGES), 0
        if to_beat < math.inf and turn == 0:
            changes, on_trial = _MOST_CHANGES, _ON_TRIAL
        ar, ma = _polynomials(bare, reflections, room.state[0])
        stage, level, score = revise_outliers(
            y, ar, ma, differences, power, stage, changes, on_trial, marks, cleaned, shifts
        )
        levels[0] = level * order[CONSTANT]
        if stage == UNFILLABLE:
            return math.nan
        if turn and score - _ON_TRIAL * critical_value(y.size) ** 2 > to_beat:
            break  # it would lose even if those on trial cost nothing
        moved = False
        for t in range(y.size):
            moved |= not math.isnan(y[t]) and abs(cleaned[t] - before[t]) > _CONVERGED * sigma
        if stage == SETTLED and not moved:
            break
        scale = _pose(y, cleaned, levels[0], power, differences, gaps, target, facts)
        if scale:
            terms, resume = arma_terms(bare), turn >= _FRESH_ROUNDS and start_count(bare) > 1
            squares = estimate(
                target, no_columns, facts, bare, bare, terms, False, resume, room, tried, chosen, reflections
            )
            sigma = scale * math.sqrt(squares / facts[TERMS])
        elif stage == SETTLED:
            break
    return score


@kernel
def _polynomials(order: Ints, reflections: Floats, state: Floats) -> tuple[Floats, Floats]:
    for i in range(arma_terms(order)):
        store(state[PARAMETERS], i, reflections[i])
    describe_process(order, state, state_size(order))
    ar, ma = np.zeros(ar_lags(order) + 1), np.zeros(ma_lags(order) + 1)
    for lag in range(ar.size):
        ar[lag] = state[AR_POLYNOMIAL, lag, 0]
    for lag in range(ma.size):
        ma[lag] = state[MA_POLYNOMIAL, lag, 0]
    return ar, ma


@kernel
def _pose(
    y: Floats,
    cleaned: Floats,
    level: float,
    power: int,
    differences: Floats,
    gaps: bool,
    target: Floats,
    facts: Floats,
) -> float:
    """Set what the likelihood takes. Returns the target's unit, or 0 if nothing is left to fit.

    Gaps stay gaps, for their estimates would pass for data.
    """
    for t in range(y.size):
        target[t] = cleaned[t] - level * (t if power else 1)
    differenced = filtered(differences, target)
    scale, lost = norm(differenced) / math.sqrt(differenced.size), differences.size - 1
    facts[TERMS], facts[HAS_GAPS] = differenced.size, gaps
    for t in range(y.size):
        if math.isnan(y[t]):
            target[t] = math.nan
            facts[TERMS] -= 1
        elif gaps or t >= lost:
            target[t] = (target[t] if gaps else differenced[t - lost]) / scale
    return scale if scale > ROUNDING * magnitude(y) else 0.0
