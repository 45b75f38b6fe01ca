"""Past a limit comes a clear refusal, quickly and in little memory."""

import json
import re

import pytest

import duckts
from duckts.engine.allowance import LEAST_ALLOWANCE
from duckts.kernels import limits
from tests.commands import ROOT
from tests.robustness.children import finish, start

LIMITS = {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}
SETUP = """
    CREATE MACRO series(n) AS TABLE SELECT 0 AS k, t, 10 + t % 12 + sin(t * t) AS y FROM range(n) r(t);
    CREATE MACRO scattered(n, last) AS TABLE
        SELECT k, t, 1 + t % 7 AS y, t AS x FROM range(n) r(k), unnest([0, 1, 2, last]) u(t);
    CREATE TABLE short AS FROM series(200);
    CREATE TABLE long AS FROM series(400000);
    CREATE TABLE holed AS FROM series(2000) WHERE t % 3 > 0;
    CREATE TABLE many AS SELECT r.k, t, y FROM range(2048) r(k), series(30);
    CREATE TABLE many_vast AS FROM scattered(2048, 40000000);
    CREATE TABLE some_vast AS FROM scattered(80, 4000000);
    CREATE TABLE many_wide AS FROM scattered(2048, 6000);
    CREATE TABLE century AS SELECT 0 AS k, t::TIMESTAMP AS t, 1 AS y
        FROM unnest(['1924-01-01', '1924-01-01 00:00:00.000001', '2024-01-01']) u(t)"""


def call(function, options, source="short", selected="DISTINCT error"):
    return f"SELECT {selected} FROM {function}('{source}', 't', 'y', {options})"


def fit(model, source="short"):
    return call("ts_fit", f"model := '{model}'", source)


def past(limit):
    return LIMITS[limit] + 1


def names(count):
    return f"['c' || i FOR i IN range({count})]"


# Each limit, and a call just past it.
IN_THE_CALL = {
    "MAX_KEYS": call("ts_acf", f"key := {names(past('MAX_KEYS'))}"),
    "MAX_PERIOD": call("ts_acf", f"period := {past('MAX_PERIOD')}"),
    "MAX_SEASONS": call("ts_acf", f"period := range(2, 2 + {past('MAX_SEASONS')})"),
    "MAX_HORIZON": call("ts_forecast", f"horizon := {past('MAX_HORIZON')}"),
    "MAX_QUANTILES": call("ts_forecast", f"quantiles := repeat([0.5], {past('MAX_QUANTILES')})"),
    "MAX_FOLDS": call("ts_backtest", f"folds := {past('MAX_FOLDS')}"),
    "MAX_REGRESSORS": call("ts_fit", f"regressors := {names(past('MAX_REGRESSORS'))}"),
    "MAX_LAGS": call("ts_acf", f"lags := {past('MAX_LAGS')}"),
    "MAX_PACF_LAGS": call("ts_pacf", f"lags := {past('MAX_PACF_LAGS')}"),
    "MAX_ADF_LAGS": call("ts_adf", f"lags := {past('MAX_ADF_LAGS')}"),
    "MAX_DIFFERENCES": call("ts_diff", f"differences := {past('MAX_DIFFERENCES')}"),
    "MAX_WINDOW": call("ts_smooth", f"span := {past('MAX_WINDOW')}"),
    "MAX_HENDERSON_WINDOW": call(
        "ts_decompose", f"'k', 'x11', trend_window := {past('MAX_HENDERSON_WINDOW') + 1}"
    ),
    "MAX_ARMA_COEFFICIENTS": f"FROM ts_arma_roots(repeat([0.1], {past('MAX_ARMA_COEFFICIENTS')}))",
    "MAX_MODELS": call("ts_fit", f"model := repeat(['mean'], {past('MAX_MODELS')})"),
    "MAX_MODEL_LENGTH": fit("mean".ljust(past("MAX_MODEL_LENGTH"))),
    "MAX_MODEL_DEPTH": fit("log(" * past("MAX_MODEL_DEPTH") + "mean" + ")" * past("MAX_MODEL_DEPTH")),
    # In blocks, because DuckDB is slow to repeat a single character so often.
    "MAX_FROZEN_LENGTH": call(
        "ts_fit", f"model := '{{' || repeat(repeat(' ', 1000), {limits.MAX_FROZEN_LENGTH // 1000})"
    ),
    "MAX_TERMS": fit(f"tslm(trend(2) + fourier({limits.MAX_TERMS // 2}, 5000))"),
    "MAX_TREND_DEGREE": fit(f"tslm(trend({past('MAX_TREND_DEGREE')}))"),
    "MAX_ARIMA_ORDERS": fit(f"arima({limits.MAX_ARIMA_ORDERS[0] + 1},0,0)"),
    "MAX_ARIMA_TERMS": fit("arima(0:20,0,0:20)"),
    "MAX_ARIMA_STATE": fit(f"arima(0,0,0)(1,0,0)[{past('MAX_ARIMA_STATE')}]"),
    "MAX_TIME_TEXT": call("ts_acf", f"every := rpad('1', {past('MAX_TIME_TEXT')}, ' ') || 'day'"),
}
IN_A_SERIES = {
    "MAX_GRID": call("ts_summary", "every := '1 microsecond'", "century"),
    "MAX_BACKTEST_ROWS": call(
        "ts_backtest", "model := 'naive', folds := 101, horizon := 100000, stride := 1", "long"
    ),
    "MAX_TERM_CELLS": fit("tslm(fourier(300, 1000), errors = arima)", "long"),
    "MAX_ARIMA_WORK": fit("arima(0,0,0)(1,0,0)[790]", "long"),
    "MAX_ADJUSTED_STEPS": call("ts_decompose", "method := 'seats', period := 12, until := 6000", "long"),
    "MAX_ADJUSTED_GAPS": call("ts_decompose", "method := 'x11', period := 12", "holed"),
}
WORDED_OTHERWISE = {"MAX_TIME_TEXT": "every must be a step", "MAX_ARIMA_WORK": "too long for an arima"}

