import numpy as np
import pytest

from tests.smoothing.helpers import coverage, fit, forecast, residuals
from tests.support import load_series

DEMAND = np.array([0, 0, 5, 0, 0, 0, 12, 0, 3, 4, 0, 0, 0, 0, 8, 0], float)


def smoothed(values, weight):
    level = values[0]
    for value in values[1:]:
        level += weight * (value - level)
    return level


SIZE, INTERVAL = smoothed([5, 12, 3, 4, 8], 0.2), smoothed([3, 4, 2, 1, 5], 0.2)


@pytest.mark.parametrize(
    ("model", "rate"),
    [
        ("croston(alpha = 0.2)", SIZE / INTERVAL),
        ("sba(alpha = 0.2)", 0.9 * SIZE / INTERVAL),
        ("croston(alpha = 0.2, beta = 0)", SIZE / 3),
        ("tsb(alpha = 0.2, beta = 0.1)", SIZE * smoothed(1.0 * (DEMAND > 0), 0.1)),
        ("tsb(alpha = 0, beta = 0, start = mean)", 2),
    ],
)
def test_textbook_values_whatever_the_gaps(con, model, rate):
    for y in (DEMAND, np.insert(DEMAND, [4, 4, 9], np.nan)):
        load_series(con, y, 12)
        np.testing.assert_allclose(forecast(con, model, 3)["forecast"], [rate] * 3)


def test_nothing_is_fitted_until_the_first_demand(con):
    load_series(con, DEMAND, 12)
    np.testing.assert_allclose(residuals(con, "croston(alpha = 0.2)")["fitted"][:4], [np.nan] * 3 + [5 / 3])


def test_estimated_weights_follow_a_change(con):
    steady = np.tile([0, 0, 4.0], 40)
    load_series(con, np.r_[steady, 10 * steady, np.zeros(60)], 12)
    assert fit(con, "tsb")["terms"]["alpha"] > 0.1
    assert forecast(con, "tsb", 1)["forecast"] < 1 < 10 < forecast(con, "croston", 1)["forecast"]


@pytest.mark.parametrize("model", ["croston", "sba", "tsb"])
def test_quantiles_hold_and_are_never_negative(con, model):
    rng = np.random.default_rng(0)
    y = (rng.random((400, 110)) < rng.uniform(0.1, 0.7, (400, 1))) * rng.gamma(2, 5, (400, 110))
    load_series(con, dict(enumerate(y[:, :100])), 12)
    found = forecast(con, model, 10, options=", key := 'key'")
    assert (found["lower"] == 0).all()
    # With the lower bound at 0 only one tail is left out, so the share may reach 97.5%.
    assert 0.95 < coverage(con, model, y[:, 100:]) < 0.98
    assert np.mean(found["std_dev"] ** 2) == pytest.approx(
        np.mean((y[:, 100:].ravel() - found["forecast"]) ** 2), rel=0.1
    )


def test_an_item_that_never_sold_and_then_does(con):
    load_series(con, np.zeros(12), 12)
    found, frozen = forecast(con, "croston", 1), fit(con, "croston")["frozen"]
    assert (found["forecast"], found["upper"]) == (0, 0)
    assert "no demand" in found["note"][0]
    load_series(con, np.r_[np.zeros(13), 7], 12)
    assert forecast(con, frozen, 1)["forecast"] == pytest.approx(0.5)
