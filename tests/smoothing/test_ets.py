import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from tests.smoothing.helpers import coverage, fit, forecast, frozen_at, residuals, simulate
from tests.support import load_series

FORMS = [f"{e},{t},{s}" for e in "AM" for t in ("N", "A", "Ad", "M", "Md") for s in "NAM"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["A,N,N", "M,A,N", "A,Ad,N", "M,M,N", "A,Md,N", "A,A,A", "M,Ad,A"])
def test_statsmodels_agrees_and_finds_no_better_fit(con, form):
    (y,) = simulate(form, 1, 80)
    load_series(con, y, 4)
    error, trend, season = ({"N": None, "A": "add", "M": "mul"}[part[0]] for part in form.split(","))
    peer = ETSModel(pd.Series(y), error, trend, "d" in form, season, 4 if season else None)
    report = fit(con, f"ets({form})")
    at_ours = peer.smooth(list(report["terms"].values()))
    assert report["log_lik"] == pytest.approx(at_ours.llf, abs=1e-8)
    assert report["log_lik"] > peer.fit(disp=False).llf - 0.01
    found = forecast(con, f"ets({form})", 9)
    np.testing.assert_allclose(found["forecast"], at_ours.forecast(9), rtol=1e-9)
    if "M" not in form:
        variance = at_ours.get_prediction(80, 88).forecast_variance / at_ours.mse
        np.testing.assert_allclose(found["std_dev"] ** 2 / report["sigma2"], variance, rtol=1e-9)


@pytest.mark.parametrize("form", FORMS)
def test_spread_is_that_of_simulated_paths(con, form):
    """One value without error moves the model to the state from which the paths continue."""
    error, trend, season = form.split(",")
    paths = simulate(form, 20_000, 13, gamma=0.3)
    load_series(con, simulate(form, 1, 40)[0], 4)
    wave = np.sin(2 * np.pi * (np.arange(4) - 0.7) / 4)
    seasons = {"N": 0 * wave, "A": 30 * wave, "M": 1 + 0.15 * wave}[season]
    phi = 0.9 if "d" in trend else 1.0
    level, slope = {"N": (200, 0), "A": (198, 2 / phi), "M": (200 / 1.005, 1.005 ** (1 / phi))}[trend[0]]
    weights = {"alpha": 0.3, "beta": 0.03, "gamma": 0.3, "phi": phi, "sigma": 0.015 if error == "M" else 3}
    if form == "M,Ad,M":  # R's forecasts of this form take the slope to be damped already
        level, slope, weights["beta"] = 200 - 2 * phi, 2, 0.03 * phi
    frozen = frozen_at(con, f"ets({form})", level=level, slope=slope, season=list(seasons), **weights)
    load_series(con, [200 * seasons[0] if season == "M" else 200 + seasons[0]], 4)
    found = forecast(con, frozen, 13, options=", every := '3 months'")
    np.testing.assert_allclose(found["forecast"], paths.mean(axis=0), rtol=1e-3)
    steps = np.arange(13) % 4 != 3 if form == "A,N,A" else slice(None)  # R's is wider at a cycle's end
    np.testing.assert_allclose(found["std_dev"][steps], paths.std(axis=0)[steps], rtol=0.025)


@pytest.mark.parametrize("form", ["A,N,N", "A,A,A", "M,Ad,N", "M,A,A", "M,A,M", "A,N,M", "M,Md,M"])
def test_intervals_cover_what_they_claim(con, form):
    y = simulate(form, 200, 208, beta=0.01)
    load_series(con, dict(enumerate(y[:, :200])), 4)
    assert 0.92 < coverage(con, f"ets({form})", y[:, 200:]) < 0.975


def test_a_gap_is_forecast_through(con):
    (y,) = simulate("A,A,A", 1, 60)
    y[[20, 41, 42, 43]] = np.nan
    load_series(con, y, 4)
    report, errors = fit(con, "ets(A,A,A)"), residuals(con, "ets(A,A,A)")
    assert report["n"] == 56
    assert report["sigma2"] == pytest.approx(np.nansum(errors["residual"] ** 2) / (56 - 8))
    load_series(con, y[:41], 4)
    np.testing.assert_allclose(forecast(con, report["frozen"], 4)["forecast"], errors["fitted"][41:45])


