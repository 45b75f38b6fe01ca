"""The models that `auto` is made of."""

import duckdb
import numpy as np
import pytest
from scipy import stats

from tests.forecasting.helpers import fit, forecast, residuals, seasonal_series
from tests.support import load_series

RNG = np.random.default_rng


def test_blend_follows_its_formula(con):
    load_series(con, seasonal_series(), 12)
    members = ["ets", "log(theta)", "snaive", "ses", "arima(0,1,1)(0,1,1)"]
    results = [forecast(con, member, "quantiles := [0.5]") for member in members]
    means, uppers = (np.array([result[name] for result in results]) for name in ("forecast", "upper"))
    medians = np.array([np.concatenate(result["quantiles"]) for result in results])
    median = stats.trim_mean(medians, 0.2)
    reach = np.exp(stats.trim_mean(np.log(uppers - medians), 0.2))
    widening = 0.85 * np.sqrt(1 + (8 + np.arange(1, 13)) / 70)
    half = widening * reach + stats.norm.ppf(0.975) * np.abs(medians - median).mean(axis=0)

    blend = forecast(con, f"blend({', '.join(members)})", "quantiles := [0.5, 0.8]")
    assert blend["forecast"] == pytest.approx(stats.trim_mean(means, 0.2))
    assert blend["upper"] == pytest.approx(median + half)
    expected = median + half * stats.t.ppf(0.8, 4) / stats.t.ppf(0.975, 4)
    np.testing.assert_allclose(np.stack(blend["quantiles"]).T, [median, expected])


def test_blend_leaves_out_what_fails_or_fits_badly(con):
    load_series(con, np.arange(40) - 5 + 0.1 * RNG(0).normal(size=40))
    report = fit(con, "blend(log(naive), mean, drift)")
    assert report["selected"] == "blend(drift)"
    assert (
        report["note"] == "model 1 could not be fitted and was left out; model 2 fits badly and was left out"
    )
    assert [c["term"] for c in report["coefficients"]] == ["model1.drift"]
    assert "log needs positive values" in fit(con, "blend(log(naive))")["error"]


def test_a_frozen_blend_outlives_a_member(con):
    load_series(con, [3, 4, 6, 5, 0, 2])
    frozen = fit(con, "blend(log(naive), naive)", "until := '1983-01-01'")["frozen"]
    result = forecast(con, frozen, "horizon := 1")
    assert (result["forecast"][0], result["selected"][0]) == (2, "blend(naive)")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("blend(2*ets, 1*arima)", "blend takes no weights"),
        ("regress(ses, ets)", "must be arima or tslm"),
        ("demand[2.5]", "whole number"),
        ("auto(3)", "auto takes no unnamed"),
    ],
)
def test_mistakes_in_the_notation(con, model, message):
    load_series(con, [1, 2, 3])
    with pytest.raises(duckdb.Error, match=message):
        forecast(con, model)


def test_deseason_keeps_a_real_season_and_shrinks_a_false_one(con):
    season, noise = 5 * np.sin(np.arange(52) * 2 * np.pi / 52), RNG(1).normal(size=156)
    load_series(con, {"false": noise, "real": np.tile(season, 3) + noise}, 52)
    ours, stl = (forecast(con, f"{name}(mean)", "key := 'key'")["forecast"] for name in ("deseason", "stl"))
    errors = [np.std((path - np.r_[0 * season, season]).reshape(2, 52), axis=1) for path in (ours, stl)]
    assert (errors[0] < 0.6 * errors[1]).all()


def test_deseason_follows_a_season_that_grows(con):
    t = np.arange(252)
    y = t / 20 * np.sin(t * np.pi / 6) + 0.1 * RNG(2).normal(size=252)
    load_series(con, y[:240], 12)
    # The amplitude rose from 0 to 12, so a fixed season would have 6.
    assert 10 < np.ptp(forecast(con, "deseason(mean)")["forecast"]) / 2 < 12


