"""The tables, views and columns of the open database."""

from typing import Any

from sqlalchemy import exc, types

from duckts.engine.sql_text import identifier

_IN_SCHEMA = (
    "database_name = current_database() AND lower(schema_name) = lower(coalesce(?, current_schema()))"
)
_RELATIONS = """(
    SELECT database_name, schema_name, table_name AS name, false AS is_view FROM duckdb_tables()
    UNION ALL SELECT database_name, schema_name, view_name, true FROM duckdb_views() WHERE NOT internal)"""
_TYPES: dict[str, Any] = {
    "BOOLEAN": types.BOOLEAN(),
    "VARCHAR": types.VARCHAR(),
    "BLOB": types.BLOB(),
    "DATE": types.DATE(),
    "TIME": types.TIME(),
    "TIMESTAMP WITH TIME ZONE": types.TIMESTAMP(timezone=True),
    **dict.fromkeys(["TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"], types.TIMESTAMP()),
    **dict.fromkeys(["FLOAT", "DOUBLE"], types.Float()),
    **dict.fromkeys(["TINYINT", "UTINYINT", "SMALLINT"], types.SMALLINT()),
    **dict.fromkeys(["USMALLINT", "INTEGER"], types.INTEGER()),
    **dict.fromkeys(["UINTEGER", "BIGINT", "UBIGINT", "HUGEINT", "UHUGEINT"], types.BIGINT()),
}


class DuckDBType(types.TypeEngine):
    """A type that SQLAlchemy has no name for, such as a list or a struct. Its values pass unchanged."""

    __visit_name__ = "duckdb_type"

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


class Reflection:
    def get_schema_names(self, connection: Any, **options: Any) -> list[str]:
        sql = "SELECT schema_name FROM duckdb_schemas() WHERE database_name = current_database() ORDER BY 1"
        return connection.exec_driver_sql(sql).scalars().all()

    def get_table_names(self, connection: Any, schema: str | None = None, **options: Any) -> list[str]:
        return _names(connection, schema, "NOT is_view")

    def get_view_names(self, connection: Any, schema: str | None = None, **options: Any) -> list[str]:
        return _names(connection, schema, "is_view")

    def has_table(self, connection: Any, table_name: str, schema: str | None = None, **options: Any) -> bool:
        return bool(_names(connection, schema, "lower(name) = lower(?)", table_name))

    def get_view_definition(
        self, connection: Any, view_name: str, schema: str | None = None, **options: Any
    ) -> str:
        sql = f"SELECT sql FROM duckdb_views() WHERE {_IN_SCHEMA} AND lower(view_name) = lower(?)"
        if definition := connection.exec_driver_sql(sql, (schema, view_name)).scalar():
            return definition
        raise exc.NoSuchTableError(view_name)

    def get_columns(
        self, connection: Any, table_name: str, schema: str | None = None, **options: Any
    ) -> list[Any]:
        if not self.has_table(connection, table_name, schema):
            raise exc.NoSuchTableError(table_name)
        # DESCRIBE binds a view afresh, where the catalog holds its columns as they were when it was saved.
        relation = ".".join(identifier(part) for part in (schema, table_name) if part)
        return [
            {"name": name, "type": _type(text), "nullable": nullable == "YES", "default": default}
            for name, text, nullable, _, default, *_ in connection.exec_driver_sql(f"DESCRIBE {relation}")
        ]

    def get_pk_constraint(
        self, connection: Any, table_name: str, schema: str | None = None, **options: Any
    ) -> Any:
        keys = _constraints(connection, table_name, schema, "PRIMARY KEY")
        return {"name": None, "constrained_columns": keys[0].constraint_column_names if keys else []}

    def get_foreign_keys(
        self, connection: Any, table_name: str, schema: str | None = None, **options: Any
    ) -> Any:
        return [
            {
                "name": key.constraint_name,
                "constrained_columns": key.constraint_column_names,
                "referred_schema": schema,
                "referred_table": key.referenced_table,
                "referred_columns": key.referenced_column_names,
            }
            for key in _constraints(connection, table_name, schema, "FOREIGN KEY")
        ]

    def get_indexes(self, connection: Any, table_name: str, schema: str | None = None, **options: Any) -> Any:
        """None: DuckDB lists an index's expressions as one text, not its columns."""
        return []


def _names(connection: Any, schema: str | None, condition: str, *parameters: str) -> list[str]:
    sql = f"SELECT name FROM {_RELATIONS} WHERE {_IN_SCHEMA} AND {condition} ORDER BY name"
    return connection.exec_driver_sql(sql, (schema, *parameters)).scalars().all()


def _constraints(connection: Any, table: str, schema: str | None, kind: str) -> list[Any]:
    sql = f"""FROM duckdb_constraints()
              WHERE {_IN_SCHEMA} AND lower(table_name) = lower(?) AND constraint_type = ?"""
    return connection.exec_driver_sql(sql, (schema, table, kind)).all()


def _type(text: str) -> Any:
    if text.startswith("DECIMAL(") and text.endswith(")"):
        precision, scale = map(int, text.removeprefix("DECIMAL(").removesuffix(")").split(","))
        return types.DECIMAL(precision, scale)
    return _TYPES.get(text) or DuckDBType(text)