def test_a_season_that_was_never_seen_is_noted(con):
    (y,) = simulate("A,N,A", 1, 41)
    y[2::4] = np.nan
    load_series(con, y, 4)
    assert "no value at all" in fit(con, "ets(A,N,A)")["note"]


def test_given_weights_are_kept_and_bound_the_others(con):
    load_series(con, simulate("A,A,A", 1, 80, alpha=0.9, gamma=0.05)[0], 4)
    free, held = fit(con, "ets(A,A,A)"), fit(con, "ets(A,A,A, beta = 0.2, gamma = 0.6)")
    assert (held["terms"]["beta"], held["terms"]["gamma"]) == (0.2, 0.6)
    assert held["terms"]["alpha"] == pytest.approx(0.4)
    assert held["aic"] + 2 * held["log_lik"] == pytest.approx(free["aic"] + 2 * free["log_lik"] - 4)


@pytest.mark.parametrize(
    ("model", "selected"),
    [
        ("ses(alpha = 0.3)", "ets(A,N,N, alpha = 0.3)"),
        ("holt", "ets(A,A,N)"),
        ("holt(damped = true)", "ets(A,Ad,N)"),
        ("holt(phi = 0.5)", "ets(A,Ad,N, phi = 0.5)"),
        ("ets", "ets(M,A,M)"),
        ("ETS(a,Z,Z)", "ets(A,A,A)"),
        ("ets(Z, N + Ad, Z)", "ets(M,Ad,M)"),
        ("ets(Z,A,M)[4]", "ets(M,A,M)[4]"),
    ],
)
def test_what_is_selected(con, model, selected):
    load_series(con, simulate("M,A,M", 1, 300, beta=0.0, gamma=0.01)[0], 4)
    assert fit(con, model)["selected"] == selected


def test_only_admissible_weights_are_accepted(con):
    load_series(con, simulate("A,A,A", 1, 60, period=12)[0], 12)
    transition = np.zeros((14, 14))
    transition[0, :2], transition[1, 1], transition[2:, 2:] = 1, 1, np.roll(np.eye(12), 1, axis=0)
    rng, outcomes = np.random.default_rng(0), set()
    for alpha, beta, gamma in rng.uniform(0.05, 0.6, (15, 3)).round(2):
        discount = transition - np.outer([alpha, beta, gamma] + [0] * 11, [1, 1] + [0] * 11 + [1])
        stable = np.abs(np.linalg.eigvals(discount)).max() < 1 + 1e-6
        error = fit(con, f"ets(A,A,A, alpha = {alpha}, beta = {beta}, gamma = {gamma})")["error"]
        assert (error is None) == stable
        outcomes.add(stable)
    assert outcomes == {True, False}


@pytest.mark.parametrize("period", [48, 52, 168, 365])
def test_long_periods(con, period):
    (y,) = simulate("A,N,A", 1, 5 * period, period=period, alpha=0.05, gamma=0.0)
    load_series(con, y[:-period], 7)
    found = forecast(con, "ets", period, options=f", period := {period}")
    assert "classical decomposition" in found["note"][0]
    assert np.abs(found["forecast"] - y[-period:]).mean() < 6


def test_a_long_series_is_estimated_on_all_its_values(con):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=30_000)
    load_series(con, noise + 0.4 * (np.cumsum(noise) - noise), 24)
    report = fit(con, "ets", options=", period := 1")
    assert (report["selected"], report["n"]) == ("ets(A,N,N)", 30_000)
    assert report["terms"]["alpha"] == pytest.approx(0.4, abs=0.015)
    assert "last 10,000 values" in report["note"]


def test_a_logarithm_gets_an_additive_form(con):
    load_series(con, np.exp(simulate("M,A,M", 1, 200)[0] / 100), 4)
    assert "M" not in fit(con, "log(ets)")["selected"]
