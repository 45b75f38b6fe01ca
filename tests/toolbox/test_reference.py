"""R's answers, through SQL."""

import re

import numpy as np
import pytest

from tests.reference import assert_matches, case, cases, load_case
from tests.support import columns, row
from tests.toolbox.calls import alarms, call

EXACT = 1e-9


def starting(topic, *prefixes):
    others = ("acf_nulls_longest_run_presidents", "ccf_lynx_hare_feasts")  # conventions that we do not follow
    found = cases(topic, lambda c: c["id"].startswith(prefixes) and c["id"] not in others)
    return pytest.mark.parametrize("case", found)


def on_case(con, case, function, options=""):
    load_case(con, case)
    return call(con, function, options, value="y")


def assert_test_matches(result, expected):
    assert_matches(result["statistic"], expected["statistic"], EXACT)
    assert result["df"] == expected["df"]
    assert result["p_value"][0] == pytest.approx(expected["p_value"], rel=1e-6, abs=1e-15)


@starting("moments", "moments_")
def test_jarque_bera(con, case):
    assert_test_matches(on_case(con, case, "ts_jarque_bera"), case["values"]["jarque_bera"])


@starting("moments", "qq_")
def test_qq(con, case):
    result, expected = on_case(con, case, "ts_qq"), case["values"]
    assert_matches(result["theoretical"], expected["theoretical"], EXACT)
    assert_matches(result["sample"], expected["sample"], EXACT)
    line = expected["line_intercept"] + expected["line_slope"] * result["theoretical"]
    assert_matches(result["line"], line, EXACT)


@starting("correlation", "acf_", "pacf_")
def test_autocorrelations(con, case):
    name, expected = case["id"].split("_")[0], case["values"]
    result = on_case(con, case, f"ts_{name}", f"lags := {len(expected[name])}")
    assert_matches(result[name], expected[name], EXACT)
    if "bound" in expected:
        assert_matches(result["bound"], np.full(24, expected["bound"]), EXACT)
        usual = call(con, "ts_acf", value="y")["lag"]
        assert list(usual) == list(range(1, max(expected["feasts_default_lags"], 2 * case["period"]) + 1))


@starting("correlation", "autocovariance_")
def test_autocovariance(con, case):
    result = on_case(con, case, "ts_acf", "lags := 12")
    assert_matches(result["autocovariance"], case["values"]["value"][1:], EXACT)


@starting("correlation", "ccf_")
def test_ccf(con, case):
    result = on_case(con, case, "ts_ccf", f"other := '{case['id'].split('_')[2]}', lags := 8")
    assert list(result["lag"]) == case["values"]["lag"]
    assert_matches(result["ccf"], case["values"]["ccf"], EXACT)


@starting("correlation", "pearson_lynx")
def test_ccf_at_lag_zero_is_pearson(con, case):
    result = on_case(con, case, "ts_ccf", "other := 'hare', lags := 0")
    assert_matches(result["ccf"], case["values"]["correlation"], EXACT)


@starting("correlation", "pearson_matrix")
def test_ccf_at_lag_zero_gives_the_correlation_matrix(con, case):
    regions = case["where"]["region"]
    for region in regions:
        load_case(con, case | {"where": {"region": region}}, region)
    for region, expected in case["values"].items():
        for other, correlation in zip(regions, expected, strict=True):
            result = row(
                con,
                f"""SELECT ts_ccf(time, a.y, other := b.y, lags := 0)[1].ccf AS ccf
                    FROM {region} a JOIN {other} b USING (time)""",
            )
            assert_matches(result["ccf"], correlation, EXACT)


@starting("correlation", "variogram_")
def test_variogram(con, case):
    result = on_case(con, case, "ts_variogram", "lags := 12")
    assert_matches(result["variogram"], case["values"]["value"], EXACT)


