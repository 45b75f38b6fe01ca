"""R's answers. Its estimates go in through `frozen`."""

import numpy as np
import pytest

from tests.reference import assert_matches, awkward_series, cases, load_case
from tests.smoothing.helpers import assert_forecasts_match, fit, forecast, frozen_at, residuals
from tests.support import load_series


def ets_model(case):
    model = case["values"]["model"]
    return model.replace(")", ", alpha = 0.3)") if "alpha = 0.3" in case["call"] else model


def dropped_constant(case):
    """What R leaves out of its log-likelihood."""
    n = case["rows"]["n"]
    return n / 2 * (np.log(n / (2 * np.pi)) - 1)


@pytest.mark.parametrize("case", cases("ets"))
def test_ets_at_r_parameters(con, case):
    load_case(con, case)
    expected = case["values"]
    states = dict(zip(expected["initial_state_names"], expected["initial_states"], strict=True))
    frozen = frozen_at(
        con,
        ets_model(case),
        "y",
        **expected["parameters"],
        level=states["l[0]"],
        slope=states.get("b[0]"),
        season=[value for name, value in states.items() if name.startswith("s")][::-1],
        sigma=expected["sigma2"] ** 0.5,
    )
    report, errors = fit(con, frozen, "y"), residuals(con, frozen, "y")
    assert report["terms"] == pytest.approx(expected["parameters"] | states)
    assert_matches(report["log_lik"] - dropped_constant(case), expected["log_lik"], 1e-8)
    for criterion in ("AIC", "AICc", "BIC"):
        assert_matches(report[criterion.lower()] + 2 * dropped_constant(case), expected[criterion], 1e-8)
    assert_matches(errors["fitted"], expected["fitted"], 1e-8)
    assert_matches(errors["innovation"], expected["innovations"], 1e-8)
    assert_matches(np.mean(errors["residual"] ** 2), expected["MSE"], 1e-8)
    assert_forecasts_match(con, frozen, expected["forecast"], 1e-8)


@pytest.mark.parametrize("case", cases("ets"))
def test_ets_climbs_as_high_as_r(con, case):
    load_case(con, case)
    expected, model = case["values"], ets_model(case)
    report = fit(con, model, "y")
    gain = report["log_lik"] - dropped_constant(case) - expected["log_lik"]
    assert gain > -0.01
    if gain < 0.01:  # R reached the maximum too
        assert_matches(report["sigma2"], expected["sigma2"], 1e-3)
        mean = expected["forecast"]["mean"]
        assert_matches(forecast(con, model, len(mean), "y")["forecast"], mean, 1e-3)


@pytest.mark.parametrize("case", cases("ets", lambda case: "candidate_AICc" in case["values"]))
def test_ets_chooses_as_well_as_r(con, case):
    load_case(con, case)
    candidates = case["values"]["candidate_AICc"]
    models = {f"ets({form[0]},{form[1:-1]},{form[-1]})": aicc for form, aicc in candidates.items()}
    for model, aicc in (models | {"ets": case["values"]["AICc"]}).items():
        assert fit(con, model, "y")["aicc"] + 2 * dropped_constant(case) < aicc + 0.1, model


@pytest.mark.parametrize("case", cases("holt_winters"))
def test_holt_winters(con, case):
    load_case(con, case)
    settings = (
        case["call"].removeprefix("HoltWinters(x, ").replace('seasonal = "multiplicative"', "multiplicative")
    )
    model, expected = f"holt_winters({settings}", case["values"]
    terms, errors = fit(con, model, "y")["terms"], residuals(con, model, "y")
    assert_matches(terms["l[0]"], expected["start"]["level"], 1e-9)
    assert terms.get("b[0]", 0) == pytest.approx(expected["start"].get("slope") or 0, rel=1e-9)
    seasons = [value for term, value in terms.items() if term.startswith("s")][::-1]
    assert seasons == pytest.approx(expected["start"].get("season") or [], rel=1e-9)
    assert_matches(errors["fitted"][-expected["fitted"]["n"] :], expected["fitted"], 1e-9)
    assert_matches(np.nansum(errors["residual"] ** 2), expected["sse"], 1e-9)
    assert_matches(forecast(con, model, 12, "y")["forecast"], expected["forecast"], 1e-9)


@pytest.mark.parametrize("case", cases("theta"))
def test_theta(con, case):
    load_case(con, case)
    expected = case["values"]
    report = fit(con, "theta", "y")
    assert ("multiplicative" in report["selected"]) == bool(expected.get("season"))
    assert_matches(report["terms"]["drift"], expected["drift"], 1e-8)
    assert expected["sigma2"] * 0.999 < report["sigma2"] < expected["sigma2"] * (1 + 1e-8)
    mean = expected["forecast"]["mean"]
    assert_matches(forecast(con, "theta", len(mean), "y")["forecast"], mean, 1e-3)
    estimates = {
        "alpha": expected["alpha"],
        "level": expected["initial_level"],
        "sigma": expected["sigma2"] ** 0.5,
    }
    assert_forecasts_match(con, frozen_at(con, "theta", "y", **estimates), expected["forecast"], 1e-8)


@pytest.mark.parametrize("case", awkward_series(lambda case: "ets" in case["models"]))
def test_awkward_series(con, case):
    y = np.array(case["values"], float)
    load_series(con, y, case["period"])
    found = forecast(con, "ets", 24)
    assert np.isfinite([found["lower"], found["upper"]]).all()
    if case["name"] == "constant":
        for model in ("ets", "theta"):
            assert (forecast(con, model, 5)["forecast"] == 7).all()
            assert (residuals(con, model)["residual"] == 0).all()
    elif case["name"] == "straight line":
        assert_matches(found["forecast"], np.arange(101, 125), 1e-9)
    else:
        assert (
            y.min() - np.ptp(y) <= found["forecast"].min() <= found["forecast"].max() <= y.max() + np.ptp(y)
        )
    if case["name"] == "four points":
        assert "ets(A,N,N)" in found["note"][0]
    if case["name"] == "mostly zeros":
        assert "M" not in found["selected"][0]
