import numpy as np
import pytest

from tests.forecasting.helpers import assert_forecast_matches, fit, forecast, residuals
from tests.reference import assert_matches, awkward_series, cases, load_case
from tests.support import load_series, row

NAN = np.nan


@pytest.mark.parametrize("case", cases("benchmarks"))
def test_matches_r(con, case):
    load_case(con, case)
    model, values = case["id"].split("_")[0], case["values"]
    assert_forecast_matches(con, model, values.get("forecast", values), 1e-9)
    if "fitted" in values:
        assert_matches(residuals(con, model, value="y")["fitted"], values["fitted"], 1e-9)
        report = fit(con, model, value="y")
        assert_matches(report["sigma2"], values["sigma2"], 1e-9)
        for name in ("estimate", "std_error"):
            expected = [values[name]] if name in values else []
            assert [c[name] for c in report["coefficients"]] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("case", awkward_series(lambda case: "snaive" in case["models"]))
def test_snaive_says_how_many_points_it_needs(con, case):
    load_series(con, case["values"])
    result = forecast(con, "snaive", f"period := {case['period']}, horizon := 3")
    assert np.isnan(result["forecast"]).tolist() == [True] * 3
    assert f"{case['period']} points" in result["error"][0]


@pytest.mark.parametrize(
    ("model", "orders"),
    [
        ("naive", {"order": (0, 1, 0)}),
        ("snaive", {"order": (0, 0, 0), "seasonal_order": (0, 1, 0, 4)}),
    ],
)
def test_a_walk_with_gaps_is_the_state_space_model(con, model, orders):
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    y = np.random.default_rng(1).normal(size=40).cumsum()
    y[[9, 10, 14, 25, 37, 38]] = NAN
    load_series(con, y, 4)
    sigma = forecast(con, model, "horizon := 1")["std_dev"][0]
    oracle = SARIMAX(y, **orders, use_exact_diffuse=True)
    expected = oracle.filter([sigma**2]).get_forecast(9)
    result = forecast(con, model, "horizon := 9")
    np.testing.assert_allclose(result["forecast"], expected.predicted_mean, rtol=1e-9)
    np.testing.assert_allclose(result["std_dev"], expected.se_mean, rtol=1e-9)
    terms = oracle.loglikeobs([sigma**2])[1 if model == "naive" else 4 :]
    assert fit(con, model)["log_lik"] == pytest.approx(terms.sum())


def test_drift_counts_the_steps_of_a_gap(con):
    load_series(con, [1, 2, NAN, NAN, 6, 6])
    assert forecast(con, "drift", "horizon := 2")["forecast"] == pytest.approx([7, 8])
    past = residuals(con, "drift")
    np.testing.assert_allclose(past["fitted"], [NAN, 2, 3, 4, 5, 7])
    np.testing.assert_allclose(past["innovation"], [NAN, 0, NAN, NAN, 1 / np.sqrt(3), -1])


def test_mean_has_the_likelihood_and_test_of_a_regression(con):
    from statsmodels.api import OLS

    y = np.random.default_rng(2).normal(0.3, size=25)
    load_series(con, y)
    report, oracle = fit(con, "mean"), OLS(y, np.ones(25)).fit()
    assert report["log_lik"] == pytest.approx(oracle.llf)
    assert report["aic"] == pytest.approx(oracle.aic + 2)
    assert report["aicc"] == pytest.approx(oracle.aic + 2 + 12 / 22)
    assert report["bic"] == pytest.approx(oracle.bic + np.log(25))
    assert report["coefficients"][0]["p_value"] == pytest.approx(oracle.pvalues[0])


@pytest.mark.parametrize("model", ["mean", "naive", "log(naive)", "boxcox(mean)"])
def test_one_point_gives_a_forecast_without_an_interval(con, model):
    load_series(con, [5])
    result = row(
        con,
        "FROM ts_forecast('series', 'time', 'value', horizon := 1, model := ?, every := '1 year')",
        [model],
    )
    assert (result["forecast"], result["lower"], result["error"]) == (pytest.approx(5), None, None)
    assert "no interval" in result["note"]


def test_a_constant_has_no_spread_and_no_likelihood(con):
    load_series(con, [0.1] * 30)
    result = forecast(con, "mean", "horizon := 1")
    assert (result["lower"][0], result["upper"][0]) == (0.1, 0.1)
    report = fit(con, "mean")
    assert (report["sigma2"], report["aic"]) == (0, None)
    assert "fits exactly" in report["note"]


def test_snaive_without_a_season_is_naive_and_says_so(con):
    load_series(con, [1, 4, 2])
    result = forecast(con, "snaive", "horizon := 1")
    assert (result["forecast"][0], result["selected"][0]) == (2, "naive")
    assert "no season" in result["note"][0]


def test_snaive_needs_every_season(con):
    load_series(con, [1, NAN, 3, 4, 5, NAN, 7, 8], 4)
    assert "each of the 4 seasons" in forecast(con, "snaive")["error"][0]
