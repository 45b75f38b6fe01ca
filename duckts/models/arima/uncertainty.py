"""Standard errors, from the Hessian of the log-likelihood."""

from __future__ import annotations

import numpy as np

from duckts.kernels.arima.curvature import fill_hessian
from duckts.kernels.arima.layout import CONSTANT, FACTORS, new_room
from duckts.kernels.arima.likelihood import HAS_GAPS
from duckts.kernels.runtime import Each, Floats, for_each_series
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
    covariance = _invert((hessian + hessian.swapaxes(1, 2)) / 2)

    # The coefficients are linear in each reflection, so a step of any size gives their exact slopes.
    here = to_coefficients(orders, parameters)
    slopes = np.stack([to_coefficients(orders, parameters + step) - here for step in np.eye(size)], axis=2)
    series, places = np.arange(len(orders))[:, None, None], terms[:, None] + np.arange(width)
    of_weights = covariance[series, places[:, :, None], places[:, None, :]]
    of_weights[orders[:, CONSTANT] == 0, -1, -1] = 0.0
    return _spread(slopes, covariance), _spread(regression.basis, of_weights)


def _invert(hessian: Floats) -> Floats:
    """Rows of zeros, for parameters that a model lacks, are passed over."""
    diagonal = np.arange(hessian.shape[1])
    hessian[:, diagonal, diagonal] += ~hessian.any(axis=2)
    broken = ~np.isfinite(hessian).all(axis=(1, 2))
    hessian[broken] = np.eye(len(diagonal))
    broken |= np.linalg.slogdet(hessian).sign == 0
    hessian[broken] = np.eye(len(diagonal))
    return np.where(broken[:, None, None], np.nan, np.linalg.inv(hessian))


def _spread(slopes: Floats, covariance: Floats) -> Floats:
    unit = np.abs(slopes).max(axis=2, keepdims=True) + np.finfo(float).tiny  # squares must not overflow
    variances = (((slopes / unit) @ covariance) * (slopes / unit)).sum(axis=2)
    return unit[..., 0] * np.sqrt(np.where(variances > 0, variances, np.nan))
