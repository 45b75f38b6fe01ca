"""`duckts.plot` on each function's result."""

import importlib.util
import xml.etree.ElementTree as ET

import numpy as np
import pytest

import duckts
from duckts.plots.sheet import render
from tests.plots.reading import assert_band, assert_legible, assert_line, marked, spikes, tick_texts, words
from tests.support import columns, load_series

BOOKS = "'books', 'month', 'revenue'"


def drawn(con, call, order="month"):
    """The figure of a result whose rows are shuffled, and its columns in order."""
    con.execute(f"CREATE OR REPLACE TEMP TABLE result AS FROM {call}")
    figure = duckts.plot(con.sql("FROM result ORDER BY hash(result)"))
    return figure, columns(con, f"FROM result ORDER BY {order}")


def test_forecast_has_history_and_band(con):
    figure, result = drawn(con, f"ts_forecast({BOOKS}, model := 'snaive', history := true)")
    (axes,) = figure.axes
    ahead = {name: column[-12:] for name, column in result.items()}
    assert_line(marked(axes, "History"), result["month"], result["value"])
    assert_line(marked(axes, "Forecast"), ahead["month"], ahead["forecast"])
    assert_band(marked(axes, "Prediction interval"), ahead["month"], ahead["lower"], ahead["upper"])
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("month", "value")


def test_models_share_a_panel_and_a_failed_one_is_named(con):
    con.execute("UPDATE books SET revenue = 0 WHERE month = '2010-01-01'")
    models = "['log(naive)', 'mean', 'snaive']"
    figure, result = drawn(con, f"ts_forecast({BOOKS}, model := {models}, history := true)", "model, month")
    (axes,) = figure.axes
    assert_line(marked(axes, "snaive"), result["month"][-12:], result["forecast"][-12:])
    assert_line(marked(axes, "History"), result["month"][-156:], result["value"][-156:])
    assert marked(axes, "mean").get_color() != marked(axes, "snaive").get_color()
    assert any(text.startswith("log(naive) failed") for text in words(figure))


def test_backtest_keeps_its_folds_apart(con):
    figure, result = drawn(con, f"ts_backtest({BOOKS}, model := 'drift', horizon := 3, folds := 2)")
    (axes,) = figure.axes
    np.testing.assert_array_equal(
        marked(axes, "Forecast").get_ydata(), np.insert(result["forecast"], 3, np.nan)
    )
    assert_line(marked(axes, "Actual"), result["month"], result["value"])
    assert len(marked(axes, "Cutoff").get_segments()) == 2


@pytest.mark.parametrize(("name", "options"), [("acf", ""), ("pacf", ""), ("ccf", ", other := 'revenue'")])
def test_correlations_have_bounds(con, name, options):
    figure, result = drawn(con, f"ts_{name}({BOOKS}{options})", "lag")
    (axes,) = figure.axes
    np.testing.assert_array_equal(spikes(axes), [result["lag"], result[name]])
    assert_band(axes.collections[1], result["lag"], -result["bound"], result["bound"])


@pytest.mark.parametrize(("kind", "sign"), [("additive", "+"), ("multiplicative", "×")])
def test_decomposition(con, kind, sign):
    figure, result = drawn(con, f"ts_decompose({BOOKS}, type := '{kind}')")
    assert [axes.get_ylabel() for axes in figure.axes] == ["value", "trend", "seasonal", "remainder"]
    for axes in figure.axes:
        assert_line(axes.lines[0], result["month"], result[axes.get_ylabel()])
    assert f"value = trend {sign} seasonal {sign} remainder" in words(figure)


def test_each_season_gets_its_own_axes(con):
    figure, result = drawn(con, f"ts_decompose({BOOKS}, period := [4, 12])")
    for axes, season in zip(figure.axes[2:4], np.stack(result["seasonals"]).T, strict=True):
        assert_line(axes.lines[0], result["month"], season)


@pytest.mark.parametrize(
    ("function", "flag", "height"),
    [
        ("ts_shewhart", "alarm", "statistic"),
        ("ts_ewma", "alarm", "statistic"),
        ("ts_cusum", "alarm", "upper_sum"),
        ("ts_tracking_signal", "alarm", "smoothed"),
        ("ts_anomalies", "anomaly", "value"),
    ],
)
def test_alarms_are_marked(con, function, flag, height):
    load_series(con, np.random.default_rng(1).normal(size=80) + 14 * (np.arange(80) == 75))
    figure, result = drawn(con, f"{function}('series', 'time', 'value')", "time")
    raised = result[flag].astype(bool)
    assert raised.any()
    assert_line(marked(figure.axes[-1], flag.title()), result["time"][raised], result[height][raised])