@starting("arma_theory", "arma_")
def test_arma_theory(con, case):
    expected = case["values"]
    process = [expected["ar"], expected["ma"]]
    result = columns(con, "FROM ts_arma_acf(ar := ?, ma := ?, lags := 12)", process)
    for name in ("acf", "pacf", "psi"):
        assert_matches(result[name], expected[name], EXACT)
    roots = columns(con, "FROM ts_arma_roots(?, ?)", process)
    for part in ("ar", "ma"):
        assert_matches(roots["modulus"][roots["part"] == part], expected[f"{part}_root_modulus"], EXACT, 1)


@starting("transforms", "box_cox_")
def test_boxcox(con, case):
    options = f"power := {case['id'].split('_')[-1]}, scaled := {'scaled' in case['id']}"
    assert_matches(on_case(con, case, "ts_boxcox", options)["boxcox"], case["values"]["value"], EXACT)


@starting("transforms", "guerrero_")
def test_guerrero(con, case):
    assert on_case(con, case, "ts_boxcox")["power"] == pytest.approx(case["values"]["lambda"], abs=2e-4)


_TRANSFORMS = {
    "diff_cheese": "SELECT diff FROM ts_diff('series', 'time', 'y')",
    "diff_twice_co2": "SELECT diff FROM ts_diff('series', 'time', 'y', differences := 2)",
    "diff12_beverage": "SELECT diff FROM ts_diff('series', 'time', 'y', lag := 12)",
    "diff12_diff1_beverage": """WITH yearly AS (FROM ts_diff('series', 'time', 'y', lag := 12))
        SELECT diff FROM ts_diff('yearly', 'time', 'diff')""",
    "percent_change_co2": "SELECT 100 * diff / (value - diff) FROM ts_diff('series', 'time', 'y')",
    "log_change_co2": """WITH logs AS (FROM ts_boxcox('series', 'time', 'y', power := 0))
        SELECT 100 * diff FROM ts_diff('logs', 'time', 'boxcox')""",
    "log1p_lynx": """WITH shifted AS (SELECT time, y + 1 AS y FROM series)
        SELECT boxcox FROM ts_boxcox('shifted', 'time', 'y', power := 0)""",
}


@starting("transforms", *_TRANSFORMS)
def test_changes(con, case):
    load_case(con, case)
    (result,) = columns(con, f"{_TRANSFORMS[case['id']]} ORDER BY time").values()
    assert_matches(result, case["values"]["value"], EXACT)


@starting("stationarity", "adf_none", "adf_drift", "adf_trend")
def test_adf(con, case):
    result = on_case(con, case, "ts_adf", f"lags := 2, type := '{case['id'].split('_')[1]}'")
    expected = case["values"]
    assert_matches(result["statistic"], expected["statistic"], EXACT)
    assert result["p_value"][0] == pytest.approx(expected["p_value"], abs=0.003)
    assert result["stationary"][0] == (expected["p_value"] < 0.05)


@starting("stationarity", "adf_tseries")
def test_adf_with_default_lags(con, case):
    """tseries interpolates its p-values in a coarse table, so only the verdict is compared."""
    result, expected = on_case(con, case, "ts_adf", "type := 'trend'"), case["values"]
    assert_matches(result["statistic"], expected["statistic"], EXACT)
    assert (result["lags"][0], result["stationary"][0]) == (expected["lags"], expected["p_value"] < 0.05)


def _detrended(source, value, time="time"):
    return f"""SELECT time, {value} - regr_intercept({value}, {time}) OVER ()
                    - regr_slope({value}, {time}) OVER () * {time} AS e FROM {source}"""


_CHANGES = "ts_diff('series', 'time', 'y')"
_YEARLY = "ts_diff('series', 'time', 'y', lag := 12)"
_RESIDUALS = {
    "temperature_trend": _detrended("series", "y"),
    "cheese_trend": _detrended("series", "y"),
    "cheese_diff_trend": _detrended(_CHANGES, "diff"),
    "beverage_diff_trend": f"WITH yearly AS (FROM {_YEARLY}) "
    + _detrended("ts_diff('yearly', 'time', 'diff')", "diff", "(time - DATE '1970-01-01')"),
    "beverage_naive": f"SELECT time, diff AS e FROM {_CHANGES}",
    "beverage_drift": f"SELECT time, diff - avg(diff) OVER () AS e FROM {_CHANGES}",
    "beverage_snaive": f"SELECT time, diff AS e FROM {_YEARLY}",
}


