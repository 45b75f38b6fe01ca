"""Putting series into SQL, and reading results back."""

import numpy as np
import pyarrow as pa

_STEP_OF_PERIOD = {1: "1 year", 4: "3 months", 12: "1 month", 52: "7 days", 7: "1 day", 24: "1 hour"}


def load_series(con, values, period=1, name="series", **columns):
    """A table with `time`, `value` and any other columns, whose step implies the period.

    A dict of series adds the column `key`. NaN is stored as NULL.
    """
    keyed = isinstance(values, dict)
    series = {k: np.asarray(v, float) for k, v in (values if keyed else {0: values}).items()}
    columns = {"value": np.concatenate(list(series.values())), **columns}
    rows = {
        "key": [key for key, y in series.items() for _ in y],
        "position": np.concatenate([np.arange(len(y)) for y in series.values()]),
    } | {column: pa.array(np.asarray(v, float), from_pandas=True) for column, v in columns.items()}
    time = f"TIMESTAMP '1980-01-01' + position * INTERVAL '{_STEP_OF_PERIOD[period]}'"
    con.register("_rows", pa.table(rows))
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE {name} AS
            SELECT {"key," * keyed} ({time})::{"TIMESTAMP" if period == 24 else "DATE"} AS time,
                   * EXCLUDE (key, position) FROM _rows"""
    )
    con.unregister("_rows")


def rows(con, sql, parameters=None):
    """The result as a list of dicts."""
    return con.sql(sql, params=parameters).to_arrow_table().to_pylist()


def row(con, sql, parameters=None):
    (only,) = rows(con, sql, parameters)
    return only


def columns(con, sql, parameters=None):
    """The result as a dict of arrays; NULL in a numeric column is NaN."""
    table = con.sql(sql, params=parameters).to_arrow_table()
    return {name: table[name].to_numpy() for name in table.column_names}
