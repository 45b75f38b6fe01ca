import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.decomposition.calls import call, wave, with_gaps

COUNT, LENGTH = 300, 144
TIME = np.arange(LENGTH)
SEASON = wave(LENGTH, 12, 5) + wave(LENGTH, 4, 2)
# From standard normal errors, with spikes among them, to series.
PROCESSES = {
    "trend": lambda errors, spikes: 100 + 0.5 * TIME + SEASON + errors + spikes,
    "walk": lambda errors, spikes: errors.cumsum(axis=1) + SEASON + spikes,
    "growth": lambda errors, spikes: np.exp(TIME / 70 + (SEASON + errors + spikes) / 30),
    "gaps": lambda errors, spikes: SEASON + errors + spikes + np.where(TIME % 11 == 5, np.nan, 0),
}
OUTPUTS = ("expected", "lower", "upper", "score")


def verdicts(con, series, options=""):
    return call(con, "ts_anomalies", series, options)["anomaly"].astype(float).reshape(np.shape(series))


def one_series(seed=0):
    return PROCESSES["trend"](np.random.default_rng(seed).normal(size=LENGTH), 0)


@pytest.mark.parametrize("process", PROCESSES)
@pytest.mark.parametrize(("baseline", "first"), [("NULL", 0), (60, 70)])
def test_finds_spikes_with_false_alarms_near_the_level(con, process, baseline, first):
    random = np.random.default_rng(6)
    errors = random.normal(size=(COUNT, LENGTH))
    spikes = random.choice([-8, 0, 8], errors.shape, p=[0.007, 0.986, 0.007])
    flags = verdicts(con, PROCESSES[process](errors, spikes), f"baseline := {baseline}")[:, first:]
    assert np.nanmean(flags[spikes[:, first:] != 0]) > 0.97
    assert 0.0004 < np.nanmean(flags[spikes[:, first:] == 0]) < 0.002


@pytest.mark.parametrize("level", [90, 99])
def test_the_band_holds_its_level(con, level):
    series = PROCESSES["trend"](np.random.default_rng(7).normal(size=(COUNT, LENGTH)), 0)
    assert verdicts(con, series, f"level := {level}").mean() == pytest.approx(1 - level / 100, rel=0.2)


SHAPE = COUNT, LENGTH
AWKWARD = {
    "rare": lambda random: random.poisson(0.1, SHAPE),
    "few": lambda random: random.poisson(3, SHAPE),
    "seasonal counts": lambda random: random.poisson(np.exp(wave(LENGTH, 12, 1.5)), SHAPE),
    "growing counts": lambda random: random.poisson(0.05 + 8 * (TIME / LENGTH) ** 2, SHAPE),
    "overdispersed": lambda random: random.negative_binomial(0.5, 0.3, SHAPE),
    "lumpy": lambda random: (random.random(SHAPE) < 0.2) * random.gamma(2, 20, SHAPE),
    "refunds": lambda random: (random.random(SHAPE) < 0.2) * -random.gamma(2, 20, SHAPE),
    "rounded": lambda random: random.normal(20, 0.3, SHAPE).round(),
    "growing season": lambda random: random.normal(size=SHAPE) + wave(LENGTH, 12) * (2 + TIME / 3),
    "shifting season": lambda random: random.normal(size=SHAPE) + wave(LENGTH, 11.5, 15),
}


@pytest.mark.parametrize("process", AWKWARD)
@pytest.mark.parametrize(("baseline", "first"), [("NULL", 0), (72, 72)])
def test_awkward_series_keep_near_the_level_and_still_show_a_spike(con, process, baseline, first):
    series = AWKWARD[process](np.random.default_rng(8)).astype(float)
    assert verdicts(con, series, f"baseline := {baseline}")[:, first:].mean() < 0.003
    series[:, 110] += 4 * np.ptp(series, axis=1)
    assert verdicts(con, series, f"baseline := {baseline}")[:, 110].mean() > 0.9


