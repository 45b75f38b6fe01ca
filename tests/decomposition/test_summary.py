"""`ts_summary` and `ts_kpss`."""

import datetime

import numpy as np
import pytest

from tests.decomposition.calls import call, wave, with_gaps
from tests.support import load_series, row


def test_extent_and_moments_leave_gaps_out(con):
    load_series(con, [np.nan, 1, 2, np.nan, 9, 4, np.nan], 4)
    result = row(con, "FROM ts_summary('series', 'time', 'value')")
    expected = {"n": 4, "missing": 1, "period": 4, "periods": [4], "median": 3, "minimum": 1, "maximum": 9}
    assert {name: result[name] for name in expected} == expected
    assert (result["first_time"], result["last_time"]) == (
        datetime.date(1980, 4, 1),
        datetime.date(1981, 4, 1),
    )
    assert (result["mean"], result["variance"]) == pytest.approx((4, 38 / 3))
    assert result["seasonal_strength"] is None
    assert "two seasons" in result["note"]


@pytest.mark.parametrize("gaps", [[], [10, 40, 41, 42, 100]])
@pytest.mark.parametrize("scale", [1e-150, 1, 1e140])
def test_differences_are_those_that_were_planted(con, gaps, scale):
    noise = np.random.default_rng(4).normal(size=240)
    series = [noise, (noise + 1).cumsum(), (noise + 1).cumsum().cumsum(), noise + wave(240, 12, 5)]
    result = call(con, "ts_summary", [with_gaps(y * scale, gaps) for y in series])
    assert result["ndiffs"].tolist() == [0, 1, 2, 0]
    assert result["nsdiffs"].tolist() == [0, 0, 0, 1]


def test_rounding_is_neither_trend_nor_season(con):
    constant = call(con, "ts_summary", np.full(60, 0.1))
    assert [constant[n][0] for n in ("variance", "trend_strength", "seasonal_strength", "ndiffs")] == [0] * 4
    assert "constant" in constant["note"][0]
    line = call(con, "ts_summary", 1000 + 0.1 * np.arange(200), period=1)
    assert (line["ndiffs"][0], line["trend_strength"][0]) == (1, pytest.approx(1))


@pytest.mark.parametrize("kind", ["level", "trend"])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_kpss_has_its_size_and_finds_a_random_walk(con, kind, missing):
    random = np.random.default_rng(5)
    noise = random.normal(size=(1500, 200))
    gaps = np.where(random.random(noise.shape) < missing, np.nan, 0)
    steady = noise + gaps + (kind == "trend") * np.arange(200)
    assert 0.035 < 1 - call(con, "ts_kpss", steady, f"type := '{kind}'")["stationary"].mean() < 0.065
    walks = (noise.cumsum(axis=1) + gaps)[:200]
    assert call(con, "ts_kpss", walks, f"type := '{kind}'")["stationary"].mean() < 0.15


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([1, 2], "", "too short"),
        ([0.1] * 30, "", "constant"),
        (0.1 * np.arange(30), "type := 'trend'", "straight line"),
        (wave(30, 7), "lags := 30", "lags must be below"),
    ],
)
def test_kpss_says_why_it_has_no_answer(con, y, options, message):
    assert message in call(con, "ts_kpss", y, options)["error"][0]
