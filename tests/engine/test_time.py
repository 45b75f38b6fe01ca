"""The contract's rules on time, seen through the times that a forecast continues with."""

from datetime import date, datetime

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import row, rows


def load(con, times, cast=""):
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE s AS
            SELECT t{cast} AS t, n::DOUBLE AS v
            FROM unnest({times}) WITH ORDINALITY AS u(t, n) ORDER BY hash(n)"""
    )


def continuation(con, options=""):
    result = rows(
        con,
        f"""SELECT t::VARCHAR t, error
            FROM ts_forecast('s', 't', 'v', model := 'naive', horizon := 2 {options})""",
    )
    assert [r["error"] for r in result] == [None, None]
    return [r["t"] for r in result]


def error_of(con, options=""):
    return row(con, f"SELECT DISTINCT error FROM ts_summary('s', 't', 'v' {options})")["error"]


def steps(con, options=""):
    return dict(con.sql(f"SELECT k, every FROM ts_summary('s', 't', 'v', key := 'k' {options})").fetchall())


@pytest.mark.parametrize(
    ("times", "cast", "expected"),
    [
        (["2023-11-01", "2023-12-01", "2024-01-01"], "::DATE", ["2024-02-01", "2024-03-01"]),
        (["2023-11-30", "2023-12-31", "2024-01-31"], "::DATE", ["2024-02-29", "2024-03-31"]),
        (["2023-12-30", "2024-01-30", "2024-02-29"], "::DATE", ["2024-03-30", "2024-04-30"]),
        (["2023-10-15", "2023-11-15", "2024-01-15"], "::DATE", ["2024-02-15", "2024-03-15"]),
        (["2023-06-30", "2023-09-30", "2023-12-31"], "::DATE", ["2024-03-31", "2024-06-30"]),
        (["2020-02-29", "2021-02-28", "2022-02-28"], "::DATE", ["2023-02-28", "2024-02-29"]),
        (["1897-01-01", "1898-01-01", "1899-01-01"], "::DATE", ["1900-01-01", "1901-01-01"]),
        (["2020-12-14", "2020-12-21", "2020-12-28"], "::DATE", ["2021-01-04", "2021-01-11"]),
        (["2024-02-25", "2024-02-26", "2024-02-28"], "::DATE", ["2024-02-29", "2024-03-01"]),
        (["1900-02-25", "1900-02-26", "1900-02-27"], "::DATE", ["1900-02-28", "1900-03-01"]),
        (
            ["2024-03-01", "2024-03-04", "2024-03-05", "2024-03-06", "2024-03-07"],
            "::DATE",
            ["2024-03-08", "2024-03-11"],
        ),
        (
            ["2024-01-01 23:30", "2024-01-01 23:45"],
            "::TIMESTAMP",
            ["2024-01-02 00:00:00", "2024-01-02 00:15:00"],
        ),
        (
            ["1969-12-31 22:00", "1969-12-31 23:00"],
            "::TIMESTAMP_S",
            ["1970-01-01 00:00:00", "1970-01-01 01:00:00"],
        ),
        (
            ["2024-01-01 09:00", "2024-02-01 09:00"],
            "::TIMESTAMP_MS",
            ["2024-03-01 09:00:00", "2024-04-01 09:00:00"],
        ),
        (
            ["2024-01-01 00:00:00.000000001", "2024-01-01 00:00:00.000000004"],
            "::TIMESTAMP_NS",
            ["2024-01-01 00:00:00.000000007", "2024-01-01 00:00:00.00000001"],
        ),
        (
            ["2024-01-01 00:00:00.000000001", "2024-01-01 00:00:00.000000004"],
            "::TIMESTAMPTZ_NS",
            ["2024-01-01 00:00:00.000000007+00", "2024-01-01 00:00:00.00000001+00"],
        ),
        ([2021, 2022, 2024], "", ["2025", "2026"]),
        ([1896, 1900, 1908], "::HUGEINT", ["1912", "1916"]),
        ([-20, -10, 0], "::TINYINT", ["10", "20"]),
        ([202310, 202311, 202312], "", ["202401", "202402"]),
        ([202306, 202309, 202312], "", ["202403", "202406"]),
        ([20240227, 20240228, 20240229], "", ["20240301", "20240302"]),
        ([20231130, 20231231, 20240131], "::BIGINT", ["20240229", "20240331"]),
        ([200011, 200012, 200013], "", ["200014", "200015"]),
        (["2023-12", "2024-01"], "", ["2024-02-01", "2024-03-01"]),
        (["Dec 2023", " january 2024 "], "", ["2024-02-01", "2024-03-01"]),
        (["2023 Dec", "2024 Jan"], "::ENUM('2024 Jan', '2023 Dec')", ["2024-02-01", "2024-03-01"]),
        (["12/2023", "1/2024"], "", ["2024-02-01", "2024-03-01"]),
        (["2023 Q4", "2024-q1", "Q2 2024"], "", ["2024-07-01", "2024-10-01"]),
        (["2024-02-27", "28 Feb 2024", "February 29, 2024"], "", ["2024-03-01", "2024-03-02"]),
        (["11/02/2024", "12/02/2024", "13/02/2024"], "", ["2024-02-14", "2024-02-15"]),
        (["02/11/2024", "02/12/2024", "02/13/2024"], "", ["2024-02-14", "2024-02-15"]),
    ],
)
def test_step_follows_the_calendar(con, times, cast, expected):
    load(con, times, cast)
    assert continuation(con) == expected


@given(st.dates(date(1, 1, 1), date(9000, 1, 1)), st.sampled_from([1, 3, 12]), st.booleans())
def test_month_arithmetic_agrees_with_duckdb(con, start, months, month_ends):
    time = f"(DATE '{start.replace(day=min(start.day, 27))}' + to_months({months} * i))::DATE"
    time = f"last_day({time})" if month_ends else time
    load(con, f"[{time} FOR i IN range(14)]")
    assert continuation(con) == con.sql(f"SELECT [{time}::VARCHAR FOR i IN [14, 15]]").fetchall()[0][0]


@pytest.mark.parametrize(
    "cast", ["DATE", "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS", "TIMESTAMP WITH TIME ZONE"]
)
def test_time_keeps_its_type_in_both_forms(con, cast):
    load(con, ["2024-01-01", "2024-01-02"], f"::{cast}")
    assert row(con, "SELECT DISTINCT typeof(t) AS a FROM ts_diff('s', 't', 'v')") == {"a": cast}
    assert row(con, "SELECT typeof(ts_diff(t, v)[1].time) AS a FROM s") == {"a": cast}


@pytest.mark.parametrize(
    ("zone", "times", "expected"),
    [
        (
            "America/New_York",
            ["2024-03-09", "2024-03-10"],
            ["2024-03-11 00:00:00-04", "2024-03-12 00:00:00-04"],
        ),
        (
            "America/New_York",
            ["2024-11-02", "2024-11-03", "2024-11-04"],
            ["2024-11-05 00:00:00-05", "2024-11-06 00:00:00-05"],
        ),
        (
            "America/New_York",
            ["2024-03-10 00:00", "2024-03-10 01:00"],
            ["2024-03-10 03:00:00-04", "2024-03-10 04:00:00-04"],
        ),
        (
            "America/New_York",
            ["2024-11-02 23:00", "2024-11-03 00:00"],
            ["2024-11-03 01:00:00-04", "2024-11-03 01:00:00-05"],
        ),
        ("Europe/Paris", ["2024-02-01", "2024-03-01"], ["2024-04-01 00:00:00+02", "2024-05-01 00:00:00+02"]),
        (
            "Asia/Kolkata",
            ["2024-01-01 22:00", "2024-01-01 23:00"],
            ["2024-01-02 00:00:00+05:30", "2024-01-02 01:00:00+05:30"],
        ),
        (
            "Australia/Lord_Howe",
            ["2024-10-05", "2024-10-06"],
            ["2024-10-07 00:00:00+11", "2024-10-08 00:00:00+11"],
        ),
        (
            "America/Sao_Paulo",
            ["2018-11-02", "2018-11-03"],
            ["2018-11-04 01:00:00-02", "2018-11-05 00:00:00-02"],
        ),
    ],
)
def test_zones_step_by_the_wall_clock_from_a_day_up(con, zone, times, expected):
    con.execute(f"SET TimeZone = '{zone}'")
    try:
        load(con, times, "::TIMESTAMPTZ")
        assert continuation(con) == expected
    finally:
        con.execute("SET TimeZone = 'UTC'")


@pytest.mark.parametrize(
    ("step", "seconds", "expected"),
    [
        ("1 hour", 300, ["2024-01-03 02:00:00", "2024-01-03 03:00:00"]),
        ("10 seconds", 0.9, ["2024-01-01 00:08:20", "2024-01-01 00:08:30"]),
        ("1 day", 7000, ["2024-02-20 00:00:00", "2024-02-21 00:00:00"]),
    ],
)
def test_a_time_near_its_grid_point_belongs_to_it(con, step, seconds, expected):
    jitter = f"to_microseconds((sin(i + 1) * {seconds}e6)::BIGINT)"
    time = f"TIMESTAMP '2024-01-01' + i * INTERVAL '{step}' + {jitter}"
    load(con, f"[{time} FOR i IN range(50) IF i <> 20]")
    assert continuation(con) == expected


def test_an_absent_step_keeps_its_place(con):
    load(con, [1, 2, 4, 5])
    result = con.sql("SELECT t, value, diff FROM ts_diff('s', 't', 'v')").fetchall()
    assert result == [(1, 1, None), (2, 2, 1), (3, None, None), (4, 3, None), (5, 4, 1)]


@pytest.mark.parametrize(
    ("times", "cast", "trouble"),
    [
        (["2024-01-01", "2024-01-02", "2024-01-02"], "::DATE", "two rows fall in the step at 2024-01-02"),
        ([f"2024-{m}-{17 if m == 5 else 1}" for m in range(1, 13)], "::DATE", "no regular step"),
        (
            ["2024-01-31", "2024-02-29", "2024-03-29", "2024-04-30", "2024-05-31", "2024-06-28"],
            "::DATE",
            "no regular",
        ),
        ([f"2024-01-01 {h}:{30 * (h == 7)}:00" for h in range(24)], "::TIMESTAMP", "no regular step"),
        ([f"2024-01-01 {h}:{h * h % 60}:{h}" for h in range(24)], "::TIMESTAMP", "no regular step"),
        (
            ["1924-01-01", "1924-01-01 00:00:00.000001", "2024-01-01"],
            "::TIMESTAMP",
            "limit of 50,000,000 steps",
        ),
        ([-(2**63) + 1, 2**63 - 2], "", "no regular step"),
        (["2024-01-01", "2024-01-02", "infinity"], "::DATE", "infinite time"),
        (["-infinity", "2024-01-01", "2024-01-02"], "::TIMESTAMP", "infinite time"),
        ("[1, 2, NULL]", "", "NULL time"),
        (["01/02/2024", "01/03/2024"], "", "'01/02/2024' may have its day or its month first"),
        (["13/02/2024", "02/14/2024"], "", "may have its day or its month first"),
        (["2024-01", "2024-13"], "", "'2024-13' spells no date"),
        ([202350, 202351, 202352, 202401, 202402], "", "a year and a week"),
        ([20233, 20234, 20241, 20242, 20243], "", "a year and a quarter"),
    ],
)
def test_bad_times_are_that_series_error(con, times, cast, trouble):
    load(con, times, cast)
    assert trouble in error_of(con)


def test_times_past_their_type_are_an_error(con):
    load(con, [125, 126], "::TINYINT")
    result = row(con, "FROM ts_forecast('s', 't', 'v', model := 'naive', horizon := 2)")
    assert (result["t"], result["forecast"]) == (None, None)
    assert "wider type" in result["error"]


def test_an_empty_row_is_ignored(con):
    load(con, [1, 2])
    con.execute("INSERT INTO s VALUES (NULL, NULL)")
    assert continuation(con) == ["3", "4"]


@given(st.text("0123456789-/ .,qQmMaryJnT:", max_size=14) | st.text(max_size=8))
def test_any_text_is_a_date_or_an_error_row(con, text):
    result = row(con, "SELECT unnest(ts_summary(t, 1)) FROM (SELECT ?::VARCHAR AS t)", [text])
    assert (result["first_time"] is None) == (result["error"] is not None)


@pytest.fixture
def shop(con):
    con.execute(
        """CREATE TEMP TABLE s AS SELECT k, DATE '2024-01-01' + d::INTEGER AS t, 1.0 + d AS v FROM (
               SELECT 'daily' k, unnest(range(100)) d UNION ALL SELECT 'daily too', unnest(range(90))
               UNION ALL SELECT 'scattered', unnest([7, 21, 49]) UNION ALL SELECT 'once', 31
               UNION ALL SELECT 'weekly', unnest(range(0, 84, 7)))"""
    )


def test_series_take_the_commonest_step_unless_they_clearly_keep_a_coarser(con, shop):
    daily = dict.fromkeys(["daily", "daily too", "scattered", "once"], "1 day")
    assert steps(con) == daily | {"weekly": "1 week"}
    assert steps(con, ", fill := 0") == daily | {"weekly": "1 day"}


def test_a_filter_on_a_key_leaves_the_shared_step_and_end(con, shop):
    call = "ts_forecast('s', 't', 'v', key := 'k', model := 'mean', horizon := 1, fill := 0)"
    result = row(con, f"FROM {call} WHERE k = 'scattered'")
    assert result["t"] == date(2024, 4, 10)
    assert result["forecast"] == pytest.approx((8 + 22 + 50) / 93)


def test_fill_leaves_a_null_missing(con):
    con.execute("CREATE TEMP TABLE s AS FROM (VALUES (1, 5), (2, NULL), (4, 7), (6, NULL)) v(t, v)")
    result = con.sql("SELECT t, value FROM ts_diff('s', 't', 'v', fill := 0)").fetchall()
    assert result == [(1, 5), (2, None), (3, 0), (4, 7), (5, None), (6, None)]


@pytest.mark.parametrize(
    ("until", "last", "following"),
    [
        ("DATE '2024-02-29'", 2, "2024-03-31"),
        ("'2024-02'", 2, "2024-03-31"),
        ("'2024-03-30 12:00:00'", 2, "2024-03-31"),
        ("'2024 Q2'", 3, "2024-07-31"),
    ],
)
def test_until_ends_the_history(con, until, last, following):
    load(con, ["2024-01-31", "2024-02-29", "2024-03-31"], "::DATE")
    result = row(con, f"FROM ts_forecast('s', 't', 'v', model := 'naive', horizon := 1, until := {until})")
    assert (result["forecast"], str(result["t"])) == (last, following)


def test_trouble_after_until_is_ignored(con):
    load(con, [1, 2, 3, 5, 5])
    assert continuation(con, ", until := 3") == ["4", "5"]
    assert "no values up to until" in error_of(con, ", until := 0")


@pytest.mark.parametrize(
    ("aggregate", "expected"),
    [("sum", [6, 0, 4]), ("mean", [2, 0, 4]), ("min", [1, 0, 4]), ("max", [3, 0, 4]), ("last", [3, 0, 4])],
)
def test_orders_aggregate_into_days(con, aggregate, expected):
    load(con, ["2024-01-01 08:12", "2024-01-01 13:00", "2024-01-01 23:59", "2024-01-03 00:01"], "::TIMESTAMP")
    options = f"every := INTERVAL 1 DAY, aggregate := '{aggregate}', fill := 0"
    result = con.sql(f"SELECT t, value FROM ts_diff('s', 't', 'v', {options})").fetchall()
    assert result == [(datetime(2024, 1, day), value) for day, value in enumerate(expected, 1)]


@pytest.mark.parametrize("unit", ["hour", "day", "week", "month", "quarter", "year"])
def test_buckets_are_those_of_date_trunc(con, unit):
    con.execute("SET TimeZone = 'Asia/Kolkata'")
    try:
        load(con, "[TIMESTAMPTZ '2023-12-20' + to_minutes(i * i * 7) FOR i IN range(90)]")
        options = f"every := '1 {unit}', aggregate := 'sum'"
        ours = f"SELECT epoch(t), value FROM ts_diff('s', 't', 'v', {options}) WHERE value IS NOT NULL"
        theirs = f"SELECT epoch(date_trunc('{unit}', t)), sum(v) FROM s GROUP BY 1 ORDER BY 1"
        assert con.sql(ours).fetchall() == con.sql(theirs).fetchall()
    finally:
        con.execute("SET TimeZone = 'UTC'")


@pytest.mark.parametrize(
    ("step", "length", "every", "period"),
    [
        ("1 year", 9, "1 year", []),
        ("3 months", 9, "1 quarter", [4]),
        ("1 month", 30, "1 month", [12]),
        ("7 days", 30, "1 week", [52]),
        ("1 day", 730, "1 day", [7]),
        ("1 day", 731, "1 day", [7, 365.25]),
        ("30 minutes", 700, "30 minutes", [48, 336]),
    ],
)
def test_default_periods(con, step, length, every, period):
    load(con, f"[TIMESTAMP '2020-01-01' + i * INTERVAL '{step}' FOR i IN range({length})]")
    result = row(con, "FROM ts_summary('s', 't', 'v')")
    assert (result["every"], result["periods"]) == (every, period)


@pytest.mark.parametrize(
    ("step", "span", "count"),
    [
        ("1 month", "2 years", 24),
        ("1 day", "1 month", 29),
        ("7 days", "1 year", 52),
        ("1 hour", "2 days", 48),
    ],
)
def test_a_horizon_may_be_a_span(con, step, span, count):
    load(con, f"[TIMESTAMP '2024-01-31' - i * INTERVAL '{step}' FOR i IN range(5)]")
    call = f"ts_forecast('s', 't', 'v', model := 'naive', horizon := '{span}')"
    assert row(con, f"SELECT max(step) AS steps FROM {call}") == {"steps": count}


@given(
    st.text("0123456789.: ", max_size=8), st.sampled_from(["", "day", "months", "us", "business day", "x"])
)
def test_any_step_text_is_read_or_refused(database, amount, unit):
    call = "SELECT ts_summary(TIMESTAMP '2024-01-01', 1, every := ?).n AS n"
    try:
        assert row(database, call, [amount + unit]) == {"n": 1}
    except duckdb.InvalidInputException as refusal:
        assert "every " in str(refusal)
