"""A batch's lag polynomials, one a row from the power 0 up, padded with zeros."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from duckts.kernels.arima.layout import AR, DIFFERENCES, MA, SEASONAL_AR, SEASONAL_DIFFERENCES, SEASONAL_MA
from duckts.kernels.runtime import Floats, Ints
from duckts.models.arima.coefficients import SIGNS, factor_terms, to_coefficients


def model_polynomials(orders: Ints, reflections: Floats, period: int) -> tuple[Floats, Floats, Floats]:
    """The autoregression, the moving average and the differencing, each with its seasonal factor."""
    coefficients = to_coefficients(orders, reflections)
    ar, ma, seasonal_ar, seasonal_ma = (
        lag_polynomial(SIGNS[factor] * factor_terms(orders, coefficients, factor), spacing)
        for factor, spacing in ((AR, 1), (MA, 1), (SEASONAL_AR, period), (SEASONAL_MA, period))
    )
    return product(ar, seasonal_ar), product(ma, seasonal_ma), product(*unit_root_factors(orders, period))


def unit_root_factors(orders: Ints, period: int) -> tuple[Floats, Floats]:
    """The differencing, as its roots at the frequency 0 and those at the seasonal frequencies."""
    seasonal = orders[:, SEASONAL_DIFFERENCES]
    return _power(np.array([1.0, -1.0]), orders[:, DIFFERENCES] + seasonal), _power(np.ones(period), seasonal)


def lag_polynomial(terms: NDArray[Any], spacing: int = 1) -> NDArray[Any]:
    """1 + terms[0] B^spacing + terms[1] B^(2 spacing) + ..."""
    polynomial = np.zeros((len(terms), terms.shape[1] * spacing + 1), terms.dtype)
    polynomial[:, 0], polynomial[:, spacing::spacing] = 1, terms
    return polynomial


def product(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    result = np.zeros((len(a), a.shape[1] + b.shape[1] - 1), a.dtype)
    for lag in np.flatnonzero(a.any(axis=0)):
        result[:, lag : lag + b.shape[1]] += a[:, [lag]] * b
    return result


def _power(polynomial: Floats, exponents: Ints) -> Floats:
    powers = np.zeros((exponents.max() + 1, exponents.max() * (len(polynomial) - 1) + 1))
    powers[0, 0] = 1
    for exponent in range(1, len(powers)):
        powers[exponent] = np.convolve(powers[exponent - 1], polynomial)[: powers.shape[1]]
    return powers[exponents]
