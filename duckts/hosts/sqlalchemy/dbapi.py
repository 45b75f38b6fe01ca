"""DB-API connections and cursors as SQLAlchemy expects them.

DuckDB's own `cursor()` is a new connection, outside the transaction and without the macros.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import duckdb

from duckts.hosts.python import connect

Row = tuple[Any, ...]


class Connection:
    def __init__(self, database: str, **options: Any) -> None:
        self.duckdb: duckdb.DuckDBPyConnection = connect(database, **options)
        self.autocommit = False
        self._in_transaction = False

    def cursor(self) -> "Cursor":
        return Cursor(self)

    def begun(self) -> duckdb.DuckDBPyConnection:
        if not self.autocommit and not self._in_transaction:
            self.duckdb.begin()
            self._in_transaction = True
        return self.duckdb

    def commit(self) -> None:
        self._end("COMMIT")

    def rollback(self) -> None:
        self._end("ROLLBACK")

    def close(self) -> None:
        self.duckdb.close()

    def _end(self, statement: str) -> None:
        if self._in_transaction:
            self._in_transaction = False
            self.duckdb.execute(statement)


class Cursor:
    """Holds its whole result, since the connection can have only one open."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.arraysize = 1
        self.rowcount = -1
        self.description: list[Row] | None = None
        self._rows: Iterator[Row] = iter(())

    def execute(self, statement: str, parameters: Any = None) -> None:
        result = self.connection.begun().execute(statement, parameters or None)
        self.description = [
            (name, str(kind), *rest) for name, kind, *rest in result.description or []
        ] or None
        self._rows = iter(result.fetchall())
        self.rowcount = result.rowcount

    def executemany(self, statement: str, parameter_sets: Sequence[Any]) -> None:
        result = self.connection.begun().executemany(statement, parameter_sets)
        result.fetchall()
        self.description, self._rows, self.rowcount = None, iter(()), -1

    def fetchone(self) -> Row | None:
        return next(self._rows, None)

    def fetchmany(self, size: int | None = None) -> list[Row]:
        return list(itertools.islice(self._rows, self.arraysize if size is None else size))

    def fetchall(self) -> list[Row]:
        return list(self._rows)

    def close(self) -> None:
        self._rows = iter(())
