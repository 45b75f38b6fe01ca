"""Moving windows and loess."""

from __future__ import annotations

from typing import Any

import numpy as np

from duckts.functions.checks import TOO_LARGE, note_lost_to_gaps
from duckts.functions.declaration import Shape, series_function
from duckts.functions.options import Choice, Either, Number, Option, Whole
from duckts.functions.results import DOUBLE, Columns
from duckts.kernels.limits import MAX_WINDOW
from duckts.kernels.loess import smooth_by_loess
from duckts.kernels.moving_mean import hanning, moving_mean
from duckts.kernels.moving_median import moving_medians
from duckts.kernels.runtime import CallError, Each, Floats, Ints, for_each_series
from duckts.kernels.runtime.arrays import groups_of
from duckts.series.batch import Batch

# The share of a window that lies before its own step.
_BEFORE = {"center": 0.5, "trailing": 1.0, "leading": 0.0, "right": 1.0, "left": 0.0}
_SPAN_WITHOUT_SEASON = 5
_LOESS_SHARE = 0.75
_FEWEST_FOR_LOESS = 3


def _check(method: str, span: float | None, align: str, degree: int | None) -> None:
    if method == "hanning" and span not in (None, 3):
        raise CallError("span must be 3 for the method 'hanning'")
    if method == "loess" and align != "center":
        raise CallError("align must be 'center' for the method 'loess'")
    if method == "loess" and span == 2:
        raise CallError("span must be a share up to 1, or 3 values or more, for the method 'loess'")
    if method != "loess" and degree is not None:
        raise CallError(f"degree is an option of the method 'loess', not of '{method}'")


@series_function(
    shape=Shape.BY_TIME,
    options=[
        Option("method", Choice("mean", "median", "hanning", "loess"), "The smoother.", "mean"),
        Option(
            "span",
            Either(Whole(1, MAX_WINDOW), Number(above=0, below=1)),
            "The steps in a window, or below 1 a share of the series. By default one season, or 5; "
            "0.75 for loess; always 3 for hanning.",
        ),
        Option(
            "align",
            Choice(*_BEFORE),
            "A 'trailing' (or 'right') window ends at its step; a 'leading' (or 'left') one starts there.",
            "center",
        ),
        Option("degree", Whole(0, 2), "The degree of loess' local polynomial. By default 2."),
    ],
    columns={"value": DOUBLE, "smooth": DOUBLE},
    check=_check,
    example="FROM ts_smooth('sales', 'month', 'revenue', key := ['store', 'item'], span := 12)",
)
def ts_smooth(batch: Batch, method: str, span: float | None, align: str, degree: int | None) -> Columns:
    """A moving mean or median, the Hanning filter, or loess.

    A centred window of even span is the mean of the two nearest, as in the 2×12 moving average.
    A window that holds a gap or reaches past an end gives NULL. Loess reaches the ends, uses the
    nearest values that there are, and draws a line across a gap.
    """
    if method == "loess":
        return {"smooth": _loess(batch, span or _LOESS_SHARE, 2 if degree is None else degree)}
    values, smooth = batch.values, batch.values.blank()
    spans = _spans(batch, 3 if method == "hanning" else span)
    before = np.ceil(_BEFORE[align] * (spans - 1)).astype(np.int64)
    paired = (spans % 2 == 0) & (align == "center")
    needed = spans + paired
    batch.remarks.fail(
        values.lengths < needed, lambda i: f"too short for a window of {needed[i]} steps; lower span"
    )
    note_lost_to_gaps(batch, "smooth")
    if method == "mean":
        for_each_series(moving_mean, values, Each(spans), Each(before), Each(paired), smooth)
    elif method == "hanning":
        for_each_series(hanning, values, Each(before), smooth)
    else:
        for series in groups_of(spans):
            window: tuple[Any, ...] = (spans[series[0]], before[series[0]], paired[series[0]])
            medians = moving_medians(values.take(series), *window)
            if len(series) == len(batch):
                return {"smooth": medians}
            smooth.flat[values.locate(series, 0, values.lengths[series]).flat] = medians
    return {"smooth": smooth.flat}


def _spans(batch: Batch, span: float | None) -> Ints:
    if span is None:
        span = batch.period if batch.period > 1 else _SPAN_WITHOUT_SEASON
    return np.maximum(_share(span, batch.values.lengths), 1) if span < 1 else np.full(len(batch), span)


def _share(span: float, counts: Ints) -> Ints:
    return (span * counts + 1e-5).astype(np.int64)  # R's allowance for rounding


def _loess(batch: Batch, span: float, degree: int) -> Floats:
    values, smooth = batch.values, batch.values.blank()
    observed = values.observed()
    windows = _share(span, observed) if span <= 1 else np.full(len(batch), span)
    batch.remarks.fail(
        np.minimum(windows, observed) < _FEWEST_FOR_LOESS,
        f"loess needs {_FEWEST_FOR_LOESS} values in a window; give more values, or raise span",
    )
    for_each_series(smooth_by_loess, values, Each(np.maximum(windows, _FEWEST_FOR_LOESS)), degree, smooth)
    batch.remarks.fail(values.count(~np.isfinite(smooth.flat)) > 0, TOO_LARGE)
    return smooth.flat
