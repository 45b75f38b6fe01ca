"""Writing SQL. Users' names and values enter it only through `identifier` and `literal`."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from pathlib import Path

from duckts.functions.results import TIME, ColumnType, ListOf

Literal = bool | int | float | str | None

_PACKAGE = Path(__file__).parents[1]
_SQL_FOLDER = (
    _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"
)  # a wheel, a checkout


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: Literal) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else str(value).lower()


def struct_of(fields: Mapping[str, str]) -> str:
    """A struct of SQL expressions."""
    return "{" + ", ".join(f"{literal(name)}: {expression}" for name, expression in fields.items()) + "}"


def type_text(column: ColumnType | Mapping[str, ColumnType]) -> str:
    """The type in which a UDF returns it. Times leave as integers, and SQL gives them the user's type."""
    if isinstance(column, ListOf):
        return f"{type_text(column.item)}[]"
    if isinstance(column, Mapping):
        return f"STRUCT({', '.join(f'{identifier(name)} {type_text(t)}' for name, t in column.items())})"
    return "BIGINT" if column == TIME else column


@functools.cache
def sql_file(name: str) -> str:
    """A file of `sql/`, without its comment lines."""
    lines = (_SQL_FOLDER / f"{name}.sql").read_text(encoding="utf-8").splitlines()
    return "\n".join(line for line in lines if not line.lstrip().startswith("--")).strip()
