"""Whether values look normal."""

from __future__ import annotations

import numpy as np

from duckts.functions.checks import refuse_overflow, varying_scores
from duckts.functions.declaration import Shape, series_function
from duckts.functions.options import Option, Whole
from duckts.functions.results import DOUBLE, INTEGER, Columns, Rows
from duckts.kernels.limits import MAX_LAGS
from duckts.kernels.shape import normal_quantile_plot, skewness_and_kurtosis
from duckts.series.batch import Batch


@series_function(
    shape=Shape.LIST,
    columns={"theoretical": DOUBLE, "sample": DOUBLE, "line": DOUBLE},
    example="FROM ts_qq('sales', 'month', 'revenue', key := ['store', 'item'])",
)
def ts_qq(batch: Batch) -> Rows:
    """The points of a normal quantile plot: the sorted values against standard normal quantiles.

    Normal values lie near `line`, which passes through the quartiles. Gaps are left out.
    """
    sample, theoretical, line = normal_quantile_plot(batch.values)
    refuse_overflow(batch, sample, line)
    return Rows(sample.lengths, {"theoretical": theoretical, "sample": sample.flat, "line": line})


@series_function(
    shape=Shape.ONE,
    options=[Option("dof", Whole(0, MAX_LAGS), "The coefficients fitted to get these residuals.", 0)],
    columns={"statistic": DOUBLE, "df": INTEGER, "p_value": DOUBLE},
    example="FROM ts_jarque_bera('sales', 'month', 'revenue', key := ['store', 'item'])",
)
def ts_jarque_bera(batch: Batch, dof: int) -> Columns:
    """The Jarque-Bera test: a small p-value says that the skewness or kurtosis is not a normal one.

    The statistic is (n - dof) / 6 × (skewness² + (kurtosis - 3)² / 4). Gaps are left out.
    """
    scores = varying_scores(batch, dof + 3)
    skewness, kurtosis = skewness_and_kurtosis(scores)
    statistic = np.maximum(scores.observed - dof, 0) / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4)
    return {"statistic": statistic, "df": np.full(len(batch), 2), "p_value": np.exp(-statistic / 2)}
