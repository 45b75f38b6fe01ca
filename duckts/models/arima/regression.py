"""The regression part, put in the form that the likelihood takes: least-squares residuals of size 1,
and uncorrelated columns whose weights correct the least-squares coefficients.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from duckts.kernels.arima.design import change_basis, difference
from duckts.kernels.arima.layout import CONSTANT, DIFFERENCES, SEASONAL_DIFFERENCES, lost_steps
from duckts.kernels.least_squares import least_squares
from duckts.kernels.magnitude import ROUNDING
from duckts.kernels.runtime import Bools, Each, Floats, Ints, Ragged, for_each_series
from duckts.models.arima.prediction import predict_within
from duckts.models.contract import History


@dataclass(frozen=True)
class Problem:
    """The arguments that `kernels.arima.likelihood` describes, for a batch."""

    target: Ragged
    columns: Ragged
    facts: Floats

    @property
    def arguments(self) -> tuple[Ragged, Ragged, Each]:
        return self.target, self.columns, Each(self.facts)


@dataclass(frozen=True)
class Regression:
    """The coefficients are `start + basis @ weights`, the constant's last."""

    problem: Problem
    start: Floats
    basis: Floats  # a dropped column's row and column are 0
    scale: Floats  # the target's unit

    @property
    def kept(self) -> Bools:
        return np.diagonal(self.basis, axis1=1, axis2=2) != 0


def is_differenced(orders: Ints) -> Bools:
    return orders[:, DIFFERENCES] + orders[:, SEASONAL_DIFFERENCES] > 0


def constant_column(y: Ragged, orders: Ints) -> Floats:
    """What a mean or a drift multiplies. Differencing leaves the drift no origin, so any will do."""
    return np.where(y.spread(is_differenced(orders)), y.positions(), 1.0)


def binary_units(values: Ragged) -> Floats:
    """A power of two about as large as each series (and column): dividing by it loses nothing."""
    largest = np.nan_to_num(values.reduce(np.fmax, np.abs(values.flat)))
    return np.ldexp(1.0, np.clip(np.frexp(largest)[1], -1000, 1000))


def regress(history: History, low: Ints, high: Ints) -> Regression:
    """The bounds of the orders give the differencing, and whether there may or must be a constant."""
    y, observed = history.y, history.y.observed()
    terms, gaps = observed - lost_steps(low), observed < y.lengths
    unit, column_units = binary_units(y), np.ones((len(y), len(history.regressor_names) + 1))
    values = y.like((y.flat / y.spread(unit))[:, np.newaxis])
    design = y.blank(column_units.shape[1])
    design.flat[:, -1] = constant_column(y, low) * y.spread(high[:, CONSTANT])
    if history.regressor_names:
        column_units[:, :-1] = binary_units(history.regressors)
        design.flat[:, :-1] = history.regressors.flat / y.spread(column_units[:, :-1])

    white_values, white_design = _difference(values, low, gaps, y), _difference(design, low, gaps, y)
    drift_yields = is_differenced(low) & (low[:, CONSTANT] == 0)
    start, inverse = _least_squares(white_design, white_values.flat[:, 0], drift_yields)
    squares = y.reduce(np.add, np.nan_to_num(_residuals(white_values, white_design, start)) ** 2)
    scale = np.sqrt(squares / terms)
    exact = scale <= ROUNDING
    scale[exact] = 1.0
    target = _residuals(values, design, start) * y.spread(~exact / scale)

    basis = inverse * np.sqrt(terms)[:, np.newaxis, np.newaxis]
    for_each_series(change_basis, design, Each(basis))
    basis *= scale[:, np.newaxis, np.newaxis]
    last = basis[:, -1, -1]
    no_constant = np.divide(-start[:, -1], last, out=np.zeros(len(y)), where=last != 0)
    kept_regressors = (np.diagonal(basis, axis1=1, axis2=2)[:, :-1] != 0).sum(axis=1)
    facts = np.column_stack([terms, gaps, kept_regressors, no_constant])
    ratios = unit[:, np.newaxis] / column_units
    return Regression(
        Problem(y.like(target), design, facts),
        start * ratios,
        basis * ratios[..., np.newaxis],
        scale * unit,
    )


def _difference(table: Ragged, orders: Ints, gaps: Bools, y: Ragged) -> Ragged:
    """Difference in place the series without gaps. The result has those with gaps differenced too.

    Across a gap, a difference is the standardised innovation of the model with no ARMA terms.
    """
    for_each_series(difference, table, Each(orders * ~gaps[:, np.newaxis]))
    if not gaps.any():
        return table
    series = np.flatnonzero(gaps & is_differenced(orders))
    white = table.like(np.where(np.isnan(y.flat)[:, np.newaxis], np.nan, table.flat))
    if len(series):
        rows, bare = table.locate(series, 0, table.lengths[series]), orders[series]
        bare[:, :DIFFERENCES] = 0
        for column in white.flat.T:
            values = rows.like(column[rows.flat])
            means, variances = predict_within(values, bare, np.zeros((len(series), 1)))
            column[rows.flat] = (values.flat - means) / np.sqrt(variances)
    return white


def _residuals(values: Ragged, design: Ragged, coefficients: Floats) -> Floats:
    return values.flat[:, 0] - np.einsum("ij,ij->i", design.flat, design.spread(coefficients))


def _least_squares(design: Ragged, response: Floats, constant_yields: Bools) -> tuple[Floats, Floats]:
    size, width = len(design), design.flat.shape[1]
    if width == 1:  # the usual case needs no factorisation, nor the time to compile one
        constant = np.nan_to_num(design.flat[:, 0])
        squares = design.reduce(np.add, constant * constant)
        precision = np.divide(1.0, squares, out=np.zeros(size), where=squares > 0)
        mean = design.reduce(np.add, constant * np.nan_to_num(response)) * precision
        return mean[:, np.newaxis], np.sqrt(precision)[:, np.newaxis, np.newaxis]
    coefficients, inverse = np.empty((size, width)), np.empty((size, width, width))
    outputs = design.like(response), Each(coefficients), Each(inverse)
    # Where differencing removes a regressor it leaves rounding, which would pass for variation.
    kept = design.reduce(np.fmax, np.abs(design.flat)) > 1e3 * ROUNDING
    # Of collinear columns the last is dropped, so the constant comes first to see which regressors go.
    for_each_series(
        least_squares, design.like(np.roll(design.flat * design.spread(kept), 1, axis=1)), *outputs
    )
    kept &= np.roll(np.diagonal(inverse, axis1=1, axis2=2) != 0, -1, axis=1) | constant_yields[:, np.newaxis]
    for_each_series(least_squares, design.like(design.flat * design.spread(kept)), *outputs)
    return coefficients, inverse
