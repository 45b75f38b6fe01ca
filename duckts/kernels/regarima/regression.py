"""Regression with ARIMA errors whose coefficients are known, on spikes and steps, one regressor at a time.

With Δ the differencing and Σ the covariance of the differences, x'Ky = x'Δ'Σ⁻¹Δy is the inner product.
The regressors are made orthonormal in it, so adding one leaves the work on the earlier ones as it is.
"""

import math
from typing import NamedTuple

import numpy as np

from duckts.kernels.regarima.covariance import divide_by_covariance
from duckts.kernels.regarima.filters import add_multiple, filtered, spread_back
from duckts.kernels.runtime import Floats, Ints, kernel, lean_kernel
from duckts.kernels.vectors import dot

# A regressor's shape. A power of time from 0 is the model's mean or drift.
SPIKE, STEP, POWER = 1, 2, 4
# A regressor is not identified if the earlier ones leave less than this share of its square.
UNIDENTIFIED = 1e-7


class Errors(NamedTuple):
    ar: Floats
    differences: Floats
    factor: Floats  # of Σ


class Regressors(NamedTuple):
    shapes: Ints
    places: Ints  # the time of a spike or step, or the power
    weighted: Floats  # row j is K times the j-th orthonormal regressor
    triangle: Floats  # row j is regressor j in terms of the orthonormal ones up to j


@kernel
def weigh(errors: Errors, x: Floats) -> Floats:
    """K x."""
    differenced = filtered(errors.differences, x)
    divide_by_covariance(differenced, errors.ar, errors.factor)
    return spread_back(errors.differences, differenced)


@lean_kernel
def add_shape(y: Floats, shape: int, place: int, size: float) -> None:
    if shape == POWER:
        for t in range(y.size):
            y[t] += size * math.pow(t, place)
    else:
        for t in range(place, place + 1 if shape == SPIKE else y.size):
            y[t] += size


@kernel
def put_regressor(errors: Errors, regressors: Regressors, j: int, shape: int, place: int) -> bool:
    """Make it the j-th and last. Returns whether it is identified."""
    weighted, row = regressors.weighted, regressors.triangle[j]
    regressors.shapes[j], regressors.places[j] = shape, place
    x = np.zeros(weighted.shape[1])
    add_shape(x, shape, place, 1.0)
    fresh = weigh(errors, x)
    whole = dot(x, fresh)
    for i in range(j):
        row[i] = weighted[i, place] if shape == SPIKE else dot(x, weighted[i])
        add_multiple(fresh, -row[i], weighted[i])
    left = whole - dot(row[:j], row)
    row[j] = math.sqrt(left)
    for t in range(x.size):
        weighted[j, t] = fresh[t] / row[j]
    return left > UNIDENTIFIED * whole


@kernel
def regress(regressors: Regressors, count: int, y: Floats) -> tuple[Floats, Floats]:
    """The coefficients of the first `count` regressors, and `y` without their effects."""
    coefficients, rest = np.zeros(count), np.zeros(y.size)
    for j in range(count):
        coefficients[j] = dot(y, regressors.weighted[j])
    add_multiple(rest, 1.0, y)
    for j in range(count - 1, -1, -1):
        coefficients[j] /= regressors.triangle[j, j]
        add_multiple(coefficients[:j], -coefficients[j], regressors.triangle[j])
        add_shape(rest, regressors.shapes[j], regressors.places[j], -coefficients[j])
    return coefficients, rest


@kernel
def coefficient_variance(regressors: Regressors, count: int, j: int) -> float:
    """In units of the innovations' variance."""
    column = np.zeros(count - j)
    for i in range(j, count):
        row = regressors.triangle[i]
        column[i - j] = ((i == j) - dot(column[: i - j], row[j:])) / row[i]
    return dot(column, column)


@kernel
def candidate_squares(errors: Errors) -> Floats:
    """x'Kx of a spike (row 0) and of a step (row 1) at each time.

    Along a diagonal, the inverse of a Toeplitz matrix changes by products of its first column and
    of that column reversed (Trench, 1964), so one column gives them all.
    """
    size = len(errors.factor)
    column, mirrored = np.zeros(size + 1), np.zeros(size + 1)
    column[0] = 1.0
    divide_by_covariance(column[:size], errors.ar, errors.factor)
    for i in range(size + 1):
        mirrored[i] = column[size - i]
    a, b = spread_back(errors.differences, column), spread_back(errors.differences, mirrored)
    squares = np.zeros((2, a.size - 1))
    spike = step = a_onward = b_onward = 0.0
    for t in range(a.size - 1, 0, -1):
        a_onward += a[t]
        b_onward += b[t]
        spike += (b[t] * b[t] - a[t] * a[t]) / column[0]
        step += (b_onward * b_onward - a_onward * a_onward) / column[0]
        squares[0, t - 1], squares[1, t - 1] = spike, step
    return squares
