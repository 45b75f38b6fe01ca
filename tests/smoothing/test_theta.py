import numpy as np
import pytest
from scipy.optimize import minimize
from statsmodels.tsa.seasonal import seasonal_decompose

from tests.smoothing.helpers import coverage, fit, forecast, residuals, simulate
from tests.support import load_series


def fiorucci(y, level, alpha, theta, dynamic, horizon=0):
    """The paper's equations, with each line refitted from scratch. Forecasts from the third step on."""
    y, whole, means = list(y), np.polyfit(np.arange(1, len(y) + 1), y, 1), []
    for t in range(len(y) + horizon):
        if t >= 2 or not dynamic:
            slope, intercept = np.polyfit(np.arange(1, t + 1), y[:t], 1) if dynamic else whole
            trend = (1 - alpha) ** t * intercept + (1 - (1 - alpha) ** (t + 1)) / alpha * slope
            means.append(level + (1 - 1 / theta) * trend)
        if t == len(y):
            y.append(means[-1])
        level += alpha * (y[t] - level)
    return np.array(means)


@pytest.mark.parametrize("method", ["optimised", "dynamic"])
def test_optimised_methods_are_the_papers(con, method):
    (y,) = simulate("A,Ad,N", 1, 25, seed=3, alpha=0.5)
    load_series(con, y)
    dynamic = method == "dynamic"
    best = minimize(
        lambda p: np.sum((y[2 * dynamic :] - fiorucci(y, 100 * p[0], p[1], 1 / p[2], dynamic)) ** 2),
        [1, 0.5, 0.5],
        bounds=[(None, None), (0.1, 0.99), (1e-6, 1)],
        tol=1e-12,
    )
    errors = residuals(con, f"theta({method})")["residual"]
    assert np.nansum(errors**2) == pytest.approx(best.fun, rel=1e-6)
    expected = fiorucci(y, 100 * best.x[0], best.x[1], 1 / best.x[2], dynamic, 6)[-6:]
    np.testing.assert_allclose(forecast(con, f"theta({method})", 6)["forecast"], expected, rtol=1e-4)


@pytest.mark.parametrize(("shift", "season"), [(0, "multiplicative"), (-250, "additive")])
def test_standard_is_ses_with_half_the_slope(con, shift, season):
    y = simulate("M,A,M", 1, 48)[0] + shift
    load_series(con, y, 4)
    found = forecast(con, "theta", 8)
    assert found["selected"][0] == f"theta(season = {season})"
    indices = seasonal_decompose(y, season, period=4).seasonal
    adjusted = y - indices if shift else y / indices
    load_series(con, adjusted)
    alpha, level = fit(con, "ses")["terms"]["alpha"], forecast(con, "ses", 1)["forecast"]
    path = level + np.polyfit(np.arange(48), adjusted, 1)[0] / 2 * (
        np.arange(8) + (1 - (1 - alpha) ** 48) / alpha
    )
    np.testing.assert_allclose(
        found["forecast"], path + indices[:8] if shift else path * indices[:8], rtol=1e-4
    )


def test_the_drift_goes_on_through_a_gap(con):
    y = np.arange(30.0)
    y[[10, 26, 27, 28]] = np.nan
    load_series(con, y)
    for method in ("optimised", "dynamic"):
        np.testing.assert_allclose(forecast(con, f"theta({method})", 3)["forecast"], [30, 31, 32], rtol=1e-5)


@pytest.mark.parametrize("method", ["standard", "optimised", "dynamic"])
def test_intervals_cover_what_they_claim(con, method):
    noise = np.random.default_rng(0).normal(size=(300, 108))
    y = noise + 0.5 * (np.cumsum(noise, axis=1) - noise) + 0.05 * np.arange(108)
    load_series(con, dict(enumerate(y[:, :100])))
    assert 0.92 < coverage(con, f"theta({method})", y[:, 100:]) < 0.975
