"""The likelihood, its optimum and the forecasts, beside statsmodels and plain linear algebra."""

import numpy as np
import pytest
from scipy.linalg import toeplitz
from statsmodels.tsa.arima_process import arma_acovf
from statsmodels.tsa.statespace.sarimax import SARIMAX

from tests.arima.simulation import SOURCE, fit, forecast, simulate, terms, with_gaps
from tests.support import columns, load_series

PROCESSES = {
    "arima(2,0,0)": {"ar": [0.5, 0.3]},
    "arima(0,0,3)": {"ma": [0.6, -0.2, 0.3]},
    "arima(3,0,1)": {"ar": [0.9, -0.5, 0.3], "ma": [0.4]},
    "arima(1,1,1)": {"ar": [0.7], "ma": [0.3], "d": 1},
    "arima(0,2,2)": {"ma": [-0.9, 0.3], "d": 2},
    "arima(0,1,1)(0,1,1)[12]": {"ma": [-0.4], "sma": [-0.6], "d": 1, "seasonal_d": 1, "period": 12},
    "arima(1,0,0)(2,1,0)[4]": {"ar": [0.6], "sar": [-0.4, 0.2], "seasonal_d": 1, "period": 4},
    "arima(5,0,2)(1,0,1)[7]": {
        "ar": [0.3, 0, 0, 0.2, -0.3],
        "ma": [0.4, 0.5],
        "sar": [0.6],
        "sma": [0.4],
        "period": 7,
    },
}
GAPS = {"whole": [], "early gaps": [1, 2, 5, 13, 14], "late gaps": [90, *range(250, 270), 298]}


def twin(found, y, exog=None):
    """The same model in statsmodels, with its exact diffuse start, and our estimates in its order."""
    period = found["period"] if found["seasonal_p"] + found["seasonal_d"] + found["seasonal_q"] else 0
    seasonal = found["seasonal_p"], found["seasonal_d"], found["seasonal_q"], int(period)
    model = SARIMAX(y, exog, (found["p"], found["d"], found["q"]), seasonal, use_exact_diffuse=True)
    model.ssm.tolerance = 0
    arma = [
        value
        for term, value in terms(found).items()
        if term.rstrip("0123456789") in ("ar", "ma", "sar", "sma")
    ]
    return model, arma


def log_lik(model, parameters, n):
    """With the variance profiled out, and without the values that the diffuse start takes."""
    result = model.filter([*parameters, 1.0], return_ssm=True)
    used = ~np.isnan(model.endog[:, 0])
    if result.nobs_diffuse:
        used &= result.forecasts_error_diffuse_cov[0, 0] < 1e-8
    errors, variances = result.forecasts_error[0, used], result.forecasts_error_cov[0, 0, used]
    assert used.sum() == n
    return -0.5 * (n * np.log(2 * np.pi * np.e * np.mean(errors**2 / variances)) + np.log(variances).sum())


