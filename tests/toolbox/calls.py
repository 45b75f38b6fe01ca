"""Calling a function on the table `series`."""

import numpy as np
import pyarrow as pa

from tests.support import columns, load_series


def call(con, function, options="", source="series", value="value"):
    arguments = ", ".join(filter(None, [f"'{source}', 'time', '{value}'", options]))
    return columns(con, f"FROM {function}({arguments})")


def apply(con, function, values, options="", period=1, **others):
    """The function's columns for one series, or for a dict of them."""
    load_series(con, values, period, **others)
    keyed = ["key := 'key'"] if isinstance(values, dict) else []
    return call(con, function, ", ".join(filter(None, [*keyed, options])))


def apply_to_rows(con, function, matrix, options=""):
    """The function's columns for each row of a matrix, with integer times."""
    key, time = np.indices(matrix.shape)
    con.register("many", pa.table({"key": key.ravel(), "time": time.ravel(), "value": matrix.ravel()}))
    return call(con, function, ", ".join(filter(None, ["key := 'key'", options])), "many")


def noise(*shape, seed=0, missing=0.0):
    """White noise, with a share of the values missing, though never the first or last."""
    random = np.random.default_rng(seed)
    values = random.normal(size=shape)
    values[..., 1:-1][random.random(values[..., 1:-1].shape) < missing] = np.nan
    return values


def alarms(result):
    """The places of the alarms, from 1."""
    return [place + 1 for place, alarm in enumerate(result["alarm"]) if alarm]
