"""What runs on a Spark worker."""

from __future__ import annotations

import contextlib
import itertools
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb
import pyarrow as pa
from pyspark import TaskContext

from duckts.engine.sql_text import identifier, literal
from duckts.hosts.python import connect

_BATCH_ROWS = 100_000


@dataclass(frozen=True)
class Database:
    table: str
    columns: Sequence[str]
    zone: str
    config: Mapping[str, Any]

    @contextlib.contextmanager
    def holding(self, rows: Any, threads: int = 1) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection whose table has the rows. They are copied, so that DuckDB can spill them."""
        # Tasks on one machine would otherwise spill into the same files.
        with tempfile.TemporaryDirectory(prefix="duckts-") as spill:
            own = {"threads": threads, "temp_directory": spill, "python_enable_replacements": False}
            with connect(config=own | dict(self.config)) as connection:
                connection.execute(f"SET TimeZone = {literal(self.zone)}")
                connection.register("__ts_rows", rows)
                names = ", ".join(map(identifier, self.columns))
                connection.execute(f"CREATE TABLE {identifier(self.table)} AS FROM __ts_rows AS _({names})")
                yield connection


def run_task(
    database: Database, query: str, schema: pa.Schema, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    if (first := next(batches, None)) is None:
        return
    rows = pa.RecordBatchReader.from_batches(first.schema, itertools.chain([first], batches))
    with database.holding(rows, TaskContext.get().cpus()) as connection:
        for batch in connection.sql(query).to_arrow_reader(_BATCH_ROWS):
            yield batch.rename_columns(schema.names).cast(schema)
