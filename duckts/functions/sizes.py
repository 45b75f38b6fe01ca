"""How large a function's rows will be, told before they are made."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from duckts.functions.declaration import SeriesFunction, Shape
from duckts.functions.forecasting.options import horizon_steps
from duckts.kernels.limits import MAX_BACKTEST_ROWS
from duckts.kernels.runtime import Ints, Remarks
from duckts.series.batch import Batch

_SELECTED_BYTES = 60


def row_counts(function: SeriesFunction, batch: Batch, steps: Ints, options: Mapping[str, Any]) -> Ints:
    """The most rows that each series gives or, for a score, is scored on. `steps` counts its grid."""
    lengths = batch.values.lengths
    if "horizon" in options:
        unremarked = replace(batch, remarks=Remarks(len(batch)))
        horizons = horizon_steps(unremarked, options["horizon"], lengths + batch.trailing - 1)
        if "folds" not in options:
            return horizons + steps * options["history"]
        stride = options["stride"] or horizons
        strides = 1 if isinstance(stride, str) else np.maximum(stride, 1)
        rows = horizons * np.clip((lengths - 1 - horizons) // strides + 1, 0, options["folds"])
        return np.where(rows > MAX_BACKTEST_ROWS, 0, rows)  # those fail alone
    if function.shape == Shape.LIST:
        return np.minimum(options.get("lags") or 0, lengths)
    return steps if has_row_per_step(function, options) else np.zeros_like(steps)


def has_row_per_step(function: SeriesFunction, options: Mapping[str, Any]) -> bool:
    return function.shape == Shape.BY_TIME and "horizon" not in options


def certain_rows(options: Mapping[str, Any]) -> int:
    """The rows that a series gives whatever it holds."""
    horizon = options.get("horizon")
    return horizon if isinstance(horizon, int) and "folds" not in options else 0


def row_bytes(function: SeriesFunction, options: Mapping[str, Any]) -> int:
    numbers = len(function.columns) + 3 + len(options.get("quantiles") or ())  # with time, note and error
    repeats_model = "selected" in function.columns and function.shape != Shape.ONE
    return 8 * numbers + (len(options["model"]) + _SELECTED_BYTES if repeats_model else 0)
