import numpy as np
import pytest

from tests.decomposition.calls import call, wave, with_gaps

NO_CALENDAR = "period := 1"


def pattern(n, period, seed=0):
    return np.resize(np.random.default_rng(seed).normal(0, 2, period), n)


@pytest.mark.parametrize(
    ("signal", "periods"),
    [
        (wave(150, 12, 2), [12]),
        (wave(400, 17.3, 2), [17.3]),
        (pattern(90, 12), [12]),
        (pattern(300, 52), [52]),
        (np.resize([2, -2], 60), [2]),
        (8.0 * (np.arange(120) % 12 == 11), [12]),
        (wave(400, 7, 3) + wave(400, 30, 2), [7, 30]),
        (wave(2000, 24, 2) + wave(2000, 168, 3), [168, 24]),
        (pattern(140, 7) + np.arange(140) ** 2 / 300, [7]),
        (pattern(300, 7) + np.random.default_rng(1).normal(size=300).cumsum(), [7]),
        (with_gaps(wave(300, 20, 2), [*range(5, 290, 9), *range(100, 140)]), [20]),
        ((10 + pattern(144, 12)) * np.linspace(1, 4, 144), [12]),
    ],
)
def test_finds_what_was_planted_strongest_first(con, signal, periods):
    y = signal + np.random.default_rng(2).normal(size=len(signal))
    assert call(con, "ts_periods", y, NO_CALENDAR)["period"] == pytest.approx(periods, abs=0.05)


@pytest.mark.parametrize("n", [40, 300])
@pytest.mark.parametrize("sums", [0, 1, 2])
def test_finds_none_in_noise_or_a_random_walk(con, n, sums):
    series = np.random.default_rng(n).normal(size=(400, n))
    for _ in range(sums):
        series = series.cumsum(axis=1)
    result = call(con, "ts_periods", series)
    assert np.isnan(result["period"]).mean() > 0.98
    assert "no period" in result["note"][np.isnan(result["period"])][0]


def test_strength_is_the_cycles_share_of_the_variance(con):
    y = wave(5000, 50, 2) + np.random.default_rng(3).normal(size=5000)
    assert call(con, "ts_periods", y, NO_CALENDAR, period=7)["strength"] == pytest.approx([2 / 3], abs=0.02)


def test_a_long_period_near_the_calendars_is_that_one(con):
    y = pattern(1500, 7) + wave(1500, 365.25, 5) + np.random.default_rng(4).normal(size=1500)
    assert call(con, "ts_periods", y, period=7)["period"].tolist() == [365.25, 7]


def test_exact_series(con):
    result = call(
        con, "ts_periods", [np.full(50, 0.1), 0.1 * np.arange(50), wave(100, 9) * 1e150], NO_CALENDAR
    )
    np.testing.assert_array_equal(result["period"], [np.nan, np.nan, 9])
