"""Tells Superset that `duckts://` is DuckDB. Superset finds this by its entry point."""

from superset.db_engine_specs.duckdb import DuckDBEngineSpec
from superset.sql.parse import SQLGLOT_DIALECTS

# Superset parses and rewrites every query, and its default grammar has no `key := [...]`.
SQLGLOT_DIALECTS.setdefault("duckts", SQLGLOT_DIALECTS["duckdb"])


class DucktsEngineSpec(DuckDBEngineSpec):
    engine = "duckts"
    engine_name = "DuckDB with duckts"
    default_driver = "duckts"
    sqlalchemy_uri_placeholder = "duckts:////path/to/shop.duckdb?read_only=true"
    parameters_schema = None  # DuckDB's form would build a duckdb:// URL
