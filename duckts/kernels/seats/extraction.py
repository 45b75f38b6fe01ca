"""The expected trend and seasonal, given a finite series.

This equals the Wiener-Kolmogorov filter on the series extended for ever by forecasts and backcasts,
but needs neither. A component with its autoregression applied is a moving average, whose expectation
is a regression on the differenced series. So is the rest of the series, and the two fix the component.
"""

import math

import numpy as np

from duckts.kernels.regarima.covariance import divide_by_covariance, factored_covariance
from duckts.kernels.regarima.filters import (
    add_multiple,
    divide_backward,
    filtered,
    spectrum_of,
    spectrum_product,
    spectrum_sum,
    spread_back,
    trimmed,
)
from duckts.kernels.regarima.linear import factorise_band, solve_band
from duckts.kernels.runtime import Floats, kernel, lean_kernel
from duckts.kernels.seats.canonical import are_separable, canonical_numerators

TREND, SEASONAL, REMAINDER, BUT_TREND, BUT_SEASONAL = range(5)


@kernel
def extract_components(
    y: Floats, ar: Floats, ma: Floats, differences: Floats, shares: Floats, trend: Floats, seasonal: Floats
) -> float:
    """Returns the white noise that the model lacked, as a share of its innovations' variance.

    That is infinite, and the components are not written, where they cannot be told apart.
    The rows of `shares` are the factors of `ar` times `differences` that belong to each component,
    and their products without the trend's and without the seasonal's. `y` is longer than their degree.
    """
    ar, differences = trimmed(ar), trimmed(differences)
    trend_ar, seasonal_ar = trimmed(shares[TREND]), trimmed(shares[SEASONAL])
    but_trend, but_seasonal = trimmed(shares[BUT_TREND]), trimmed(shares[BUT_SEASONAL])
    if ar.size > 1 and not (are_separable(trend_ar, but_trend) and are_separable(seasonal_ar, but_seasonal)):
        return math.inf
    trend_below, seasonal_below = spectrum_of(trend_ar), spectrum_of(seasonal_ar)
    remainder_below = spectrum_of(trimmed(shares[REMAINDER]))
    whole = spectrum_of(trimmed(ma))
    of_trend, of_seasonal, of_remainder, lacking = canonical_numerators(
        whole, trend_below, seasonal_below, remainder_below
    )
    if lacking:
        below = spectrum_product(spectrum_product(trend_below, seasonal_below), remainder_below)
        whole = spectrum_sum(whole, lacking, below)

    differenced = filtered(differences, y)
    divide_by_covariance(differenced, ar, factored_covariance(ar, whole, differenced.size))
    # The weight of each value of the whole moving average, with room for lags that reach past the ends.
    margin = whole.size + ar.size + differences.size
    weights = np.zeros(y.size + 2 * margin)
    add_multiple(weights[margin + differences.size - 1 :], 1.0, differenced)
    divide_backward(weights, ar)

    of_rest = _joined(of_seasonal, seasonal_below, of_remainder, remainder_below)
    _extract(y, weights, of_trend, trend_ar, of_rest, but_trend, trend)
    of_rest = _joined(of_trend, trend_below, of_remainder, remainder_below)
    _extract(y, weights, of_seasonal, seasonal_ar, of_rest, but_seasonal, seasonal)
    return lacking


@kernel
def _joined(above: Floats, below: Floats, other_above: Floats, other_below: Floats) -> Floats:
    """The numerator of a sum of two ratios."""
    return spectrum_sum(spectrum_product(above, other_below), 1.0, spectrum_product(other_above, below))


@kernel
def _extract(
    y: Floats, weights: Floats, own: Floats, own_ar: Floats, rest: Floats, rest_ar: Floats, component: Floats
) -> None:
    """Solve own_ar(component) = u and rest_ar(y - component) = v, which agree, by their normal equations."""
    u = _expected(weights, own, rest_ar, y.size)[own_ar.size - 1 :]
    v = _expected(weights, rest, own_ar, y.size)[rest_ar.size - 1 :]
    beyond_v = filtered(rest_ar, y)
    add_multiple(beyond_v, -1.0, v)
    from_own, from_rest = spread_back(own_ar, u), spread_back(rest_ar, beyond_v)
    for t in range(y.size):
        component[t] = from_own[t] + from_rest[t]
    band = np.zeros((y.size, max(own_ar.size, rest_ar.size)))
    _add_normal_matrix(band, own_ar)
    _add_normal_matrix(band, rest_ar)
    factorise_band(band)
    solve_band(band, component)


@kernel
def _expected(weights: Floats, spectrum: Floats, other_ar: Floats, size: int) -> Floats:
    """A moving average with this spectrum, which enters the model's own through `other_ar`."""
    shared = spread_back(other_ar, weights)
    start = (weights.size - size) // 2 + other_ar.size - 1
    expected = np.zeros(size)
    for lag in range(1 - spectrum.size, spectrum.size):
        add_multiple(expected, spectrum[abs(lag)], shared[start + lag :])
    return expected


@lean_kernel
def _add_normal_matrix(band: Floats, polynomial: Floats) -> None:
    """F'F, where F applies the polynomial."""
    size, width, degree = len(band), band.shape[1] - 1, polynomial.size - 1
    for i in range(degree + 1):
        for j in range(i, degree + 1):
            product = polynomial[i] * polynomial[j]
            if product != 0:
                for t in range(degree - i, size - i):
                    band[t, width - (j - i)] += product