NAIVE = "key := 'k', model := 'naive'"
TOO_MANY_ROWS = {
    "series by horizon": call("ts_forecast", f"{NAIVE}, horizon := 100000", "many"),
    "series by span": "SELECT ts_forecast(make_date(t::INT), y, '270 years', repeat(['mean'], 9)) "
    "FROM many GROUP BY k",
    "quantiles by horizon": call(
        "ts_forecast", f"{NAIVE}, horizon := 9000, quantiles := repeat([0.5], 1000)", "many"
    ),
    "models by horizon": call(
        "ts_forecast", "key := 'k', model := repeat(['mean'], 100), horizon := 9000", "many"
    ),
    "text by horizon": call(
        "ts_forecast", "key := 'k', model := rpad('mean', 9000, ' '), horizon := 9000", "many"
    ),
    "folds by horizon": call(
        "ts_accuracy",
        f"{NAIVE}, every := 1, fill := 0, folds := 3000, horizon := 3000, stride := 1",
        "many_wide",
    ),
    "series by absent steps": call("ts_diff", "key := 'k', every := 1", "many_vast"),
    "series by steps to until": call("ts_diff", "key := 'k', until := 40000000", "many"),
}
VAST_GRIDS = call("ts_tracking_signal", "key := 'k', every := 1, until := 2", "many_vast", "count(*)")
WIDE_GRIDS = call(
    "ts_fit", "key := 'k', every := 1, model := 'tslm(1)', regressors := ['x', 'y']", "many_vast"
)
LAID_OUT = call("ts_ljung_box", "key := 'k', every := 1, lags := 1", "some_vast", "count(statistic)")
FAR_END = call("ts_acf", "key := 'k', lags := 2, until := 40000000", "many", "count(acf)")


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    queries = [
        *IN_THE_CALL.values(),
        *IN_A_SERIES.values(),
        *TOO_MANY_ROWS.values(),
        VAST_GRIDS,
        WIDE_GRIDS,
        FAR_END,
        LAID_OUT,
    ]
    path = tmp_path_factory.mktemp("limits") / "queries.json"
    path.write_text(json.dumps([SETUP, queries]))
    return finish(start("capped.py", path))[0]


