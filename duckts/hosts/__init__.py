"""Puts the functions into the programs that run DuckDB."""
