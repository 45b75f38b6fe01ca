"""The functions in a connection of DuckDB's Python package."""

from __future__ import annotations

import functools
import threading
import uuid
from collections.abc import Callable
from typing import Any

import duckdb
from duckdb.func import FunctionNullHandling, PythonUDFType

from duckts.engine.catalog import macros, udfs
from duckts.engine.interrupts import watching
from duckts.hosts.ctrl_c import ctrl_c_pressed

_LAST_MACRO = "_ts_registered"
_FOUND = f"""
    SELECT function_name FROM duckdb_functions()
    WHERE (database_name = 'system' AND regexp_full_match(function_name, '_ts_[0-9a-f]{{8}}_{{last}}'))
       OR (database_name = 'temp' AND function_name = '{_LAST_MACRO}')
"""
_registering = threading.Lock()


def connect(*args: Any, **kwargs: Any) -> duckdb.DuckDBPyConnection:
    """`duckdb.connect`, with the functions registered."""
    return register(duckdb.connect(*args, **kwargs))


def register(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    """Add the functions to a connection or cursor, and return it. Repeating this is harmless.

    UDFs belong to the database and are shared; the macros are TEMP, so nothing is written to it.
    """
    with _registering:
        last = udfs()[-1].name
        found = [name for (name,) in connection.execute(_FOUND.replace("{last}", last)).fetchall()]
        if _LAST_MACRO in found:
            return connection
        prefix = found[0].removesuffix(last) if found else _create_udfs(connection)
    statements = [*(macro.sql for macro in macros(prefix)), f"{_LAST_MACRO}() AS true"]
    connection.execute(";".join(f"CREATE OR REPLACE TEMP MACRO {statement}" for statement in statements))
    return connection


def _create_udfs(connection: duckdb.DuckDBPyConnection) -> str:
    # A fresh prefix, because a name stays taken after a ROLLBACK has removed its UDF.
    prefix = f"_ts_{uuid.uuid4().hex[:8]}_"
    for udf in udfs():
        connection.create_function(
            prefix + udf.name,
            _interruptible(udf.function),
            None,
            connection.sqltype(udf.returns),
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
        )
    return prefix


@functools.cache  # for good: DuckDB calls a UDF even after the connection that held it has closed
def _interruptible(function: Callable[..., Any]) -> Callable[..., Any]:
    def udf(*columns: Any) -> Any:
        with ctrl_c_pressed() as pressed, watching(pressed):
            return function(*columns)

    return udf
