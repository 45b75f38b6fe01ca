"""The KPSS test."""

from __future__ import annotations

import numpy as np

from duckts.functions.declaration import Shape, series_function
from duckts.functions.options import Choice, Option, Whole
from duckts.functions.results import BOOLEAN, DOUBLE, INTEGER, Columns
from duckts.kernels.kpss import LEVEL_CRITICAL, P_VALUES, TREND_CRITICAL, kpss_statistic, usual_lags
from duckts.kernels.limits import MAX_LAGS
from duckts.kernels.runtime import Each, map_series
from duckts.series.batch import Batch

_FEWEST_VALUES = 4


@series_function(
    shape=Shape.ONE,
    options=[
        Option("lags", Whole(0, MAX_LAGS), "Lags in the long-run variance. By default 4 (n / 100)^¼."),
        Option(
            "type", Choice("level", "trend"), "What a stationary series keeps to: a mean or a line.", "level"
        ),
    ],
    columns={"statistic": DOUBLE, "lags": INTEGER, "p_value": DOUBLE, "stationary": BOOLEAN},
    example="FROM ts_kpss('sales', 'month', 'revenue', key := ['store', 'item'])",
)
def ts_kpss(batch: Batch, lags: int | None, type: str) -> Columns:
    """The KPSS test: a small p-value says that the series is not stationary.

    `stationary` is the verdict at 5%. As in R, the p-value is read from a table that runs from 0.01 to
    0.1, so those two mean "or less" and "or more". A gap keeps its place and adds nothing to any sum.
    """
    trend, observed, remarks = type == "trend", batch.values.observed(), batch.remarks
    orders = map_series(usual_lags, Each(observed)) if lags is None else np.full(len(batch), lags)
    remarks.fail(observed < _FEWEST_VALUES, f"too short: give at least {_FEWEST_VALUES} values")
    remarks.fail(observed <= orders, "lags must be below the number of values; lower it")
    orders = np.minimum(orders, observed).astype(np.int64)
    statistic = map_series(kpss_statistic, batch.values, trend, Each(orders))
    shape = "a straight line" if trend else "constant"
    remarks.fail(np.isnan(statistic), f"the series is {shape}; give values that vary about it")
    p_values = np.interp(statistic, TREND_CRITICAL if trend else LEVEL_CRITICAL, P_VALUES)
    return {"statistic": statistic, "lags": orders, "p_value": p_values, "stationary": p_values >= 0.05}
