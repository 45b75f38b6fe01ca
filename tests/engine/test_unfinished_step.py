import pytest

from tests.support import row

DAYS = "DATE '2023-01-01' + i::INTEGER"
OPENING_HOURS = "TIMESTAMP '2023-01-01 08:00' + to_days((i // 10)::INTEGER) + to_hours(i % 10)"


def forecast(con, time, count, options):
    source = f"WITH orders AS (SELECT {time} AS t, 1 AS v FROM range({count}) r(i))"
    options += ", aggregate := 'sum', model := 'naive', horizon := 1"
    return row(con, f"{source} FROM ts_forecast('orders', 't', 'v', {options})")


def test_a_month_in_progress_is_noted_and_the_advice_leaves_it_out(con):
    note = forecast(con, DAYS, 369, "every := '1 month'")["note"]
    assert "stop at 2024-01-04" in note and "just before 2024-01-01" in note
    whole = forecast(con, DAYS, 369, "every := '1 month', until := '2023-12-31'")
    assert (whole["forecast"], whole["note"]) == (31, None)


@pytest.mark.parametrize(
    ("time", "count", "options", "noted"),
    [
        (DAYS, 365, "every := '1 month'", False),
        (DAYS, 365, "every := '1 month', until := '2023-12-01'", True),
        (DAYS, 45, "every := '1 week'", True),
        ("DATE '2023-01-01' + to_months((i // 3)::INTEGER)", 40, "every := '1 month'", False),
        (OPENING_HOURS, 200, "every := '1 day'", False),
        (OPENING_HOURS, 202, "every := '1 day'", True),
        ("i", 93, "every := 10", True),
    ],
)
def test_only_rows_that_stop_unusually_early_are_noted(con, time, count, options, noted):
    assert ("may be incomplete" in (forecast(con, time, count, options)["note"] or "")) == noted
