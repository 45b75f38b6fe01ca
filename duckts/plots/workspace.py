"""The SQL side of a picture: the user's table, with its series numbered and its columns renamed.

Past `number`, no query holds a name of the user's, so none can clash with a function's or with ours.
"""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import duckdb
import pyarrow as pa

from duckts.engine.calls import folded
from duckts.engine.sql_text import identifier, literal, sql_file, struct_of
from duckts.hosts.python import register
from duckts.plots import PlotError
from duckts.plots.rows import Rows

TIME_OPTIONS = ("every", "aggregate", "period", "fill", "until")


class Workspace:
    def __init__(self, con: duckdb.DuckDBPyConnection, source: str) -> None:
        self.con = con
        self.source = source
        self.schema: pa.Schema = con.sql(f"FROM {source} LIMIT 0").to_arrow_table().schema
        self.keys: Sequence[str] = ()
        self.count = 0

    def find(self, argument: str, names: str | Sequence[str]) -> list[str]:
        """The columns as the source spells them."""
        spelling = {folded(name): name for name in self.schema.names}
        wanted = [names] if isinstance(names, str) else list(names)
        for name in wanted:
            if folded(str(name)) not in spelling:
                raise PlotError(f"{argument}: there is no column {name!r} in {', '.join(self.schema.names)}")
        return [spelling[folded(str(name))] for name in wanted]

    def number(self, keys: Sequence[str], columns: Mapping[str, str]) -> None:
        """Make `data`, of `series` and these expressions, and `keys`, of `series` and its keys' texts."""
        self.keys = keys
        own = [f"key{place}" for place in range(len(keys))]
        pairs = list(zip(map(identifier, keys), own, strict=True))
        self.con.execute(
            sql_file("plots/number").format(
                source=self.source,
                renamed=", ".join([*(f"{key} AS {name}" for key, name in pairs), "true AS present"]),
                order=", ".join([*(f"try_cast({k}::VARCHAR AS DOUBLE), {k}" for k in own), "present"]),
                texts=", ".join(f"{name}::VARCHAR" for name in own),
                columns=struct_of(columns),
                match=" AND ".join([*(f"own.{k} IS NOT DISTINCT FROM keys.{k}" for k in own), "true"]),
            )
        )
        self.count = self.scalar("SELECT count(*) FROM keys")
        if not self.count:
            raise PlotError("there are no rows to draw")

    def titles(self, most: int) -> dict[int, str]:
        found = self.con.sql(f"SELECT series, texts FROM keys WHERE series <= {most} ORDER BY 1").fetchall()
        return {series: self.title(texts) for series, texts in found}

    def title(self, texts: Sequence[str | None]) -> str:
        return " / ".join(_key_text(name, text) for name, text in zip(self.keys, texts, strict=True))

    def call(
        self,
        table: str,
        function: str,
        options: Mapping[str, Any],
        source: str = "data",
        value: str = "value",
        most: int | None = None,
    ) -> str:
        """Keep a function's result for the first series as `table`, and return that name.

        The filter comes after the call, so that these series keep the step and end of the whole source.
        """
        named = "".join(f", {identifier(name)} := ?" for name in options)
        register(self.con).execute(
            f"CREATE TEMP TABLE {table} AS FROM {function}('{source}', 'time', '{value}', "
            f"key := 'series'{named}) WHERE series <= {most or self.count}",
            list(options.values()),
        )
        return table

    def moment(self, table: str, column: str = "time") -> str:
        """An expression for the column as it goes on an axis: a local timestamp, or a plain number."""
        kind = self.con.sql(f"SELECT {column} FROM {table} LIMIT 0").to_arrow_table().schema.types[0]
        if not is_number(kind):
            return f"{column}::TIMESTAMP"
        for digits, padding in (6, "01"), (8, ""):  # 202403 and 20240315
            date = f"try_strptime({column}::BIGINT || '{padding}', '%Y%m%d')"
            fits = f"{column} // {10 ** (digits - 4)} BETWEEN 1600 AND 2399 AND {date} IS NOT NULL"
            if self.scalar(f"SELECT bool_and({fits}) FROM {table} WHERE {column} IS NOT NULL"):
                return date
        return column

    def rows(self, table: str, order: str = "time") -> dict[int, Rows]:
        """Each series' rows, with `time` and `cutoff` ready for an axis."""
        names = self.con.sql(f"FROM {table}").columns
        shown = [
            f"{self.moment(table, name)} AS {name}" if name in ("time", "cutoff") else identifier(name)
            for name in names
        ]
        # Qualified, to sort by the time itself: local time repeats an hour each autumn.
        terms = ", ".join(f"{table}.{term}" for term in ["series", *order.split()])
        found = self.con.sql(f"SELECT {', '.join(shown)} FROM {table} ORDER BY {terms}").to_arrow_table()
        return {rows.table["series"][0].as_py(): rows for rows in Rows(found).runs("series")}

    def scalar(self, query: str) -> Any:
        return self.con.sql(query).fetchall()[0][0]

    def time_label(self, name: str) -> str:
        zone = getattr(self.schema.field(name).type, "tz", None)
        return f"{name} ({zone})" if zone else name


@contextlib.contextmanager
def workspace_of(data: Any) -> Iterator[Workspace]:
    """On a connection of its own, so that the user's is left as it was."""
    table = _arrow_table(data)
    with duckdb.connect() as con:
        zones = [kind.tz for kind in table.schema.types if getattr(kind, "tz", None)]
        for zone in zones[-1:]:
            if con.execute("FROM pg_timezone_names() WHERE name = ?", [zone]).fetchall():
                con.execute(f"SET TimeZone = {literal(zone)}")
        con.register("source", table)
        yield Workspace(con, "source")


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _arrow_table(data: Any) -> pa.Table:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        # An index with a name is a column; one without only numbers the rows.
        return pa.Table.from_pandas(data.reset_index(drop=not any(data.index.names)), preserve_index=False)
    if hasattr(data, "to_arrow_table"):
        return data.to_arrow_table()
    if hasattr(data, "__arrow_c_stream__"):
        return pa.table(data)
    raise PlotError("data must be a relation such as con.sql(query), an Arrow table or a DataFrame")


def _key_text(name: str, text: str | None) -> str:
    """A word speaks for itself; 12 or NULL needs its column's name."""
    if text is None:
        return f"{name} NULL"
    return text if any(map(str.isalpha, text)) else f"{name} {text.strip() or repr(text)}"