def test_variogram_and_quantiles(con):
    figure, result = drawn(con, f"ts_variogram({BOOKS})", "lag")
    assert_line(figure.axes[0].lines[0], result["lag"], result["variogram"])
    figure, result = drawn(con, f"ts_qq({BOOKS})", "theoretical")
    for line, name in zip(figure.axes[0].lines, ["line", "sample"], strict=True):
        assert_line(line, result["theoretical"], result[name])


def test_roots_are_inverted(con):
    figure, result = drawn(con, f"ts_fit_arima({BOOKS}, model := 'arima(1,1,1)')", "model")
    ar, ma = (term["estimate"] for term in result["coefficients"][0])
    np.testing.assert_allclose(marked(figure.axes[0], "AR").get_xydata(), [[ar, 0]], atol=1e-9)
    np.testing.assert_allclose(marked(figure.axes[0], "MA").get_xydata(), [[-ma, 0]], atol=1e-9)
    figure = duckts.plot(con.sql("FROM ts_arma_roots(ar := [0, -0.25])"))
    assert sorted(marked(figure.axes[0], "AR").get_ydata()) == pytest.approx([-0.5, 0.5])


CALLS = {
    "ts_forecast": ("Forecast", "model := 'drift', history := true, horizon := 1"),
    "ts_backtest": ("Backtest", "model := ['naive', 'snaive'], folds := 3"),
    "ts_accuracy": ("Accuracy", "model := ['naive', 'snaive']"),
    "ts_residuals": ("Residual checks", "model := 'mean'"),
    "ts_fit_arima": ("Inverse roots", "model := 'arima(1,1,1)'"),
    "ts_decompose": ("Decomposition", "robust := false"),
    "ts_acf": ("Autocorrelation", "lags := 30"),
    "ts_qq": ("Normal quantile plot", "strict := false"),
    "ts_periods": ("Periods", "strict := false"),
    "ts_smooth": ("Smoothed series", "span := 12"),
    "ts_diff": ("Differences", "lag := 12"),
    "ts_boxcox": ("Box-Cox transform", "power := 0.5"),
    "ts_fill_gaps": ("Series", "method := 'linear'"),
    "ts_ewma": ("Control chart", "weight := 0.3"),
    "ts_cusum": ("CUSUM chart", "reset := true"),
    "ts_anomalies": ("Anomalies", "level := 99"),
}


@pytest.mark.parametrize("function", CALLS)
def test_awkward_series_from_a_data_frame_are_legible(con, function):
    heading, options = CALLS[function]
    figure = duckts.plot(
        con.sql(f"FROM {function}('awkward', 'month', 'revenue', key := 'item', {options})").df()
    )
    assert words(figure)[:2] == [heading, "$x$ <b>"]
    assert any(text.startswith("Not drawn: two rows fall in the step") for text in words(figure))
    assert_legible(figure)


def test_relation_arrow_and_filtered_data_frame_give_one_picture(con):
    result = con.sql("FROM ts_acf('sales', 'month', 'revenue', key := 'item')")
    books, frame = result.filter("item = 'books'"), result.df()
    frame = frame[frame.item == "books"]
    forms = books, books.to_arrow_table(), frame, frame.set_index("item")
    assert len({render(duckts.plot(form), "svg") for form in forms}) == 1


@pytest.mark.parametrize(
    ("key", "time"), [("model", "value"), ("Forecast", "error"), ("ts_model", "series"), ("cutoff", 'a "b"')]
)
def test_keys_and_time_may_take_any_name(con, key, time):
    con.register(
        "named",
        con.sql("SELECT item, month, revenue FROM books").to_arrow_table().rename_columns([key, time, "y"]),
    )
    result = con.sql("FROM ts_forecast('named', ?, 'y', key := ?, model := 'naive')", params=[time, key])
    figure = duckts.plot(result)
    assert words(figure)[:2] == ["Forecast", "books"]
    assert figure.axes[0].get_xlabel() == time
    assert set(marked(figure.axes[0], "Forecast").get_ydata()) == {1053}


