import numpy as np
import pytest

from tests.forecasting.helpers import assert_forecast_matches, fit, forecast, residuals, seasonal_series
from tests.reference import assert_matches, awkward_series, cases, load_case
from tests.support import load_series, row

TRANSFORMED = {
    "log_drift_cheese": ("log(drift)", 1e-9),
    "log1p_naive_lynx": ("log1p(naive)", 1e-9),
    "box_cox_drift_cheese": ("boxcox(drift, 0.5)", 1e-9),
    "box_cox_negative_snaive_air": ("boxcox(snaive, -0.3)", 1e-9),
    "snaive_births": ("snaive", 1e-9),
    "log_arima_auto_births": ("log(arima(1,0,0)(2,1,1) with drift)", 1e-3),
}
COMBINED = {
    "stl_naive_employment": ("stl(naive)", 1e-8),
    "stl_drift_beverage": ("stl(drift)", 1e-8),
    "stl_ses_births": ("stl(ses)", 1e-3),
}


@pytest.mark.parametrize("case", cases("transformed_forecasts", lambda case: case["id"] in TRANSFORMED))
def test_transformed_forecasts_match_r(con, case):
    load_case(con, case)
    model, tolerance = TRANSFORMED[case["id"]]
    assert_forecast_matches(con, model, case["values"].get("forecast", case["values"]), tolerance)


@pytest.mark.parametrize("case", cases("transformed_forecasts", lambda case: "_auto_" in case["id"]))
def test_automatic_choices_under_a_transform_are_as_good_as_rs(con, case):
    load_case(con, case)
    expected, n = case["values"], case["rows"]["n"]
    if "ets" in case["id"]:
        report = fit(con, "boxcox(ets, 0.3)", value="y")
        dropped_by_r = n / 2 * (np.log(n / (2 * np.pi)) - 1)
        assert report["aicc"] <= expected["AICc"] - 2 * dropped_by_r + 0.1
    else:
        report = fit(con, "log(arima)", value="y", function="ts_fit_arima")
        assert (report["d"], report["seasonal_d"]) == (0, 1)
        assert report["aicc"] <= expected["AICc"] + 0.1


@pytest.mark.parametrize("case", cases("combined_forecasts", lambda case: case["id"] in COMBINED))
def test_stl_forecasts_match_fable(con, case):
    load_case(con, case)
    assert_forecast_matches(con, COMBINED[case["id"]][0], case["values"], COMBINED[case["id"]][1])


@pytest.mark.parametrize("case", cases("combined_forecasts", lambda case: "forecast_package" in case["id"]))
def test_stl_has_the_forecast_packages_mean_and_wider_bounds(con, case):
    load_case(con, case)
    result = forecast(con, "stl(naive, seasonal_window = 5)", "horizon := 24", "y")
    assert_matches(result["forecast"], case["values"]["mean"], 1e-8)
    assert (result["lower"] < case["values"]["lo95"]).all()


@pytest.mark.parametrize("case", awkward_series(lambda case: "boxcox" in case["models"]))
def test_tiny_values_stay_on_their_scale(con, case):
    load_series(con, case["values"])
    result = forecast(con, case["models"])
    for name in ("lower", "forecast", "upper"):
        assert ((result[name] >= 0) & (result[name] < 10 * max(case["values"]))).all()


@pytest.mark.parametrize("power", [-0.9, -0.3, 0.3, 0.8, 2])
@pytest.mark.parametrize("values", [[1, 9, 2, 30, 14, 60], [60, 14, 30, 2, 9, 1]], ids=["rising", "falling"])
def test_bounds_are_finite_and_ordered_past_the_edge_of_the_range(con, power, values):
    load_series(con, values)
    result = forecast(con, f"boxcox(drift, {power})", "horizon := 50")
    ordered = np.array([np.zeros(50), result["lower"], result["forecast"], result["upper"]])
    assert np.isfinite(ordered).all() and (np.diff(ordered, axis=0) >= 0).all()
    assert np.isfinite(result["std_dev"]).all()


