from datetime import date

import duckdb
import numpy as np
import pytest

from tests.forecasting.helpers import call, fit, forecast, residuals, seasonal_series
from tests.support import load_series, row, rows

NAN = np.nan


@pytest.mark.parametrize(
    ("period", "options", "steps"), [(12, "", 12), (1, "", 10), (7, "", 7), (4, "horizon := '2 years'", 8)]
)
def test_the_horizon(con, period, options, steps):
    load_series(con, np.arange(30), period)
    result = forecast(con, "drift", options)
    assert result["step"].tolist() == list(range(1, steps + 1))
    assert result["forecast"] == pytest.approx(29 + result["step"])


def test_a_span_shorter_than_the_step_is_an_error(con):
    load_series(con, [1, 2, 3])
    assert "shorter than the series' step" in forecast(con, "naive", "horizon := '1 month'")["error"][0]


@pytest.mark.parametrize("level", [80, 0.8])
def test_level_and_quantiles(con, level):
    load_series(con, [0, 2, 0, 2])
    result = row(
        con, call("ts_forecast", f"horizon := 1, level := {level}, quantiles := [0.9, 0.5]"), ["naive"]
    )
    assert (result["std_dev"], result["lower"]) == pytest.approx((2, 2 - 2 * 1.2815515655))
    assert result["quantiles"] == pytest.approx([result["upper"], 2])


def test_history_comes_before_the_forecast(con):
    load_series(con, {"a": [1, NAN, 3], "b": [5, 4]})
    result = forecast(
        con, "drift", "key := 'key', horizon := 1, history := true, until := '1982-01-01', quantiles := 0.5"
    )
    np.testing.assert_array_equal(result["value"], [1, NAN, 3, NAN, 5, 4, NAN, NAN])
    np.testing.assert_array_equal(result["forecast"], [NAN, NAN, NAN, 4, NAN, NAN, NAN, 2])
    assert [list(q) for q in result["quantiles"]] == [[], [], [], [4], [], [], [], [2]]


def test_the_forecast_starts_after_until(con):
    load_series(con, {"early": [0, 1], "late": np.arange(5000) % 2}, 7)
    results = rows(
        con,
        call("ts_forecast", "key := 'key', horizon := 1, until := '1993-09-08'") + " ORDER BY key",
        ["naive"],
    )
    assert [(r["time"], r["step"], r["forecast"]) for r in results] == [(date(1993, 9, 9), 1, 1)] * 2
    assert [r["std_dev"] for r in results] == pytest.approx([np.sqrt(4999), 1])


def test_each_model_has_its_own_rows_and_errors(con):
    load_series(con, [2, 0, 4])
    results = rows(con, call("ts_forecast", "horizon := 1"), [["Mean", "log(naive)", "drift"]])
    found = {r["model"]: (r["time"].year, r["selected"], r["forecast"], r["error"] is None) for r in results}
    assert found == {
        "Mean": (1983, "mean", 2, True),
        "log(naive)": (1983, None, None, False),
        "drift": (1983, "drift", 5, True),
    }


def test_the_grouped_form_takes_a_model_per_group_and_a_struct_of_regressors(con):
    load_series(con, {"tslm(1)": [2, 4, 6, NAN], "log(tslm(1))": [2, 4, 8, NAN]}, x=[1, 2, 3, 5] * 2)
    sql = """SELECT key, ts_forecast(time, value, 1, key, regressors := {price: x})[1].forecast AS y
             FROM series GROUP BY key"""
    assert {r["key"]: r["y"] for r in rows(con, sql)} == pytest.approx({"tslm(1)": 10, "log(tslm(1))": 32})


def test_a_failed_series_keeps_its_forecast_times(con):
    load_series(con, [1, np.inf, 3])
    results = rows(con, call("ts_forecast", "horizon := 2"), ["naive"])
    assert [(r["time"].year, r["forecast"]) for r in results] == [(1983, None), (1984, None)]
    assert "infinite" in results[0]["error"]


def test_a_forecast_that_overflows_is_an_error(con):
    load_series(con, [1, 1e100, 1e200])
    assert "not finite" in forecast(con, "log(drift)")["error"][0]


@pytest.mark.parametrize(("fill", "expected"), [("7", [10, 14, 14]), ("'previous'", [10, 10, 10])])
def test_regressor_fill_covers_null_and_absent_rows(con, fill, expected):
    load_series(con, [2, 4, 6, NAN, NAN], x=[1, 2, 3, 5, NAN])
    result = forecast(con, "tslm(1)", f"horizon := 3, regressors := 'x', regressor_fill := {fill}")
    assert result["forecast"] == pytest.approx(expected)


