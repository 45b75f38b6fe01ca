import duckdb
import numpy as np
import pytest

from tests.reference import assert_matches
from tests.support import columns, load_series
from tests.toolbox.calls import alarms, apply, apply_to_rows, call, noise

CHARTS = ["ts_cusum", "ts_shewhart", "ts_ewma"]


@pytest.mark.parametrize("function", [*CHARTS, "ts_tracking_signal"])
def test_a_chart_carries_over_gaps(con, function):
    y = noise(80, missing=0.2) + (np.arange(80) > 50) * 3
    present = ~np.isnan(y)
    gappy, closed = apply(con, function, y), apply(con, function, y[present])
    assert set(gappy["alarm"][~present]) == {None}
    assert list(gappy["alarm"][present]) == list(closed["alarm"])
    for name in closed.keys() - {"time", "alarm", "note", "error"}:
        assert_matches(gappy[name][present], closed[name], 1e-12)


@pytest.mark.parametrize("function", CHARTS)
def test_a_shift_after_the_baseline_raises_an_alarm(con, function):
    y = np.r_[np.tile([1, -1], 25), np.full(10, 6)]
    result = apply(con, function, y, "baseline := 50")
    assert (result["target"][0], result["sigma"][0]) == pytest.approx((0, 2 / 1.128))
    assert 51 <= alarms(result)[0] <= 52


def test_cusum_can_start_again_after_an_alarm(con):
    result = apply(con, "ts_cusum", [-3] * 7, "target := 0, sigma := 1, slack := 1, reset := true")
    assert list(result["lower_sum"]) == [-2, -4, -6, -2, -4, -6, -2]
    assert alarms(result) == [3, 6]


@pytest.mark.parametrize(
    ("time", "baseline", "target"),
    [
        ("time", "3", 7 / 3),  # values are counted, not steps
        ("time", "1000", 6.2),
        ("time", "'1982-01-01'", 1.5),
        ("time", "DATE '1983-06-30'", 7 / 3),
        ("time", "'2050-01-01'", 6.2),
        ("year(time)", "3", 7 / 3),
        ("year(time)", "100", 6.2),
        ("year(time)", "1984", 3.75),
        ("year(time)", "'1984'", 3.75),
        ("year(time) - 1980", "'4'", 3.75),
        ("year(time) - 1980", "4", 3.75),
        ("year(time) - 1978", "'3'", 1.5),
        ("year(time) - 1980 + 202401", "202405", 3.75),
    ],
)
def test_a_baseline_is_a_count_or_a_last_time(con, time, baseline, target):
    load_series(con, [1, 2, np.nan, 4, 8, 16])
    con.execute(f"CREATE TEMP TABLE timed AS SELECT {time} AS time, value FROM series")
    assert call(con, "ts_shewhart", f"baseline := {baseline}", "timed")["target"][0] == pytest.approx(target)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ("baseline := 1", "too short"),
        ("baseline := '1900-01-01'", "too short"),
        ("baseline := 3", "constant"),
    ],
)
def test_a_baseline_without_a_spread_is_an_error(con, options, why):
    assert why in apply(con, "ts_ewma", [2, 2, 2, 5, 3], options)["error"][0]


@pytest.mark.parametrize("baseline", ["0", "-3", "2.5", "'soon'"])
def test_a_baseline_that_is_neither_fails_the_call(con, baseline):
    with pytest.raises(duckdb.Error, match="baseline"):
        apply(con, "ts_cusum", noise(10), f"baseline := {baseline}")


def test_errors_whose_sum_overflows_are_refused(con):
    assert "too large" in apply(con, "ts_tracking_signal", [1e308] * 3)["error"][0]


def test_given_target_and_sigma_chart_a_single_value(con):
    assert alarms(apply(con, "ts_shewhart", [4], "target := 0, sigma := 1")) == [1]


@pytest.mark.parametrize("function", ["ts_shewhart", "ts_ewma"])
def test_three_sigma_limits_hold_noise(con, function):
    result = apply_to_rows(con, function, noise(1000, 200), "target := 0, sigma := 1")
    assert result["alarm"].mean() == pytest.approx(0.0027, rel=0.25)


@pytest.mark.parametrize("weight", [0.05, 0.1, 0.3])
def test_the_default_tracking_limit_tells_bias_from_noise(con, weight):
    errors = noise(200, 300)
    assert apply_to_rows(con, "ts_tracking_signal", errors, f"weight := {weight}")["alarm"].mean() < 0.05
    assert apply_to_rows(con, "ts_tracking_signal", errors + 1.5, f"weight := {weight}")["alarm"].mean() > 0.7


@pytest.mark.parametrize(("threshold", "signal"), [(4, "cumulative"), (0.4, "smoothed")])
def test_a_thresholds_size_names_its_signal(con, threshold, signal):
    result = apply(con, "ts_tracking_signal", noise(100) + 0.2, f"threshold := {threshold}")
    assert 0 < result["alarm"].sum() < 100
    assert list(result["alarm"]) == list(np.abs(result[signal]) > threshold)


def test_perfect_forecasts_signal_nothing(con):
    result = apply(con, "ts_tracking_signal", [0, 0, 0])
    assert (list(result["cumulative"]), list(result["smoothed"]), alarms(result)) == ([0] * 3, [0] * 3, [])


def test_forecast_errors_then_cusum(con):
    y = 100 + np.tile(noise(12), 6) + np.r_[np.zeros(66), np.full(6, 4)]
    y[62] = np.nan
    load_series(con, {"shifted": y, "broken": np.r_[y[:-1], np.inf]}, 12)
    result = columns(
        con,
        """WITH test AS (
               FROM ts_backtest('series', 'time', 'value', key := 'key', model := 'snaive', horizon := 12))
           FROM ts_cusum('test', 'time', 'forecast_error', key := 'key', target := 0, sigma := 1)""",
    )
    shifted = result["key"] == "shifted"
    assert_matches(result["upper_sum"][shifted], np.r_[0, 0, np.nan, 0, 0, 3.5 * np.arange(7)], 1e-9)
    assert all("infinite" in error for error in result["error"][~shifted])
    assert (~shifted).any()


def test_a_year_read_as_a_count_has_a_note(con):
    assert "fewer than 2012 values" in apply(con, "ts_shewhart", noise(50), "baseline := 2012")["note"][0]
    assert apply(con, "ts_shewhart", noise(50), "baseline := 50")["note"][0] is None