def test_the_median_and_the_spread_of_a_log_model(con):
    y = seasonal_series()
    load_series(con, y, 12)
    result = forecast(con, "log(naive)", "horizon := 1, point := 'median'")
    variance = np.mean(np.diff(np.log(y)) ** 2)
    assert result["forecast"][0] == pytest.approx(y[-1])
    assert result["std_dev"][0] == pytest.approx(
        y[-1] * np.sqrt(np.expm1(variance) * np.exp(variance)), rel=2e-3
    )
    past = residuals(con, "log(naive)")
    np.testing.assert_allclose(past["residual"][1:], np.diff(y))
    np.testing.assert_allclose(past["innovation"][1:], np.diff(np.log(y)))


def test_the_default_power_is_guerreros(con):
    load_series(con, seasonal_series(), 12)
    power = row(con, "SELECT DISTINCT power FROM ts_boxcox('series', 'time', 'value')")["power"]
    assert fit(con, "boxcox(naive)")["selected"] == f"boxcox(naive, {round(power, 6)})"


@pytest.mark.parametrize(
    ("model", "bad"), [("log(naive)", 0), ("log1p(naive)", -1), ("boxcox(naive, -0.5)", 0)]
)
def test_a_value_outside_the_domain_fails_its_own_series(con, model, bad):
    load_series(con, {"bad": [3, bad, 2], "good": [3, 1, 2]})
    result = forecast(con, model, "key := 'key', horizon := 1, point := 'median'")
    assert model.split("(")[0] in result["error"][0]
    assert (result["forecast"][1], result["error"][1]) == (pytest.approx(2), None)


def test_a_positive_power_keeps_the_sign_of_negative_values(con):
    load_series(con, [-1, -4, -9])
    assert forecast(con, "boxcox(drift, 0.5)", "horizon := 1, point := 'median'")[
        "forecast"
    ] == pytest.approx([-16])


def test_average_weighs_forecasts_and_bounds_alike(con):
    load_series(con, seasonal_series(), 12)
    first, second, both = (
        forecast(con, m) for m in ("log(drift)", "snaive", "average(3*log(drift), 1*snaive)")
    )
    for name in ("forecast", "lower", "upper", "std_dev"):
        np.testing.assert_allclose(both[name], 0.75 * first[name] + 0.25 * second[name])
    assert [c["term"] for c in fit(con, "average(naive, drift)")["coefficients"]] == ["model2.drift"]


def test_average_gives_regressors_to_the_models_that_take_them(con):
    load_series(con, [2, 4, 6, 8, np.nan], x=[1, 2, 3, 4, 10])
    result = forecast(con, "average(naive, tslm(1))", "horizon := 1, regressors := 'x'")
    assert result["forecast"] == pytest.approx([(8 + 20) / 2])
    assert "regressors" in result["note"][0]


def test_nonnegative_floors_forecasts_and_bounds(con):
    load_series(con, [9, 8, 5, 4, 2])
    free, floored = forecast(con, "drift"), forecast(con, "nonnegative(drift)")
    assert free["forecast"].min() < 0
    for name in ("forecast", "lower", "upper"):
        np.testing.assert_array_equal(floored[name], np.maximum(free[name], 0))


def test_stl_continues_two_seasons_through_gaps(con):
    t = np.arange(24 * 7 * 6 + 48)
    truth = 50 + 5 * np.sin(2 * np.pi * t / 24) + 3 * np.cos(2 * np.pi * t / 168)
    y = truth[:-48] + np.random.default_rng(0).normal(0, 0.1, len(t) - 48)
    y[[100, 101, 102, 500, 1000]] = np.nan
    load_series(con, y, 24)
    np.testing.assert_allclose(forecast(con, "stl(mean)", "horizon := 48")["forecast"], truth[-48:], atol=0.3)


def test_stl_matches_statsmodels(con):
    from statsmodels.tsa.seasonal import STL

    y = seasonal_series()
    load_series(con, y, 12)
    jumps = {"seasonal_jump": 1, "trend_jump": 3, "low_pass_jump": 2}
    seasonal = STL(y, 12, seasonal=7, trend=23, seasonal_deg=0, low_pass=13, **jumps).fit(2, 0).seasonal
    result = forecast(con, "stl(naive, seasonal_window = 7, trend_window = 23)")
    np.testing.assert_allclose(result["forecast"], y[-1] - seasonal[-1] + seasonal[-12:], rtol=1e-9)


@pytest.mark.parametrize(("period", "complaint"), [(1, "needs a season"), (12, "24 points")])
def test_stl_says_what_it_needs(con, period, complaint):
    load_series(con, seasonal_series(20), period)
    assert complaint in forecast(con, "stl(naive)")["error"][0]
