"""What holds for all the smoothing models."""

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.smoothing.helpers import fit, forecast, frozen_at, residuals, simulate
from tests.support import load_series

MODELS = [
    "ets",
    "ets(A,Ad,A)",
    "ets(M,Md,M)",
    "holt_winters",
    "holt_winters(multiplicative)",
    "theta",
    "theta(optimised)",
    "theta(dynamic)",
    "croston",
    "tsb(alpha = 0.1, beta = 0.2)",
]
(Y,) = simulate("M,A,M", 1, 70)
BOUNDS = ("forecast", "lower", "upper")


@pytest.mark.parametrize("model", MODELS)
def test_units_rescale_the_result(con, model):
    factors = np.array([1, 1e-150, 0.37, 1e150])
    load_series(con, dict(enumerate(np.outer(factors, Y))), 4)
    found = forecast(con, model, 6, options=", key := 'key'")
    assert len(set(found["selected"])) == 1
    for column in BOUNDS:
        rescaled = found[column].reshape(4, 6) / factors[:, None]
        np.testing.assert_allclose(rescaled, rescaled[[0] * 4], rtol=1e-6)


@pytest.mark.parametrize("model", MODELS)
def test_selected_and_frozen_give_the_same_forecasts(con, model):
    load_series(con, Y, 4)
    report, expected = fit(con, model), forecast(con, model, 6)
    for again in (report["selected"], report["frozen"]):
        found = forecast(con, again, 6)
        np.testing.assert_allclose([found[c] for c in BOUNDS], [expected[c] for c in BOUNDS], rtol=1e-12)


@pytest.mark.parametrize("model", MODELS)
def test_frozen_on_more_data_and_on_a_later_window(con, model):
    load_series(con, Y[:58], 4)
    frozen, before = fit(con, model)["frozen"], residuals(con, model)["fitted"]
    load_series(con, Y, 4)
    np.testing.assert_allclose(residuals(con, frozen)["fitted"][:58], before, rtol=1e-10)
    expected = forecast(con, frozen, 8)["forecast"]
    con.execute("DELETE FROM series WHERE time < DATE '1980-01-01' + INTERVAL 111 MONTH")
    found = forecast(con, frozen, 8)
    assert "does not start as the frozen fit's did" in found["note"][0]
    np.testing.assert_allclose(found["forecast"], expected, rtol=0.02)
    np.testing.assert_allclose(forecast(con, fit(con, frozen)["frozen"], 8)["forecast"], found["forecast"])


@pytest.mark.parametrize("model", ["ets(A,A,A)", "holt_winters", "theta", "croston"])
def test_damaged_estimates_are_an_error_row(con, model):
    load_series(con, Y, 4)
    for damage in ({"alpha": 7}, {"alpha": None}, {"season": [1], "size": "x"}):
        assert "damaged" in forecast(con, frozen_at(con, model, **damage), 1)["error"][0]


_VALUES = st.sampled_from([0.0, 1.0, 1.0, 2.5, 40.0, -3.0, 1e-9, 1e12, np.nan])


@given(
    st.lists(st.lists(_VALUES, max_size=30), min_size=1, max_size=8), st.sampled_from(MODELS), st.booleans()
)
def test_any_series_gives_finite_forecasts_or_an_error(database, tails, model, positive):
    series = {key: np.array([2.0, *tail]) for key, tail in enumerate(tails)}
    load_series(database, {key: np.abs(y) + 1 if positive else y for key, y in series.items()}, 4)
    found = forecast(database, model, 3, options=", key := 'key', every := '3 months'")
    database.execute("DROP TABLE series")
    assert set(found["key"]) == set(series)
    assert np.isfinite(found["forecast"]).tolist() == [error is None for error in found["error"]]


@pytest.mark.parametrize(
    ("model", "y", "words"),
    [
        ("ets", [1, 2], "needs 3 values"),
        ("ets(M,N,N)", [1, 2, 0, 4, 5], "above 0"),
        ("ets(A,N,A)[1]", range(20), "needs a season"),
        ("ets(A,N,A)[52]", range(100), "needs 104 values"),
        ("holt_winters", range(7), "needs 8 values"),
        ("holt_winters(multiplicative)", range(12), "above 0"),
        ("theta", [1, 2], "needs 3 values"),
        ("theta(season = multiplicative)", range(12), "above 0"),
        ("sba", [0, 3, -1], "negative"),
    ],
)
def test_an_unsuitable_series_gets_an_error(con, model, y, words):
    load_series(con, list(y), 4)
    assert words in forecast(con, model, 1)["error"][0]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("ets(A,N)", "an error, a trend and a season"),
        ("ets(A,X,N)", "the trend of ets must be one of"),
        ("ets(A,N,N, beta = 0.1)", "beta needs a trend"),
        ("ets(beta = 0.6, gamma = 0.6)", "add up to 1"),
        ("ses(alpha = 2)", "from 0 to 1"),
        ("holt_winters(multiplicative, gamma = false)", "needs a season"),
        ("theta(fast)", "standard, optimised, dynamic"),
        ("tsb(gamma = 0.1)", "no setting 'gamma'"),
    ],
)
def test_a_mistaken_model_fails_the_query(con, model, words):
    load_series(con, Y, 4)
    with pytest.raises(duckdb.Error, match=words):
        forecast(con, model, 1)
