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
        f"%d/{_month}/{_year}",
    ]
_DATES += ["%A, %B %d, %Y", "%A, %d %B %Y"]
_SHORT_MONTHS = ["%b-%y", "%b %y"]
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
_INTEGER = r"-?\d{1,18}"
_ISO = r"\d{4}-\d\d-\d\d([ T].*)?"
_ZONED = r":.*(Z|UTC|[+-]\d\d(:?\d\d)?)$"
_THREE_PARTS = r"\w+,?[ ./-]\w+,?[ ./-]\w+(,? .*)?"
_COMPACT = r"(1[6-9]|20)\d\d(0[1-9]|1[0-2])(\d\d)?"  # 202403 and 20240315, which the SQL functions read


def time_expression(con: DuckDBPyConnection, column: str, chosen_format: str | None) -> str:
    con.execute(f"CREATE OR REPLACE TEMP TABLE spellings AS SELECT DISTINCT {column} FROM cells")
    if chosen_format == "counter":
        return _checked(con, column, f"if(regexp_full_match({column}, '{_INTEGER}'), {column}::BIGINT, NULL)")
    if chosen_format:
        reading = _serial(column) if chosen_format == "spreadsheet" else _parsed(column, [chosen_format])
        return _narrowed(con, _checked(con, column, reading))
    if _always(con, f"regexp_full_match({column}, '{_INTEGER}')"):
        return _integers(con, column)
    if _ever(con, f"regexp_full_match({column}, '{_ISO}')"):
        if _ever(con, f"regexp_matches({column}, '{_ZONED}')"):
            return _checked(con, column, f"try_cast({column} AS TIMESTAMPTZ)")
        return _narrowed(con, _checked(con, column, f"try_cast({column} AS TIMESTAMP)"))
    if not _ever(con, f"regexp_full_match({column}, '{_THREE_PARTS}')"):
        return _months(con, column)
    return _narrowed(con, _only_reading(con, column, _best_readings(con, column)))


def _parsed(column: str, formats: list[str]) -> str:
    parsed = f"try_strptime({column}, [{', '.join(map(literal, formats))}])"
    if "%y" in formats[0]:  # DuckDB takes 65 for 2065, but this is history
        return f"({parsed} - to_years(if(year({parsed}) > year(today()) + 10, 100, 0)))"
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


def _months(con: DuckDBPyConnection, column: str) -> str:
    """The SQL functions read months and quarters themselves, but not a spreadsheet's Apr-23."""
    if not _ever(con, rf"regexp_full_match({column}, '[A-Za-z]{{3}}[ -]\d\d')"):
        return column
    month = _checked(con, column, _parsed(column, _SHORT_MONTHS))
    # Days without a year, read this way, leave gaps: there is no Feb-30.
    span = f"date_diff('month', min({month}), max({month}))"
    if not _holds(con, f"count(*) > 2 AND {span} / (count(DISTINCT {month}) - 1) IN (1, 3)"):
        raise CommandError(
            f"the dates in the column {column} are ambiguous: '{_example(con)}' may end in a year or a day; "
            "if it is the year, give --date-format, such as %b-%y"
        )
    return f"{month}::DATE"


def _integers(con: DuckDBPyConnection, column: str) -> str:
    """Years, a counter or 202403, unless they may be dates of another kind."""
    if _always(con, f"regexp_full_match({column}, '{_COMPACT}')") or not _always(
        con, f"length({column}) BETWEEN 5 AND 8"
    ):
        return f"{column}::BIGINT"
    date = f"{_serial(column)}::DATE"
    if _holds(con, f"count(*) > 2 AND (bool_and(day({date}) = 1) OR bool_and({date} = last_day({date})))"):
        say(f"reading {column} as a spreadsheet's date numbers")
        return date
    raise CommandError(
        f"the times in the column {column} are ambiguous: '{_example(con)}' may be a date or a count; give "
        "--date-format spreadsheet (where 45292 is 1 January 2024), counter, or a format such as %d%m%Y"
    )


def _serial(column: str) -> str:
    seconds = f"try_cast(try_cast(replace({column}, ',', '.') AS DOUBLE) * 86400 AS BIGINT)"
    return f"try(TIMESTAMP '1899-12-30' + to_seconds({seconds}))"


def _example(con: DuckDBPyConnection) -> str:
    return con.sql("SELECT min(#1) FROM spellings").fetchall()[0][0]


def _narrowed(con: DuckDBPyConnection, time: str) -> str:
    return f"{time}::DATE" if _always(con, f"{time} = {time}::DATE") else time


def _holds(con: DuckDBPyConnection, aggregate: str) -> bool:
    return bool(con.sql(f"SELECT {aggregate} FROM spellings").fetchall()[0][0])


def _always(con: DuckDBPyConnection, condition: str) -> bool:
    return _holds(con, f"bool_and({condition})")


def _ever(con: DuckDBPyConnection, condition: str) -> bool:
    return _holds(con, f"bool_or({condition})")
