"""Choices, notation, stored fits and awkward input."""

import json

import duckdb
import numpy as np
import pytest

from tests.arima.simulation import SOURCE, fit, forecast, simulate, terms, with_gaps
from tests.support import columns, load_series, rows

AIRLINE = {"ma": [-0.4], "sma": [-0.6], "d": 1, "seasonal_d": 1, "period": 12}


def assorted(count):
    """Monthly series of many lengths and kinds, a third of them with gaps."""
    rng, found = np.random.default_rng(0), {}
    for key in range(count):
        ar, ma, sar = rng.uniform(-0.8, 0.8, (3, 1))
        y = simulate(key, rng.integers(30, 130), ar, ma, key % 2, sar, (), key % 4 // 2, 12) + 5 * (key % 5)
        found[key] = with_gaps(y, [4, 17, 18] * (key % 3 == 0))
    return found


def forecast_all(con, series, model="arima"):
    load_series(con, series, 12)
    return columns(
        con, f"FROM ts_forecast({SOURCE}, key := 'key', model := '{model}', horizon := 6) ORDER BY key, step"
    )


def test_the_search_does_as_well_as_the_true_orders(con):
    y = simulate(0, 600, **AIRLINE)
    found = fit(con, y, "arima", 12)
    assert (found["d"], found["seasonal_d"]) == (1, 1)
    assert found["aicc"] <= fit(con, y, "arima(0,1,1)(0,1,1)", 12)["aicc"]


def test_ranges_give_the_best_aicc_of_their_models(con):
    y = simulate(1, 150, [0.6, -0.4], [0.5])
    each = [fit(con, y, f"arima({p},0,{q})") for p in range(3) for q in range(3)]
    clear = [f for f in each if all(root["modulus"] > 1.01 for root in f["ar_roots"] + f["ma_roots"])]
    best, found = min(clear, key=lambda f: f["aicc"]), fit(con, y, "arima(0:2,0,0:2)")
    assert (found["selected"], found["aicc"]) == (best["selected"], pytest.approx(best["aicc"]))


def test_selected_and_frozen_repeat_the_fit(con):
    series = assorted(24)
    ahead = forecast_all(con, series)
    fits = rows(con, f"FROM ts_fit({SOURCE}, key := 'key', model := 'arima') ORDER BY key")
    for found in fits:
        own = ahead["key"] == found["key"]
        for model in (found["selected"], found["frozen"]):
            again = forecast(con, series[found["key"]], model, 6, 12)
            np.testing.assert_allclose(again["forecast"], ahead["forecast"][own], atol=1e-4)
            np.testing.assert_allclose(again["std_dev"], ahead["std_dev"][own], rtol=1e-4)


def test_a_frozen_fit_follows_new_values_without_estimating(con):
    y = simulate(2, 120, [0.6], d=1) + 0.5 * np.arange(120)
    found = fit(con, y[:80], "arima(1,1,0) with drift")
    c = terms(found)
    expected = y[-1] + c["drift"] + c["ar1"] * (y[-1] - y[-2] - c["drift"])
    assert forecast(con, y, found["frozen"], 1)["forecast"] == pytest.approx([expected])


@pytest.mark.parametrize("damage", [{"ar": [1.5]}, {"ar": [0.1, 0.1]}, {"ar": [None]}, {"sigma": -1}])
def test_damaged_estimates_are_an_error_row(con, damage):
    y = simulate(2, 50, [0.6])
    frozen = json.loads(fit(con, y, "arima(1,0,0)")["frozen"])
    frozen["estimates"] |= damage
    assert "damaged" in forecast(con, y, json.dumps(frozen), 1)["error"][0]


@pytest.mark.parametrize("unit", [1e-150, 0.37, 1e150])
def test_units_change_no_choice(con, unit):
    series = assorted(24)
    plain, scaled = forecast_all(con, series), forecast_all(con, {k: y * unit for k, y in series.items()})
    assert list(scaled["selected"]) == list(plain["selected"])
    np.testing.assert_allclose(scaled["upper"] / unit, plain["upper"], atol=1e-4)


def test_neighbours_change_nothing(con):
    series = assorted(12)
    together = forecast_all(con, series)
    for key in (0, 5, 10):
        alone = forecast_all(con, {key: series[key]})
        np.testing.assert_array_equal(alone["upper"], together["upper"][together["key"] == key])


@pytest.mark.parametrize("model", ["arima", "arima(0:9,1,0)", "tslm(trend + fourier(2), errors = arima)"])
def test_neighbours_change_no_bit_of_a_report(con, model):
    load_series(con, assorted(12), 12)
    # Options that differ by group make each series a batch of its own.
    sql = """SELECT ts_fit_arima(time, value, ?, until := DATE '2030-01-01' + {}::INTEGER)
             FROM series GROUP BY key ORDER BY key"""
    together, alone = (rows(con, sql.format(days), [model]) for days in ("0", "any_value(key)"))
    assert [list(r.values()) for r in alone] == [list(r.values()) for r in together]


@pytest.mark.parametrize("gaps", [[], [1, 30]])
@pytest.mark.parametrize("model", ["arima", "arima(1,0,0)", "arima(1,1,0)"])
def test_useless_regressors_are_dropped_and_named(con, model, gaps):
    x = np.random.default_rng(3).normal(size=83)
    y = with_gaps(10 + 2 * x[:80] + simulate(3, 80, [0.5]), gaps)
    plain = forecast(con, y, model, 3, price=x)
    padded = forecast(con, y, model, 3, flat=np.full(83, 0.3), price=x, copy=3 * x + 1)
    assert "flat" in padded["note"][0] and "copy" in padded["note"][0] and "price" not in padded["note"][0]
    np.testing.assert_allclose(padded["forecast"], plain["forecast"], rtol=1e-5)


@pytest.mark.parametrize("gaps", [[], [1, 30]])
def test_a_regressor_that_differencing_removes_is_dropped(con, gaps):
    y, year = with_gaps(simulate(3, 80, ma=[-0.5], d=2), gaps), 2000 + np.arange(83) / 12
    found = forecast(con, y, "arima(0,2,1)", 3, year=year)
    assert "year" in found["note"][0]
    np.testing.assert_allclose(found["forecast"], forecast(con, y, "arima(0,2,1)", 3)["forecast"], rtol=1e-6)


def test_a_trend_regressor_takes_the_place_of_the_drift(con):
    t = np.arange(1000.0)
    found = fit(con, simulate(0, 1000, d=1) + 2 * t, "arima", step=t)
    assert (found["d"], found["note"], "drift" in terms(found)) == (1, None, False)
    assert terms(found)["step"] == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize(("period", "cycle", "n"), [(52, 52, 260), (7, 365.25, 1500), (24, 168, 700)])
def test_long_seasons_are_carried_by_fourier_terms(con, period, cycle, n):
    t = np.arange(n + 60)
    season = 20 + 5 * np.sin(2 * np.pi * t / cycle) + 3 * np.cos(4 * np.pi * t / cycle)
    y = season[:n] + 0.3 * simulate(4, n, [0.4])
    found = fit(con, y, "arima", period)
    assert found["selected"].startswith(f"tslm(fourier(2, {cycle}), errors = arima(")
    assert "Fourier" in found["note"]
    ahead = forecast(con, y, "arima", 60, period)["forecast"]
    np.testing.assert_allclose(ahead, season[n:], atol=0.5)
    for model in (found["selected"], found["frozen"]):
        np.testing.assert_allclose(forecast(con, y, model, 60, period)["forecast"], ahead, rtol=1e-5)


def test_a_season_that_is_never_seen_cannot_be_differenced(con):
    t = np.arange(120)
    y = with_gaps(10 * np.sin(t * np.pi / 6) + simulate(5, 120), t % 12 == 3)
    assert "seasonal differencing" in forecast(con, y, "arima(0,0,1)(0,1,1)", 12, 12)["error"][0]
    assert np.isfinite(forecast(con, y, "arima", 12, 12)["upper"]).all()


@pytest.mark.parametrize(
    ("y", "period", "model", "complaint"),
    [
        (np.arange(14.0), 12, "arima(0,1,1)(0,1,1)", "needs at least 16 values"),
        (np.arange(30.0), 1, "arima(0,1,1)(0,1,1)", "needs a period"),
        (simulate(0, 400, d=2), 1, "arima(1:2,0,0)", "root below 1.01"),
    ],
)
def test_trouble_with_a_series_is_an_error_row(con, y, period, model, complaint):
    assert complaint in fit(con, y, model, period)["error"]


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        ("arima(1,1)", "three orders"),
        ("arima(101,0,0)", "from 0 to 100"),
        ("arima(2:1,0,0)", "upward"),
        ("arima(0:99,0,0:99)", "limit of 5,000"),
        ("arima(0,1,1)(0,1,1)[8760]", "limit of 800"),
        ("arima(0,1,1) with mean", "d \\+ D at 0"),
        ("arima(0,2,1) with drift", "d \\+ D at 1"),
        ("arima with drift", "d \\+ D at 1"),
        ("arima(stepwise = 3)", "true, false"),
    ],
)
def test_mistakes_in_the_notation_fail_the_query(con, model, complaint):
    with pytest.raises(duckdb.Error, match=complaint):
        fit(con, np.arange(30.0), model)


