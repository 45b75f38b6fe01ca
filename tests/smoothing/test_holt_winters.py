import numpy as np
import pytest
from scipy.optimize import minimize

from tests.smoothing.helpers import coverage, fit, forecast, residuals, simulate
from tests.support import load_series


def textbook(y, weights, terms, multiplicative):
    """One-step forecasts from the second cycle of four on."""
    (alpha, beta, gamma), level, slope = weights, terms["l[0]"], terms["b[0]"]
    seasons, fitted = [terms[f"s[{back}]"] for back in range(-3, 1)], []
    remove, restore = (np.divide, np.multiply) if multiplicative else (np.subtract, np.add)
    for value in y[4:]:
        fitted.append(restore(level + slope, seasons[-4]))
        previous, level = level, alpha * remove(value, seasons[-4]) + (1 - alpha) * (level + slope)
        slope = beta * (level - previous) + (1 - beta) * slope
        seasons.append(gamma * remove(value, level) + (1 - gamma) * seasons[-4])
    return np.array(fitted)


@pytest.mark.parametrize("season", ["additive", "multiplicative"])
def test_weights_minimise_the_textbook_errors(con, season):
    (y,) = simulate("M,A,M", 1, 60)
    load_series(con, y, 4)
    model, multiplicative = f"holt_winters({season})", season == "multiplicative"
    terms, errors = fit(con, model)["terms"], residuals(con, model)
    weights = [terms[name] for name in ("alpha", "beta", "gamma")]
    assert np.isnan(errors["fitted"][:4]).all()
    np.testing.assert_allclose(errors["fitted"][4:], textbook(y, weights, terms, multiplicative), rtol=1e-10)
    best = minimize(
        lambda w: np.sum((y[4:] - textbook(y, w, terms, multiplicative)) ** 2),
        [0.3, 0.1, 0.1],
        bounds=[(0, 1)] * 3,
    )
    assert np.nansum(errors["residual"] ** 2) < best.fun * (1 + 1e-5)


def test_additive_spread_is_the_textbooks(con):
    load_series(con, simulate("A,A,A", 1, 40)[0], 4)
    spread = forecast(con, "holt_winters(alpha = 0.4, beta = 0.2, gamma = 0.5)", 10)["std_dev"]
    lags = np.arange(1, 10)
    psi = 0.4 * (1 + 0.2 * lags) + 0.5 * 0.6 * (lags % 4 == 0)
    np.testing.assert_allclose((spread[1:] / spread[0]) ** 2, 1 + np.cumsum(psi**2))


@pytest.mark.parametrize(("form", "season"), [("A,A,A", "additive"), ("A,A,M", "multiplicative")])
def test_intervals_cover_what_they_claim(con, form, season):
    y = simulate(form, 200, 128, beta=0.01)
    load_series(con, dict(enumerate(y[:, :120])), 4)
    assert 0.92 < coverage(con, f"holt_winters({season})", y[:, 120:]) < 0.975


def test_without_a_season_it_is_holts_method(con):
    load_series(con, np.arange(1.0, 11))
    found = forecast(con, "holt_winters", 3)
    np.testing.assert_allclose(found["forecast"], [11, 12, 13])
    assert found["selected"][0] == "holt_winters(gamma = false)"
    assert "no season" in found["note"][0]


def test_a_gap_in_the_first_cycles_is_interpolated(con):
    y = np.arange(1.0, 21)
    y[[2, 7, 8]] = np.nan
    load_series(con, y, 4)
    assert "interpolated" in fit(con, "holt_winters")["note"]
    assert fit(con, "holt_winters")["terms"]["b[0]"] == pytest.approx(1)