def test_some_columns_are_enough_but_not_without_the_key(con):
    result = con.sql("FROM ts_forecast('sales', 'month', 'revenue', key := 'item', model := 'naive')")
    assert len(duckts.plot(result.select("month, item, forecast")).axes) == 6
    assert len(duckts.plot(result.select("forecast, month, item"), time="MONTH", key="item").axes) == 6
    with pytest.raises(ValueError, match="several rows for one time"):
        duckts.plot(result.select("month, forecast"))


def test_the_first_dozen_are_drawn_and_it_says_so(con):
    con.execute("CREATE TABLE many AS SELECT nullif(k, 30)::VARCHAR AS shop, * FROM books, range(1, 31) r(k)")
    result = con.sql("FROM ts_acf('many', 'month', 'revenue', key := 'shop', lags := 2)")
    shops = [f"shop {shop}" for shop in range(1, 13)]
    assert words(duckts.plot(result)) == ["Autocorrelation (the first 12 of 30 series)", *shops]
    assert words(duckts.plot(result.filter("shop IS NULL"), title="Mine")) == ["Mine", "shop NULL"]


def test_keys_stay_text_in_svg(con):
    key = "$x$ <b> $\\frac$ & \x01 店"
    con.execute("UPDATE books SET item = ?", [key])
    figure = duckts.plot(con.sql(f"FROM ts_acf({BOOKS}, key := 'item')"), title="$y$")
    texts = [text.text for text in ET.fromstring(render(figure, "svg")).findall(".//{*}text")]
    assert {"$y$", key.replace("\x01", "\\x01")} <= set(texts)


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ("strftime(month, '%Y%m')::INTEGER", "2014"),
        ("strftime(month, '%Y%m%d')::INTEGER", "2014"),
        ("2000 + datediff('month', DATE '2008-01-01', month)", "2100"),
    ],
)
def test_integer_times_are_dates_where_they_spell_them(con, time, expected):
    con.execute(f"CREATE TABLE counted AS SELECT {time} AS t, revenue FROM books")
    figure = duckts.plot(con.sql("FROM ts_smooth('counted', 't', 'revenue')"))
    assert expected in [text.get_text() for text in tick_texts(figure.axes[0].xaxis)]


def test_zoned_times_are_local():
    with duckts.connect() as con:
        con.execute("SET TimeZone = 'Asia/Tokyo'")
        con.execute(
            "CREATE TABLE z AS SELECT TIMESTAMPTZ '2024-05-01' + to_hours(i) AS t, i FROM range(9) r(i)"
        )
        _, axes = duckts.plot(con.sql("FROM ts_diff('z', 't', 'i')")).axes
    assert axes.lines[0].get_xdata()[0] == np.datetime64("2024-05-01T00:00")
    assert axes.get_xlabel() == "t (Asia/Tokyo)"


def test_a_long_history_is_cut_and_it_says_so(con):
    load_series(con, np.arange(5000), 7)
    figure = duckts.plot(
        con.sql("FROM ts_forecast('series', 'time', 'value', model := 'naive', history := true)")
    )
    assert "The last 150 of 5,000 past steps" in words(figure)
    assert np.nanmin(marked(figure.axes[0], "History").get_ydata()) == 4850


@pytest.mark.parametrize(
    ("query", "arguments", "message"),
    [
        ("FROM books", {}, "give time, value and a kind"),
        (f"FROM ts_acf({BOOKS}) WHERE false", {}, "no rows"),
        (f"FROM ts_acf({BOOKS})", {"lags": 3}, "no option lags"),
        (f"FROM ts_acf({BOOKS})", {"panels": 0}, "panels must be"),
        (f"FROM ts_acf({BOOKS})", {"key": "shop"}, "no column 'shop'"),
    ],
)
def test_mistakes(con, query, arguments, message):
    with pytest.raises(ValueError, match=message):
        duckts.plot(con.sql(query), **arguments)


def test_without_matplotlib_the_extra_is_named(monkeypatch, command):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name: None if name == "matplotlib" else find(name)
    )
    with pytest.raises(ImportError, match=r"duckts\[plot\]"):
        duckts.plot(duckts.sample())
    for arguments in "plot query -o a.png", "report a.csv --time t --value v -o a.html":
        done = command(*arguments.split())
        assert done.code == 1 and "duckts[plot]" in done.err
