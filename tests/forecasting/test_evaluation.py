import numpy as np
import pytest

from tests.forecasting.helpers import call, fit, forecast, seasonal_series
from tests.reference import assert_matches, cases, load_case
from tests.reference import case as reference_case
from tests.support import columns, load_series, row, rows


def backtest(con, model, options, value="value"):
    return columns(con, call("ts_backtest", options, value) + " ORDER BY cutoff, step", [model])


def accuracy(con, model, options, value="value"):
    return fit(con, model, options, value, "ts_accuracy")


@pytest.mark.parametrize("case", cases("accuracy", lambda case: case["id"].startswith("accuracy")))
def test_matches_r(con, case):
    load_case(con, case)
    _, kind, data, model = case["id"].split("_")
    options = "folds := 0" if kind == "training" else f"horizon := {8 if data == 'cheese' else 24}"
    result = accuracy(con, model, options, "y")
    for name, expected in case["values"].items():
        assert_matches(result[name.lower()], expected, 1e-9, 1)


def test_rolling_origin_matches_r(con):
    case = reference_case("accuracy", "rolling_origin_cheese_drift")
    load_case(con, case)
    errors = backtest(con, "drift", "horizon := 3, folds := 26, stride := 1", "y")["forecast_error"].reshape(
        26, 3
    )
    assert_matches(errors.mean(axis=0), case["values"]["ME"], 1e-9)
    assert_matches(np.abs(errors).mean(axis=0), case["values"]["MAE"], 1e-9)
    assert_matches(np.sqrt((errors**2).mean(axis=0)), case["values"]["RMSE"], 1e-9)


@pytest.mark.parametrize("model", ["auto", "boxcox(arima)", "stl(ets)", "tslm(trend + season)"])
def test_a_fold_is_the_forecast_from_its_cutoff(con, model):
    y = seasonal_series()
    y[[58, 59, 63]] = np.nan  # one cutoff falls in a gap
    load_series(con, y, 12)
    result = backtest(con, model, "horizon := 6, folds := 3")
    assert [str(cutoff) for cutoff in result["cutoff"][::6]] == ["1984-06-01", "1984-12-01", "1985-06-01"]
    np.testing.assert_array_equal(result["value"], y[-18:])
    for fold in (slice(0, 6), slice(6, 12), slice(12, 18)):
        alone = forecast(con, model, f"horizon := 6, until := '{result['cutoff'][fold][0]}'")
        assert (result["selected"][fold] == alone["selected"]).all() and (
            result["time"][fold] == alone["time"]
        ).all()
        for name in ("forecast", "lower", "upper"):
            np.testing.assert_allclose(result[name][fold], alone[name], rtol=1e-12, equal_nan=False)


def test_a_season_counts_only_once_the_fold_has_two_cycles(con):
    load_series(con, seasonal_series(24 * 15, period=24), 24)
    result = backtest(con, "stl(naive)", "horizon := 48")
    daily_only = forecast(con, "stl(naive)", f"horizon := 48, period := 24, until := '{result['cutoff'][0]}'")
    np.testing.assert_allclose(result["forecast"], daily_only["forecast"], equal_nan=False)


def test_a_later_value_cannot_fail_an_earlier_fold(con):
    load_series(con, [1, 2, 4, 8, -1, 5])
    result = backtest(con, "log(naive)", "horizon := 1, folds := 3, point := 'median'")
    np.testing.assert_allclose(result["forecast"], [4, 8, np.nan])
    assert "1 of the 3 folds failed" in result["note"][0] and result["error"][0] is None


@pytest.mark.parametrize("train_size", ["3", "'3 years'"])
def test_train_size_rolls_the_window(con, train_size):
    load_series(con, [1, 2, 4, 8, 16, 32, 64])
    result = backtest(con, "mean", f"horizon := 1, folds := 2, stride := 2, train_size := {train_size}")
    assert result["forecast"] == pytest.approx([14 / 3, 56 / 3])


