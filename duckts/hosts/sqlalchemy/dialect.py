"""Enough of DuckDB's SQL for BI tools and pandas: queries, reflection, plain tables."""

import functools
from typing import Any

import duckdb
from sqlalchemy import exc, pool, util
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql import compiler

from duckts.hosts.sqlalchemy import reflection
from duckts.hosts.sqlalchemy.dbapi import Connection


@functools.cache
def _keywords() -> set[str]:
    with duckdb.connect() as con:
        words = con.sql("SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'")
        return {word for (word,) in words.fetchall()}


class _Preparer(compiler.IdentifierPreparer):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.reserved_words = _keywords()


class _Compiler(compiler.SQLCompiler):
    def limit_clause(self, select: Any, **options: Any) -> str:
        clauses = {"LIMIT": select._limit_clause, "OFFSET": select._offset_clause}
        return "".join(
            f" {word} {self.process(clause, **options)}"
            for word, clause in clauses.items()
            if clause is not None
        )

    def visit_empty_set_expr(self, element_types: Any, **options: Any) -> str:
        return f"SELECT {', '.join(['NULL'] * len(element_types or [None]))} WHERE false"


class _TypeCompiler(compiler.GenericTypeCompiler):
    def visit_float(self, type_: Any, **options: Any) -> str:
        return "DOUBLE"  # DuckDB's FLOAT has four bytes

    def visit_datetime(self, type_: Any, **options: Any) -> str:
        return "TIMESTAMPTZ" if type_.timezone else "TIMESTAMP"

    visit_TIMESTAMP = visit_datetime

    def visit_duckdb_type(self, type_: reflection.DuckDBType, **options: Any) -> str:
        return type_.text


class Dialect(reflection.Reflection, DefaultDialect):
    name = driver = "duckts"
    preparer = _Preparer
    statement_compiler = _Compiler
    type_compiler = _TypeCompiler
    supports_statement_cache = True
    supports_native_boolean = True
    supports_native_decimal = True
    supports_multivalues_insert = True
    supports_sane_multi_rowcount = False
    postfetch_lastrowid = False

    @classmethod
    def import_dbapi(cls) -> Any:
        return duckdb

    dbapi = import_dbapi  # its name in SQLAlchemy 1.4

    @classmethod
    def get_pool_class(cls, url: Any) -> type[pool.Pool]:
        # Each connection to an unnamed database in memory would have a database of its own.
        return pool.SingletonThreadPool if url.database in (None, "", ":memory:") else pool.QueuePool

    def create_connect_args(self, url: Any) -> Any:
        if url.host:
            raise exc.ArgumentError("write duckts:///relative.duckdb or duckts:////absolute/path.duckdb")
        return [url.database or ":memory:", dict(url.query)], {}

    def connect(self, database: str, settings: dict[str, Any], **options: Any) -> Any:
        """The URL's query gives `read_only` and DuckDB's settings; `connect_args` are duckdb.connect's."""
        config = settings | options.pop("config", {})
        options.setdefault("read_only", util.asbool(config.pop("read_only", False)))
        return Connection(database, config=config, **options)

    def get_isolation_level_values(self, dbapi_conn: Any) -> Any:
        return ["AUTOCOMMIT", "REPEATABLE READ"]

    def get_isolation_level(self, dbapi_connection: Any) -> Any:
        return "AUTOCOMMIT" if dbapi_connection.autocommit else "REPEATABLE READ"

    def set_isolation_level(self, dbapi_connection: Any, level: str) -> None:
        getattr(dbapi_connection, "dbapi_connection", dbapi_connection).autocommit = level == "AUTOCOMMIT"

    def _get_default_schema_name(self, connection: Any) -> str:
        return connection.exec_driver_sql("SELECT current_schema()").scalar()