@starting("residual_tests", "ljung_box_", "box_pierce_")
def test_portmanteau(con, case):
    load_case(con, case)
    function, subject = re.fullmatch(r"(ljung_box|box_pierce)_(.*)", case["id"]).groups()
    lags, dof = re.search(r"lag = (\d+)", case["call"])[1], 2 if "fitdf" in subject else 0
    result = columns(
        con,
        f"""WITH residuals AS ({_RESIDUALS.get(subject, "SELECT time, y AS e FROM series")})
            FROM ts_{function}('residuals', 'time', 'e', lags := {lags}, dof := {dof})""",
    )
    assert_test_matches(result, case["values"])


def chart(con, chart_case, function, options=()):
    """A chart of a benchmark's forecast errors over the last two years."""
    load_case(con, chart_case)
    method = re.search("mean|snaive|naive|drift", chart_case["id"])[0]
    options = [*options, "target := 0"] if "target_0" in chart_case["id"] else options
    return columns(
        con,
        f"""WITH errors AS (FROM ts_backtest('series', 'time', 'y', model := '{method}', horizon := 24))
            FROM {function}({", ".join(["'errors', 'time', 'forecast_error'", *options])})""",
    )


def assert_state_matches(result, expected):
    assert_matches(result["target"], np.full(24, expected["center"]), EXACT)
    assert_matches(result["sigma"], np.full(24, expected["sd"]), EXACT)


@starting("control_charts", "shewhart_")
def test_shewhart(con, case):
    result, expected = chart(con, case, "ts_shewhart"), case["values"]
    assert_state_matches(result, expected)
    assert_matches(result["statistic"], expected["errors"], EXACT)
    assert_matches([result["lower"][-1], result["upper"][-1]], expected["limits"], EXACT)
    assert alarms(result) == expected["outside"]


@starting("control_charts", "cusum_")
def test_cusum(con, case):
    result, expected = chart(con, case, "ts_cusum"), case["values"]
    assert_state_matches(result, expected)
    assert_matches(result["upper_sum"], expected["upper"], EXACT)
    assert_matches(result["lower_sum"], expected["lower"], EXACT)
    assert alarms(result) == sorted({*expected["above"], *expected["below"]})


@starting("control_charts", "ewma_")
def test_ewma(con, case):
    result = chart(con, case, "ts_ewma", ["weight := 0.1"] if "lambda" in case["id"] else [])
    expected = case["values"]
    assert_state_matches(result, expected)
    for ours, theirs in {"statistic": "ewma", "lower": "lcl", "upper": "ucl"}.items():
        assert_matches(result[ours], expected[theirs], EXACT)
    assert alarms(result) == expected["outside"]


@starting("control_charts", "tracking_")
def test_tracking_signal(con, case):
    result, expected = chart(con, case, "ts_tracking_signal"), case["values"]
    assert_matches(result["cumulative"], expected["cumulative_signal"], EXACT)
    assert_matches(result["smoothed"], expected["smoothed_signal"], EXACT)


def test_scores(con):
    expected = case("accuracy", "accuracy_test_cheese_drift")
    load_case(con, expected)
    measures = ["me", "mae", "rmse", "mpe", "mape"]
    result = row(
        con,
        f"""SELECT {", ".join(f"ts_{name}(value, forecast) AS {name}" for name in measures)}
            FROM ts_backtest('series', 'time', 'y', model := 'drift', horizon := 8)""",
    )
    for name in measures:
        assert_matches(result[name], expected["values"][name.upper()], EXACT)