@pytest.mark.parametrize("mean", [1, 3, 40])
def test_false_alarms_just_after_a_short_baseline(con, mean):
    series = np.random.default_rng(11).poisson(mean, (1000, 24))
    assert verdicts(con, series, "baseline := 12")[:, 12:].mean() < 0.0025


STILL = {
    "rare sales": lambda random, shape: random.poisson(0.05, shape),
    "rounded": lambda random, shape: random.normal(20, 0.3, shape).round(),
    "price": lambda random, shape: (
        10 + np.cumsum((random.random(shape) < 0.05) * random.normal(0, 0.3, shape), 1)
    ),
}


@pytest.mark.parametrize("process", STILL)
def test_a_baseline_that_happens_to_hold_still_raises_few_false_alarms(con, process):
    series = STILL[process](np.random.default_rng(18), (500, 24))
    assert np.nanmean(verdicts(con, series, "baseline := 12")) < 0.002


def test_the_longer_a_series_holds_still_the_smaller_the_move_that_is_flagged(con):
    def last_is_flagged(length, move):
        return verdicts(con, np.r_[np.full(length, 20.0), 20 + move], f"baseline := {length}")[-1]

    assert [last_is_flagged(20, 1), last_is_flagged(20, -10), last_is_flagged(200, 1)] == [0, 1, 1]


def test_the_first_sale_has_no_verdict_until_there_have_been_fifty_zeros(con):
    early, late = (call(con, "ts_anomalies", np.r_[np.zeros(n), 3], "baseline := 10") for n in (49, 50))
    assert early["anomaly"].tolist() == [False] * 49 + [None]
    assert np.isnan(early["upper"]).all() and "no band" in early["note"][0]
    assert late["anomaly"].tolist() == [False] * 50 + [True]


def test_the_band_of_counts_is_about_poissons(con):
    result = call(con, "ts_anomalies", np.random.default_rng(12).poisson(9, 3000), period=1)
    assert np.median(result["expected"]) == pytest.approx(9, abs=0.2)
    assert [np.median(result["lower"]), np.median(result["upper"])] == pytest.approx([0.5, 20.5], abs=0.1)


@pytest.mark.parametrize("baseline", ["NULL", 48])
def test_spikes_among_counts_hide_no_other(con, baseline):
    y = with_gaps(np.random.default_rng(13).poisson(1, LENGTH), [60])
    y[[20, 70, 90, 120, 130]] = [40, 1e99, 40, 15, -3]
    result = call(con, "ts_anomalies", y, f"baseline := {baseline}")
    assert np.flatnonzero(result["anomaly"]).tolist() == [20, 70, 90, 120, 130]
    assert result["anomaly"][60] is None and np.isnan(result["score"][60])
    assert 4 < result["upper"][60] < 10


def test_a_yearly_peak_among_counts_is_no_anomaly(con):
    y = np.random.default_rng(16).poisson(np.where(TIME % 12 == 11, 200, 2), SHAPE)
    assert verdicts(con, y).mean() < 0.0025


@pytest.mark.parametrize("baseline", ["NULL", 60])
def test_a_closed_day_is_expected_to_be_zero(con, baseline):
    days = np.arange(700)
    y = (100 + 0.1 * days + wave(700, 365, 20) + np.random.default_rng(17).normal(size=700)) * (days % 7 != 6)
    y[[301, 398, 500]] = [0, 50, y[500] + 10]
    result = call(con, "ts_anomalies", y, f"baseline := {baseline}, level := 99.999", period=7)
    assert np.flatnonzero(result["anomaly"]).tolist() == [301, 398, 500]
    assert not result["expected"][6::7].any()


def test_a_rare_zero_among_large_values_is_an_anomaly(con):
    y = one_series()
    y[[10, 50, 77, 100, 131]] = 0
    assert np.flatnonzero(call(con, "ts_anomalies", y)["anomaly"]).tolist() == [10, 50, 77, 100, 131]


def test_counts_accept_a_new_level(con):
    y = np.random.default_rng(14).poisson(np.where(TIME < 100, 0.5, 50))
    flagged = np.flatnonzero(verdicts(con, y, "baseline := 96"))
    assert flagged[0] == 100 and flagged[-1] < 106


