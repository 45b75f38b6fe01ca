"""Text for steps and times is read rightly or refused, whatever it is."""

import datetime

import duckdb
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support import row, rows

NOISE = [" ", "\t", "\0", "\x1c", "-", "+", ".", ",", "/", ":", "_", "'", "٣", "²", "İ", "ſ"]
NUMBERS = [
    "0",
    "1",
    "02",
    "13",
    "29",
    "31",
    "60",
    "0001",
    "1969",
    "2024",
    "9999",
    "9" * 19,
    ".5",
    ".123456789",
]
TIME_WORDS = ["T", "Z", "q", "m", "W", "st", "Feb", "sept", "2024-03-10", "9999-12-31", "00:00", "T23:59:59"]
STEP_WORDS = ["day", "days", "month", "year", "hour", "min", "weekday", "business ", "nanosecond", "01:30:00"]
# From midnight UTC on 2024-03-09.
HOURS = """WITH s AS (SELECT to_timestamp(1709942400 + 3600 * i) AS t, i AS y FROM range(72) r(i))"""


def texts(words):
    return st.lists(st.sampled_from(NOISE + NUMBERS + 2 * words), min_size=1, max_size=6).map("".join)


def summary_or_refusal(con, option, text, cast="TIMESTAMPTZ"):
    source = f"{HOURS}, c AS (SELECT {'y' if cast == 'BIGINT' else 't'}::{cast} AS t, y FROM s)"
    try:
        return row(con, f"{source} SELECT n, error FROM ts_summary('c', 't', 'y', {option} := ?)", [text])
    except duckdb.InvalidInputException as refusal:
        assert option in str(refusal).splitlines()[0]
        assert "Error: " not in str(refusal).removeprefix("Invalid Input Error: ").replace("CallError: ", "")
        return None


@settings(max_examples=20)
@given(texts(STEP_WORDS), texts(TIME_WORDS), st.sampled_from(["TIMESTAMPTZ", "TIMESTAMP_NS", "BIGINT"]))
@example("9" * 18, "9" * 19, "BIGINT")
@example("9999 years", "9999-12-31T23:59:59-23:59", "TIMESTAMP_NS")
@example("1 nanosecond", "0001-01-01T00:00+23:59", "TIMESTAMP_NS")
def test_any_step_or_end_gives_a_result_or_a_reason(database, step, end, cast):
    for option, text in (("every", step), ("until", end)):
        result = summary_or_refusal(database, option, text, cast)
        assert result is None or (result["n"] is None) != (result["error"] is None)


@given(st.lists(texts(TIME_WORDS), min_size=50, max_size=50))
def test_any_time_text_is_a_date_or_its_series_error(database, spelled):
    source = "WITH s AS (SELECT DISTINCT unnest(?) AS t), keyed AS (SELECT t AS k, t, 1 AS y FROM s)"
    result = rows(database, f"{source} FROM ts_fill_gaps('keyed', 't', 'y', key := 'k')", [spelled])
    assert {r["k"] for r in result} == set(spelled)
    assert all((r["t"] is None) != (r["error"] is None) for r in result)


@given(st.lists(st.dates(datetime.date(1000, 1, 1)), min_size=20, max_size=20))
def test_dates_are_read_as_they_were_written(database, dates):
    layouts = ["%Y-%m-%d", "%Y%m%d", "%Y/%-m/%-d", "%d %b %Y", "%B %-d, %Y", "%d%b%Y", "%Y-%m-%dT00:00:00Z"]
    source = """WITH s AS (SELECT DISTINCT day, f, list_extract([{}], f) AS t, 1 AS y
                           FROM unnest(?) u(day), generate_series(1, {}) r(f))"""
    source = source.format(", ".join(f"strftime(day, '{layout}')" for layout in layouts), len(layouts))
    result = rows(database, f"{source} FROM ts_fill_gaps('s', 't', 'y', key := ['day', 'f'])", [dates])
    assert [r["t"] for r in result] == [r["day"] for r in result]


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("every", "1 hour" + " " * 200 + "and a half"),
        ("every", "1 hour " * 48),
        ("until", "2024-03-10" + " " * 200 + "or so"),
        ("until", "2024-03-10 02:30:001-05:00"),
        ("until", "2024-03-10 02:30:00T-05:00"),
        ("until", "2024-03-10T02:30.5"),
        ("until", "2024-03-10T02:30\0"),
    ],
)
def test_no_part_of_a_text_is_passed_over(database, option, text):
    assert summary_or_refusal(database, option, text) is None


@pytest.mark.parametrize("end", ["2024-03-10T00:00:00Z", "2024-03-10 00:00z", "2024-03-09 19:00:00.0-0500"])
def test_midnight_in_utc_is_not_the_local_one(new_york, end):
    assert summary_or_refusal(new_york, "until", end)["n"] == 25


def test_a_frozen_fit_may_start_at_midnight_in_utc(new_york):
    frozen = row(new_york, f"{HOURS} FROM ts_fit('s', 't', 'y', model := 'tslm(trend)')")["frozen"]
    ahead = row(new_york, f"{HOURS} FROM ts_forecast('s', 't', 'y', model := ?, horizon := 1)", [frozen])
    assert ahead["forecast"] == pytest.approx(72)


@pytest.fixture
def new_york(database):
    database.execute("SET TimeZone = 'America/New_York'")
    yield database
    database.execute("SET TimeZone = 'UTC'")
