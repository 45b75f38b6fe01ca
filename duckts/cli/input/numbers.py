"""A text column of `cells` as numbers, all read one way."""

from duckdb import DuckDBPyConnection

from duckts.cli.messages import CommandError

_MISSING = "('na', 'n/a', '#n/a', 'nan', 'null', 'none', '-', '–', '—')"
_CURRENCY = r"[A-Z]{0,2}\p{Sc}"
_SPACES = r" \x{a0}\x{202f}"
_APOSTROPHES = r"\x{27}\x{2019}"  # Swiss thousands


def number_expression(con: DuckDBPyConnection, column: str, chosen: str | None, point_is_usual: bool) -> str:
    """chosen: the decimal mark, if the user gave it."""
    text = column
    currencies = con.sql(
        f"FROM (SELECT DISTINCT regexp_extract({column}, '{_CURRENCY}') AS sign FROM cells) WHERE sign <> ''"
    ).fetchall()
    if len(currencies) == 1:  # amounts in two currencies are not one series
        text = f"regexp_replace({text}, '[{_SPACES}]*{_CURRENCY}[{_SPACES}]*', '')"
    text = rf"regexp_replace({text}, '^\((\d.*)\)$|^−', '-\1')"  # accountants' and typographers' minus
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE amounts AS
            SELECT {column} AS typed, {text} AS bare FROM (SELECT DISTINCT {column} FROM cells)"""
    )
    # Where a point is usual 1.234 is what it seems, unless it is money; 1,234 is always in doubt.
    has_commas = con.sql("FROM amounts WHERE contains(bare, ',') LIMIT 1").fetchall()
    marks = chosen or ("." if point_is_usual and not currencies and not has_commas else ".,")
    return _number(text, _only_mark(con, column, marks))


def _only_mark(con: DuckDBPyConnection, column: str, marks: str) -> str:
    misfits = {
        mark: con.sql(
            f"""SELECT count(*), min(typed) FROM amounts
                WHERE lower(bare) NOT IN {_MISSING} AND {_number("bare", mark)} IS NULL"""
        ).fetchall()[0]
        for mark in marks
    }
    fitting = [mark for mark in marks if not misfits[mark][0]]
    if not fitting:
        raise CommandError(
            f"the column {column} has '{min(misfits.values())[1]}', which is not a number like the others; "
            "correct it, or leave the cell empty"
        )
    if len(fitting) > 1:
        differing = f"SELECT typed FROM amounts WHERE {_number('bare', '.')} <> {_number('bare', ',')}"
        for (typed,) in con.sql(f"{differing} ORDER BY 1 LIMIT 1").fetchall():
            raise CommandError(
                f"in the column {column}, '{typed}' may have a decimal mark or a thousands separator; "
                "give --decimal . or --decimal ,"
            )
    return fitting[0]


def _number(text: str, mark: str) -> str:
    """NULL for text that is no number with this decimal mark."""
    grouping = f"[{',' if mark == '.' else '.'}{_SPACES}{_APOSTROPHES}]"
    lakhs = rf"({grouping}\d\d)*"  # India's 12,34,567
    grouped = rf"[+-]?[1-9]\d{{0,2}}{lakhs}({grouping}\d{{3}})+([{mark}]\d+)?"
    ungrouped = f"replace(regexp_replace({text}, '{grouping}', '', 'g'), ',', '.')"
    plain = text if mark == "." else f"if(contains({text}, '.'), NULL, replace({text}, ',', '.'))"
    regrouped = f"if(regexp_full_match({text}, '{grouped}'), {ungrouped}, NULL)"
    return f"coalesce(try_cast({plain} AS DOUBLE), try_cast({regrouped} AS DOUBLE))"
