"""The same SQL over a Spark DataFrame. Each task runs the query in a DuckDB of its own."""

from __future__ import annotations

import functools
import re
import zoneinfo
from collections.abc import Mapping, Sequence
from typing import Any

import duckdb
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from duckts.engine.calls import folded
from duckts.engine.parts import Part, settling_query
from duckts.hosts.spark.query import Query
from duckts.hosts.spark.splitting import refuse_work_across_keys
from duckts.hosts.spark.task import Database, run_task

_ZONE_SETTING = "spark.sql.session.timeZone"


def sql(
    df: DataFrame,
    query: str,
    key: str | Sequence[str],
    *,
    partitions: int | None = None,
    config: Mapping[str, Any] | None = None,
) -> DataFrame:
    """Run a DuckDB query over `df`, which is the one table that the query reads, whatever it calls it.

    Rows with the same `key` go to the same task. `partitions` is the number of tasks, by default Spark's
    choice, and `config` holds DuckDB settings for each, such as `memory_limit`.

    Each table-form call reads `df` once now, to settle the step and end that its series share.
    """
    keys = _key_columns(df, [key] if isinstance(key, str) else key)
    parts = _split(df, keys, partitions)
    parsed = Query(query)
    refuse_work_across_keys(parsed, keys)
    zone = _zone_name(df.sparkSession.conf.get(_ZONE_SETTING))
    database = Database(parsed.table, df.columns, zone, config or {})

    with database.holding(to_arrow_schema(df.schema, timezone="UTC").empty_table()) as empty:

        def on_parts(text: str, schema: Any) -> DataFrame:
            task = functools.partial(run_task, database, text, to_arrow_schema(schema, timezone="UTC"))
            return parts.mapInArrow(task, schema)

        schema = _result_schema(empty, query)
        for call in parsed.calls:
            call.read_from(Part(call.source, keys, shared=None))
            votes = on_parts(call.text(), _result_schema(empty, call.text())).toArrow()
            ((shared,),) = (
                empty.register("__ts_parts", votes).execute(settling_query("__ts_parts")).fetchall()
            )
            call.read_from(Part(call.source, keys, shared))
        return on_parts(parsed.text(), schema)


def _key_columns(df: DataFrame, names: Sequence[str]) -> list[str]:
    columns = {folded(column): column for column in df.columns}
    if not names or any(folded(name) not in columns for name in names):
        raise ValueError(f"key must name one or more of the columns {', '.join(df.columns)}, not {names!r}")
    return [columns[folded(name)] for name in names]


def _zone_name(zone: str) -> str:
    """Spark also takes offsets. DuckDB has none but the Etc zones, and would drop the minutes of one."""
    if offset := re.fullmatch(r"Z|(?:UTC|GMT|UT)?([+-]\d\d?)(?::?00)?", zone):
        return f"Etc/GMT{-int(offset[1] or 0):+}"
    try:
        return zoneinfo.ZoneInfo(zone).key
    except zoneinfo.ZoneInfoNotFoundError:
        raise ValueError(f"set {_ZONE_SETTING} to a name such as 'Asia/Kolkata', not '{zone}'") from None


def _split(df: DataFrame, keys: Sequence[str], partitions: int | None) -> DataFrame:
    """The columns are numbered, because `mapInArrow` reads a dot in a name as a path."""
    numbered = df.toDF(*(f"c{place}" for place in range(len(df.columns))))
    by = [f"c{df.columns.index(name)}" for name in keys]
    return numbered.repartition(*by) if partitions is None else numbered.repartition(partitions, *by)


def _result_schema(connection: duckdb.DuckDBPyConnection, query: str) -> Any:
    """Binding the query here also shows a mistake in it before any task starts."""
    return from_arrow_schema(
        connection.sql(query).limit(0).to_arrow_table().schema, prefer_timestamp_ntz=True
    )
