"""The STL method of `ts_decompose`."""

from __future__ import annotations

import numpy as np

from duckts.functions.decompose.method import Components, Method, note_rounded_periods, require_two_seasons
from duckts.functions.options import Choice, Either, Flag, Option, Several, Whole
from duckts.kernels.limits import MAX_SEASONS, MAX_WINDOW
from duckts.kernels.mstl import PERIODIC, decompose_stl
from duckts.kernels.runtime import for_each_series
from duckts.kernels.seasons import whole_seasons
from duckts.kernels.super_smoother import super_smooth
from duckts.series.batch import Batch

_WINDOW = Whole(3, MAX_WINDOW)


def _decompose(
    batch: Batch,
    multiplicative: bool,
    robust: bool,
    seasonal_window: tuple[int | str, ...] | None,
    trend_window: int | None,
    seasonal_degree: int,
    jumps: bool,
) -> Components:
    values = batch.values.like(np.log(batch.values.flat)) if multiplicative else batch.values
    if periods := whole_seasons(batch.periods):
        require_two_seasons(batch)
        note_rounded_periods(batch, batch.periods)
        windows = None if seasonal_window is None else _one_each(seasonal_window, len(periods))
        trend, seasonals = decompose_stl(
            values, periods, windows, seasonal_degree, trend_window, robust, jumps
        )
    else:
        trend, seasonals = values.blank().flat, values.blank(0).flat
        for_each_series(super_smooth, values, values.like(trend))
        ignored = "; STL's options do not apply" if robust or trend_window or seasonal_window else ""
        batch.remarks.note(True, f"there is no season, so the trend is the super smoother's{ignored}")
    if multiplicative:
        np.exp(trend, out=trend)
        np.exp(seasonals, out=seasonals)
    return Components(trend, seasonals)


def _one_each(windows: tuple[int | str, ...], count: int) -> list[int]:
    numbers = [window if isinstance(window, int) else PERIODIC for window in windows]
    return (numbers + numbers[-1:] * count)[:count]


STL = Method(
    _decompose,
    [
        Option("robust", Flag(), "Keep outliers out of the trend and the season.", False),
        Option(
            "seasonal_window",
            Several(Either(_WINDOW, Choice("periodic")), MAX_SEASONS),
            "The cycles over which a season is smoothed, or 'periodic' for a fixed one; a list has one for "
            "each period. By default 11, then 15, 19 and so on.",
        ),
        Option(
            "trend_window",
            _WINDOW,
            "The steps in the trend's loess. By default 1.5 period / (1 - 1.5 / seasonal_window).",
        ),
        Option("seasonal_degree", Whole(0, 1), "Whether a season is locally level (0) or a line (1).", 0),
        Option("jumps", Flag(), "Fit each loess ten times in a window, as R does, not at every step.", True),
    ],
)
