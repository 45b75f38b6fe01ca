"""`ts_residuals`."""

from __future__ import annotations

import numpy as np

from duckts.functions.declaration import Shape, series_function
from duckts.functions.forecasting.fitting import Fitter
from duckts.functions.forecasting.options import (
    MODEL_COLUMN,
    REGRESSOR_FILL,
    REGRESSORS,
    check_models,
    model_option,
)
from duckts.functions.results import DOUBLE, TEXT, Columns
from duckts.kernels.runtime import Each, Texts
from duckts.series.batch import Batch


@series_function(
    shape=Shape.BY_TIME,
    options=[model_option("auto"), REGRESSORS, REGRESSOR_FILL, MODEL_COLUMN],
    columns={
        **dict.fromkeys(("value", "fitted", "residual", "innovation"), DOUBLE),
        "model": TEXT,
        "selected": TEXT,
    },
    example="FROM ts_residuals('sales', 'month', 'revenue', key := ['store', 'item'], model := 'snaive')",
    check=check_models,
    fans_out="model",
)
def ts_residuals(
    batch: Batch, *, model: str, regressor_fill: float | str | None, model_column: Texts | None
) -> Columns:
    """A model's one-step forecasts of the past, and their errors.

    `residual` is `value - fitted`. `innovation` is the error that the model takes to be white noise, so
    the one to test: under `log` it is on the log scale. Both are NULL at a gap, and at the first steps
    where a model has nothing to forecast from.
    """
    fitter = Fitter(batch, model, regressor_fill, model_column)
    fit = fitter.fit_batch()
    fitted, innovation = fitter.by_time(fit.fitted()), fitter.by_time(fit.innovations())
    residual = batch.values.flat - fitted
    batch.remarks.fail(
        batch.values.count(np.isinf(fitted) | np.isinf(residual) | np.isinf(innovation)) > 0,
        "the fitted values are not finite; rescale the values or use another model",
    )
    return {
        "fitted": fitted,
        "residual": residual,
        "innovation": innovation,
        "selected": Each(fit.selected()),
    }
