"""`duckts.spark.sql`: the same SQL over a Spark DataFrame."""

from duckts.hosts.spark import sql

__all__ = ["sql"]
