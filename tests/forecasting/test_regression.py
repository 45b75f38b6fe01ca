import numpy as np
import pytest

from tests.forecasting.helpers import assert_forecast_matches, fit, forecast, residuals, seasonal_series
from tests.reference import REFERENCE, assert_matches, cases, load_case
from tests.reference import case as reference_case
from tests.support import columns, load_series, row

WAVES = {f"{wave[0]}{k}": f"{wave}(2 * pi() * {k} * t / 12)" for k in range(1, 7) for wave in ("sin", "cos")}
Z = "((t - (n + 1) / 2) / sqrt(n * (n + 1) / 12))"
POWERS = {"z": Z, "z2": f"{Z} ** 2", "z3": f"{Z} ** 3"}
ERAS = {"rec": "(time BETWEEN '2007-12-01' AND '2009-06-01')::INT", "post": "(time >= '2009-07-01')::INT"}
TWO_WAVES = {name: WAVES[name] for name in ("s1", "c1", "s2", "c2")}
YEAR = {"x": "time"}

# By the end of a case's id: the model, and the SQL of each regressor.
DESIGNS = {
    "temperature": ("tslm(1)", YEAR),
    "cheese": ("tslm(1)", YEAR),
    "cheese_diff": ("tslm(1)", YEAR),
    "beverage_diff": ("tslm(1)", {"x": "time - DATE '1970-01-01'"}),
    "co2_quadratic": ("tslm(trend(2))", {}),
    "co2_quadratic_in_year": ("tslm(1)", {"x": "time", "x2": "time ** 2"}),
    "cheese_exponential": ("log(tslm(trend))", {}),
    "air_rice": ("tslm(1)", {"x": "(SELECT value FROM rice WHERE year = time)"}),
    "consumption": ("tslm(1)", {"x": "coalesce(income, t - n - 2)"}),
    "beer": ("tslm(trend + season)", {}),
    "sprint_with_nulls": ("tslm(1)", YEAR),
    "fuel_log_log": ("log(tslm(1))", {"x": "ln(city_mpg)"}),
    "rexburg": ("tslm(1)", {"z": Z} | TWO_WAVES),
    "texas": ("log(tslm(1))", {"z": Z, "z2": POWERS["z2"]} | TWO_WAVES),
    "restaurants": (
        "log(tslm(1))",
        ERAS
        | POWERS
        | {name: wave for name, wave in WAVES.items() if name != "s6"}
        | {era + z: f"{ERAS[era]} * {POWERS[z]}" for era in ERAS for z in POWERS},
    ),
}
RESPONSES = {
    "cheese_diff": "y - lag(y) OVER w",
    "beverage_diff": "y - lag(y) OVER w - lag(y, 12) OVER w + lag(y, 13) OVER w",
}


