import duckdb
import numpy as np
import pytest
from statsmodels.tsa import arima_process, stattools

from tests.reference import assert_matches
from tests.support import columns, load_series, rows
from tests.toolbox.calls import apply, apply_to_rows, noise


def pairwise(a, b, lag):
    """R's estimate with `na.pass`, from the definition."""
    a, b = ((y - np.nanmean(y)) / np.nanstd(y) for y in (a, b))
    products = a[lag:] * b[: len(b) - lag]
    return np.nansum(products) / (np.isfinite(products).sum() + lag)


@pytest.mark.parametrize("lags", [30, 700], ids=["direct", "fft"])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_each_lag_uses_its_complete_pairs(con, lags, missing):
    y = noise(5000, missing=missing) + noise(5000, seed=1).cumsum() / 10
    other = noise(5000, seed=2, missing=missing) + np.roll(np.nan_to_num(y), 2)
    each = range(1, lags + 1)
    assert_matches(
        apply(con, "ts_acf", y, f"lags := {lags}", 7)["acf"], [pairwise(y, y, k) for k in each], 1e-9
    )

    ccf = apply(con, "ts_ccf", y, f"other := 'other', lags := {lags}", 7, other=other)
    expected = [pairwise(y, other, k) if k >= 0 else pairwise(other, y, -k) for k in range(-lags, lags + 1)]
    assert_matches(ccf["ccf"], expected, 1e-9)

    variances = np.array([np.nanvar(y[k:] - y[:-k], ddof=1) for k in each])
    variogram = apply(con, "ts_variogram", y, f"lags := {lags}", 7)["variogram"]
    assert_matches(variogram, variances / variances[0], 1e-9)


def test_variogram_keeps_its_digits_beside_a_steep_trend(con):
    y = noise(2000)
    plain, steep = (apply(con, "ts_variogram", v, "lags := 600", 7) for v in (y, y + 1e5 * np.arange(2000)))
    assert_matches(steep["variogram"], plain["variogram"], 1e-6)


def test_long_pacf(con):
    y = noise(1500) + noise(1500, seed=1).cumsum() / 10
    expected = stattools.pacf(y, 600, method="ldb")[1:]
    assert_matches(apply(con, "ts_pacf", y, "lags := 600", 7)["pacf"], expected, 1e-9)


@pytest.mark.parametrize("missing", [0, 0.4])
def test_noise_leaves_the_bound_one_time_in_twenty(con, missing):
    result = apply_to_rows(con, "ts_acf", noise(500, 400, missing=missing), "lags := 5")
    assert np.mean(np.abs(result["acf"]) > result["bound"]) == pytest.approx(0.05, abs=0.015)


def test_a_leading_series_peaks_at_a_positive_lag_in_both_forms(con):
    leader = noise(103)
    result = apply(con, "ts_ccf", leader[:-3], "other := 'leader'", leader=leader[3:])
    assert result["lag"][result["ccf"].argmax()] == 3
    grouped = columns(con, "SELECT unnest(ts_ccf(time, value, leader), recursive := true) FROM series")
    assert list(grouped["ccf"]) == list(result["ccf"])


def test_other_is_read_beside_the_values_only(con):
    y, other = noise(60), noise(60, seed=1)
    inner = apply(con, "ts_ccf", y[5:-5], "other := 'other'", other=other[5:-5])
    y[:5] = y[-5:] = np.nan
    assert_matches(apply(con, "ts_ccf", y, "other := 'other'", other=other)["ccf"], inner["ccf"], 1e-12)


@pytest.mark.parametrize(("other", "why"), [(1, "constant"), (np.nan, "too short"), (np.inf, "infinite")])
def test_an_unusable_other_is_an_error(con, other, why):
    result = apply(con, "ts_ccf", noise(20), "other := 'other'", other=np.full(20, other))
    assert why in result["error"][0]


@pytest.mark.parametrize(("function", "last"), [("ts_acf", 7), ("ts_pacf", 7), ("ts_variogram", 6)])
def test_lags_stop_where_the_series_does(con, function, last):
    result = apply(con, function, noise(8), "lags := 1000")
    assert list(result["lag"]) == list(range(1, last + 1))
    assert "runs out" in result["note"][0]


def test_a_lag_without_pairs_is_null_with_a_note(con):
    y = noise(41)
    y[[t for t in range(41) if t % 4 > 1]] = np.nan
    acf, pacf = (apply(con, function, y, "lags := 4") for function in ("ts_acf", "ts_pacf"))
    assert list(np.isnan(acf["acf"])) == [False, True, False, False]
    assert list(np.isnan(pacf["pacf"])) == [False, True, True, True]
    assert "gaps" in acf["note"][0] and "gaps" in pacf["note"][0]


def test_a_straight_line_has_no_variogram(con):
    assert "straight line" in apply(con, "ts_variogram", 0.1 * np.arange(50))["error"][0]


def test_qq_sorts_each_series_and_skips_gaps(con):
    result = apply(con, "ts_qq", {"a": [3, np.nan, 1, 2], "b": [5, 4], "c": [9, 7, 8]})
    assert [list(result["sample"][result["key"] == key]) for key in "abc"] == [[1, 2, 3], [4, 5], [7, 8, 9]]
    # R: qnorm(ppoints(3))
    assert result["theoretical"][result["key"] == "a"] == pytest.approx([-0.8694238, 0, 0.8694238])


@pytest.mark.parametrize(
    ("ar", "ma"), [([], []), ([0.5, 0, -0.3], [0.4]), ([0.9], [0] * 11 + [-0.6]), ([0] * 11 + [0.8], [2.0])]
)
@pytest.mark.parametrize("lags", [2, 40])
def test_arma_theory_agrees_with_statsmodels(con, ar, ma, lags):
    process = arima_process.ArmaProcess.from_coeffs(ar, ma)
    result = columns(con, "FROM ts_arma_acf(?, ?, ?)", [ar, ma, lags])
    for name, theirs in {"acf": process.acf, "pacf": process.pacf, "psi": process.impulse_response}.items():
        assert_matches(result[name], theirs(41)[1 : lags + 1], 1e-9, scale=1)


def test_roots_of_each_part(con):
    found = rows(con, "SELECT part, round(re, 9) re, round(im, 9) im FROM ts_arma_roots([1, -0.5], [0.4, 0])")
    assert [tuple(root.values()) for root in found] == [("ar", 1, 1), ("ar", 1, -1), ("ma", -2.5, 0)]


@pytest.mark.parametrize("ar", [[1], [1.5], [2, -1], [0] * 11 + [1]])
def test_a_process_that_is_not_stationary_has_no_acf(con, ar):
    with pytest.raises(duckdb.Error, match="ar must be stationary"):
        columns(con, f"FROM ts_arma_acf(ar := {ar})")


def test_difference_then_acf_passes_on_gaps_and_errors(con):
    y = noise(80, missing=0.1) + np.arange(80)
    load_series(con, {"sound": y, "broken": [1, np.inf, 2, 3]})
    result = columns(
        con,
        """WITH changes AS (FROM ts_diff('series', 'time', 'value', key := 'key'))
           FROM ts_acf('changes', 'time', 'diff', key := 'key', lags := 5)""",
    )
    sound, changes = result["key"] == "sound", np.diff(y)
    assert_matches(result["acf"][sound], [pairwise(changes, changes, k) for k in range(1, 6)], 1e-9)
    (error,) = result["error"][~sound]
    assert "infinite" in error
