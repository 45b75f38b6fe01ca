"""Forecasts from windows of a batch's series, made in pieces of bounded size."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from duckts.functions.forecasting.fitting import Fitter, Windows
from duckts.kernels.limits import MAX_HORIZON
from duckts.kernels.runtime import Floats, Ints, Ragged, Remarks, Texts
from duckts.kernels.runtime.arrays import groups_of

_PIECE_CELLS = 1 << 20


@dataclass(frozen=True)
class Projection:
    """The steps of each window, end to end, and what was fitted to it."""

    steps: Ragged  # counted from 1
    forecast: Floats
    lower: Floats
    upper: Floats
    std_dev: Floats
    quantiles: Floats  # (row, probability)
    selected: Texts


def project(
    fitter: Fitter,
    windows: Windows,
    skipped: Ints,
    horizons: Ints,
    remarks: Remarks,
    *,
    level: float,
    point: str,
    quantiles: Sequence[float] = (),
) -> Projection:
    """Forecast `horizons` steps, which begin `skipped` steps after each window's last value.

    `remarks` has an entry for each window. One that is failed there already is passed over.
    """
    remarks.fail(
        skipped > MAX_HORIZON,
        f"the last value is over {MAX_HORIZON:,} steps before the forecast; give an earlier until, or fill",
    )
    probabilities = [(1 - level) / 2, (1 + level) / 2, *quantiles]
    layout = Ragged.empty(horizons, 0)
    figures = np.full((2 + len(probabilities), len(layout.flat)), np.nan)
    selected = np.empty(len(windows), object)
    for piece in _pieces(windows, skipped, horizons * ~remarks.failed, len(fitter.regressors.names)):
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
        layout.like(layout.positions() + 1), forecast, lower, upper, std_dev, figures[4:].T, selected
    )


def _pieces(windows: Windows, skipped: Ints, horizons: Ints, regressors: int) -> Iterator[Ints]:
    """A piece's matrices are as wide as its furthest step, so only windows of like reach share one."""
    asked = np.flatnonzero(horizons)
    reach = (skipped + horizons)[asked]
    cells = (windows.lengths[asked] + reach) * (1 + regressors)
    for group in groups_of(np.frexp(np.maximum(reach, 16))[1], windows.seasons[asked]):
        filled = np.cumsum(cells[group]) // _PIECE_CELLS
        yield from np.split(asked[group], np.flatnonzero(np.diff(filled)) + 1)