@pytest.mark.parametrize("scale", [1e-150, 0.37, 1e150])
def test_units_and_later_values_change_no_score_of_counts(con, scale):
    y = np.random.default_rng(15).poisson(0.7, LENGTH)
    plain, scaled = (call(con, "ts_anomalies", series, "baseline := 40") for series in (y, y[:100] * scale))
    assert_allclose(scaled["score"], plain["score"][:100], atol=1e-6)
    assert_allclose(scaled["upper"] / scale, plain["upper"][:100])


@pytest.mark.parametrize("huge", [1e9, 1e99])
def test_a_huge_spike_hides_no_other_and_taints_no_neighbour(con, huge):
    y = one_series()
    y[[0, 30, 31, 90, 143]] += [10, huge, -1e4, 9, -10]
    result = call(con, "ts_anomalies", y)
    assert np.flatnonzero(result["anomaly"]).tolist() == [0, 30, 31, 90, 143]
    assert_allclose(result["expected"], PROCESSES["trend"](0, 0), atol=2)


def test_a_series_without_a_season(con):
    y = np.random.default_rng(10).normal(size=60).cumsum() + 10 * (np.arange(60) == 40)
    assert np.flatnonzero(call(con, "ts_anomalies", y, period=1)["anomaly"]).tolist() == [40]


def test_two_seasons(con):
    y = (
        50
        + wave(1000, 24, 10)
        + 15 * (np.arange(1000) % 168 < 120)
        + np.random.default_rng(9).normal(size=1000)
    )
    y[[400, 900]] += 8
    assert np.flatnonzero(call(con, "ts_anomalies", y, "level := 99.999", 24)["anomaly"]).tolist() == [
        400,
        900,
    ]


@pytest.mark.parametrize("cut", [21, 30, 31, 100])
def test_past_the_baseline_nothing_later_counts(con, cut):
    y = one_series()
    changed = np.r_[y[: cut - 1], -1000]
    whole, part = (call(con, "ts_anomalies", series, "baseline := 20") for series in (y, changed))
    for name in OUTPUTS:
        same = cut - 1 if name == "score" else cut  # a band does not depend on its own value either
        assert_array_equal(part[name][:same], whole[name][:same])
    assert part["anomaly"][-1]


def test_a_baseline_may_be_a_time(con):
    by_count, by_time = (
        call(con, "ts_anomalies", one_series(), f"baseline := {b}") for b in (48, "'1983-12-01'")
    )
    assert_array_equal(by_count["score"], by_time["score"])


def test_a_new_level_is_flagged_and_then_accepted(con):
    flags = verdicts(con, one_series() + 20 * (TIME >= 100), "baseline := 72")
    assert np.flatnonzero(flags).tolist() == [100, 101, 102]


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_units_change_no_score(con, scale):
    plain, scaled = (call(con, "ts_anomalies", one_series() * s, "baseline := 60") for s in (1, scale))
    assert_allclose(scaled["score"], plain["score"], atol=1e-6)


@pytest.mark.parametrize("exact", [np.zeros(LENGTH), np.full(LENGTH, 0.1), 0.1 * TIME, 3 * TIME + SEASON])
@pytest.mark.parametrize("baseline", ["NULL", 48])
def test_an_exact_series_has_only_the_anomaly_that_was_planted(con, exact, baseline):
    flags = verdicts(con, [exact, exact + (TIME == 100)], f"baseline := {baseline}")
    assert np.argwhere(flags).tolist() == [[1, 100]]


def test_a_gap_has_a_band_but_no_verdict(con):
    result = call(con, "ts_anomalies", with_gaps(one_series(), [50]))
    assert result["lower"][50] < PROCESSES["trend"](0, 0)[50] < result["upper"][50]
    assert result["anomaly"][50] is None


def test_too_short_a_baseline_says_so(con):
    assert "baseline of at least 8" in call(con, "ts_anomalies", one_series(), "baseline := 5")["error"][0]
