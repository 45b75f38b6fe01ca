import duckdb
import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.tsa.seasonal import MSTL, STL

from tests.decomposition.calls import call, wave, with_gaps

FORMS = ["method := 'stl'", "robust := true", "seasonal_window := 'periodic'", "method := 'classical'"]


def noisy(n, seed=0):
    return 50 + 0.2 * np.arange(n) + wave(n, 12, 5) + np.random.default_rng(seed).normal(0, 0.3, n)


@pytest.mark.parametrize("options", FORMS)
@pytest.mark.parametrize(("kind", "join"), [("additive", np.add), ("multiplicative", np.multiply)])
def test_components_give_back_the_value(con, options, kind, join):
    y = with_gaps(noisy(100), [20, 21, 60])
    result = call(con, "ts_decompose", y, f"{options}, type := '{kind}'")
    inner = slice(6, -6) if "classical" in options else slice(None)
    assert_allclose(join(join(result["trend"], result["seasonal"]), result["remainder"])[inner], y[inner])
    assert_allclose(join(result["adjusted"], result["seasonal"]), y)


@pytest.mark.parametrize("options", FORMS)
def test_gaps_do_not_bend_the_components(con, options):
    y = with_gaps(noisy(180), [*range(60, 85), *range(7, 170, 11)])
    result = call(con, "ts_decompose", y, options)
    assert_allclose(result["seasonal"], wave(180, 12, 5), atol=0.5)
    assert_allclose(result["trend"][6:-6], 50 + 0.2 * np.arange(6, 174), atol=0.5)


@pytest.mark.parametrize("options", FORMS)
def test_a_season_that_is_never_observed(con, options):
    result = call(con, "ts_decompose", with_gaps(noisy(120), slice(6, None, 12)), options)
    assert_allclose(result["seasonal"], wave(120, 12, 5), atol=0.6)


def test_robust_leaves_a_spike_in_the_remainder(con):
    y = noisy(120)
    y[50] += 100
    assert call(con, "ts_decompose", y, "robust := true")["remainder"][50] == pytest.approx(100, abs=1)


def test_multiplicative_stl_is_stl_of_the_log(con):
    y = noisy(90)
    factors, terms = (
        call(con, "ts_decompose", y, "type := 'multiplicative'"),
        call(con, "ts_decompose", np.log(y)),
    )
    assert_allclose(factors["seasonal"], np.exp(terms["seasonal"]))


def test_two_seasons_agree_with_statsmodels(con):
    y = wave(700, 24, 3) + wave(700, 168, 2) + np.random.default_rng(1).normal(size=700).cumsum()
    result = call(con, "ts_decompose", y, "seasonal_window := [7, 13], jumps := false", period=24)
    expected = MSTL(
        y, periods=[24, 168], windows=[7, 13], stl_kwargs={"seasonal_deg": 0, "inner_iter": 2}
    ).fit()
    assert_allclose(np.stack(result["seasonals"]), expected.seasonal, atol=1e-8)
    assert_allclose(result["seasonal"], expected.seasonal.sum(axis=1), atol=1e-8)
    assert_allclose(result["trend"], expected.trend, atol=1e-8)


@pytest.mark.parametrize("trend_window", [301, 5001])
def test_wide_windows_without_jumps_agree_with_statsmodels(con, trend_window):
    y = 20 + wave(1201, 4) + np.random.default_rng(2).standard_t(3, 1201)
    options = f"seasonal_window := 271, trend_window := {trend_window}, jumps := false, robust := true"
    result = call(con, "ts_decompose", y, options, period=4)
    expected = STL(y, 4, 271, trend_window, 5, seasonal_deg=0).fit(1, 15)
    assert_allclose(result["trend"], expected.trend, atol=1e-8)
    assert_allclose(result["seasonal"], expected.seasonal, atol=1e-8)


def test_without_a_season_the_trend_is_the_super_smoothers(con):
    result = call(con, "ts_decompose", [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7], period=1)
    assert_allclose(result["trend"][[0, 5, 13]], [2.200000000, 4.183333333, 7.230333333])  # from R's supsmu
    assert not result["seasonal"].any()
    assert "no season" in result["note"][0]


@pytest.mark.parametrize(
    ("y", "options", "period", "message"),
    [
        (noisy(23), "", 12, "at least 24 values"),
        (noisy(5), "method := 'classical'", 12, "at least 24 values"),
        (noisy(30), "method := 'classical'", 1, "no season"),
        (noisy(48) - 50, "type := 'multiplicative'", 12, "positive values"),
    ],
)
def test_a_series_that_cannot_be_decomposed_says_why(con, y, options, period, message):
    result = call(con, "ts_decompose", y, options, period)
    assert message in result["error"][0]
    assert np.isnan(result["trend"]).all()


def test_a_period_rounded_by_much_is_noted(con):
    assert "rounded to 7" in call(con, "ts_decompose", noisy(100), "period := 7.3")["note"][0]


def test_another_methods_option_is_refused(con):
    with pytest.raises(duckdb.Error, match="robust is an option of the method 'stl', not of 'classical'"):
        call(con, "ts_decompose", noisy(48), "method := 'classical', robust := true")


@pytest.mark.parametrize("options", ["period := [2, 7]", "period := [2, 7], robust := true"])
def test_an_overflow_is_an_error_row(con, options):
    result = call(con, "ts_decompose", np.resize([1.7e308, -1.7e308, 1.7e308], 40), options)
    assert "too large" in result["error"][0]


def test_robust_weights_use_the_true_median_at_even_lengths(con):
    """R's own selection misses it in about one round in ten."""
    series = 10 + wave(72, 12, 3) + np.random.default_rng(3).standard_t(3, (20, 72))
    result = call(con, "ts_decompose", series, "robust := true, jumps := false")
    expected = [STL(y, 12, 11, 21, 13, seasonal_deg=0).fit(1, 15).trend for y in series]
    assert_allclose(result["trend"], np.ravel(expected), atol=1e-6)
