"""What both methods promise: sound components, a season that trouble does not bend, and clear refusals."""

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.adjustment.simulation import METHODS, adjust, simulated

both_methods = pytest.mark.parametrize("method", METHODS)
both_types = pytest.mark.parametrize("kind", ["additive", "multiplicative"])


def options(method, kind="additive"):
    return f"method := '{method}', type := '{kind}'"


def size_of_change(kind, before, after):
    """In units of the noise, which is 1, or about 1% of the level."""
    return np.abs(after - before if kind == "additive" else 100 * (after / before - 1))


@both_methods
@both_types
@given(
    period=st.sampled_from([4, 12]),
    years=st.floats(3.5, 12),
    seed=st.integers(0, 10_000),
    gaps=st.integers(0, 2),
    spike=st.sampled_from([0, 30, 1e6]),
)
def test_components_make_up_the_value(con, method, kind, period, years, seed, gaps, spike):
    y, _ = simulated(round(years * period), period, seed)
    y[seed % len(y)] += spike
    y[2 : 2 + gaps] = np.nan
    result = adjust(con, y, options(method, kind), period)
    join = np.add if kind == "additive" else np.multiply
    assert np.isfinite([result["trend"], result["seasonal"]]).all()
    np.testing.assert_allclose(join(result["trend"], result["remainder"]), result["adjusted"], rtol=1e-9)
    np.testing.assert_allclose(join(result["adjusted"], result["seasonal"]), y, rtol=1e-9)


@both_methods
@both_types
@pytest.mark.parametrize(("time", "size"), [(0, 40), (70, 40), (70, -60), (70, 1e9), (143, 40)])
def test_a_spike_goes_to_the_remainder(con, method, kind, time, size):
    y, _ = simulated(144)
    calm = adjust(con, y, options(method, kind))
    y[time] += size
    result = adjust(con, y, options(method, kind))
    assert size_of_change(kind, calm["seasonal"], result["seasonal"]).max() < 0.6
    assert np.abs(result["trend"] - calm["trend"]).max() < 1
    assert "1 spike" in result["note"][0]


@both_methods
@both_types
@pytest.mark.parametrize("time", [5, 70, 138])
def test_a_level_shift_goes_to_the_trend(con, method, kind, time):
    y, _ = simulated(144)
    calm = adjust(con, y, options(method, kind))
    y[time:] = y[time:] - 50 if kind == "additive" else y[time:] / 2
    result = adjust(con, y, options(method, kind))
    assert size_of_change(kind, calm["seasonal"], result["seasonal"]).max() < 0.5
    assert result["trend"][time] < result["trend"][time - 1] - 45
    assert "1 level shift" in result["note"][0]


@both_methods
def test_without_the_search_a_level_shift_does_bend_the_season(con, method):
    y, season = simulated(144)
    y[70:] += 200
    unguarded = adjust(con, y, f"{options(method)}, outliers := false")
    guarded = adjust(con, y, options(method))
    assert np.std(unguarded["seasonal"] - season) > 3 * np.std(guarded["seasonal"] - season)


@pytest.mark.parametrize("call", [*map(options, METHODS), "method := 'x11', model := 'none'"])
@pytest.mark.parametrize("missing", [[1], [60, 72, 84], list(range(50, 66)), list(range(3, 140, 5))], ids=len)
def test_gaps_do_not_bend_the_season(con, call, missing):
    y, season = simulated(144)
    whole = adjust(con, y, call)
    y[missing] = np.nan
    result = adjust(con, y, call)
    assert np.std(result["seasonal"] - season) < 1.25 * np.std(whole["seasonal"] - season)
    assert np.abs(result["trend"] - whole["trend"]).max() < 3
    assert np.flatnonzero(np.isnan(result["adjusted"])).tolist() == missing
    assert "gaps were estimated" in result["note"][0]


@both_methods
@pytest.mark.parametrize("period", [4, 12])
def test_many_troubles_at_once(con, method, period):
    y, season = simulated(160, period)
    y[[9, 10, 11, 90]] += [-40, -50, -30, 60]
    y[45:] += 30
    y[120:] -= 45
    y[[44, 70, 71, 121]] = np.nan
    assert np.std(adjust(con, y, options(method), period)["seasonal"] - season) < 0.6


@both_methods
def test_outliers_do_not_hide_one_another_in_short_series(con, method):
    series, seasons = {}, []
    for seed in range(100):
        y, season = simulated(40, 4, seed)
        first, second, third, shift = np.random.default_rng(seed).integers(1, 39, 4)
        y[[first, second, third]] += [30, -30, 30]
        y[shift:] += 40
        series[seed] = y
        seasons.append(season)
    errors = adjust(con, series, options(method), 4)["seasonal"].reshape(100, 40) - seasons
    assert errors.std(axis=1).max() < 2  # one missed spike leaves about 3


