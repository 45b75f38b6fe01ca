"""A text column of `cells` as times, all read one way."""

import itertools

from duckdb import DuckDBPyConnection

from duckts.cli.messages import CommandError, say
from duckts.engine.sql_text import literal

_ORDERS: list[tuple[str, ...]] = [("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%Y", "%m", "%d")]
_ORDERS += [tuple(part.replace("Y", "y") for part in order) for order in _ORDERS]
_DATES = [mark.join(order) for order in _ORDERS for mark in "/.-"]
for _month, _year in itertools.product(["%b", "%B"], ["%Y", "%y"]):
    _DATES += [
        f"%d {_month} {_year}",
        f"%d-{_month}-{_year}",
        f"{_month} %d, {_year}",
        f"{_month} %d {_year}",
    ]
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
_ISO = r"\d{4}-\d\d-\d\d([ T].*)?"
_ZONED = r":.*(Z|UTC|[+-]\d\d(:?\d\d)?)$"
_THREE_PARTS = r"\w+[ ./-]\w+,?[ ./-]\w+( .*)?"


def time_expression(con: DuckDBPyConnection, column: str, chosen_format: str | None) -> str:
    con.execute(f"CREATE OR REPLACE TEMP TABLE spellings AS SELECT DISTINCT {column} FROM cells")
    if chosen_format:
        return _narrowed(con, _checked(con, column, _parsed(column, [chosen_format])))
    if _always(con, rf"regexp_full_match({column}, '-?\d{{1,18}}')"):
        return _integers(con, column)
    if _ever(con, f"regexp_full_match({column}, '{_ISO}')"):
        if _ever(con, f"regexp_matches({column}, '{_ZONED}')"):
            return _checked(con, column, f"try_cast({column} AS TIMESTAMPTZ)")
        return _narrowed(con, _checked(con, column, f"try_cast({column} AS TIMESTAMP)"))
    if not _ever(con, f"regexp_full_match({column}, '{_THREE_PARTS}')"):
        return column  # months and quarters, which the SQL functions read themselves
    return _narrowed(con, _only_reading(con, column, _best_readings(con, column)))


def _parsed(column: str, formats: list[str]) -> str:
    parsed = f"try_strptime({column}, [{', '.join(map(literal, formats))}])"
    return f"if(year({parsed}) >= 1000, {parsed}, NULL)"  # %Y would take 24 for the year 24


def _checked(con: DuckDBPyConnection, column: str, reading: str) -> str:
    for (text,) in con.sql(f"FROM spellings WHERE {reading} IS NULL ORDER BY 1 LIMIT 1").fetchall():
        raise CommandError(
            f"cannot read '{text}' in the column {column} as a date; "
            "correct it, or give the --date-format of all rows, such as %d/%m/%Y"
        )
    return reading


def _best_readings(con: DuckDBPyConnection, column: str) -> dict[str, str]:
    """The formats that read the most times, each with its expression."""
    clocks = _CLOCKS if _ever(con, f"contains({column}, ':')") else [""]
    readings = {date: _parsed(column, [date + clock for clock in clocks]) for date in _DATES}
    tallies = ", ".join(f"count({reading})" for reading in readings.values())
    counts = con.sql(f"SELECT {tallies} FROM spellings").fetchall()[0]
    return {
        date: readings[date] for date, count in zip(readings, counts, strict=True) if count == max(counts)
    }


def _only_reading(con: DuckDBPyConnection, column: str, readings: dict[str, str]) -> str:
    one, *others = readings
    first = _checked(con, column, readings[one])
    rival = next((other for other in others if _ever(con, f"{first} <> {readings[other]}")), None)
    if rival is None:
        return first
    # Read the other way, the firsts of all twelve months of several years are twelve days each January.
    monthly = "bool_and(day({0}) = 1) AND count(DISTINCT month({0})) = 12 AND count(DISTINCT year({0})) > 1"
    likely = [date for date, reading in readings.items() if _holds(con, monthly.format(reading))]
    if len(likely) == 1:
        say(f"reading {column} as {likely[0]}, the first day of each month; --date-format chooses otherwise")
        return readings[likely[0]]
    second = readings[rival]
    text, this, that = con.sql(
        f"SELECT {column}, {first}, {second} FROM spellings WHERE {first} <> {second} ORDER BY 1 LIMIT 1"
    ).fetchall()[0]
    clock = " (adding the time's format, such as %H:%M)" if ":" in text else ""
    raise CommandError(
        f"the dates in the column {column} are ambiguous: '{text}' may be {this:%d %B %Y} or "
        f"{that:%d %B %Y}; give the order of day and month by --date-format {one} or {rival}{clock}"
    )


def _integers(con: DuckDBPyConnection, column: str) -> str:
    """Years, a counter or 202403, unless they are a spreadsheet's date numbers for months."""
    if _always(con, f"regexp_full_match({column}, '[2-6]\\d{{4}}')") and _holds(con, "count(*) > 2"):
        date = f"(DATE '1899-12-30' + {column}::INTEGER)"
        if _always(con, f"day({date}) = 1") or _always(con, f"{date} = last_day({date})"):
            say(f"reading {column} as a spreadsheet's date numbers")
            return date
    return f"{column}::BIGINT"


def _narrowed(con: DuckDBPyConnection, time: str) -> str:
    return f"{time}::DATE" if _always(con, f"{time} = {time}::DATE") else time


def _holds(con: DuckDBPyConnection, aggregate: str) -> bool:
    return bool(con.sql(f"SELECT {aggregate} FROM spellings").fetchall()[0][0])


def _always(con: DuckDBPyConnection, condition: str) -> bool:
    return _holds(con, f"bool_and({condition})")


def _ever(con: DuckDBPyConnection, condition: str) -> bool:
    return _holds(con, f"bool_or({condition})")
