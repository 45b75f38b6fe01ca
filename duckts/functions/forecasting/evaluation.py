"""`ts_backtest` and `ts_accuracy`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from duckts.functions.declaration import Shape, series_function
from duckts.functions.forecasting.fitting import Fitter
from duckts.functions.forecasting.folds import Folds, backtest
from duckts.functions.forecasting.measures import (
    MEASURES,
    interval_measures,
    naive_scales,
    point_measures,
    within_range,
)
from duckts.functions.forecasting.options import (
    HORIZON,
    LEVEL,
    MODEL_COLUMN,
    POINT,
    REGRESSOR_FILL,
    REGRESSORS,
    check_models,
    model_option,
)
from duckts.functions.options import Either, Option, Whole
from duckts.functions.results import DOUBLE, INTEGER, TEXT, TIME, Columns, Rows
from duckts.functions.time_options import Span
from duckts.kernels.limits import MAX_FOLDS, MAX_GRID
from duckts.kernels.runtime import Remarks, Texts
from duckts.series.batch import Batch

_LENGTH = Either(Whole(1, MAX_GRID), Span())
_SCORED = "the number of cutoffs; the last leaves just the horizon before the end"


def _options(folds: Option) -> list[Option]:
    return [
        model_option("auto"),
        HORIZON,
        folds,
        Option("stride", _LENGTH, "the steps, or the span, between cutoffs; by default the horizon"),
        Option("train_size", _LENGTH, "the most steps, or the span, that a fold trains on; by default all"),
        LEVEL,
        REGRESSORS,
        POINT,
        REGRESSOR_FILL,
        MODEL_COLUMN,
    ]


def _failed_positions(
    batch: Batch, *, horizon: int | str | None, folds: int, stride: int | str | None, **_: Any
) -> Rows:
    positions = Folds.of(batch, horizon, folds, stride).positions()
    return Rows(positions.lengths, {}, positions.flat)


@series_function(
    shape=Shape.TIMED,
    options=_options(Option("folds", Whole(1, MAX_FOLDS), _SCORED, 1)),
    columns={
        "cutoff": TIME,
        "step": INTEGER,
        **dict.fromkeys(("value", "forecast", "lower", "upper", "forecast_error"), DOUBLE),
        "model": TEXT,
        "selected": TEXT,
    },
    example="FROM ts_backtest('sales', 'month', 'revenue', key := ['store', 'item'], model := 'snaive', "
    "horizon := 12, folds := 3)",
    check=check_models,
    fans_out="model",
    failed_positions=_failed_positions,
)
def ts_backtest(
    batch: Batch,
    *,
    model: str,
    horizon: int | str | None,
    folds: int,
    stride: int | str | None,
    train_size: int | str | None,
    level: float,
    point: str,
    regressor_fill: float | str | None,
    model_column: Texts | None,
) -> Rows:
    """Forecast from cutoffs in the past, beside what then happened.

    Each fold chooses and fits its model afresh on the values up to its `cutoff`; only regressors are
    taken as known after it. `forecast_error` is `value - forecast`, and NULL at a gap. A fold that fails
    has NULL forecasts, and `note` says why.
    """
    plan = Folds.of(batch, horizon, folds, stride)
    test = backtest(Fitter(batch, model, regressor_fill, model_column), plan, train_size, level, point)
    ahead = test.ahead
    columns = {
        "cutoff": ahead.steps.spread(plan.cutoffs.flat),
        "step": ahead.steps.flat,
        "value": test.actual,
        "forecast": ahead.forecast,
        "lower": ahead.lower,
        "upper": ahead.upper,
        "forecast_error": test.actual - ahead.forecast,
        "selected": ahead.steps.spread(ahead.selected),
    }
    return Rows(test.positions.lengths, columns, test.positions.flat)


def _rank(results: Sequence[dict[str, Any]], remarks: Sequence[Remarks], *, folds: int, **_: Any) -> None:
    """By `mae`, ties sharing a rank. A model that missed some folds would be ranked on other points."""
    failed = np.array([own.failed for own in remarks])
    n = np.where(failed, 0, [result["n"] for result in results])
    partial = (n < n.max(axis=0)) & (folds > 0)
    maes = np.where(failed | partial, np.nan, [result["mae"] for result in results])
    for result, own, mae, unranked in zip(results, remarks, maes, partial, strict=True):
        result["rank"] = np.where(np.isnan(mae), np.nan, 1 + (maes < mae * (1 - 1e-12)).sum(axis=0))
        own.note(unranked, "not ranked, since another model was scored on more points")


@series_function(
    shape=Shape.ONE,
    options=_options(Option("folds", Whole(0, MAX_FOLDS), f"{_SCORED}; 0 scores the training fit", 1)),
    columns={"model": TEXT, "n": INTEGER, **dict.fromkeys(MEASURES, DOUBLE), "rank": INTEGER},
    example="FROM ts_accuracy('sales', 'month', 'revenue', key := ['store', 'item'], "
    "model := ['naive', 'snaive', 'drift'], horizon := 12, folds := 3)",
    check=check_models,
    fans_out="model",
    across=_rank,
)
def ts_accuracy(
    batch: Batch,
    *,
    model: str,
    horizon: int | str | None,
    folds: int,
    stride: int | str | None,
    train_size: int | str | None,
    level: float,
    point: str,
    regressor_fill: float | str | None,
    model_column: Texts | None,
) -> Columns:
    """Score models by a backtest, and rank them by mean absolute error.

    The errors of all folds are pooled; gaps are left out. `mpe`, `mape` and `smape` are percentages.
    `mase` and `rmsse` divide each fold's errors by those of the seasonal naive method on its own training
    values. `coverage` is the share of values inside the interval, and `winkler` the interval's score.
    """
    fitter = Fitter(batch, model, regressor_fill, model_column)
    if folds == 0:
        fitted = fitter.by_time(fitter.fit_batch().fitted())
        scales = batch.values.spread(naive_scales(batch, fitter.whole))
        measures = point_measures(batch.values, fitted, scales, batch.remarks)
        return {**within_range(measures, batch.remarks), "coverage": None, "winkler": None}
    test = backtest(fitter, Folds.of(batch, horizon, folds, stride), train_size, level, point)
    actual, ahead = test.positions.like(test.actual), test.ahead
    scales = ahead.steps.spread(naive_scales(batch, test.windows))
    measures = point_measures(actual, ahead.forecast, scales, batch.remarks)
    return within_range(measures | interval_measures(actual, ahead.lower, ahead.upper, level), batch.remarks)