@pytest.mark.parametrize(
    "model", ["arima", "arima(2,1,2)", "arima(3,0,0)", "arima(1,1,1)(1,1,1)", "arima(0:1,0:2,0:1)"]
)
def test_any_series_gives_finite_numbers_or_an_error(con, model):
    rng, series = np.random.default_rng(6), {}
    for n in (1, 2, 3, 4, 5, 8, 13, 25, 26, 60, 257):
        t = np.arange(n, dtype=float)
        shapes = [
            0 * t,
            7 + 0 * t,
            0.1 * t,
            t**3,
            t % 12,
            (-1) ** t,
            1e9 * (t == n // 2),
            1.3**t,
            rng.normal(size=n),
        ]
        for y in shapes:
            inner = (t > 0) & (t < n - 1)
            for gaps in (inner & False, inner & (t % 2 == 1), inner & (rng.random(n) < 0.7)):
                series[len(series)] = with_gaps(y, gaps) * rng.choice([1e-150, 1, 1e120])
    load_series(con, series, 12)
    call = f"{SOURCE}, key := 'key', every := '1 month', model := '{model}'"
    ahead = rows(con, f"FROM ts_forecast({call}, horizon := 14)")
    assert len({step["key"] for step in ahead}) == len(series)
    for step in ahead:
        assert (step["error"] and model != "arima") or np.isfinite(step["forecast"])
        assert step["error"] or step["note"] or np.isfinite(step["upper"])
    for found in rows(con, f"FROM ts_fit_arima({call})"):
        assert found["error"] or found["note"] or np.isfinite(found["aicc"])


@pytest.mark.parametrize("n", range(5, 13))
def test_a_short_steep_line_is_continued(con, n):
    y = 100 - 8.0 * np.arange(n) + np.random.default_rng(n).normal(0, 0.5, n)
    ahead = forecast(con, y, "arima", 3)
    np.testing.assert_allclose(ahead["forecast"], 100 - 8.0 * np.arange(n, n + 3), atol=4)


@pytest.mark.parametrize(("y", "std_error"), [([5], None), ([5] * 30, 0)])
def test_no_standard_error_is_made_up_without_noise(con, y, std_error):
    for coefficient in fit(con, y, "arima")["coefficients"]:
        assert (coefficient["estimate"], coefficient["std_error"]) == (5, std_error)
        assert coefficient["p_value"] is None


def test_a_lacking_standard_error_is_explained(con):
    y = simulate(3, 80, [0.6])
    fresh = fit(con, y, "arima(1,0,0)")
    assert fresh["note"] is None
    assert "keeps no standard errors" in fit(con, y, fresh["frozen"])["note"]
    load_series(con, dict(enumerate(np.random.default_rng(0).normal(size=(100, 30)))))
    fits = rows(con, f"FROM ts_fit({SOURCE}, key := 'key', model := 'arima(3,0,3)')")
    lacking = [any(c["std_error"] is None for c in found["coefficients"]) for found in fits]
    assert any(lacking) and lacking == ["no std_error" in (found["note"] or "") for found in fits]


@pytest.mark.parametrize(
    ("model", "advice"),
    [
        ("arima(1,1,1) with mean", "write 'with drift'"),
        ("arima(1,2,1) with drift", "; leave it out"),
        ("arima with drift", "write the orders"),
        ("arima(1,0,0) with drift", "use tslm"),
    ],
)
def test_an_unsuited_constant_gets_advice_for_its_orders(con, model, advice):
    with pytest.raises(duckdb.Error, match=advice):
        fit(con, [1, 2, 3], model)
