"""The X-11 method of `ts_decompose`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from duckts.functions.decompose.method import Components, Method
from duckts.functions.decompose.official import MODEL, NO_MODEL, OUTLIERS, Task, adjust
from duckts.functions.options import Choice, Kind, Number, Option, Several, Whole
from duckts.kernels.limits import MAX_HENDERSON_WINDOW
from duckts.kernels.runtime import Each, Floats, Ragged, Remarks, for_each_series
from duckts.kernels.x11.passes import AUTOMATIC, Settings, x11
from duckts.kernels.x11.seasonal import FILTERS, LEAST_3X15_YEARS, LEAST_MOVING_YEARS, STABLE, THREE_BY_15
from duckts.models.adjustment import AIRLINE
from duckts.models.contract import Future
from duckts.series.batch import Batch

_SIGMA_LIMITS = (1.5, 2.5)


def _decompose(
    batch: Batch,
    multiplicative: bool,
    seasonal_filter: str,
    trend_window: int | None,
    sigma_limits: tuple[float, float] | None,
    model: str,
    outliers: bool,
) -> Components:
    if trend_window:
        batch.remarks.fail(
            batch.values.lengths < trend_window, "the series is shorter than trend_window; give a smaller one"
        )
    forecasts = 0 if model == NO_MODEL else batch.period
    filters = FILTERS.get(seasonal_filter, AUTOMATIC), trend_window or AUTOMATIC
    settings = Settings(batch.period, multiplicative, *filters, *(sigma_limits or _SIGMA_LIMITS), forecasts)

    def method(task: Task) -> tuple[Floats, Floats]:
        if model == NO_MODEL:
            return _x11(task, _filled(task), settings)
        return _with_model(task, model, outliers, settings)

    return adjust(batch, multiplicative, model, method)


def _with_model(task: Task, model: str, outliers: bool, settings: Settings) -> tuple[Floats, Floats]:
    prepared, size, lengths = task.preadjusted(model, outliers), len(task.values), task.values.lengths
    forecasts = prepared.fit.forecast(Future.plain(size, settings.forecasts)).mean()
    extended = Ragged.empty(lengths + settings.forecasts)
    past = extended.positions() < extended.spread(lengths)
    extended.flat[past], extended.flat[~past] = prepared.cleaned.flat, forecasts.ravel()
    if task.multiplicative:
        trend, seasonal = _x11(task, extended.like(np.exp(extended.flat)), settings)
        return trend[past] * np.exp(prepared.shifts), seasonal[past]
    trend, seasonal = _x11(task, extended, settings)
    return trend[past] + prepared.shifts, seasonal[past]


def _filled(task: Task) -> Ragged:
    """Even plain X-11 needs a model for its gaps."""
    values, gaps = task.values, np.isnan(task.values.flat)
    if not len(series := np.flatnonzero(values.count(gaps))):
        return values
    gappy = replace(task, values=values.take(series), remarks=Remarks(len(series)))
    estimates = gappy.preadjusted(AIRLINE, outliers=False).cleaned.flat[np.isnan(gappy.values.flat)]
    task.remarks.absorb(gappy.remarks, series)
    filled = values.flat.copy()
    filled[gaps] = np.exp(estimates) if task.multiplicative else estimates
    return values.like(filled)


def _x11(task: Task, y: Ragged, settings: Settings) -> tuple[Floats, Floats]:
    trend, seasonal = y.blank(), y.blank()
    for_each_series(x11, y, Each(task.first_seasons), settings, trend, seasonal)
    if settings.seasonal_filter != STABLE:
        years = LEAST_3X15_YEARS if settings.seasonal_filter == THREE_BY_15 else LEAST_MOVING_YEARS
        task.remarks.note(y.lengths < years * task.period, "too short for a moving season, so it is stable")
    return trend.flat, seasonal.flat


class _HendersonWindow(Kind):
    allowed = f"an odd number from 3 to {MAX_HENDERSON_WINDOW}"

    def read(self, value: Any) -> int:
        if (window := Whole(3, MAX_HENDERSON_WINDOW).read(value)) % 2 == 0:
            raise ValueError(value)
        return window


class _SigmaLimits(Kind):
    allowed = "a list of two positive numbers, the smaller first"

    def read(self, value: Any) -> tuple[float, float]:
        lower, upper = Several(Number(above=0), most=2, least=2).read(value)
        if lower >= upper:
            raise ValueError(value)
        return lower, upper


X11 = Method(
    _decompose,
    [
        Option(
            "seasonal_filter",
            Choice("auto", *FILTERS),
            "The average across years; 'auto' chooses by the moving seasonality ratio.",
            "auto",
        ),
        Option(
            "trend_window",
            _HendersonWindow(),
            "The steps in Henderson's filter. By default it is chosen by how noisy the series is.",
        ),
        Option(
            "sigma_limits",
            _SigmaLimits(),
            "The sigmas at which an irregular value begins to lose weight, and at which it has none. "
            f"By default {list(_SIGMA_LIMITS)}.",
        ),
        MODEL,
        OUTLIERS,
    ],
)