def test_a_lacking_regressor_is_named_with_its_time(con):
    values = {"future": [2, 4, 6, NAN], "gap": [2, NAN, 6, 8, NAN], "past": [2, 4, 6, NAN]}
    load_series(con, values, price=[1, 2, 3, NAN, 1, NAN, 3, 4, 5, 1, NAN, 3, 4])
    result = forecast(con, "tslm(1)", "key := 'key', horizon := 1, regressors := 'price'")
    assert "price has no finite value at 1983-01-01" in result["error"][0]
    assert result["forecast"][1] == pytest.approx(10)
    assert "price has no finite value at 1981-01-01" in result["error"][2]


def test_previous_takes_nothing_from_another_series(con):
    load_series(con, {"a": [2, 4, 6], "b": [50, 4, 6]}, x=[1, 2, 3, NAN, 2, 3])
    options = "key := 'key', horizon := 1, regressors := 'x', regressor_fill := 'previous'"
    assert forecast(con, "tslm(1)", options)["forecast"] == pytest.approx([6, 6])


def test_a_fit_begins_where_a_lagged_regressor_does(con):
    x = np.array([NAN, NAN, 3, 1, 4, 1, 5, 9, 2, 6])
    load_series(con, [99, 99, *(2 * x + np.arange(10))[2:9], NAN], x=x)
    model, options = "tslm(trend)", "regressors := 'x'"
    report = fit(con, model, options)
    assert report["n"] == 7 and "left out" in report["note"]
    for given in (model, report["frozen"]):
        assert forecast(con, given, options + ", horizon := 1")["forecast"] == pytest.approx([21])
        np.testing.assert_allclose(residuals(con, given, options)["fitted"][:4], [NAN, NAN, 8, 5])
    for folds, n in ((0, 7), (3, 3)):
        scores = fit(con, model, f"{options}, horizon := 1, folds := {folds}", function="ts_accuracy")
        assert (scores["n"], scores["mae"]) == (n, pytest.approx(0, abs=1e-9))


@pytest.mark.parametrize(
    ("function", "model", "options", "complaint"),
    [
        ("ts_forecast", "prophet", "", "there is no model 'prophet'"),
        ("ts_forecast", "log(naive)", "regressors := 'x'", "cannot use them"),
        ("ts_forecast", "naive", "horizon := 0", "horizon must be"),
        ("ts_forecast", "naive", "quantiles := [0.5, 1]", "quantiles must be"),
        ("ts_fit_arima", "log(naive)", "", "takes an arima model"),
        ("ts_fit_lm", "tslm(trend, errors = arima)", "", "takes a tslm model"),
        ("ts_breusch_godfrey", "mean", "", "takes a tslm model"),
        ("ts_backtest", "naive", "folds := 0", "folds must be"),
    ],
)
def test_a_mistake_in_the_call_fails_while_binding(con, function, model, options, complaint):
    load_series(con, [1, 2, 3], x=[1, 2, 4])
    with pytest.raises(duckdb.Error, match=complaint):
        con.execute("DESCRIBE " + call(function, options).replace("?", f"'{model}'"))


def simulate(model, noise):
    t = np.arange(noise.shape[1])
    walk = noise.cumsum(axis=1)
    return {
        "mean": 5 + noise,
        "naive": walk,
        "drift": walk + 0.3 * t,
        "snaive": noise.reshape(len(noise), -1, 4).cumsum(axis=1).reshape(noise.shape),
        "tslm(trend + season)": 0.1 * t + t % 4 + noise,
        "log(drift)": np.exp(0.1 * walk + 0.02 * t),
        "boxcox(naive, 0.5)": (60 + walk) ** 2,
        "average(naive, drift)": walk,
        "stl(naive, seasonal_window = periodic)": walk + 3 * (t % 4),
    }[model]


@pytest.mark.parametrize(
    "model",
    [
        "mean",
        "naive",
        "drift",
        "snaive",
        "tslm(trend + season)",
        "log(drift)",
        "boxcox(naive, 0.5)",
        "average(naive, drift)",
        "stl(naive, seasonal_window = periodic)",
    ],
)
def test_intervals_cover_data_from_their_own_model(con, model):
    rng = np.random.default_rng(5)
    y = simulate(model, rng.normal(size=(600, 120)))
    y[:, 1:-9][rng.random((600, 110)) < 0.05] = NAN
    load_series(con, dict(enumerate(y)), 4)
    scores = call("ts_accuracy", "key := 'key', horizon := 8, level := 90")
    sql = f"SELECT avg(coverage) AS share, count(error) AS failed {scores}"
    assert row(con, sql, [model]) == {"share": pytest.approx(0.9, abs=0.03), "failed": 0}


def test_many_folds_and_series_are_forecast_in_pieces(con):
    y = seasonal_series(3000)
    load_series(con, y, 7)
    sql = (
        f"SELECT list(forecast ORDER BY cutoff) AS means {call('ts_backtest', 'horizon := 1, folds := 2000')}"
    )
    np.testing.assert_allclose(row(con, sql, ["mean"])["means"], (y.cumsum() / np.arange(1, 3001))[999:-1])