@both_methods
@pytest.mark.parametrize("period", [4, 12])
def test_in_three_years_a_level_shift_is_not_taken_for_its_opposite_a_year_away(con, method, period):
    y, season = simulated(3 * period, period)
    series = {time: y + 30 * (np.arange(len(y)) >= time) for time in (period, 2 * period)}
    errors = adjust(con, series, options(method), period)["seasonal"].reshape(2, -1) - season
    assert errors.std(axis=1).max() < 1.5  # the wrong one leaves 8


def test_a_spike_and_a_shift_are_both_found_in_four_years_of_quarters(con):
    series, seasons = {}, []
    for seed in range(100):
        y, season = simulated(16, 4, seed)
        spike, shift = np.random.default_rng(seed).integers(1, 16, 2)
        series[seed] = y + 30 * (np.arange(16) == spike) - 30 * (np.arange(16) >= shift)
        seasons.append(season)
    errors = adjust(con, series, options("seats"), 4)["seasonal"].reshape(100, 16) - seasons
    assert (errors.std(axis=1) > 1.5).mean() < 0.08


# X-11 is given no slope, because Henderson's end weights bend a line by design.
@pytest.mark.parametrize(("method", "slope"), [("x11", 0), ("seats", 0), ("seats", 0.5)])
@pytest.mark.parametrize("amplitude", [0, 1])
@pytest.mark.parametrize("trouble", [0, 25, np.nan])
def test_an_exact_pattern_is_recovered(con, method, slope, amplitude, trouble):
    line, season = 50 + slope * np.arange(96), amplitude * simulated(96)[1]
    y = line + season
    y[40] += trouble
    result = adjust(con, y, options(method))
    np.testing.assert_allclose(result["seasonal"], season, atol=1e-6)
    np.testing.assert_allclose(result["trend"], line, atol=1e-6)


@both_methods
@both_types
def test_units_and_neighbours_change_nothing(con, method, kind):
    y, _ = simulated(100)
    y[30] += 25
    y[60] = np.nan
    alone = adjust(con, y, options(method, kind))
    scales = {"a": 1e-150, "b": 3.0, "c": 1e150}
    others = {"d": y[:20], "e": np.where(np.arange(100) % 12 == 5, np.nan, y), "f": simulated(300)[0]}
    result = adjust(con, {key: y * scale for key, scale in scales.items()} | others, options(method, kind))
    for key, scale in scales.items():
        own = result["key"] == key
        np.testing.assert_allclose(result["trend"][own] / scale, alone["trend"], rtol=1e-6)
        assert result["note"][own][0] == alone["note"][0]


@both_methods
@pytest.mark.parametrize(
    ("values", "period", "more", "error"),
    [
        (simulated(35)[0], 12, "", "at least three years"),
        ([5.0], 12, ", period := 12", "at least three years"),
        (simulated(100)[0], 7, "", "monthly or quarterly"),
        (simulated(100)[0], 1, "", "monthly or quarterly"),
        (simulated(60)[0] - 100, 12, ", type := 'multiplicative'", "positive"),
        (np.where(np.arange(60) % 12 == 5, np.nan, simulated(60)[0]), 12, "", "too few values"),
        (simulated(60)[0], 4, ", model := 'arima(0,1,1)(0,1,1)[12]'", "period is 4"),
        (simulated(6001)[0], 12, "", "limit of 6,000 steps"),
        (np.where(np.arange(3000) % 5 == 2, np.nan, 1), 12, "", "limit of 500 missing"),
    ],
)
def test_an_unfit_series_gets_an_error_row(con, method, values, period, more, error):
    result = adjust(con, values, f"method := '{method}'{more}", period)
    assert error in result["error"][0]
    assert np.isnan(result["seasonal"]).all()


def test_a_trend_window_must_fit_the_series(con):
    result = adjust(con, simulated(40)[0], "method := 'x11', trend_window := 41")
    assert "shorter than trend_window" in result["error"][0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("method := 'seats', model := 'none'", "SEATS decomposes an arima model"),
        ("method := 'x11', model := 'ets'", "model must be an arima model"),
        ("method := 'x11', model := 'log(arima)'", "model must be an arima model"),
        ("method := 'x11', model := 'arima[52]'", "period 4 or 12"),
        ("method := 'seats', model := 'arima(0,1,1)(0,2,1)'", "one seasonal difference"),
        ("method := 'x11', trend_window := 12", "an odd number"),
        ("method := 'x11', sigma_limits := [2.5, 1.5]", "the smaller first"),
        ("method := 'x11', seasonal_filter := '3x7'", "seasonal_filter must be"),
        ("method := 'seats', seasonal_filter := '3x5'", "not of 'seats'"),
    ],
)
def test_a_mistake_in_the_call_fails_the_query(con, call, message):
    with pytest.raises(duckdb.Error, match=message):
        adjust(con, simulated(48)[0], call)
