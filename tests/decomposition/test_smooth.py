import duckdb
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.decomposition.calls import call, with_gaps


def rolled(y, method, span, align):
    trailing = pd.Series(y).rolling(span).agg(method)
    if align == "center" and span % 2 == 0:
        trailing = trailing.rolling(2).mean()
    return trailing.shift({"trailing": 0, "center": -(span // 2), "leading": 1 - span}[align]).to_numpy()


@pytest.mark.parametrize("method", ["mean", "median"])
@pytest.mark.parametrize(
    ("span", "align"),
    [
        *[(span, "center") for span in (1, 2, 7, 40, 130)],
        *[(span, "trailing") for span in (4, 33, 129)],
        *[(span, "leading") for span in (5, 200)],
    ],
)
def test_windows_agree_with_pandas(con, method, span, align):
    random = np.random.default_rng(span)
    series = [
        with_gaps(random.normal(size=1100), [300, 301, 750]),
        random.integers(0, 4, 333),
        np.arange(400)[::-1],
        random.normal(size=201).cumsum(),
    ]
    result = call(con, "ts_smooth", series, f"method := '{method}', span := {span}, align := '{align}'")
    assert_allclose(
        result["smooth"], np.concatenate([rolled(y, method, span, align) for y in series]), atol=1e-12
    )


def test_a_share_is_of_each_series_own_length(con):
    series = [np.random.default_rng(n).normal(size=n) for n in (50, 90, 52)]
    result = call(con, "ts_smooth", series, "method := 'median', span := 0.1")
    assert_allclose(
        result["smooth"], np.concatenate([rolled(y, "median", len(y) // 10, "center") for y in series])
    )


def test_the_default_span_is_a_season(con):
    y = np.random.default_rng(0).normal(size=40)
    assert_allclose(call(con, "ts_smooth", y)["smooth"], rolled(y, "mean", 12, "center"))


@pytest.mark.parametrize("span", [5, 51])
def test_a_spike_leaves_no_trace_after_its_windows(con, span):
    y = np.r_[1e150, np.full(200, 0.25)]
    assert_allclose(call(con, "ts_smooth", y, f"span := {span}, align := 'trailing'")["smooth"][span:], 0.25)


@pytest.mark.parametrize("degree", [0, 1, 2])
@pytest.mark.parametrize("window", [9, 1500])
def test_loess_is_weighted_least_squares_on_the_nearest_values(con, degree, window):
    y = with_gaps(np.random.default_rng(3).normal(size=3000).cumsum(), [5, *range(900, 1400)])
    smooth = call(con, "ts_smooth", y, f"method := 'loess', span := {window}, degree := {degree}", 7)[
        "smooth"
    ]
    (times,) = np.nonzero(~np.isnan(y))
    for t in [*times[::97], 899, 1400, 2999]:
        distance = np.abs(times - t) / np.sort(np.abs(times - t))[window - 1]
        weights = np.clip(1 - distance**3, 0, None) ** 3
        assert smooth[t] == pytest.approx(
            np.polyfit(times - t, y[times], degree, w=weights**0.5)[-1], abs=1e-8
        )
    assert_allclose(smooth[899:1401], np.linspace(smooth[899], smooth[1400], 502))


def test_a_series_shorter_than_its_window_says_so(con):
    result = call(con, "ts_smooth", [np.arange(12), np.arange(13)], "method := 'median'")
    assert "13 steps" in result["error"][0]
    assert result["smooth"][12 + 6] == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("span := 2.5", "span must be"),
        ("method := 'hanning', span := 5", "span must be 3"),
        ("method := 'loess', align := 'trailing'", "align must be 'center'"),
        ("degree := 1", "degree is an option of the method 'loess'"),
    ],
)
def test_options_that_clash_are_refused(con, options, message):
    with pytest.raises(duckdb.Error, match=message):
        call(con, "ts_smooth", np.arange(30), options)
