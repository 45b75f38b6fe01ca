"""ARIMA beside R's fable."""

import json
import re

import numpy as np
import pytest

from tests.reference import assert_matches, awkward_series, cases, load_case
from tests.support import columns, load_series, row, rows

# Regressors of the cases that have them, as SQL over the step t = 1, 2, ..., n and on into the future.
WAVES = {f"{f[0]}{k}": f"{f}(2 * pi() * {k} * t / 12)" for k in (1, 2) for f in ("sin", "cos")}
REGRESSORS = {
    "arima_102_regressor_consumption": {"income": "coalesce(income, 0.75)"},
    "arima_011_regressor_temperature": {"co2": "coalesce(co2, 377.4 + 2 * (t - n))"},
    "arima_100_harmonics_rexburg": {"z": "(t - (n + 1) / 2) / sqrt(n * (n + 1) / 12)", **WAVES},
}


def notation(case):
    """R's name for the fitted model, in ours."""
    name = case["values"]["model"]
    orders = re.search(r"ARIMA\S+", name).group().lower()
    has_constant = {"constant", "intercept"} & set(case["values"]["terms"])
    return orders + (" with constant" if has_constant else " without constant")


def load(con, case):
    """The arguments that name the case's table, which runs on into the future."""
    load_case(con, case, "past")
    regressors = REGRESSORS.get(case["id"], {})
    steps = "".join(f"{sql} AS {name}, " for name, sql in regressors.items())
    con.execute(
        f"""CREATE TEMP TABLE series AS
            SELECT {steps} t AS time, {"ln(y)" if "log(y)" in case["call"] else "y"} AS y
            FROM (SELECT count(*) AS n FROM past), range(1, 1000) AS steps(t)
            LEFT JOIN (SELECT *, row_number() OVER (ORDER BY time) AS place FROM past) ON t = place"""
    )
    named = f", regressors := {list(regressors)}" if regressors else ""
    return f"'series', 'time', 'y', period := {case['period']}{named}"


def fit(con, source, model):
    found = row(con, f"FROM ts_fit_arima({source}, model := ?)", [model])
    assert found["error"] is None
    return found


def forecast(con, source, model, expected):
    sql = f"FROM ts_forecast({source}, model := ?, horizon := {len(expected['mean'])}) ORDER BY step"
    return columns(con, sql, [model])


def assert_same_optimum(found, expected):
    terms = {c["term"]: c for c in found["coefficients"]}
    assert set(terms) - {"mean", "drift"} == set(expected["terms"])
    for term, estimate, error in zip(*(expected[f] for f in ("terms", "estimate", "std_error")), strict=True):
        assert terms[term]["estimate"] == pytest.approx(estimate, abs=max(2e-3, error / 100))
        assert terms[term]["std_error"] == pytest.approx(error, rel=0.02)


@pytest.mark.parametrize("case", cases("arima"))
def test_fixed_orders(con, case):
    source, expected = load(con, case), case["values"]
    found = fit(con, source, notation(case))
    assert found["log_lik"] == pytest.approx(expected["log_lik"], abs=0.01)
    assert found["aic"] == pytest.approx(expected["AIC"], abs=0.02)
    assert found["n"] == expected["n_used"]
    assert_same_optimum(found, expected)
    freedom = expected["n_used"] - len(expected["terms"])
    assert found["sigma2"] == pytest.approx(expected["sigma2_ml"] * expected["n_used"] / freedom, rel=1e-3)
    for side in ("ar_roots", "ma_roots"):
        roots = expected.get(side) or {"re": [], "im": []}
        assert len(found[side]) == (roots["re"]["n"] if isinstance(roots["re"], dict) else len(roots["re"]))
        if found[side]:
            assert found[side][0]["modulus"] == pytest.approx(roots["min_modulus"], rel=2e-3)
    if "log(y)" not in case["call"]:
        ahead = forecast(con, source, notation(case), expected["forecast"])
        scale = con.sql("SELECT avg(abs(y)) FROM series").fetchall()[0][0]
        assert_matches(ahead["forecast"], expected["forecast"]["mean"], 1e-3, scale)


