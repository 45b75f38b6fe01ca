import json
import random
from pathlib import Path

import duckdb
import numpy as np
import pytest

from tests.forecasting.helpers import FAMILIES, call, fit, forecast, residuals, seasonal_series
from tests.support import columns, load_series, rows

# Texts written by the first release, and their forecasts. Add to this file; never change an entry.
PINNED = json.loads((Path(__file__).parent / "frozen_version_1.json").read_text())


def with_column(con, texts):
    """Give each key of `series` its text in the column `frozen`."""
    con.execute(
        """CREATE OR REPLACE TEMP TABLE series AS FROM series
           JOIN (SELECT unnest(?) AS key, unnest(?::VARCHAR[]) AS frozen) USING (key)""",
        [list(texts), list(texts.values())],
    )


@pytest.mark.parametrize("pinned", PINNED["fits"], ids=lambda pinned: pinned["model"])
def test_version_1_still_opens(con, pinned):
    load_series(con, PINNED["values"], 12, x=PINNED["x"])
    regressors = json.loads(pinned["frozen"])["regressors"]
    result = forecast(con, pinned["frozen"], f"horizon := 3, regressors := {regressors or 'NULL'}")
    for name in ("forecast", "upper"):
        np.testing.assert_allclose(result[name], pinned[name], rtol=1e-8)


def test_every_family_is_pinned():
    assert set(FAMILIES) <= {pinned["model"] for pinned in PINNED["fits"]}


def test_longer_data_is_not_estimated_again(con):
    load_series(con, [1, 2, 4, 50, 60])
    frozen = fit(con, "drift", "until := '1982-01-01'")["frozen"]
    assert forecast(con, frozen, "horizon := 2")["forecast"] == pytest.approx([61.5, 63])
    assert fit(con, frozen)["frozen"] == frozen


@pytest.mark.parametrize(
    "model", ["tslm(trend(2) + season + fourier(1, 7.5))", "tslm(trend + fourier(2), errors = arima(1,0,0))"]
)
def test_trend_and_season_count_from_the_origin(con, model):
    load_series(con, seasonal_series(), 12)
    frozen, expected = fit(con, model)["frozen"], forecast(con, model)
    con.execute("DELETE FROM series WHERE time < '1981-06-01'")
    np.testing.assert_allclose(forecast(con, frozen)["forecast"], expected["forecast"], rtol=1e-9)
    assert json.loads(fit(con, frozen)["frozen"])["origin"] == "1980-01-01"


def test_it_keeps_its_period(con):
    load_series(con, [1, 2, 3, 4, 5, 6], 12)
    assert forecast(con, fit(con, "snaive", "period := 3")["frozen"], "horizon := 2")[
        "forecast"
    ].tolist() == [4, 5]


def test_model_column_serves_each_series_and_fails_each_alone(con):
    load_series(con, [1, 2, 4])
    sound = fit(con, "drift")["frozen"]
    texts = {
        "a sound": sound,
        "b null": None,
        "c cut": sound[:-9],
        "d newer": sound.replace('"version":1', '"version":2'),
        "e step": sound.replace("1 year", "1 day"),
        "f estimates": sound.replace('"sigma"', '"other"'),
        "g origin": sound.replace("1980-01-01", "then"),
    }
    load_series(con, dict.fromkeys(texts, (10, 10, 10, 30)))
    with_column(con, texts)
    result = forecast(con, "mean", "key := 'key', horizon := 1, model_column := 'frozen'")
    assert result["forecast"][:2].tolist() == [31.5, 15]
    assert result["selected"][:2].tolist() == ["drift", "mean"]
    assert result["note"][0] is None and "model_column is NULL" in result["note"][1]
    complaints = ["not a JSON object", "version 2", "step of 1 day", "estimates", "origin"]
    for error, complaint in zip(result["error"][2:], complaints, strict=True):
        assert complaint in error


def test_the_grouped_form_takes_a_frozen_fit_per_group(con):
    load_series(con, {"a": [1, 2, 3], "b": [1, 3, 5]})
    with_column(con, {r["key"]: r["frozen"] for r in rows(con, call("ts_fit", "key := 'key'"), ["drift"])})
    sql = "SELECT ts_forecast(time, 0, 1, frozen)[1].forecast AS y FROM series GROUP BY frozen ORDER BY y"
    assert columns(con, sql)["y"].tolist() == [1, 2]