@pytest.mark.parametrize("year", [2021, 2022, 2023, 2024])
def test_deseason_finds_christmas_whatever_the_leap_years(con, year):
    con.execute(
        f"""CREATE TEMP TABLE series AS
            SELECT range::DATE AS time,
                   100 + 10 * (isodow(time) > 5)::INT - 60 * (strftime(time, '%m-%d') = '12-25')::INT
                       + hash(time) % 100 / 100 AS value
            FROM range(DATE '{year - 5}-03-01', DATE '{year}-12-23', INTERVAL 1 DAY)"""
    )
    result = forecast(con, "deseason(mean)", "horizon := 5")
    weekend = ~np.is_busday(result["time"].astype("datetime64[D]"))
    assert result["forecast"] == pytest.approx(100.5 + 10 * weekend - [0, 0, 60, 0, 0], abs=3)


def test_deseason_intervals_cover(con):
    y = np.tile(RNG(3).normal(0, 3, (300, 12)), 6) + RNG(4).normal(size=(300, 72))
    load_series(con, dict(enumerate(y[:, :60])), 12)
    result, actual = forecast(con, "deseason(mean)", "key := 'key'"), y[:, 60:].ravel()
    assert np.mean((result["lower"] < actual) & (actual < result["upper"])) == pytest.approx(0.95, abs=0.02)


def test_despike_replaces_spikes_only(con):
    y = 10 + 0.2 * RNG(5).normal(size=100) + 30 * (np.arange(100) >= 70)
    y[[20, 21, 85, 99]] += [25, 25, -25, 25]
    load_series(con, y)
    result = residuals(con, "despike(naive)")
    cleaned = np.r_[result["fitted"][1:], forecast(con, "despike(naive)")["forecast"][0]]
    assert np.flatnonzero(cleaned != y).tolist() == [20, 21, 85]
    assert cleaned[[20, 21, 85]] == pytest.approx([10, 10, 40], abs=0.6)
    assert result["note"][0] == "3 spikes were replaced by typical values"


def test_despike_keeps_a_seasonal_peak_and_frequent_spikes(con):
    noise = RNG(6).normal(size=120)
    for period, spacing in ((12, 12), (1, 17)):
        load_series(con, 50 * (np.arange(120) % spacing == 5) + noise, period)
        assert fit(con, "despike(naive)")["note"] is None


def test_skip_outages_takes_only_zeros_that_nothing_explains(con):
    t, steady = np.arange(60), 100 + RNG(12).normal(size=60)
    series = {
        "a outages": steady * ~np.isin(t, [20, 21, 22, 23, 40]),
        "b closed each year": steady * (t % 12 != 11),
        "c fading": np.linspace(590, 0, 60),
        "d small counts": RNG(13).poisson(2, 60),
        "e long gone": steady * (t < 55),
        "f too early to tell": steady * (t != 5),
    }
    load_series(con, series, 12)
    result = forecast(con, "skip_outages(mean)", "key := 'key', horizon := 1")
    outages, *others = series.values()
    assert result["forecast"] == pytest.approx([outages[outages > 0].mean(), *np.mean(others, axis=1)])
    assert result["note"].tolist() == ["5 zeros were skipped as a stock-out or an outage"] + [None] * 5


def test_skip_outages_keeps_regressors_in_step(con):
    x = np.tile([0, 1, 2, 3, 4.0], 7)[:33]
    y = 50 + 10 * x
    load_series(con, np.r_[y[:28], 0, 0, [np.nan] * 3], x=x, closed=np.isin(np.arange(33), [28, 29, 31]))
    model = "skip_outages(tslm(1))"
    assert forecast(con, model, "regressors := 'x', horizon := 3")["forecast"] == pytest.approx(y[30:])
    assert residuals(con, model, "regressors := 'x'")["fitted"][:30] == pytest.approx(y[:30])
    assert forecast(con, model, "regressors := 'closed', horizon := 3")["forecast"][1] == pytest.approx(0)