def frozen_at_r(con, source, case):
    """Our frozen fit, with R's estimates in place of ours."""
    expected, found = case["values"], fit(con, source, notation(case))
    frozen, terms = (
        json.loads(found["frozen"]),
        dict(zip(expected["terms"], expected["estimate"], strict=True)),
    )
    level = expected.get("mean_or_drift") or terms.get("intercept", 0)
    frozen["estimates"] = {
        **{
            f: [v for t, v in terms.items() if re.fullmatch(rf"{f}\d+", t)]
            for f in ("ar", "ma", "sar", "sma")
        },
        "regressors": [terms[name] for name in frozen["regressors"]],
        "mean_or_drift": level / case["period"] ** found["seasonal_d"],
        "sigma": expected["sigma2"] ** 0.5,
    }
    return json.dumps(frozen), found["d"] + found["seasonal_d"] > 0


@pytest.mark.parametrize("case", cases("arima"))
def test_at_the_coefficients_of_r(con, case):
    source, expected = load(con, case), case["values"]
    frozen, differenced = frozen_at_r(con, source, case)
    if exact := expected.get("log_lik_differenced") if differenced else expected["log_lik"]:
        assert fit(con, source, frozen)["log_lik"] == pytest.approx(exact, rel=1e-6)
    sql = f"SELECT innovation FROM ts_residuals({source}, model := ?) WHERE time <= ? ORDER BY time"
    innovations = columns(con, sql, [frozen, case["rows"]["n"]])["innovation"][-12:]
    assert_matches(innovations, expected["innovations"]["last"], 1e-3, expected["sigma2"] ** 0.5)
    if "log(y)" not in case["call"]:
        ahead, theirs = forecast(con, source, frozen, expected["forecast"]), expected["forecast"]
        assert_matches(ahead["forecast"], theirs["mean"], 1e-4)
        assert_matches(ahead["upper"] - ahead["lower"], np.subtract(theirs["hi95"], theirs["lo95"]), 2e-3)


@pytest.mark.parametrize("case", cases("arima_auto"))
def test_automatic_orders(con, case):
    found = fit(con, load(con, case), "arima(stepwise = false)" if "full" in case["id"] else "arima")
    differences = [int(d) for d in re.findall(r"\(\d,(\d),\d\)", case["values"]["model"])]
    assert [found["d"], found["seasonal_d"]] == [*differences, 0][:2]
    assert found["aicc"] <= case["values"]["AICc"] + 0.1
    assert all(root["modulus"] > 1.01 for root in found["ar_roots"] + found["ma_roots"])


@pytest.mark.parametrize("case", cases("arma_on_residuals"))
def test_arma_on_residuals(con, case):
    source, expected = load(con, case), case["values"]
    if ranges := re.search(r"pdq\((0:\d), 0, (0:\d)\)", case["call"]):
        found = fit(con, source, "arima({},0,{})".format(*ranges.groups()))
        assert found["aicc"] <= expected["AICc"] + 0.1
        return
    found = fit(con, source, notation(case))
    assert found["log_lik"] >= expected["log_lik"] - 0.01
    # Beyond four terms these likelihoods have flat ridges, along which R stops at its iteration limit.
    if found["log_lik"] < expected["log_lik"] + 1e-3 and found["p"] + found["q"] <= 4:
        assert_same_optimum(found, expected)


@pytest.mark.parametrize("case", awkward_series(lambda case: "arima" in case["models"]))
def test_awkward_series(con, case):
    y = np.array(case["values"], float)
    model = {"tiny values": "boxcox(arima)", "constant regressor": "arima(1,1,0)"}.get(case["name"], "arima")
    load_series(con, np.append(y, [np.nan] * 3), price=np.full(len(y) + 3, 0.5))
    source = f"'series', 'time', 'value', model := '{model}'"
    source += ", regressors := ['price']" * (case["name"] == "constant regressor")
    ahead = rows(con, f"FROM ts_forecast({source}, horizon := 3) ORDER BY step")
    points = [step["forecast"] for step in ahead]
    assert np.isfinite([[step[end] for end in ("lower", "upper")] for step in ahead]).all()
    if case["name"] == "straight line":
        assert points == pytest.approx([101, 102, 103], rel=1e-12)
    else:
        assert all(y.min() - np.ptp(y) <= point <= y.max() + np.ptp(y) for point in points)
    if case["name"] == "constant":
        within = columns(con, f"FROM ts_residuals({source}) WHERE value IS NOT NULL")
        assert (within["fitted"] == 7).all() and (within["residual"] == 0).all()
    if case["name"] == "four points":
        assert ahead[0]["selected"] in ahead[0]["note"]
    if case["name"] == "constant regressor":
        assert "price" in ahead[0]["note"]
