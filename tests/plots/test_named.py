"""Plots by name."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa.stattools import acf

import duckts
from tests.plots.reading import assert_legible, marked, spikes, tick_texts, words
from tests.support import columns, load_series


def plot(con, kind, table="books", **options):
    return duckts.plot(con.table(table), kind, **{"time": "month", "value": "revenue"} | options)


@pytest.fixture
def revenue(con):
    return columns(con, "SELECT revenue FROM books ORDER BY month")["revenue"]


def test_absent_steps_break_the_line_and_a_lone_value_is_a_dot(con, revenue):
    con.execute("DELETE FROM books WHERE month IN ('2008-03-01', '2008-05-01')")
    (axes,) = plot(con, "series").axes
    np.testing.assert_array_equal(
        axes.lines[0].get_ydata(), np.where(np.isin(range(144), [2, 4]), np.nan, revenue)
    )
    assert list(np.flatnonzero(axes.lines[0].get_markevery())) == [3]
    assert axes.get_ylabel() == "revenue"


def test_the_series_drawn_keep_the_end_of_the_whole_source(con):
    con.execute("DELETE FROM sales WHERE item = 'books' AND month > '2019-10-01'")
    (axes,) = plot(con, "series", "sales", key="item", panels=1, fill=0).axes
    assert list(axes.lines[0].get_ydata()[-3:] == 0) == [False, True, True]


def test_a_long_series_is_thinned_but_keeps_its_extremes(con):
    values = np.random.default_rng(0).normal(size=100_000)
    values[[123, 77_777]], values[40_000:45_000] = (50, -60), np.nan
    load_series(con, values, 24)
    shown = plot(con, "series", "series", time="time", value="value").axes[0].lines[0].get_ydata()
    assert len(shown) < 5000 and np.isnan(shown).any()
    assert (np.nanmax(shown), np.nanmin(shown)) == (50, -60)


def test_seasons_follow_the_calendar(con, revenue):
    con.execute("DELETE FROM books WHERE month < '2008-04-01'")
    first, *years = plot(con, "season").axes[0].collections[0].get_segments()
    np.testing.assert_array_equal(first.T, [range(4, 13), revenue[3:12]])
    np.testing.assert_array_equal([year[:, 1] for year in years], revenue[12:].reshape(11, 12))


@pytest.mark.parametrize(
    ("time", "options", "label", "first_place"),
    [
        ("DATE '2021-04-01' + to_months(3 * i)", {}, "quarter", 2),
        ("strftime(DATE '2021-04-01' + to_months(i), '%Y%m')::INTEGER", {}, "month", 4),
        ("DATE '2021-04-01' + to_weeks(i)", {}, "week of the year", 13),
        ("DATE '2021-04-01' + i", {}, "day of the week", 4),
        ("DATE '2021-04-05' + (i // 5 * 7 + i % 5)", {}, "day of the week", 1),
        ("DATE '2021-04-01' + i", {"period": 365.25}, "day of the year", 91),
        ("TIMESTAMP '2021-04-01 06:30' + to_minutes(30 * i)", {}, "hour of the day", 6.5),
        ("TIMESTAMP '2021-04-01 12:00' + to_hours(i)", {"period": 168}, "day of the week", 4.5),
        ("i", {"period": 10}, "step in the season", 1),
    ],
)
def test_each_step_has_its_calendar(con, time, options, label, first_place):
    steps = "SELECT range::INTEGER AS i FROM range(200)"
    con.execute(f"CREATE TABLE t AS SELECT {time} AS month, sin(i) AS revenue FROM ({steps})")
    figure = plot(con, "season", "t", **options)
    assert figure.axes[0].get_xlabel() == label
    assert figure.axes[0].collections[0].get_segments()[0][0, 0] == first_place
    assert_legible(figure)


def test_a_series_without_a_season_says_so(con):
    assert "Not drawn: the series has no season; give a period" in words(plot(con, "season", period=1))


def test_subseries_means(con, revenue):
    (axes,) = plot(con, "subseries").axes
    by_month = revenue.reshape(12, 12).T
    np.testing.assert_allclose([line[0, 1] for line in marked(axes, "Mean").get_segments()], by_month.mean(1))
    np.testing.assert_array_equal(axes.lines[0].get_ydata()[13:25], by_month[1])
    assert tick_texts(axes.xaxis)[1].get_text() == "Feb"


def test_lags(con, revenue):
    for axes, lag in zip(plot(con, "lag", lags=[1, 12]).axes, [1, 12], strict=True):
        np.testing.assert_array_equal(axes.lines[1].get_xydata().T, [revenue[:-lag], revenue[lag:]])
        assert axes.get_xlabel() == f"lag {lag}, ACF = {acf(revenue)[lag]:.2f}"


def test_scatter_matrix(con):
    wide = con.sql("PIVOT sales ON item USING sum(revenue) GROUP BY month").to_arrow_table()
    figure = duckts.plot(wide, "scatter", value=["liquor", "new cars"])
    pairs = np.array([wide["liquor"], wide["new cars"]])
    assert sorted(map(tuple, figure.axes[2].lines[0].get_xydata())) == sorted(map(tuple, pairs.T))
    assert figure.axes[1].texts[0].get_text() == f"r = {np.corrcoef(pairs)[0, 1]:.2f}"
    assert (figure.axes[2].get_xlabel(), figure.axes[2].get_ylabel()) == ("liquor", "new cars")
    assert_legible(figure)


def test_residual_diagnostics(con):
    walk = np.random.default_rng(3).normal(size=101).cumsum()
    changes = np.diff(walk)
    load_series(con, walk)
    figure = plot(con, "residuals", "series", time="time", value="value", model="naive")
    by_time, by_lag, counts, quantiles, by_fitted = figure.axes
    np.testing.assert_allclose(by_time.lines[1].get_ydata()[1:], changes)
    np.testing.assert_allclose(spikes(by_lag)[1], acf(changes, nlags=20)[1:])
    assert counts.patches[0].get_data().values.sum() == 100
    expected = [stats.norm.ppf((np.arange(100) + 0.5) / 100), np.sort(changes)]
    np.testing.assert_allclose(quantiles.lines[1].get_xydata().T, expected)
    np.testing.assert_allclose(by_fitted.lines[1].get_xydata()[1:].T, [walk[:-1], changes])
    assert f"Ljung-Box test: p = {acorr_ljungbox(changes, [10]).lb_pvalue.item():.2g}" in words(figure)


def test_residuals_with_a_regressor(con):
    x, noise = np.random.default_rng(4).normal(size=(2, 50))
    load_series(con, 3 * x + noise, Price=x)
    figure = plot(con, "residuals", "series", time="time", value="value", model="tslm(1)", regressors="price")
    expected = noise - np.polyval(np.polyfit(x, noise, 1), x)
    np.testing.assert_allclose(figure.axes[0].lines[1].get_ydata(), expected)


@pytest.mark.parametrize("kind", ["series", "season", "subseries", "lag"])
def test_awkward_series_are_legible(con, kind):
    figure = plot(con, kind, "awkward", key="item", label="a label that is far too long for its axis " * 2)
    assert any(text.startswith("Not drawn: two rows fall in the step") for text in words(figure))
    assert_legible(figure)


@pytest.mark.parametrize(
    "values", ["revenue * 1e150", "revenue * -1e-150", "1e9 + revenue / 1e4", "7e150", "0"]
)
def test_any_scale_has_distinct_labels(con, values):
    con.execute(f"UPDATE books SET revenue = {values}")
    assert_legible(plot(con, "lag", lags=6))
    figure = plot(con, "residuals", model="naive")
    assert_legible(figure)
    for axes in figure.axes:
        for axis in axes.xaxis, axes.yaxis:
            labels = [text.get_text() for text in tick_texts(axis)]
            assert len(set(labels)) == len(labels)


@pytest.mark.parametrize(
    ("kind", "arguments", "message"),
    [
        ("pie", {}, "kind must be one of"),
        ("series", {"time": None}, "needs time and value"),
        ("series", {"value": "item"}, "'item' must hold numbers"),
        ("series", {"model": "naive"}, "no option model"),
        ("lag", {"lags": 10**9}, "lags must be"),
        ("lag", {"lags": [0]}, "lags must be"),
        ("scatter", {}, "2 to 8 columns"),
        (None, {}, "give a kind"),
    ],
)
def test_mistakes(con, kind, arguments, message):
    with pytest.raises(ValueError, match=message):
        plot(con, kind, **arguments)


def test_a_day_is_named_with_its_month(con):
    con.execute(
        "CREATE TABLE t AS SELECT DATE '2024-02-12' + i::INT AS month, i AS revenue FROM range(22) r(i)"
    )
    figure = plot(con, "series", "t")
    assert_legible(figure)
    assert {"17 Feb", "01 Mar"} <= {text.get_text() for text in tick_texts(figure.axes[0].xaxis)}