def test_local_trend_is_the_conditional_normal_of_its_model(con):
    y, n, h = 50 + (1 + 0.5 * np.sin(np.arange(30) / 3) + RNG(14).uniform(-0.5, 0.5, 30)).cumsum(), 29, 5
    load_series(con, y)
    noise, step, slope, drift = (c["estimate"] for c in fit(con, "local_trend")["coefficients"])
    times = np.arange(n + h + 1)
    lags, difference = np.abs(times[:, None] - times), np.diff(np.eye(n + h + 1), axis=0)
    changes = difference @ (noise * 0.5**lags) @ difference.T + slope * 0.85 ** lags[1:, 1:]
    changes += step * np.eye(n + h) + drift
    gain = np.linalg.solve(changes[:n, :n], changes[:n, n:]).T
    sums = np.tri(h)
    variances = np.diag(sums @ (changes[n:, n:] - gain @ changes[:n, n:]) @ sums.T)
    scale = np.diff(y) @ np.linalg.solve(changes[:n, :n], np.diff(y)) / n

    result = forecast(con, "local_trend", f"horizon := {h}")
    assert result["forecast"] == pytest.approx(y[-1] + sums @ gain @ np.diff(y))
    assert result["std_dev"] ** 2 == pytest.approx(scale * variances)


def test_local_trend_takes_a_jump_for_a_new_level(con):
    y = np.arange(36) + 100 * (np.arange(36) >= 26) + 0.3 * RNG(15).normal(size=36)
    load_series(con, y[:30])
    assert forecast(con, "local_trend", "horizon := 6")["forecast"] == pytest.approx(y[30:], abs=1.5)


def test_regress_is_least_squares_in_the_plainest_case(con):
    x = RNG(7).normal(size=(43, 2))
    y = 5 + x[:40] @ [2, -3] + RNG(8).normal(size=40)
    load_series(con, np.r_[y, [np.nan] * 3], a=x[:, 0], b=x[:, 1])
    design = np.c_[np.ones(43), x]
    expected = design @ np.linalg.lstsq(design[:40], y, rcond=None)[0]
    model, options = "regress(mean, tslm(1))", "regressors := ['a', 'b']"
    assert forecast(con, model, options + ", horizon := 3")["forecast"] == pytest.approx(expected[40:])
    assert residuals(con, model, options)["fitted"][:40] == pytest.approx(expected[:40])


def test_demand_finds_the_rate_of_each_weekday_and_covers(con):
    rates = np.array([0.2, 0.2, 0.2, 0.3, 0.6, 1.0, 0.0])
    y = RNG(9).poisson(np.tile(rates, 102), (200, 714)) * RNG(10).gamma(3, 1 / 3, (200, 714))
    load_series(con, dict(enumerate(y[:, :700])), 7)
    result, actual = forecast(con, "demand", "key := 'key', horizon := 14"), y[:, 700:].ravel()
    assert result["forecast"].reshape(-1, 7).mean(axis=0) == pytest.approx(rates, abs=0.05)
    assert result["lower"].min() == 0
    assert np.mean(actual <= result["upper"]) == pytest.approx(0.975, abs=0.01)
    assert np.mean(result["std_dev"] ** 2) == pytest.approx(
        np.mean((actual - result["forecast"]) ** 2), rel=0.2
    )


def test_demand_starts_at_the_first_sale_and_fades_after_the_last(con):
    sales = RNG(11).poisson(0.8, 60) + (np.arange(60) == 0)
    load_series(
        con, {"a": sales, "late": np.r_[np.zeros(300), sales], "stopped": np.r_[sales, np.zeros(100)]}, 7
    )
    level, late, stopped = forecast(con, "demand[1]", "key := 'key', horizon := 1")["forecast"]
    assert level == pytest.approx(0.8, abs=0.3) and late == pytest.approx(level, rel=0.05)
    assert stopped < 0.05


def test_demand_refuses_more_returns_than_sales(con):
    load_series(con, [1, 0, -1, 0])
    assert "demand needs sales that outweigh" in fit(con, "demand")["error"]
