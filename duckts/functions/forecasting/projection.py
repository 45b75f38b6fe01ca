"""Forecasts from windows of a batch's series, made in pieces of bounded size."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from duckts.functions.forecasting.fitting import Fitter, Windows
from duckts.kernels.runtime import Floats, Ints, Ragged, Remarks, Texts
from duckts.kernels.runtime.arrays import groups_of

_PIECE_CELLS = 1 << 20


@dataclass(frozen=True)
class Projection:
    """The steps of each window, end to end, and its model and remarks."""

    steps: Ragged  # counted from 1
    forecast: Floats
    lower: Floats
    upper: Floats
    std_dev: Floats
    quantiles: Floats  # (row, probability)
    selected: Texts
    remarks: Remarks


def project(
    fitter: Fitter,
    windows: Windows,
    skipped: Ints,
    horizons: Ints,
    *,
    level: float,
    point: str,
    quantiles: Sequence[float] = (),
) -> Projection:
    """Forecast `horizons` steps, which begin `skipped` steps after each window's last value."""
    probabilities = [(1 - level) / 2, (1 + level) / 2, *quantiles]
    layout = Ragged.empty(horizons, 0)
    figures = np.full((2 + len(probabilities), len(layout.flat)), np.nan)
    selected, remarks = np.empty(len(windows), object), Remarks(len(windows))
    for piece in _pieces(windows, skipped, horizons, len(fitter.regressors.names)):
        part, own = windows.take(piece), Remarks(len(piece))
        ends = (skipped + horizons)[piece]
        steps = np.arange(ends.max())
        wanted = (steps >= skipped[piece, None]) & (steps < ends[:, None])
        future = fitter.regressors.ahead(part.series, part.starts + part.lengths, wanted, own)
        fit = fitter.fit(part, own)
        distribution = fit.forecast(future)
        rows = layout.locate(piece, 0, horizons[piece]).flat
        figures[0, rows] = (distribution.mean() if point == "mean" else distribution.quantile(0.5))[wanted]
        figures[1, rows] = distribution.std_dev()[wanted]
        for place, probability in enumerate(probabilities, 2):
            figures[place, rows] = distribution.quantile(min(probability, 1 - 2**-53))[wanted]
        selected[piece] = fit.selected()
        remarks.absorb(own, piece)
    remarks.fail(
        layout.count(np.isnan(figures[0]) | np.isinf(figures).any(axis=0)) > 0,
        "the forecast is not finite; shorten the horizon, rescale the values or use another model",
    )
    remarks.note(
        layout.count(np.isnan(figures[2])) > 0, "there are too few values to show a spread, so no interval"
    )
    if remarks.failed.any():
        figures[:, layout.spread(remarks.failed)] = np.nan
        selected[remarks.failed] = None
    forecast, std_dev, lower, upper = figures[:4]
    return Projection(
        layout.like(layout.positions() + 1), forecast, lower, upper, std_dev, figures[4:].T, selected, remarks
    )


def _pieces(windows: Windows, skipped: Ints, horizons: Ints, regressors: int) -> Iterator[Ints]:
    """A piece's matrices are as wide as its furthest step, so only windows of like reach share one."""
    asked = np.flatnonzero(horizons)
    reach = (skipped + horizons)[asked]
    cells = (windows.lengths[asked] + reach) * (1 + regressors)
    for group in groups_of(np.frexp(np.maximum(reach, 16))[1], windows.seasons[asked]):
        filled = np.cumsum(cells[group]) // _PIECE_CELLS
        yield from np.split(asked[group], np.flatnonzero(np.diff(filled)) + 1)