@pytest.mark.parametrize("gaps", GAPS)
@pytest.mark.parametrize("model", PROCESSES)
def test_likelihood_optimum_and_forecasts_are_statsmodels(con, model, gaps):
    y = with_gaps(simulate(1, 301, **PROCESSES[model]), GAPS[gaps])
    found = fit(con, y, f"{model} without constant")
    other, estimates = twin(found, y)
    assert found["log_lik"] == pytest.approx(log_lik(other, estimates, found["n"]), abs=1e-6)
    for step in 0.01 * np.random.default_rng(0).normal(size=(4, len(estimates))):
        assert log_lik(other, estimates + step, found["n"]) < found["log_lik"]
    ours = forecast(con, y, f"{model} without constant", 30)
    theirs = other.filter([*estimates, found["sigma2"]], cov_type="none").get_forecast(30)
    np.testing.assert_allclose(ours["forecast"], theirs.predicted_mean, rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(ours["std_dev"], theirs.se_mean, rtol=1e-6)


@pytest.mark.parametrize("gaps", GAPS)
@pytest.mark.parametrize("d", [0, 1])
def test_many_regressors_are_estimated_with_the_arma_terms(con, d, gaps):
    x = np.random.default_rng(2).normal(size=(301, 12)) * np.logspace(-3, 3, 12)
    y = with_gaps(simulate(3, 301, [0.8], [0.3], d) + x @ np.logspace(3, -3, 12), GAPS[gaps])
    found = fit(con, y, f"arima(1,{d},1) with constant", **{f"x{j}": x[:, j] for j in range(12)})
    estimates, errors = terms(found), terms(found, "std_error")
    names = [*(f"x{j}" for j in range(12)), "drift" if d else "intercept"]
    other, arma = twin(found, y, np.column_stack([x, np.arange(301) ** d]))
    point = np.array([*map(estimates.get, names), *arma])
    assert found["log_lik"] == pytest.approx(log_lik(other, point, found["n"]), abs=1e-6)
    for step in np.diag([*map(errors.get, names), errors["ar1"], errors["ma1"]]) / 10:
        assert max(log_lik(other, point + sign * step, found["n"]) for sign in (1, -1)) < found["log_lik"]


def test_the_mean_is_that_of_generalised_least_squares(con):
    y = 1e9 + simulate(4, 200, [0.7], [0.4])
    found = fit(con, y, "arima(1,0,1)")
    estimates = terms(found)
    covariance = toeplitz(arma_acovf([1, -estimates["ar1"]], [1, estimates["ma1"]], 200))
    weights = np.linalg.solve(covariance, np.ones(200))
    assert estimates["mean"] - 1e9 == pytest.approx(weights @ (y - 1e9) / weights.sum(), abs=1e-3)
    variance = found["sigma2"] * 197 / 200 / weights.sum()
    assert terms(found, "std_error")["mean"] == pytest.approx(variance**0.5, rel=0.01)
    assert estimates["constant"] == pytest.approx(estimates["mean"] * (1 - estimates["ar1"]))


def test_fitted_values_are_one_step_predictions(con):
    y = with_gaps(simulate(5, 80, [0.5], [0.4], d=1), [20, 21, 50])
    other, estimates = twin(fit(con, y, "arima(1,1,1)"), y)
    theirs = other.filter([*estimates, 1.0], cov_type="none")
    ours = columns(con, f"FROM ts_residuals({SOURCE}, model := 'arima(1,1,1)') ORDER BY time")
    assert np.isnan(ours["fitted"][0])
    np.testing.assert_allclose(ours["fitted"][1:], theirs.fittedvalues[1:], atol=1e-8)
    shrunk = theirs.resid / np.sqrt(theirs.forecasts_error_cov[0, 0])
    np.testing.assert_allclose(ours["innovation"][1:], shrunk[1:], atol=1e-8)


def test_roots_solve_the_whole_polynomials(con):
    found = fit(con, simulate(6, 200, [0.5, -0.4], sar=[0.5], sma=[0.4], period=4), "arima(2,0,0)(1,0,1)[4]")
    c = terms(found)
    ar, ma = (np.array([complex(r["re"], r["im"]) for r in found[side]]) for side in ("ar_roots", "ma_roots"))
    assert (len(set(ar.round(6))), len(set(ma.round(6)))) == (6, 4)
    np.testing.assert_allclose((1 - c["ar1"] * ar - c["ar2"] * ar**2) * (1 - c["sar1"] * ar**4), 0, atol=1e-9)
    np.testing.assert_allclose(1 + c["sma1"] * ma**4, 0, atol=1e-9)


@pytest.mark.parametrize("gaps", [[], [7, 20_000, 49_990]])
def test_a_long_series_is_fitted_on_all_its_values(con, gaps):
    y = with_gaps(np.append(simulate(7, 25_000, [0.8]), simulate(8, 25_000, [0.2])), gaps)
    pairs = ~np.isnan(y[1:] + y[:-1])
    slope = y[1:][pairs] @ y[:-1][pairs] / np.sum(y[:-1][pairs] ** 2)
    assert terms(fit(con, y, "arima(1,0,0)", period=24))["ar1"] == pytest.approx(slope, abs=2e-4)


@pytest.mark.parametrize("model", ["arima(1,1,1)", "arima(0,1,1)(0,1,1)[12]"])
@pytest.mark.parametrize("gaps", [[], [3, 100, 197, 198]])
def test_intervals_cover_what_they_claim(con, model, gaps):
    paths = np.array([simulate(seed, 212, **PROCESSES[model]) for seed in range(600)])
    load_series(con, {key: with_gaps(y[:200], gaps) for key, y in enumerate(paths)})
    call = f"ts_forecast({SOURCE}, key := 'key', model := '{model}', horizon := 12, level := 90)"
    ahead = columns(con, f"FROM {call} ORDER BY key, step")
    later = paths[:, 200:].ravel()
    assert np.mean((ahead["lower"] < later) & (later < ahead["upper"])) == pytest.approx(0.9, abs=0.025)
