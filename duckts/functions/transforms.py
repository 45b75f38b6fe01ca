"""Differences and the Box-Cox transform."""

from __future__ import annotations

import numpy as np

from duckts.functions.checks import note_lost_to_gaps, refuse_overflow
from duckts.functions.declaration import Shape, SqlMacro, series_function
from duckts.functions.options import Flag, Number, Option, Whole
from duckts.functions.results import DOUBLE, Columns
from duckts.kernels.boxcox import LOWEST_POWER_WITH_ZEROS, boxcox, guerrero_powers
from duckts.kernels.differences import lagged_differences
from duckts.kernels.limits import MAX_DIFFERENCES, MAX_LAGS
from duckts.kernels.runtime import Each, Floats, for_each_series, map_series
from duckts.kernels.vectors import observed_mean
from duckts.series.batch import Batch

# A power is refused where rounding would leave the values fewer than about four digits.
_LEAST_LOG_OF_POWERED = np.log(1e-12)


@series_function(
    shape=Shape.BY_TIME,
    options=[
        Option("lag", Whole(1, MAX_LAGS), "The steps between the two values: 12 for a year of months.", 1),
        Option("differences", Whole(1, MAX_DIFFERENCES), "How many times to difference.", 1),
    ],
    columns={"value": DOUBLE, "diff": DOUBLE},
    example="FROM ts_diff('sales', 'month', 'revenue', key := ['store', 'item'], lag := 12)",
)
def ts_diff(batch: Batch, lag: int, differences: int) -> Columns:
    """Each value less the one `lag` steps before it.

    Steps are counted by the calendar, so a difference that needs a value from a gap is NULL, as are
    the first `lag * differences`.
    """
    changes = batch.values.blank()
    for_each_series(lagged_differences, batch.values, lag, differences, changes)
    batch.remarks.fail(
        changes.lengths <= lag * differences,
        f"too short: give at least {lag * differences + 1:,} steps, or a smaller lag",
    )
    refuse_overflow(batch, changes, changes.flat)
    note_lost_to_gaps(batch, "diff")
    return {"diff": changes.flat}


@series_function(
    shape=Shape.BY_TIME,
    options=[
        Option(
            "power", Number(), "1 only shifts, 0 is the logarithm. By default Guerrero's, from -0.9 to 2."
        ),
        Option("scaled", Flag(), "Divide by (geometric mean)^(power - 1), to keep the units.", False),
    ],
    columns={"value": DOUBLE, "boxcox": DOUBLE, "power": DOUBLE},
    example="FROM ts_boxcox('sales', 'month', 'revenue', key := ['store', 'item'])",
)
def ts_boxcox(batch: Batch, power: float | None, scaled: bool) -> Columns:
    """The Box-Cox transform, (value^power - 1) / power, which evens out a spread that grows with the level.

    Values must be positive, unless the power is: then zeros are allowed, and a negative value keeps
    its sign. A gap stays a gap.
    """
    values = batch.values
    least = values.reduce(np.fmin, values.flat)
    powers = _chosen_powers(batch, least) if power is None else np.full(len(batch), power)
    batch.remarks.fail(
        (least <= 0) & (powers <= 0), "a value is not positive; add a constant, or raise power"
    )
    transformed = boxcox(values.flat, values.spread(powers) if power is None else power)
    largest = np.maximum(values.reduce(np.fmax, values.flat), -least)
    batch.remarks.fail(
        (largest > 0) & (powers * np.log(np.where(powers < 0, least, largest)) < _LEAST_LOG_OF_POWERED),
        "at this power and size, rounding would make the values alike; rescale them towards 1",
    )
    if scaled:
        batch.remarks.fail(least <= 0, "a value is not positive; add a constant, or leave out scaled")
        mean_logs = map_series(observed_mean, values.like(np.log(values.flat)))
        transformed *= values.spread(np.exp((1 - powers) * mean_logs))
    refuse_overflow(batch, values, transformed)
    return {"boxcox": transformed, "power": Each(powers)}


def _chosen_powers(batch: Batch, least: Floats) -> Floats:
    batch.remarks.fail(least < 0, "a value is negative; add a constant, or give a positive power")
    powers = guerrero_powers(batch.values, batch.period)
    batch.remarks.note(np.isnan(powers), "too short or too even to choose a power, so it is 1")
    batch.remarks.note(
        (least == 0) & (powers == LOWEST_POWER_WITH_ZEROS), "the power is held above 0 because of zeros"
    )
    return np.where(np.isnan(powers), 1.0, powers)


ts_inv_boxcox = SqlMacro(
    "ts_inv_boxcox",
    """Undo the Box-Cox transform, as `ts_boxcox` makes it without `scaled`.

NULL for a missing `x`, and for one that no value gives: with a negative power, -1 / power or more.""",
    """SELECT month, ts_inv_boxcox(boxcox, power) AS revenue
FROM ts_boxcox('sales', 'month', 'revenue', key := ['store', 'item'])""",
    parameters=("x", "power"),
)
