"""`duckts:///file.duckdb` for SQLAlchemy 1.4 and 2.

A dialect of our own, because Superset needs SQLAlchemy 1.4, where no other reflects DuckDB 2.
"""
