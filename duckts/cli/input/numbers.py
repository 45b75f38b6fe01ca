"""A text column of `cells` as numbers, all read one way."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from duckts.cli.messages import CommandError

_MISSING = "('na', 'n/a', '#n/a', 'nan', 'null', 'none', '-')"
_CURRENCY = "[$€£¥₹]"
_SPACE = r"[ \x{a0}]"
_SPACING = r" \x{a0}\x{202f}\x{2019}"  # spaces, and the Swiss apostrophe


def number_expression(con: DuckDBPyConnection, column: str, marks: Sequence[str]) -> str:
    """marks: the decimal marks allowed, the likelier first."""
    _drop_currency_sign(con, column)
    present = f"(FROM cells WHERE lower({column}) NOT IN {_MISSING})"
    readings, misfits = {}, []
    for mark in marks:
        number = _number(column, mark)
        unread = con.sql(
            f"SELECT count(*), first({column}) FROM {present} WHERE {number} IS NULL"
        ).fetchall()[0]
        if unread[0]:
            misfits.append(unread)
            continue
        readings[mark] = number
        # Where a point is the likelier mark, 1.234 is what it seems; only 1,234 needs a second reading.
        if marks[0] == "." and not con.sql(f"FROM cells WHERE contains({column}, ',') LIMIT 1").fetchall():
            break
    if not readings:
        raise CommandError(
            f"the column {column} has '{min(misfits)[1]}', which is not a number like the others; "
            "correct it, or leave the cell empty"
        )
    first, *others = readings.values()
    for other in others:
        for (text,) in con.sql(f"SELECT {column} FROM cells WHERE {first} <> {other} LIMIT 1").fetchall():
            raise CommandError(
                f"in the column {column}, '{text}' may have a decimal mark or a thousands separator; "
                "give --decimal . or --decimal ,"
            )
    return first


def _drop_currency_sign(con: DuckDBPyConnection, column: str) -> None:
    """Only where there is one: amounts in two currencies are not one series."""
    signed = f"regexp_matches({column}, '{_CURRENCY}')"
    signs = con.sql(f"SELECT DISTINCT regexp_extract({column}, '{_CURRENCY}') FROM cells WHERE {signed}")
    if len(signs.fetchall()) == 1:
        con.execute(
            f"UPDATE cells SET {column} = regexp_replace({column}, '{_SPACE}*{_CURRENCY}{_SPACE}*', '')"
        )


def _number(column: str, mark: str) -> str:
    """NULL for text that is no number with this decimal mark."""
    grouping = f"[{',' if mark == '.' else '.'}{_SPACING}]"
    grouped = rf"[+-]?[1-9]\d{{0,2}}({grouping}\d{{3}})+([{mark}]\d+)?"
    ungrouped = f"replace(regexp_replace({column}, '{grouping}', '', 'g'), ',', '.')"
    plain = column if mark == "." else f"if(contains({column}, '.'), NULL, replace({column}, ',', '.'))"
    regrouped = f"if(regexp_full_match({column}, '{grouped}'), {ungrouped}, NULL)"
    return f"coalesce(try_cast({plain} AS DOUBLE), try_cast({regrouped} AS DOUBLE))"