def test_regressors_after_the_cutoff_are_known(con):
    x = np.random.default_rng(0).normal(size=20)
    load_series(con, 3 * x + 1, x=x)
    result = backtest(con, "tslm(1)", "horizon := 4, folds := 2, train_size := 6, regressors := 'x'")
    np.testing.assert_allclose(result["forecast"], 3 * x[-8:] + 1)


def test_short_series_get_the_folds_that_fit(con):
    load_series(con, {"none": [1, 2], "some": [1, 2, 3, 4, 5]})
    results = rows(
        con, call("ts_backtest", "key := 'key', horizon := 2, folds := 9") + " ORDER BY ALL", ["naive"]
    )
    assert "shorten the horizon" in results[0]["error"]
    assert [result["forecast"] for result in results] == [None, 1, 1, 3, 3]
    assert "only 2 of the 9 folds" in results[1]["note"]


def test_measures_pool_the_folds_each_on_its_own_scale(con):
    y = seasonal_series()
    load_series(con, y, 12)
    options = "horizon := 6, folds := 2, level := 99"
    test, scores = backtest(con, "drift", options), accuracy(con, "drift", options)
    errors, actual, lower, upper = (test[name] for name in ("forecast_error", "value", "lower", "upper"))
    changes = [y[12:end] - y[: end - 12] for end in (60, 66)]
    assert scores["mase"] == pytest.approx(
        np.mean(abs(errors) / np.repeat([abs(c).mean() for c in changes], 6))
    )
    assert scores["rmsse"] ** 2 == pytest.approx(
        np.mean(errors**2 / np.repeat([(c**2).mean() for c in changes], 6))
    )
    assert 0 < scores["coverage"] < 1
    assert scores["coverage"] == pytest.approx(np.mean((lower <= actual) & (actual <= upper)))
    penalty = 200 * ((lower - actual) * (actual < lower) + (actual - upper) * (actual > upper))
    assert scores["winkler"] == pytest.approx(np.mean(upper - lower + penalty))


@pytest.mark.parametrize("values", [[3, 1, 4, 0, 0, 5], [3, 1, 2, 0, 2, np.nan, 5]])
def test_measures_agree_with_the_aggregates(con, values):
    load_series(con, values)
    options, names = "horizon := 1, folds := 4", ("me", "mae", "mse", "rmse", "mpe", "mape", "smape")
    aggregates = ", ".join(f"ts_{name}(value, forecast) AS {name}" for name in names)
    expected = row(con, f"SELECT {aggregates} {call('ts_backtest', options)}", ["naive"])
    scores = accuracy(con, "naive", options)
    assert {name: scores[name] for name in names} == pytest.approx(expected)
    assert "no mpe or mape" in scores["note"]


def test_ranks_are_by_series_and_only_among_equal_tests(con):
    load_series(con, {"level": [5, 1, 5, 1, 5, 1, 5], "line": [1, 2, 3, 4, 5, -1, 7]})
    models = ["mean", "naive", "NAIVE", "log(mean)", "stl(naive)"]
    results = rows(con, call("ts_accuracy", "key := 'key', horizon := 1, folds := 3"), [models])
    ranks = {(result["key"], result["model"]): result["rank"] for result in results}
    assert [ranks["level", model] for model in models] == [2, 3, 3, 1, None]
    assert [ranks["line", model] for model in models] == [1, 2, 2, None, None]


def test_a_flat_history_has_no_scaled_measures(con):
    load_series(con, [2, 2, 2, 2, 3])
    scores = accuracy(con, "naive", "horizon := 1")
    assert (scores["mae"], scores["mase"], scores["rmsse"]) == (1, None, None)
    assert "no mase" in scores["note"]


def test_a_measure_too_large_for_a_double_is_null_with_a_note(con):
    load_series(con, [1, 2, 4, 3, 1e307])
    scores = accuracy(con, "naive", "horizon := 1")
    assert scores["mae"] == pytest.approx(1e307)
    for name in ("mse", "winkler"):
        assert scores[name] is None and f"{name} is too large" in scores["note"]
