"""The bodies of the UDFs: Arrow columns in, one Arrow column out."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from duckts.engine import progress
from duckts.engine.allowance import Allowance
from duckts.engine.calls import read_call, read_options
from duckts.engine.from_arrow import as_array, distinct_texts, read_rows, row_counts
from duckts.engine.pool import map_chunks
from duckts.engine.runner import run_chunk
from duckts.engine.to_arrow import joined, list_array, struct_array, text_array
from duckts.functions.declaration import SeriesFunction, TableFunction
from duckts.functions.results import ColumnType
from duckts.series.rows import NULL_TIME
from duckts.series.settings import Shared
from duckts.series.steps import Step
from duckts.series.survey import last_value_times, votes


def map_texts(function: Callable[..., str | None], *columns: Any) -> pa.Array:
    rows = list(zip(*(column.to_pylist() for column in columns), strict=True))
    results = {row: function(*row) for row in set(rows)}
    return text_array([results[row] for row in rows])


def run_table(function: TableFunction, options: Any) -> pa.Array:
    tables = [function.implementation(**read_options(function, written)) for written in options.to_pylist()]
    rows = [struct_array(function.columns, table) for table in tables]
    return list_array(np.array([len(table) for table in rows]), joined(rows))


def survey(fields: Mapping[str, ColumnType], times: Any, values: Any, session: Any) -> pa.Array:
    times, values, context = as_array(times), as_array(values), json.loads(session[0].as_py())

    def vote(start: int, stop: int) -> pa.Array:
        rows, clock = read_rows(times[start:stop], values[start:stop], None, context["zone"])
        valued = not pa.types.is_null(values.type)
        last = last_value_times(rows) if valued else np.full(len(rows), NULL_TIME)
        return struct_array(fields, {"last": last, **votes(rows, clock)})

    return joined(map_chunks(vote, row_counts(times), context["threads"], "survey"))


def run_series(function: SeriesFunction, *columns: Any) -> pa.Array:
    """The columns are those that sql/engine/table_form.sql passes."""
    *series, options, shared, session = map(as_array, columns)
    context, source = json.loads(session[0].as_py()), json.loads(shared[0].as_py() or "{}")
    written, call_of = distinct_texts(options)
    calls = [read_call(function.name, text) for text in written]
    unit, count, digits = source.get("step") or (0, 0, None)
    last = source.get("last")
    common = Shared(Step(unit, count), digits, None if last == NULL_TIME else last)
    allowance, counts = Allowance(context["memory"]), row_counts(series[0])
    if len(calls) == 1:
        allowance.foresee(calls[0], counts)

    with progress.meter(function.name, context["query"], source.get("series")) as meter:

        def run(start: int, stop: int) -> pa.Array:
            chunk = [column[start:stop] for column in series]
            result = run_chunk(calls, call_of[start:stop], common, context["zone"], allowance, *chunk)
            meter.advance(stop - start)
            return result

        job = function.name, written[0]
        return joined(map_chunks(run, counts, context["threads"], job, meter.show))
