"""Every family keeps the model contract, in every function and wrapper."""

import numpy as np
import pytest

from duckts.models.registry import FAMILIES as REGISTERED
from tests.forecasting.helpers import FAMILIES, call, fit, forecast, residuals, seasonal_series
from tests.support import columns, load_series, rows

WRAPPERS = ["log({})", "log1p({})", "boxcox({})", "nonnegative({})", "stl({})", "average({}, naive)"]
FIGURES = ("forecast", "lower", "upper")
every_model = pytest.mark.parametrize("model", FAMILIES)


def test_the_table_names_every_family():
    written = " ".join(FAMILIES)
    assert [name for names in REGISTERED.values() for name in names if name not in written] == []


def assert_same(actual, expected, tolerance, names=FIGURES):
    assert actual["error"][0] is None
    for name in names:
        np.testing.assert_allclose(actual[name], expected[name], rtol=tolerance)


@every_model
def test_selected_and_frozen_give_the_same_fit_again(con, model):
    y = seasonal_series()
    y[40] = np.nan
    load_series(con, y, 12)
    report, ahead, past = fit(con, model), forecast(con, model), residuals(con, model)
    assert (ahead["lower"] <= ahead["forecast"]).all() and (ahead["forecast"] <= ahead["upper"]).all()
    assert report["selected"] == ahead["selected"][0] == past["selected"][0]
    np.testing.assert_allclose(past["residual"], y - past["fitted"])

    assert fit(con, report["selected"])["selected"] == report["selected"]
    assert_same(forecast(con, report["selected"]), ahead, 1e-3)

    assert_same(forecast(con, report["frozen"]), ahead, 1e-9)
    assert_same(residuals(con, report["frozen"]), past, 1e-7, ["fitted"])
    assert_same(forecast(con, fit(con, report["frozen"])["frozen"]), ahead, 1e-9)

    con.execute("DELETE FROM series WHERE time < '1980-06-01'")  # the seasons must keep their places
    assert_same(forecast(con, report["frozen"]), ahead, 0.02, ["forecast"])


@every_model
def test_in_every_wrapper(con, model):
    y = seasonal_series()
    load_series(con, y, 12, logged=np.log1p(y))
    wrapped = [wrapper.format(model) for wrapper in WRAPPERS]
    frozen = columns(con, call("ts_fit"), [wrapped])
    assert frozen["error"].tolist() == [None] * len(wrapped)
    options = "horizon := 1, point := 'median'"
    results = rows(con, call("ts_forecast", options), [[model, *wrapped, *frozen["frozen"]]])
    medians = {result["model"]: result["forecast"] for result in results}
    for notation, text in zip(frozen["model"], frozen["frozen"], strict=True):
        assert medians[notation] > 0 and medians[text] == pytest.approx(medians[notation], rel=1e-9)
    assert medians[f"nonnegative({model})"] == medians[model]
    assert medians[f"average({model}, naive)"] == pytest.approx((medians[model] + y[-1]) / 2)
    assert [medians[f"log1p({model})"]] == pytest.approx(
        np.expm1(forecast(con, model, options, "logged")["forecast"])
    )


@every_model
def test_units_and_neighbours_change_nothing(con, model):
    y, units = seasonal_series(60, seed=3), {"a": 1, "b": 1e-150, "c": 1e150, "d": 0.0081}
    load_series(con, y, 12)
    alone = forecast(con, model)
    load_series(con, {key: y * unit for key, unit in units.items()} | {"e": [1], "f": -y[:30]}, 12)
    together = forecast(con, model, "key := 'key'")
    for key, unit in units.items():
        if unit == 1 or "log1p" not in model:
            own = {name: together[name][together["key"] == key] for name in together}
            assert_same(own, {name: alone[name] * unit for name in FIGURES}, 1e-12 if unit == 1 else 1e-3)


@every_model
def test_no_fold_sees_past_its_cutoff(con, model):
    y = seasonal_series(60)
    load_series(con, {"a": y, "b": np.r_[y[:54], -1e6, 0, np.nan, 1e9, 0, 0]}, 12)
    result = columns(con, call("ts_backtest", "key := 'key', horizon := 6") + " ORDER BY key, step", [model])
    assert result["error"].tolist() == [None] * 12
    for name in (*FIGURES, "selected"):
        assert result[name][:6].tolist() == result[name][6:].tolist()


AWKWARD = {
    "one": [3],
    "two": [3, 4],
    "constant": [7] * 40,
    "zeros": [0] * 40,
    "line": np.arange(1, 41),
    "spike": [1] * 30 + [1e12] + [1] * 9,
    "hollow": [1] + [np.nan] * 38 + [2],
    "alternate": [1, np.nan] * 20 + [2],
    "signs": np.tile([1e300, -1e300], 20),
    "wide": np.logspace(-150, 150, 40),
}


@every_model
def test_awkward_series_give_finite_results_or_errors(con, model):
    load_series(con, AWKWARD, 12)
    needed = {"ts_forecast": "forecast", "ts_fit": "frozen", "ts_residuals": "selected", "ts_accuracy": "mae"}
    for function, name in needed.items():
        options = "key := 'key'" + ", horizon := 2, folds := 2" * (function == "ts_accuracy")
        results = rows(con, call(function, options), [model])
        assert {result["key"] for result in results} == set(AWKWARD)
        for result in results:
            assert (result[name] is None) != (result["error"] is None), result
            assert all(np.isfinite(value) for value in result.values() if isinstance(value, float)), result


@pytest.mark.parametrize("model", ["auto", "ets", "holt_winters", "theta", "stl(ses)"])
def test_a_season_that_was_never_seen_is_noted(con, model):
    y = seasonal_series(96)
    closed = np.where(np.arange(96) % 12 == 7, np.nan, y)
    load_series(con, {"closed": closed, "once": np.where(np.arange(96) == 31, np.nan, y)}, 12)
    notes = forecast(con, model, "key := 'key', horizon := 1")["note"]
    assert ["no value at all" in (note or "") for note in notes] == [True, False]
