"""A mistake in the call fails the query; trouble with a series fails only that series."""

import re

import duckdb
import pytest

import duckts
from tests.support import row, rows


@pytest.fixture(scope="module")
def shop():
    con = duckts.connect()
    con.execute(
        """CREATE TABLE s AS SELECT k, DATE '2024-01-01' + i::INTEGER AS t, 1.0 + i AS v, 'x' AS label
           FROM unnest(['a', 'b']) u(k), range(6) r(i);
           CREATE TABLE twice AS FROM s UNION ALL FROM s WHERE k = 'b' AND v = 2"""
    )
    return con


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("ts_acf('s', 'when', 'v')", "time: the source has no column 'when'; it has k, t, v, label"),
        ("ts_acf('s', 't', 'v', key := ['k', 'item'])", "key: the source has no column 'item'"),
        ("ts_acf('s', 't', 'label')", "value: the column 'label' must be numeric, not VARCHAR"),
        ("ts_acf('s', 'v', 'v')", "time: the column 'v' must be a date, a timestamp, an integer or text"),
        ("ts_acf('s', 't', NULL)", "value is required"),
        ("ts_acf('s', 't', 'v', key := ['k', 'K'])", "key names the column 'K' twice"),
        ("ts_acf('s', 't', 'v', key := 't')", "key must not include the time column"),
        ("ts_acf('s', 't', 'v', lags := -1)", "lags must be a whole number from 1 to"),
        (
            "ts_acf('s', 't', 'v', aggregate := 'total')",
            "aggregate must be 'sum', 'mean', 'min', 'max' or 'last'",
        ),
        ("ts_acf('s', 't', 'v', every := 'often')", "every must be a step such as '1 month'"),
        ("ts_acf('s', 't', 'v', every := '1 hour')", "every is finer than the time column's type"),
        ("ts_acf('s', 't', 'v', every := 7)", "every needs a unit"),
        ("ts_acf('s', 't', 'v', period := 0)", "period must be 1, a number from 2"),
        ("ts_acf('s', 't', 'v', fill := 'NaN'::DOUBLE)", "fill must be a number"),
        ("ts_acf('s', 't', 'v', until := 'soon')", "until must be a time"),
        ("ts_acf('s', 't', 'v', until := 5)", "until: 5 must be a date or timestamp"),
        ("ts_ccf('s', 't', 'v')", "other is required"),
        ("ts_forecast('s', 't', 'v', model := 'prophet')", "model: there is no model 'prophet'"),
        (
            "ts_forecast('s', 't', 'v', model := 'arima', regressors := ['label'])",
            "regressors: the column 'label'",
        ),
        ("ts_forecast('s', 't', 'v', model_column := 'v')", "model_column: the column 'v' must be text"),
        ("ts_help('ts_acff')", "name must be a function's name, such as ts_acf"),
    ],
)
def test_a_mistake_fails_while_binding(shop, call, message):
    with pytest.raises(duckdb.Error, match=re.escape(message)):
        shop.execute(f"DESCRIBE FROM {call}")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("ts_acf(t, label)", "value must be numeric, not VARCHAR"),
        ("ts_acf(v, v)", "time must be a date"),
        ("ts_acf(t, v, lags := 0)", "Invalid Input Error: ts_acf: lags must be a whole number"),
        ("ts_acf(t, v, every := '1 hour')", "every is finer"),
        ("ts_ccf(t, v)", "other is required"),
        ("ts_fit(t, v, 'tslm(1)', regressors := v)", "regressors must be a struct"),
        ("ts_fit(t, v, 'tslm(1)', regressors := {a: label})", "regressors: the field 'a' must be numeric"),
    ],
)
def test_a_mistake_in_the_grouped_form(shop, call, message):
    with pytest.raises(duckdb.Error, match=re.escape(message)):
        shop.sql(f"SELECT {call} FROM s GROUP BY k").fetchall()


def test_failed_rows_keep_their_times(shop):
    ahead = rows(
        shop, "FROM ts_forecast('twice', 't', 'v', key := 'k', model := 'drift', horizon := 2) ORDER BY k, t"
    )
    assert [(r["k"], r["t"].day, r["forecast"], r["model"]) for r in ahead] == [
        ("a", 7, 7, "drift"),
        ("a", 8, 8, "drift"),
        ("b", 7, None, "drift"),
        ("b", 8, None, "drift"),
    ]
    assert [r["error"] and "2024-01-02" in r["error"] for r in ahead] == [None, None, True, True]
    past = rows(shop, "FROM ts_diff('twice', 't', 'v', key := 'k') WHERE k = 'b'")
    assert [(r["t"].day, r["value"]) for r in past] == [(day, None) for day in range(1, 7)]
    assert row(shop, "FROM ts_acf('twice', 't', 'v', key := 'k') WHERE k = 'b'")["lag"] is None


def test_strict_fails_the_query_whatever_is_selected(shop):
    with pytest.raises(duckdb.Error, match="ts_diff for k = b: two rows"):
        shop.sql("SELECT count(*) FROM ts_diff('twice', 't', 'v', key := 'k', strict := true)").fetchall()
    with pytest.raises(duckdb.Error, match="ts_summary: two rows"):
        shop.sql("SELECT ts_summary(t, v, strict := true).n FROM twice GROUP BY k").fetchall()
    assert row(shop, "FROM ts_summary('twice', 't', 'v', key := 'k', strict := true) WHERE k = 'a'")["n"] == 6


def test_errors_travel_down_a_chain(shop):
    query = """WITH a AS (FROM ts_diff('twice', 't', 'v', key := 'k')),
                    b AS (FROM ts_smooth('a', 't', 'diff', key := 'k', span := 3))
               SELECT k, mean, error FROM ts_summary('b', 't', 'smooth', key := 'k', fill := 0) ORDER BY k"""
    sound, failed = rows(shop, query)
    assert (sound["mean"], sound["error"]) == (pytest.approx(1), None)
    assert failed["error"].startswith("two rows fall in the step at 2024-01-02")


def test_a_numeric_column_named_error_is_just_a_column(shop):
    query = "WITH e AS (SELECT t, v AS error FROM s WHERE k = 'a') FROM ts_summary('e', 't', 'error')"
    assert [row(shop, query)[name] for name in ("mean", "error")] == [3.5, None]


def test_an_empty_source(shop):
    empty = "WITH e AS (FROM s LIMIT 0) "
    assert "no values" in row(shop, empty + "FROM ts_forecast('e', 't', 'v', model := 'naive')")["error"]
    assert "no values" in row(shop, empty + "SELECT ts_summary(t, v).error AS error FROM e")["error"]
    assert rows(shop, empty + "FROM ts_diff('e', 't', 'v', key := 'k')") == []


def test_one_bad_series_among_ten_thousand_costs_the_others_nothing(con):
    con.execute(
        """CREATE TABLE many AS SELECT k, i AS t, if(k = 4321 AND i = 2, 'inf'::DOUBLE, k + 2 * i) AS v
           FROM range(10000) a(k), range(5) b(i)"""
    )
    result = row(
        con,
        """SELECT count(*) FILTER (forecast = k + 10 AND error IS NULL) AS right,
                  list(k) FILTER (error NOT NULL) AS bad, max(error) AS error
           FROM ts_forecast('many', 't', 'v', key := 'k', model := 'drift', horizon := 1)""",
    )
    assert (result["right"], result["bad"]) == (9999, [4321])
    assert result["error"].startswith("the value at 2 is infinite")
