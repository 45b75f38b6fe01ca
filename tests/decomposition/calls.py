"""Calling a function on arrays."""

import numpy as np

from tests.support import columns, load_series


def call(con, function, values, options="", period=12):
    """The result's columns for one series; for a matrix of series, also `key`, the row of each."""
    many = np.ndim(values[0]) > 0
    load_series(con, dict(enumerate(values)) if many else values, period)
    arguments = ", ".join(filter(None, ["'series', 'time', 'value'", "key := 'key'" * many, options]))
    order = {"ts_periods": "strength DESC", "ts_summary": "n", "ts_kpss": "lags"}.get(function, "time")
    return columns(con, f"FROM {function}({arguments}) ORDER BY {'key, ' * many}{order}")


def with_gaps(y, where):
    y = np.array(y, float)
    y[where] = np.nan
    return y


def wave(n, period, size=1.0):
    return size * np.sin(2 * np.pi * np.arange(n) / period)
