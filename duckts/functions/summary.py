"""One row that describes a series."""

from __future__ import annotations

import numpy as np

from duckts.functions.checks import TOO_LARGE
from duckts.functions.declaration import Shape, series_function
from duckts.functions.results import DOUBLE, INTEGER, TEXT, TIME, Columns, ListOf, Lists
from duckts.kernels.autocorrelation import Scores
from duckts.kernels.runtime import Each, for_each_series, map_series
from duckts.kernels.shape import skewness_and_kurtosis
from duckts.kernels.summary import describe_structure, observed_median
from duckts.kernels.vectors import observed_mean
from duckts.series.batch import Batch

_FEWEST_FOR_TREND = 3


@series_function(
    shape=Shape.ONE,
    columns={
        "n": INTEGER,
        "missing": INTEGER,
        "first_time": TIME,
        "last_time": TIME,
        "every": TEXT,
        "period": INTEGER,
        "mean": DOUBLE,
        "median": DOUBLE,
        "variance": DOUBLE,
        "skewness": DOUBLE,
        "kurtosis": DOUBLE,
        "trend_strength": DOUBLE,
        "seasonal_strength": DOUBLE,
        "nsdiffs": INTEGER,
        "ndiffs": INTEGER,
        "minimum": DOUBLE,
        "maximum": DOUBLE,
        "periods": ListOf(DOUBLE),
    },
    example="FROM ts_summary('sales', 'month', 'revenue', key := ['store', 'item'])",
)
def ts_summary(batch: Batch) -> Columns:
    """A series in one row: its extent and step, its moments, and how much trend and season it has.

    `n` counts the values, and `missing` the gaps between the first and the last; every figure leaves
    gaps out. The variance divides by n - 1, and a normal kurtosis is 3. The strengths run from 0 to 1
    and come from STL at `period`, the shortest of `periods`. `nsdiffs` seasonal differences and then
    `ndiffs` ordinary ones make the series stationary.
    """
    values, remarks, size = batch.values, batch.remarks, len(batch)
    scores = Scores.of(values)
    n, mean = scores.observed, map_series(observed_mean, values)
    remarks.fail(~np.isfinite(mean + scores.deviations), TOO_LARGE)
    variance = scores.deviations**2 * (n / (n - 1))
    skewness, kurtosis = skewness_and_kurtosis(scores)
    seasonal = n > 2 * batch.period
    structure = np.empty((size, 4))
    for_each_series(describe_structure, values, Each(np.where(seasonal, batch.period, 1)), Each(structure))

    remarks.note(n == 1, "one value has no variance, skewness or kurtosis")
    remarks.note((n > 1) & (scores.deviations == 0), "a constant series has no skewness or kurtosis")
    remarks.note(np.isinf(variance), "the variance is too large to show")
    remarks.note(n < _FEWEST_FOR_TREND, f"trend_strength needs {_FEWEST_FOR_TREND} values")
    remarks.note(~seasonal & (batch.period > 1), "seasonal_strength needs more than two seasons of values")
    return {
        "n": n,
        "missing": values.lengths - n,
        "first_time": np.zeros(size, np.int64),
        "last_time": values.lengths - 1,
        "every": np.full(size, batch.grid.step_text, object),
        "period": np.full(size, batch.period),
        "mean": mean,
        "median": map_series(observed_median, values),
        "variance": np.where(np.isinf(variance), np.nan, variance),
        "skewness": skewness,
        "kurtosis": kurtosis,
        "trend_strength": np.where(n < _FEWEST_FOR_TREND, np.nan, structure[:, 0]),
        "seasonal_strength": structure[:, 1],
        "nsdiffs": structure[:, 2],
        "ndiffs": structure[:, 3],
        "minimum": values.reduce(np.fmin, values.flat),
        "maximum": values.reduce(np.fmax, values.flat),
        "periods": Lists(np.full(size, len(batch.periods)), np.tile(np.array(batch.periods, float), size)),
    }