def test_regressors_are_matched_by_name(con):
    a, b = np.random.default_rng(0).normal(size=(2, 9))
    load_series(con, [*(a + 10 * b)[:8], np.nan], a=a, b=b)
    frozen = fit(con, "tslm(1)", "regressors := ['a', 'b']")["frozen"]
    assert forecast(con, frozen, "horizon := 1, regressors := ['B', 'a']")["forecast"] == pytest.approx(
        [a[8] + 10 * b[8]]
    )
    assert residuals(con, frozen, "regressors := ['b', 'a']")["residual"][:8] == pytest.approx(
        np.zeros(8), abs=1e-9
    )
    with pytest.raises(duckdb.Error, match="needs exactly the regressors a, b"):
        forecast(con, frozen, "regressors := 'a'")


def test_a_backtest_warns_that_frozen_estimates_may_have_seen_ahead(con):
    load_series(con, [1, 2, 4, 8, 16])
    results = rows(
        con, call("ts_backtest", "horizon := 1, folds := 2") + " ORDER BY time", [fit(con, "mean")["frozen"]]
    )
    assert [result["forecast"] for result in results] == pytest.approx([6.2, 6.2])
    assert "after a cutoff" in results[0]["note"]


JUNK = [
    None,
    True,
    -1,
    0,
    2.5,
    1e308,
    -1e308,
    10**400,
    float("nan"),
    "",
    "x",
    "\ud800",
    [],
    [[]],
    [1] * 50,
    {},
]


def damage(value, rng):
    """Replace, drop or repeat one part of a JSON value."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return rng.choice(JUNK)
    copy = value.copy()
    place = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if (draw := rng.random()) < 0.1:
        del copy[place]
    elif draw < 0.2 and isinstance(copy, list):
        copy.append(copy[place])
    else:
        copy[place] = damage(copy[place], rng)
    return copy


@pytest.mark.parametrize("pinned", PINNED["fits"], ids=lambda pinned: pinned["model"])
def test_a_damaged_fit_gives_a_finite_forecast_or_an_error(con, pinned):
    rng, fields = random.Random(pinned["model"]), json.loads(pinned["frozen"])
    damaged = [damage(fields, rng) for _ in range(8)]
    damaged += [fields | {"estimates": damage(fields["estimates"], rng)} for _ in range(24)]
    texts = dict(enumerate([pinned["frozen"], "[" * 100_000, *map(json.dumps, damaged)]))
    load_series(con, dict.fromkeys(texts, PINNED["values"]), 12, x=PINNED["x"] * len(texts))
    with_column(con, texts)
    options = f"key := 'key', model_column := 'frozen', regressors := {fields['regressors'] or 'NULL'}"
    result = forecast(con, "tslm(1)", options + ", horizon := 1")
    assert result["forecast"][0] == pytest.approx(pinned["forecast"][0])
    assert np.isfinite(result["forecast"]).tolist() == [error is None for error in result["error"]]
    for report in rows(con, call("ts_fit", options), ["tslm(1)"]):
        assert (report["frozen"] is None) != (report["error"] is None)


def test_model_column_may_hold_notation(con):
    load_series(con, [1, 2, 4])
    texts = {
        "a": "naive",
        "b": "Drift",
        "c": fit(con, "mean")["frozen"],
        "d": None,
        "e": "naive",
        "f": "guess",
    }
    load_series(con, dict.fromkeys(texts, (10, 10, 10, 40)))
    with_column(con, texts)
    options = "key := 'key', horizon := 1, model_column := 'frozen'"
    result = forecast(con, "mean", options)
    assert result["forecast"][:5] == pytest.approx([40, 50, 7 / 3, 17.5, 40])
    assert "there is no model 'guess'" in result["error"][5]
    tested = columns(con, call("ts_backtest", options + ", folds := 2") + " ORDER BY key, time", ["mean"])
    assert tested["selected"][:10:2].tolist() == ["naive", "drift", "mean", "mean", "naive"]
    assert ["after a cutoff" in (note or "") for note in tested["note"][:6:2]] == [False, False, True]


def test_notation_in_model_column_must_suit_the_call(con):
    load_series(con, {"a": [1, 2, 4, 7], "b": [1, 2, 4, 7]}, x=[0, 1, 0, 1] * 2)
    with_column(con, {"a": "tslm(1)", "b": "naive"})
    for function, options, complaint in [
        ("ts_fit", ", regressors := 'x'", "naive cannot use them"),
        ("ts_fit_lm", "", "takes a tslm model"),
    ]:
        sql = call(function, f"key := 'key', model_column := 'frozen'{options}") + " ORDER BY key"
        sound, unsuited = rows(con, sql, ["tslm(trend)"])
        assert sound["selected"] == "tslm(1)" and complaint in unsuited["error"]
