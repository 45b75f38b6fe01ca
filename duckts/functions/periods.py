"""The periods at which a series repeats."""

from __future__ import annotations

import numpy as np

from duckts.functions.declaration import Shape, series_function
from duckts.functions.results import DOUBLE, Rows
from duckts.kernels.periods.search import FEWEST_VALUES, MOST_PERIODS, find_periods
from duckts.kernels.runtime import Each, map_series
from duckts.series.batch import Batch


@series_function(
    shape=Shape.LIST,
    columns={"period": DOUBLE, "strength": DOUBLE},
    example="FROM ts_periods('sales', 'month', 'revenue', key := ['store', 'item'])",
)
def ts_periods(batch: Batch) -> Rows:
    """The periods, in steps, at which a series repeats beyond what chance would give, strongest first.

    `strength` runs from 0 to 1: the cycle's share of the variance that trend and the other cycles leave.
    Harmonics count with their period. A series with no period has one row of NULLs, and a note.
    Gaps keep their places and are left out of every fit.
    """
    values, remarks = batch.values, batch.remarks
    remarks.fail(values.observed() < FEWEST_VALUES, f"too short: give at least {FEWEST_VALUES} values")
    calendar = np.array([period for period in batch.periods if period >= 2], float)
    periods, strengths = np.empty((2, len(batch), MOST_PERIODS))
    counts = map_series(find_periods, values, calendar, Each(periods), Each(strengths)).astype(np.int64)
    remarks.note(counts == 0, "no period stands out from the noise")
    found = np.arange(MOST_PERIODS) < counts[:, None]
    return Rows(counts, {"period": periods[found], "strength": strengths[found]})
