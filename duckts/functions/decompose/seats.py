"""The SEATS method of `ts_decompose`."""

from __future__ import annotations

from typing import Any

import numpy as np

from duckts.functions.decompose.method import Components, Method
from duckts.functions.decompose.official import MODEL, NO_MODEL, OUTLIERS, Task, adjust
from duckts.kernels.runtime import CallError, Floats, Ints, Ragged
from duckts.models.adjustment import AIRLINE
from duckts.models.registry import importing_models
from duckts.series.batch import Batch


def _decompose(batch: Batch, multiplicative: bool, model: str, outliers: bool) -> Components:
    return adjust(batch, multiplicative, model, lambda task: _seats(task, model, outliers))


def _seats(task: Task, model: str, outliers: bool) -> tuple[Floats, Floats]:
    with importing_models:
        from duckts.models.adjustment.seats import seats

    prepared = task.preadjusted(model, outliers)
    trend, seasonal = seats(prepared.fit, task.period)
    if not task.multiplicative:
        return trend + prepared.shifts, seasonal
    # Logarithms that average 0 make factors that average more than 1. The excess belongs to the trend.
    y = prepared.cleaned
    factors, remainder = np.exp(seasonal), np.exp(y.flat - trend - seasonal)
    seasonal_excess = _leading_means(y.like(factors), y.lengths - y.lengths % task.period)
    remainder_excess = _leading_means(y.like(remainder), y.lengths)
    return np.exp(trend + prepared.shifts) * seasonal_excess * remainder_excess, factors / seasonal_excess


def _leading_means(values: Ragged, counts: Ints) -> Floats:
    """The mean of each series' first values, beside each of its values."""
    leading = values.windows(np.arange(len(values)), 0, counts)
    return values.spread(leading.reduce(np.add, leading.flat) / counts)


def _check(model: str, **_: Any) -> None:
    if model == NO_MODEL:
        raise CallError(
            f"model: SEATS decomposes an arima model, such as '{AIRLINE}'; '{NO_MODEL}' is for x11"
        )


SEATS = Method(_decompose, [MODEL, OUTLIERS], _check)
