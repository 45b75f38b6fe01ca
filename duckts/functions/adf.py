"""The augmented Dickey-Fuller test."""

from __future__ import annotations

import numpy as np

from duckts.functions.checks import varying_scores
from duckts.functions.declaration import Shape, series_function
from duckts.functions.options import Choice, Option, Whole
from duckts.functions.results import BOOLEAN, DOUBLE, INTEGER, Columns
from duckts.kernels.adf import adf_statistic, most_lags, seen_share, usable_rows
from duckts.kernels.dickey_fuller import FEWEST_ROWS, dickey_fuller_p_values
from duckts.kernels.limits import MAX_ADF_LAGS
from duckts.kernels.runtime import Each, map_series
from duckts.series.batch import Batch

_TERMS = {"none": 0, "drift": 1, "trend": 2}


@series_function(
    shape=Shape.ONE,
    options=[
        Option("lags", Whole(0, MAX_ADF_LAGS), "Past changes in the regression. By default ∛(n - 1)."),
        Option(
            "type",
            Choice(*_TERMS),
            "What a stationary series returns to: zero ('none'), a mean ('drift') or a line ('trend').",
            "drift",
        ),
    ],
    columns={"statistic": DOUBLE, "lags": INTEGER, "p_value": DOUBLE, "stationary": BOOLEAN},
    example="FROM ts_adf('sales', 'month', 'revenue', key := ['store', 'item'], type := 'trend')",
)
def ts_adf(batch: Batch, lags: int | None, type: str) -> Columns:
    """The augmented Dickey-Fuller test: a small p-value says that the series has no unit root.

    `stationary` is the verdict at 5%. The p-value allows for the length and the gaps. The regression
    skips rows that reach into a gap; if that is most of them, the default `lags` steps down.
    """
    terms = _TERMS[type]
    observed = varying_scores(batch, FEWEST_ROWS + 1).observed
    if lags is None:
        # The power, not cbrt, as in tseries: they round apart at perfect cubes.
        usual = ((observed - 1) ** (1 / 3)).astype(np.int64)
        orders = map_series(most_lags, batch.values, Each(usual), FEWEST_ROWS).astype(np.int64)
    else:
        usual = orders = np.full(len(batch), lags)
    rows = map_series(usable_rows, batch.values, Each(orders))
    batch.remarks.fail(
        rows < np.maximum(FEWEST_ROWS, terms + orders + 3),
        "too few values in a row for these lags; lower lags, or fill the gaps with ts_fill_gaps",
    )
    statistic = map_series(adf_statistic, batch.values, Each(orders), terms, Each(~batch.remarks.failed))
    batch.remarks.fail(np.isnan(statistic), "the series follows an exact rule; give one with some noise")
    batch.remarks.note(orders < usual, "lags is below the usual, to keep enough rows in the regression")
    seen = map_series(seen_share, batch.values, Each(orders), Each(rows))
    p_values = dickey_fuller_p_values(statistic, rows, seen, terms)
    return {"statistic": statistic, "lags": orders, "p_value": p_values, "stationary": p_values < 0.05}
