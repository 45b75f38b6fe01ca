"""SEATS against the textbook's formulas in dense matrices."""

from functools import reduce

import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.signal import lfilter

from tests.adjustment.simulation import adjust, simulated
from tests.support import row

FREQUENCIES = np.pi * (np.arange(2400) + 0.5) / 2400  # none is a pole
TWICE = [1.0, -2.0, 1.0]  # differencing


def product(*polynomials):
    return reduce(np.convolve, polynomials)


def gain(polynomial):
    return np.abs(np.polyval(polynomial, np.exp(1j * FREQUENCIES))) ** 2


def cosines(count):
    return np.cos(np.outer(FREQUENCIES, np.arange(count)))


def canonical_spectra(ma, trend_ar, seasonal_ar):
    """The pseudo-spectra of the trend, the seasonal and the remainder, by partial fractions on a grid."""
    of_trend, of_seasonal = cosines(len(trend_ar) - 1), cosines(len(seasonal_ar) - 1)
    below = gain(trend_ar)[:, None], gain(seasonal_ar)[:, None]
    design = np.hstack([of_trend * below[1], of_seasonal * below[0], below[0] * below[1]])
    *weights, noise = np.split(np.linalg.lstsq(design, gain(ma))[0], [of_trend.shape[1], -1])
    trend, seasonal = of_trend @ weights[0] / gain(trend_ar), of_seasonal @ weights[1] / gain(seasonal_ar)
    return trend - trend.min(), seasonal - seasonal.min(), noise + trend.min() + seasonal.min()


def precision(spectrum, unit_roots, length):
    """Of a series that `unit_roots` makes stationary."""
    degree = len(unit_roots) - 1
    covariances = spectrum * gain(unit_roots) @ cosines(length - degree) / len(FREQUENCIES)
    differencing = toeplitz(np.pad(unit_roots, (0, length - degree - 1)), np.zeros(length))[degree:]
    return differencing.T @ np.linalg.solve(toeplitz(covariances), differencing)


def extracted(y, spectrum, unit_roots, other_spectrum, other_unit_roots):
    other = precision(other_spectrum, other_unit_roots, len(y))
    return np.linalg.solve(precision(spectrum, unit_roots, len(y)) + other, other @ y)


def moving_average(period, ma, seasonal_ma):
    return product([1, ma], [1, *np.zeros(period - 1), seasonal_ma])


def realisation(period, ar, ma, seasonal_ma):
    shocks = np.random.default_rng(0).normal(size=144)
    return lfilter(moving_average(period, ma, seasonal_ma), product([1, -ar], TWICE, np.ones(period)), shocks)


@pytest.mark.parametrize("period", [4, 12])
@pytest.mark.parametrize("p", [0, 1])
def test_components_are_their_conditional_expectations(con, period, p):
    y = realisation(period, 0.9 * p, -0.4, -0.5)
    model = f"model := 'arima({p},1,1)(0,1,1)'"
    result = adjust(con, y, f"method := 'seats', outliers := false, {model}", period)
    fit = row(con, f"FROM ts_fit('series', 'time', 'value', {model})")
    fitted = {"ar1": 0.0} | {c["term"]: c["estimate"] for c in fit["coefficients"]}

    ma, yearly_sum = moving_average(period, fitted["ma1"], fitted["sma1"]), np.ones(period)
    trend, seasonal, noise = canonical_spectra(ma, product(TWICE, [1, -fitted["ar1"]][: p + 1]), yearly_sum)
    assert result["note"][0] is None
    expected = extracted(y, trend, TWICE, seasonal + noise, yearly_sum)
    np.testing.assert_allclose(result["trend"], expected, atol=1e-3)
    expected = extracted(y, seasonal, yearly_sum, trend + noise, TWICE)
    np.testing.assert_allclose(result["seasonal"], expected, atol=1e-3)


def test_a_model_without_a_decomposition_gets_the_nearest_that_has_one(con):
    y = realisation(12, 0, -0.4, 0.7)
    result = adjust(con, y, "method := 'seats', outliers := false")
    assert "no admissible decomposition" in result["note"][0]
    # The least noise that will do leaves the remainder none.
    np.testing.assert_allclose(result["trend"] + result["seasonal"], y, atol=1e-6)
    assert np.std(np.diff(result["adjusted"])) < np.std(np.diff(y)) / 5


def test_a_model_without_a_season_removes_none_and_says_so(con):
    result = adjust(con, simulated(72)[0], "method := 'seats', model := 'arima(0,1,1)', outliers := false")
    np.testing.assert_allclose(result["seasonal"], 0, atol=1e-9)
    assert "no seasonal component" in result["note"][0]


@pytest.mark.parametrize(
    "model",
    [
        "arima",
        "arima(1,0,0)(0,1,1) with drift",
        "arima(1,0,1)(1,0,1)",
        "arima(0,1,1)(1,1,1)",
        "arima(0:2,1,0:2)(0,1,1)",
        "arima(0,2,2)(0,1,1)[12]",
    ],
)
@pytest.mark.parametrize("method", ["x11", "seats"])
def test_other_models_find_the_season_beside_an_outlier(con, method, model):
    y, season = simulated(144, seed=3)
    y[50] += 1000
    result = adjust(con, y, f"method := '{method}', model := '{model}'")
    assert np.std(result["seasonal"] - season) < 0.7
    assert np.std(np.delete(result["remainder"], 50)) < 1.3
