"""`ts_forecast`."""

from __future__ import annotations

from typing import Any

import numpy as np

from duckts.functions.declaration import Shape, series_function
from duckts.functions.forecasting.fitting import Fitter
from duckts.functions.forecasting.options import (
    HORIZON,
    LEVEL,
    MODEL_COLUMN,
    POINT,
    REGRESSOR_FILL,
    REGRESSORS,
    check_models,
    horizon_steps,
    model_option,
)
from duckts.functions.forecasting.projection import project
from duckts.functions.options import Flag, Number, Option, Several
from duckts.functions.results import DOUBLE, INTEGER, TEXT, Column, ListOf, Lists, Rows
from duckts.kernels.limits import MAX_QUANTILES
from duckts.kernels.runtime import Each, Floats, Ints, Ragged, Texts
from duckts.series.batch import Batch


def _layout(batch: Batch, horizon: int | str | None, history: bool) -> tuple[Ints, Ragged]:
    """Each series' number of steps ahead, and the positions of its rows."""
    ends = batch.values.lengths + batch.trailing
    horizons = horizon_steps(batch, horizon, ends - 1)
    rows = Ragged.empty(horizons + ends * history, 0)
    return horizons, rows.like(rows.positions() if history else rows.positions() + rows.spread(ends))


def _failed_positions(batch: Batch, *, horizon: int | str | None, history: bool, **_: Any) -> Rows:
    positions = _layout(batch, horizon, history)[1]
    return Rows(positions.lengths, {}, positions.flat)


@series_function(
    shape=Shape.TIMED,
    options=[
        HORIZON,
        model_option("auto"),
        LEVEL,
        Option(
            "quantiles",
            Several(Number(above=0, below=1), MAX_QUANTILES),
            "probabilities, whose quantiles the column `quantiles` lists in the same order",
        ),
        REGRESSORS,
        POINT,
        Option("history", Flag(), "also return the past rows, with their `value`", False),
        REGRESSOR_FILL,
        MODEL_COLUMN,
    ],
    columns={
        "step": INTEGER,
        **dict.fromkeys(("forecast", "lower", "upper", "std_dev"), DOUBLE),
        "quantiles": ListOf(DOUBLE),
        "value": DOUBLE,
        "model": TEXT,
        "selected": TEXT,
    },
    example="FROM ts_forecast('sales', 'month', 'revenue', key := ['store', 'item'], horizon := 12)",
    check=check_models,
    fans_out="model",
    failed_positions=_failed_positions,
)
def ts_forecast(
    batch: Batch,
    *,
    horizon: int | str | None,
    model: str,
    level: float,
    quantiles: tuple[float, ...] | None,
    point: str,
    history: bool,
    regressor_fill: float | str | None,
    model_column: Texts | None,
) -> Rows:
    """Forecast each series, with a prediction interval.

    The forecast starts after the end of the history: the last value, or `until`. The regressors of
    future steps come from rows whose value is NULL. A gap stays a missing value in its place, and `note`
    says so where a model has to interpolate it.
    """
    horizons, positions = _layout(batch, horizon, history)
    fitter = Fitter(batch, model, regressor_fill, model_column)
    ahead = project(
        fitter,
        fitter.whole,
        batch.trailing,
        horizons,
        batch.remarks,
        level=level,
        point=point,
        quantiles=quantiles or (),
    )
    everyone, size = np.arange(len(batch)), len(positions.flat)

    def placed(values: Floats, starts: Ints | int, lengths: Ints) -> Floats:
        """The values in a stretch of each series' rows, and NULL in the others."""
        if len(values) == size:
            return values
        column = np.full(size, np.nan)
        column[positions.locate(everyone, starts, lengths).flat] = values
        return column

    future = positions.lengths - horizons, horizons
    step = placed(ahead.steps.flat, *future)
    columns: dict[str, Column] = {
        "step": step,
        **{name: placed(getattr(ahead, name), *future) for name in ("forecast", "lower", "upper", "std_dev")},
        "quantiles": Lists(len(quantiles) * (step > 0), ahead.quantiles.ravel()) if quantiles else None,
        "value": placed(batch.values.flat, 0, batch.values.lengths) if history else None,
        "selected": Each(ahead.selected),
    }
    return Rows(positions.lengths, columns, positions.flat)
