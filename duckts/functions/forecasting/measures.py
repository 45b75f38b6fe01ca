"""The measures of `ts_accuracy`. An error is the actual value minus its forecast."""

from __future__ import annotations

import functools
from collections.abc import Mapping

import numpy as np

from duckts.functions.forecasting.fit import finite
from duckts.functions.forecasting.fitting import Windows
from duckts.kernels.autocorrelation import autocorrelations
from duckts.kernels.error_sizes import naive_error_sizes, root_mean_square
from duckts.kernels.runtime import Each, Floats, Ragged, Remarks, for_each_series, map_series
from duckts.kernels.vectors import observed_mean
from duckts.series.batch import Batch

MEASURES = (
    "me",
    "mae",
    "mse",
    "rmse",
    "mpe",
    "mape",
    "smape",
    "mase",
    "rmsse",
    "acf1",
    "coverage",
    "winkler",
)


def naive_scales(batch: Batch, windows: Windows) -> Floats:
    """Each window's mean absolute and root mean square error under the seasonal naive method."""
    short = (windows.lengths <= batch.period) & (windows.lengths > 1)
    batch.remarks.note(
        np.isin(np.arange(len(batch)), windows.series[short]),
        "with no more than a season to train on, mase and rmsse are scaled by the naive method",
    )
    starts, lags = batch.values.offsets[windows.series] + windows.starts, np.where(short, 1, batch.period)
    scales = np.empty((len(windows), 2))
    for_each_series(
        naive_error_sizes, batch.values.flat, Each(starts), Each(windows.lengths), Each(lags), Each(scales)
    )
    return scales


def point_measures(actual: Ragged, forecast: Floats, scales: Floats, remarks: Remarks) -> dict[str, Floats]:
    mean = functools.partial(_mean, actual)
    errors = actual.like(actual.flat - forecast)
    error, size, n = errors.flat, np.abs(errors.flat), errors.observed()
    remarks.fail(n == 0, "no value has a forecast to be scored against; use more values, or another model")
    # An exact forecast of 0 has no relative error, as in ts_mape.
    relative = 100 * np.where(error == 0, 0, error / actual.flat)
    symmetric = 200 * np.where(error == 0, 0, size / (np.abs(actual.flat) + np.abs(forecast)))
    undefined = actual.count(np.isinf(relative)) > 0
    remarks.note(undefined, "an actual value is 0, so there is no mpe or mape")
    unscaled = actual.count(~(scales[:, 0] > 0) & ~np.isnan(error)) > 0
    remarks.note(unscaled, "the training values show no change to scale by, so there is no mase or rmsse")
    rmse = map_series(root_mean_square, errors)
    return {
        "n": n.astype(float),
        "me": mean(error),
        "mae": mean(size),
        "mse": rmse**2,
        "rmse": rmse,
        "mpe": np.where(undefined, np.nan, mean(relative)),
        "mape": np.where(undefined, np.nan, mean(np.abs(relative))),
        "smape": mean(symmetric),
        "mase": np.where(unscaled, np.nan, mean(size / scales[:, 0])),
        "rmsse": np.where(unscaled, np.nan, map_series(root_mean_square, actual.like(error / scales[:, 1]))),
        "acf1": _first_autocorrelation(errors, remarks),
    }


def within_range(measures: Mapping[str, Floats], remarks: Remarks) -> dict[str, Floats]:
    for name, values in measures.items():
        remarks.note(np.isinf(values), f"{name} is too large for a DOUBLE")
    return {name: finite(values) for name, values in measures.items()}


def _mean(layout: Ragged, values: Floats) -> Floats:
    return np.where(
        layout.count(np.isinf(values)) > 0, np.inf, map_series(observed_mean, layout.like(values))
    )


def _first_autocorrelation(errors: Ragged, remarks: Remarks) -> Floats:
    acf1, enough = np.full(len(errors), np.nan), np.flatnonzero(errors.observed() > 1)
    if len(enough):
        acf1[enough] = autocorrelations(errors.take(enough), 1)[:, 0]
    remarks.note(np.isnan(acf1), "the errors are too few or too alike for acf1")
    return acf1


def interval_measures(actual: Ragged, lower: Floats, upper: Floats, level: float) -> dict[str, Floats]:
    missed_by = np.maximum(np.maximum(lower - actual.flat, actual.flat - upper), 0)
    return {
        "coverage": _mean(actual, 1 - np.sign(missed_by)),
        "winkler": _mean(actual, upper - lower + 2 / (1 - level) * missed_by),
    }