def load_design(con, case, name):
    """The case with its regressors, continued for 60 steps. Returns the model and its option."""
    model, regressors = DESIGNS[name]
    load_case(con, case, "given")
    con.read_csv(str(REFERENCE / "data" / "guinearice.csv")).create_view("rice")
    step = {1: 4 if "sprint" in name else 1, 4: "INTERVAL 3 MONTH", 12: "INTERVAL 1 MONTH"}[case["period"]]
    computed = "".join(f"{sql} AS {column}, " for column, sql in regressors.items())
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE series AS
            WITH extended AS (
                FROM given UNION ALL BY NAME
                SELECT cast_to_type(last + k * {step}, last) AS time
                FROM (SELECT max(time) AS last FROM given), range(1, 61) AS steps(k)
            ), numbered AS (
                SELECT * REPLACE ({RESPONSES.get(name, "y")} AS y),
                       row_number() OVER w AS t, {case["rows"]["n"]} AS n
                FROM extended WINDOW w AS (ORDER BY time)
            )
            SELECT time, y, {computed} FROM numbered"""
    )
    return model, f"regressors := {list(regressors) or 'NULL'}"


@pytest.mark.parametrize("case", cases("regression", lambda case: case["id"].startswith("tslm_")))
def test_matches_r(con, case):
    name, expected = case["id"].removeprefix("tslm_"), case["values"]
    model, options = load_design(con, case, name)
    tolerance = 1e-6 if name in ("restaurants", "co2_quadratic_in_year") else 1e-8
    report = fit(con, model, options, "y", "ts_fit_lm")
    assert (report["n"], report["error"]) == (expected["n_used"], None)
    for ours, rs in {"estimate": "estimate", "std_error": "std_error", "statistic": "t"}.items():
        assert_matches([c[ours] for c in report["coefficients"]], expected[rs], tolerance, 0)
    assert_matches([c["p_value"] for c in report["coefficients"]], expected["p_value"], 1e-6, 1e-9)
    assert_matches(report["f_p_value"], expected["f_p_value"], 1e-6, 1e-9)
    if "NULL" in options:
        assert [c["term"] for c in report["coefficients"]] == expected["terms"]
    same = {
        "r2": "r_squared",
        "adj_r2": "adj_r_squared",
        "f_statistic": "f_statistic",
        "cv": "CV",
        "log_lik": "log_lik",
    }
    for ours, rs in same.items():
        assert_matches(report[ours], expected[rs], tolerance)
    assert_matches(report["sigma2"], expected["sigma"] ** 2, tolerance)
    dropped_by_fable = report["n"] * (np.log(2 * np.pi) + 1)
    for criterion in ("AIC", "AICc", "BIC"):
        assert_matches(report[criterion.lower()] - dropped_by_fable, expected[criterion], tolerance)
    past = columns(
        con,
        f"""SELECT fitted, innovation FROM given
            LEFT JOIN ts_residuals('series', 'time', 'y', model := ?, {options})
            USING (time) ORDER BY time""",
        [model],
    )
    assert_matches(past["fitted"], expected["fitted"], tolerance)
    assert_matches(past["innovation"], expected["residuals"], tolerance)
    if "forecast" in expected:
        assert_forecast_matches(con, model, expected["forecast"], tolerance, options)


def test_variance_inflation_matches_r(con):
    case = reference_case("regression", "vif_fuel")
    load_case(con, case)
    report = fit(con, "tslm(1)", f"regressors := {list(case['values'])}", "y", "ts_fit_lm")
    assert {term["term"]: term["vif"] for term in report["vif"]} == pytest.approx(case["values"], rel=1e-8)


@pytest.mark.parametrize("case", cases("residual_tests", lambda case: "breusch" in case["id"]))
def test_breusch_godfrey_matches_r(con, case):
    model, options = load_design(con, case, case["id"].removeprefix("breusch_godfrey_"))
    result = fit(con, model, f"{options}, lags := {case['values']['df']}", "y", "ts_breusch_godfrey")
    assert {name: result[name] for name in case["values"]} == pytest.approx(case["values"], rel=1e-9)


def test_durbin_watson_matches_r(con):
    case = reference_case("residual_tests", "durbin_watson_air_rice")
    model, options = load_design(con, case, "air_rice")
    assert_matches(
        fit(con, model, options, "y", "ts_fit_lm")["durbin_watson"], case["values"]["statistic"], 1e-9
    )


@pytest.mark.parametrize("case", cases("combined_forecasts", lambda case: "two_stage" in case["id"]))
def test_a_regression_and_an_arma_of_its_residuals_chain_as_in_r(con, case):
    name, expected = case["id"].removeprefix("two_stage_"), case["values"]
    model, options = load_design(con, case, name)
    horizon, order = (60, 4) if name == "restaurants" else (24, 1)
    ahead = f"horizon := {horizon}, until := '{case['rows']['to']}'"
    regression = forecast(con, model, f"{options}, {ahead}, point := 'median'", "y")["forecast"]
    arma = columns(
        con,
        f"""WITH errors AS (FROM ts_residuals('series', 'time', 'y', model := ?, {options}))
            FROM ts_forecast('errors', 'time', 'innovation', model := 'arima({order},0,0)', {ahead})
            ORDER BY time""",
        [model],
    )["forecast"]
    if "regression" in expected:
        assert_matches(regression, expected["regression"], 1e-8)
        assert_matches(regression + arma, expected["total"], 1e-3)
    else:
        assert_matches(np.log(regression), expected["regression_log"], 1e-6)
        assert_matches(regression * np.exp(arma), expected["total"], 1e-3)


def test_matches_statsmodels_across_blocks_and_gaps(con):
    from statsmodels.api import OLS

    n, rng = 30_000, np.random.default_rng(0)
    t, x = np.arange(1, n + 6), rng.normal(size=n + 5)
    angles = 2 * np.pi * t / 365.25
    weekdays = np.eye(7)[t % 7, 1:]  # the series starts on a Tuesday
    design = np.column_stack([t**0, t, weekdays, np.cos(angles), np.sin(angles), x])
    y = design @ rng.normal(size=11) + rng.normal(size=n + 5)
    y[rng.choice(np.arange(1, n - 1), 500)] = y[n:] = np.nan
    load_series(con, y, 7, x=x)
    model, options = "tslm(trend + season + fourier(1, 365.25))", "regressors := 'x'"
    oracle, report = OLS(y, design, missing="drop").fit(), fit(con, model, options, function="ts_fit_lm")
    np.testing.assert_allclose([c["estimate"] for c in report["coefficients"]], oracle.params, rtol=1e-8)
    np.testing.assert_allclose([c["std_error"] for c in report["coefficients"]], oracle.bse, rtol=1e-8)
    assert report["log_lik"] == pytest.approx(oracle.llf)
    assert report["cv"] == pytest.approx(np.mean(oracle.get_influence().resid_press ** 2))
    result, expected = forecast(con, model, options + ", horizon := 5"), oracle.get_prediction(design[n:])
    np.testing.assert_allclose(result["forecast"], expected.predicted_mean, rtol=1e-9)
    np.testing.assert_allclose(result["std_dev"], expected.se_obs, rtol=1e-8)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_breusch_godfrey_matches_statsmodels(con):
    from statsmodels.api import OLS
    from statsmodels.stats.diagnostic import acorr_breusch_godfrey

    series = {n: seasonal_series(n, seed=n) for n in (30, 80)}
    load_series(con, series)
    sql = "SELECT unnest(ts_breusch_godfrey(time, value, 'log(tslm(trend))')) FROM series WHERE key = ?"
    for (n, y), lags in zip(series.items(), (6, 10), strict=True):
        expected = acorr_breusch_godfrey(OLS(np.log(y), np.vander(np.arange(n), 2)).fit(), lags)
        result = row(con, sql, [n])
        assert [result[name] for name in ("statistic", "p_value", "df")] == pytest.approx(
            [*expected[:2], lags]
        )


def test_breusch_godfrey_rejects_a_true_null_at_its_level(con):
    load_series(con, dict(enumerate(np.random.default_rng(3).normal(size=(1000, 80)))))
    p_values = columns(con, "FROM ts_breusch_godfrey('series', 'time', 'value', key := 'key')")["p_value"]
    assert 0.025 < np.mean(p_values < 0.05) < 0.07


def test_an_exact_fit_has_nothing_to_test(con):
    load_series(con, np.arange(30) * 0.1)
    assert "fits exactly" in fit(con, "tslm(trend)", function="ts_breusch_godfrey")["error"]


def test_collinear_terms_are_dropped_and_named(con):
    y, x = seasonal_series(), np.random.default_rng(0).normal(size=72)
    load_series(con, y, 12, x=x, twice=2 * x + 1, flat=np.full(72, 0.5))
    report = fit(con, "tslm(trend)", "regressors := ['x', 'twice', 'flat']", function="ts_fit_lm")
    plain = fit(con, "tslm(trend)", "regressors := 'x'", function="ts_fit_lm")
    assert report["note"].endswith("twice, flat")
    assert [c["term"] for c in report["coefficients"]] == ["(Intercept)", "trend()", "x"]
    assert [term["term"] for term in report["vif"]] == ["trend()", "x"]
    for name in ("aic", "adj_r2", "f_p_value", "cv"):
        assert report[name] == pytest.approx(plain[name])


def test_all_harmonics_span_the_seasons(con):
    load_series(con, seasonal_series(), 12)
    waves, dummies = residuals(con, "tslm(fourier(6))"), residuals(con, "tslm(season)")
    np.testing.assert_allclose(waves["fitted"], dummies["fitted"])
    assert waves["note"][0] is None


def test_seasons_are_named_by_the_calendar(con):
    load_series(con, np.tile([10, 20, 30, 40], 4), 4)
    con.execute("DELETE FROM series WHERE time < '1980-07-01'")
    estimates = {c["term"]: c["estimate"] for c in fit(con, "tslm(season)")["coefficients"]}
    assert (estimates["(Intercept)"], estimates["season()year3"]) == pytest.approx((10, 20))


def test_arima_errors_match_statsmodels(con):
    from statsmodels.tsa.arima.model import ARIMA

    y, t = seasonal_series(120), np.arange(1, 133)
    design = np.column_stack([t, np.cos(2 * np.pi * t / 12), np.sin(2 * np.pi * t / 12)])
    load_series(con, y, 12)
    model = "tslm(trend + fourier(1), errors = arima(1,0,0))"
    oracle = ARIMA(y, design[:120], order=(1, 0, 0)).fit(method="innovations_mle", gls=True)
    report = fit(con, model, function="ts_fit_arima")
    assert (report["p"], report["log_lik"]) == (1, pytest.approx(oracle.llf, abs=1e-3))
    np.testing.assert_allclose(
        forecast(con, model)["forecast"], oracle.forecast(12, exog=design[120:]), rtol=1e-3
    )


@pytest.mark.parametrize(
    ("model", "period", "complaint"),
    [
        ("tslm(season)", 1, "no season"),
        ("tslm(season, errors = arima)", 1, "no season"),
        ("tslm(fourier(3))", 4, "half the period"),
        ("tslm(trend + season)", 12, "13 terms but the series has only 10"),
    ],
)
def test_terms_that_a_series_cannot_carry(con, model, period, complaint):
    load_series(con, seasonal_series(10), period)
    assert complaint in forecast(con, model)["error"][0]


def test_a_design_too_large_to_hold_fails_that_series_alone(con):
    con.execute(
        """CREATE OR REPLACE TEMP TABLE series AS
           SELECT 'long' AS key, unnest([1, 2, 12_000_000]) AS time, 1.0 AS value
           UNION ALL SELECT 'short', i, 5 + cos(i * 2 * pi() / 50) FROM range(1, 101) r(i)"""
    )
    result = forecast(con, "tslm(fourier(10, 50), errors = arima(0,0,0))", "key := 'key', horizon := 1")
    assert "use fewer terms" in result["error"][0]
    assert result["forecast"][1] == pytest.approx(5 + np.cos(2 * np.pi / 50))
