"""The Breusch-Godfrey statistic: how much of a regression's residuals their own lags explain."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from duckts.kernels.error_sizes import root_mean_square
from duckts.kernels.runtime import Floats, Ints, Remarks, map_series
from duckts.models.contract import History, Model
from duckts.models.tslm.design import Design
from duckts.models.tslm.ordinary import Regression, solve


def breusch_godfrey(regression: Model, residuals: History, lags: int) -> Floats:
    """n R² of the residuals, which are `residuals.y`, on the terms, the regressors and the lags."""
    assert isinstance(regression, Regression)
    y, terms = residuals.y, regression.terms.settled(residuals, Remarks(len(residuals)))
    scaled = y.flat / y.spread(map_series(root_mean_square, y))
    origins = np.zeros(len(y), np.int64)
    design = _LaggedDesign(terms, residuals, residuals.regressors, origins, np.nan_to_num(scaled), lags)
    root_rss = solve(design.triangles(scaled, np.zeros(len(y))))[2]
    return np.maximum(y.observed() - root_rss**2, 0)


@dataclass(frozen=True)
class _LaggedDesign(Design):
    residuals: Floats  # 0 in a gap, as they are before the start
    lags: int

    def names(self) -> tuple[str, ...]:
        return (*super().names(), *(f"lag {lag}" for lag in range(1, self.lags + 1)))

    def columns(self, rows: slice, series: Ints, positions: Ints) -> list[Floats]:
        lags = np.arange(1, self.lags + 1)
        lagged = self.residuals.take(np.arange(rows.start, rows.stop)[:, None] - lags, mode="clip")
        return [*super().columns(rows, series, positions), lagged * (positions[:, None] >= lags)]
