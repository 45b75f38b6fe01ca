"""A row for every step, and a value for every gap."""

from __future__ import annotations

import numpy as np

from duckts.functions.checks import refuse_overflow
from duckts.functions.declaration import Shape, series_function
from duckts.functions.options import Choice, Option
from duckts.functions.results import BOOLEAN, DOUBLE, Columns
from duckts.kernels.gaps import carry_forward, interpolate_gaps
from duckts.kernels.runtime import Bools, Ragged, for_each_series
from duckts.kernels.seasonal_fill import fill_seasonally
from duckts.kernels.seasons import whole_seasons
from duckts.series.batch import Batch


@series_function(
    shape=Shape.BY_TIME,
    options=[
        Option(
            "method",
            Choice("linear", "previous", "seasonal"),
            "A line across the gap, the last value before it, or a line with the season added. "
            "By default a gap stays NULL.",
        )
    ],
    columns={"value": DOUBLE, "was_filled": BOOLEAN},
    keeps_edges=True,
    example="FROM ts_fill_gaps('sales', 'month', 'revenue', key := ['store', 'item'], method := 'seasonal')",
)
def ts_fill_gaps(batch: Batch, method: str | None) -> Columns:
    """Give every step a row, and fill the gaps.

    `was_filled` marks a step that had no row, and a NULL that was given a value. Gaps before the first
    value stay NULL, and only 'previous' fills those after the last.
    """
    values = batch.values
    filled = values.like(values.flat.copy())
    if method is not None:
        for_each_series(carry_forward if method == "previous" else interpolate_gaps, filled)
    given = np.isnan(values.flat) & ~np.isnan(filled.flat)
    if method == "seasonal":
        _follow_seasons(batch, values.count(given) > 0, filled)
    if method is not None:
        refuse_overflow(batch, values, filled.flat)
        left = filled.observed() < filled.lengths
        batch.remarks.note(left, "gaps at an end were left NULL, having no value beyond them")
    assert batch.absent is not None  # the function keeps edges
    return {"value": filled.flat, "was_filled": given | batch.absent}


def _follow_seasons(batch: Batch, wanted: Bools, filled: Ragged) -> None:
    values, periods = batch.values, whole_seasons(batch.periods)
    able = values.observed() >= (2 * periods[0] if periods else np.inf)
    batch.remarks.note(wanted & ~able, "gaps were filled by lines, for want of two seasons of values")
    series = np.flatnonzero(wanted & able)
    if len(series):
        where = values.locate(series, 0, values.lengths[series]).flat
        filled.flat[where] = fill_seasonally(values.take(series), periods)
