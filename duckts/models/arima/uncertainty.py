"""Standard errors, from the Hessian of the log-likelihood."""

from __future__ import annotations

import numpy as np

from duckts.kernels.arima.curvature import fill_hessian
from duckts.kernels.arima.layout import CONSTANT, FACTORS, new_room
from duckts.kernels.arima.likelihood import HAS_GAPS
from duckts.kernels.runtime import Each, Floats, for_each_series
from duckts.kernels.runtime.arrays import groups_of
from duckts.models.arima.coefficients import to_coefficients
from duckts.models.arima.estimation import Optimum
from duckts.models.arima.regression import Regression


def standard_errors(regression: Regression, optimum: Optimum) -> tuple[Floats, Floats]:
    """Of the ARMA coefficients, laid out as the reflections, and of the regression's, the constant last.

    A variance that the Hessian makes negative gives NaN.
    """
    orders, problem, width = optimum.orders, regression.problem, regression.start.shape[1]
    terms = orders[:, :FACTORS].sum(axis=1)
    size = int(terms.max()) + width
    parameters = np.ascontiguousarray(optimum.parameters[:, :size])
    hessian = np.zeros((len(orders), size, size))
    room = new_room(orders, width, kalman=bool(problem.facts[:, HAS_GAPS].any()))
    for_each_series(fill_hessian, *problem.arguments, Each(orders), Each(parameters), room, Each(hessian))
    hessian = (hessian + hessian.swapaxes(1, 2)) / 2

    # The coefficients are linear in each reflection, so a step of any size gives their exact slopes.
    here = to_coefficients(orders, parameters)
    slopes = np.stack([to_coefficients(orders, parameters + step) - here for step in np.eye(size)], axis=2)

    arma_errors, regression_errors = np.full(parameters.shape, np.nan), np.empty((len(orders), width))
    # Padding a matrix to a neighbour's size would change how its products round.
    for series in groups_of(terms):
        k = terms[series[0]]
        covariance = _invert(hessian[series, : k + width, : k + width])
        covariance[orders[series, CONSTANT] == 0, -1, -1] = 0.0
        arma_errors[series, :k] = _spread(slopes[series, :k, :k], covariance[:, :k, :k])
        regression_errors[series] = _spread(regression.basis[series], covariance[:, k:, k:])
    return arma_errors, regression_errors


def _invert(hessian: Floats) -> Floats:
    """Rows of zeros, for a dropped regressor or an absent constant, are passed over."""
    diagonal = np.arange(hessian.shape[1])
    hessian[:, diagonal, diagonal] += ~hessian.any(axis=2)
    broken = ~np.isfinite(hessian).all(axis=(1, 2))
    hessian[broken] = np.eye(len(diagonal))
    broken |= np.linalg.slogdet(hessian).sign == 0
    hessian[broken] = np.eye(len(diagonal))
    return np.where(broken[:, None, None], np.nan, np.linalg.inv(hessian))


def _spread(slopes: Floats, covariance: Floats) -> Floats:
    unit = np.abs(slopes).max(axis=2, keepdims=True, initial=np.finfo(float).tiny)  # squares could overflow
    variances = (((slopes / unit) @ covariance) * (slopes / unit)).sum(axis=2)
    return unit[..., 0] * np.sqrt(np.where(variances > 0, variances, np.nan))
