"""A file's series as a table that the SQL functions can take."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from duckts.cli.input.cells import read_cells
from duckts.cli.input.dates import time_expression
from duckts.cli.input.numbers import number_expression
from duckts.cli.messages import CommandError, say
from duckts.engine.sql_text import identifier

_TOTAL = r"(?i)\b(sub)?totals?\b"


@dataclass(frozen=True)
class SeriesTable:
    """Columns are named as the file spells them."""

    con: DuckDBPyConnection
    name: str
    time: str
    value: str
    keys: list[str]

    def call(self, function: str, options: Mapping[str, object]) -> DuckDBPyRelation:
        """The function's table form. Options that are None keep their defaults."""
        given = {name: value for name, value in options.items() if value is not None}
        given |= {"key": self.keys} if self.keys else {}
        named = "".join(f", {name} := ?" for name in given)
        parameters = [self.name, self.time, self.value, *given.values()]
        return self.con.sql(f"FROM {function}(?, ?, ?{named})", params=parameters)


def load_series(con: DuckDBPyConnection, arguments: argparse.Namespace) -> SeriesTable:
    """Read what `add_series_arguments` names into the temporary table `series`."""
    cells = read_cells(con, arguments)
    time, value, *keys = map(identifier, cells.columns)
    label = f"coalesce({time}::VARCHAR, concat_ws(' ', {', '.join([value, *keys])}))"
    con.execute(
        f"DELETE FROM cells WHERE ({time} IS NULL AND {value} IS NULL) OR regexp_matches({label}, '{_TOTAL}')"
    )
    if not con.sql("FROM cells LIMIT 1").fetchall():
        raise CommandError(f"{arguments.file} has no rows of data")
    for row in con.sql(f"FROM cells WHERE {time} IS NULL LIMIT 1").fetchall():
        shown = ", ".join(str(cell) for cell in row if cell is not None)
        raise CommandError(f"the row ({shown}) has no {time}; fill it in, or remove the row if it is a total")
    for key in keys:
        _refuse_outline(con, key, keys)
        _mention_lookalikes(con, key)
    time_type, value_type, *_ = map(str, con.table("cells").types)
    times = time_expression(con, time, arguments.date_format) if time_type == "VARCHAR" else time
    values = value
    if value_type == "VARCHAR":
        values = number_expression(con, value, arguments.decimal, cells.point_is_usual)
    columns = ", ".join([*keys, f"{times} AS {time}", f"{values} AS {value}"])
    con.execute(f"CREATE TEMP TABLE series AS SELECT {columns} FROM cells; DROP TABLE cells")
    return SeriesTable(con, "series", cells.columns[0], cells.columns[1], cells.columns[2:])


def _refuse_outline(con: DuckDBPyConnection, key: str, keys: list[str]) -> None:
    """A pivot table names each series on its first row only, which would make one series of all the rest."""
    outline = f"""
        SELECT bool_or({key} IS NULL AND #1 > 1) AND max(#1) FILTER ({key} IS NOT NULL) = 1
        FROM (SELECT count(*), {", ".join(keys)} FROM cells GROUP BY ALL)"""
    if con.sql(outline).fetchall()[0][0]:
        raise CommandError(
            f"the column {key} is filled in on one row of each series and empty on the rest; "
            "repeat it on every row (in a pivot table: Repeat All Item Labels)"
        )


def _mention_lookalikes(con: DuckDBPyConnection, key: str) -> None:
    """A key typed a second way splits its series in two."""
    lookalikes = f"""
        SELECT min(text), max(text) FROM (SELECT DISTINCT {key}::VARCHAR AS text FROM cells)
        GROUP BY rtrim(lower(text), '.') HAVING count(*) > 1 ORDER BY ALL LIMIT 1"""
    for one, other in con.sql(lookalikes).fetchall():
        say(f"the column {key} has both '{one}' and '{other}', which count as different series")