def shown(limit):
    return ", ".join(f"{int(n):,}" for n in (limit if isinstance(limit, tuple) else [limit]))


def assert_names_the_limit(name, message):
    assert WORDED_OTHERWISE.get(name, shown(LIMITS[name]).split(", ")[0]) in message


def test_the_page_has_every_limit():
    page = (ROOT / "docs/limits.md").read_text("utf-8")
    listed = {name: value for value, name in re.findall(r"\| ([\d, ]+) <!-- (\w+) -->", page)}
    assert listed == {name: shown(limit) for name, limit in LIMITS.items()}
    assert f"{LEAST_ALLOWANCE >> 30} GiB" in page


def test_every_limit_is_tried():
    assert {*IN_THE_CALL, *IN_A_SERIES} == set(LIMITS)


@pytest.mark.parametrize("name", IN_THE_CALL)
def test_a_call_past_a_limit_fails(outcomes, name):
    outcome = outcomes[IN_THE_CALL[name]]
    assert_names_the_limit(name, outcome["refusal"])
    assert outcome["seconds"] < 1


@pytest.mark.parametrize("name", IN_A_SERIES)
def test_a_series_past_a_limit_fails_alone(outcomes, name):
    outcome = outcomes[IN_A_SERIES[name]]
    ((error,),) = outcome["rows"]
    assert_names_the_limit(name, error)
    assert outcome["seconds"] < 1


def test_an_overlong_frozen_fit_in_a_column_fails_alone(con):
    con.execute(
        f"""CREATE TABLE fits AS
            SELECT 0 AS k, 1 AS t, 5 AS y, '{{' || repeat(' ', {limits.MAX_FROZEN_LENGTH}) AS fit
            UNION ALL SELECT 1, t, 7, 'mean' FROM range(9) r(t)"""
    )
    query = call(
        "ts_forecast",
        "key := 'k', every := 1, horizon := 1, model_column := 'fit'",
        "fits",
        "forecast, error",
    )
    (nothing, error), sound = con.sql(f"{query} ORDER BY k").fetchall()
    assert_names_the_limit("MAX_FROZEN_LENGTH", error)
    assert (nothing, sound) == (None, (7, None))


@pytest.mark.parametrize("product", TOO_MANY_ROWS)
def test_allowed_things_cannot_multiply_past_memory(outcomes, product):
    outcome = outcomes[TOO_MANY_ROWS[product]]
    assert "the rows asked for need more than 4.0 GiB" in outcome["refusal"]
    assert outcome["seconds"] < 1


def test_long_grids_are_laid_out_a_few_at_a_time(outcomes):
    assert outcomes[LAID_OUT]["rows"] == [[80]]


@pytest.mark.parametrize("limit", ["-1", "50MB", "3TB"])
def test_any_memory_limit_allows_an_ordinary_call(limit):
    con = duckts.connect(config={"memory_limit": limit})
    assert con.sql("SELECT ts_forecast(t, t, 900, 'drift')[-1].forecast FROM range(9) r(t)").fetchall() == [
        (908,)
    ]


def test_nothing_here_takes_much_memory(outcomes):
    assert max(outcome["peak"] for outcome in outcomes.values()) < 2 << 30


def test_steps_that_nothing_reads_are_not_laid_out(outcomes):
    assert outcomes[VAST_GRIDS]["rows"] == [[2048 * 3]]
    assert outcomes[FAR_END]["rows"] == [[2048 * 2]]
    assert "absent steps times the regressors" in outcomes[WIDE_GRIDS]["rows"][0][0]
    assert max(outcomes[query]["seconds"] for query in (VAST_GRIDS, FAR_END, WIDE_GRIDS)) < 1
