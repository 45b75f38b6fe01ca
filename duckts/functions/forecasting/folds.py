"""Rolling-origin evaluation: each fold is one more series to forecast, cut off at its own time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from duckts.functions.forecasting.fitting import Fitter, Windows
from duckts.functions.forecasting.options import horizon_steps, steps_of
from duckts.functions.forecasting.projection import Projection, project
from duckts.kernels.limits import MAX_BACKTEST_ROWS
from duckts.kernels.runtime import Bools, Floats, Ints, Ragged, Remarks
from duckts.kernels.seasons import counted_seasons
from duckts.series.batch import Batch


@dataclass(frozen=True)
class Folds:
    """Each series' folds, earliest first. The last one's forecast ends at the series' last value."""

    cutoffs: Ragged  # the last position that each fold may see
    series: Ints  # of each fold
    horizons: Ints  # of each fold

    @staticmethod
    def of(batch: Batch, horizon: int | str | None, folds: int, stride: int | str | None) -> Folds:
        lengths, remarks = batch.values.lengths, batch.remarks
        horizons = horizon_steps(batch, horizon, lengths - 1)
        strides = horizons if stride is None else steps_of(batch, stride, lengths - 1)
        remarks.fail(
            strides < 1, f"stride is shorter than the series' step of {batch.grid.step_text}; lengthen it"
        )
        latest = lengths - 1 - horizons
        remarks.fail(
            latest < 0,
            lambda i: (
                f"a backtest needs more points than its horizon of {horizons[i]} but the series has "
                f"{lengths[i]}; shorten the horizon"
            ),
        )
        counts = np.clip(latest // np.maximum(strides, 1) + 1, 0, folds) * (strides > 0) * (horizons > 0)
        too_many = counts * horizons > MAX_BACKTEST_ROWS
        remarks.fail(
            too_many, f"folds times horizon is past the limit of {MAX_BACKTEST_ROWS:,}; use fewer folds"
        )
        remarks.note(
            counts < folds, lambda i: f"the series has room for only {counts[i]} of the {folds} folds"
        )
        layout = Ragged.empty(counts * ~too_many, 0)
        series = layout.spread(np.arange(len(batch)))
        cutoffs = latest[series] - (counts[series] - 1 - layout.positions()) * strides[series]
        return Folds(layout.like(cutoffs), series, horizons[series])

    def positions(self) -> Ragged:
        """Of the steps that each series' folds forecast, fold after fold."""
        steps = Ragged.empty(self.horizons, 0)
        return Ragged(
            steps.spread(self.cutoffs.flat) + steps.positions() + 1, steps.offsets[self.cutoffs.offsets]
        )


@dataclass(frozen=True)
class Backtest:
    windows: Windows  # what each fold was trained on
    ahead: Projection  # by fold
    positions: Ragged  # by series
    actual: Floats


def backtest(
    fitter: Fitter, folds: Folds, train_size: int | str | None, level: float, point: str
) -> Backtest:
    """Forecast every fold, and sum up the folds' remarks in the batch's."""
    batch, cutoffs = fitter.batch, folds.cutoffs.flat
    batch.remarks.note(
        fitter.is_frozen,
        "a frozen fit is not estimated again, so its estimates may have seen values after a cutoff",
    )
    windows = _training_windows(fitter, folds, train_size)
    empty = windows.lengths < 1
    skipped = cutoffs + 1 - windows.starts - windows.lengths
    remarks = Remarks(len(windows))
    remarks.fail(empty, "there is no value to train on; raise train_size, or use fewer folds")
    ahead = project(fitter, windows, skipped, folds.horizons, remarks, level=level, point=point)
    _sum_up(remarks, folds.cutoffs, batch.remarks)
    positions = folds.positions()
    actual = batch.values.flat[positions.spread(batch.values.offsets[:-1]) + positions.flat]
    return Backtest(windows, ahead, positions, actual)


def _training_windows(fitter: Fitter, folds: Folds, train_size: int | str | None) -> Windows:
    """From the first value to the last that each fold may see."""
    batch, series, cutoffs = fitter.batch, folds.series, folds.cutoffs.flat
    y, earliest = batch.values, fitter.whole.starts[series]
    if train_size is not None:
        earliest = np.maximum(cutoffs + 1 - steps_of(batch, train_size, y.lengths - 1)[series], earliest)
    present, bases = np.flatnonzero(~np.isnan(y.flat)), y.offsets[series]
    starts = present[np.searchsorted(present, bases + earliest)] - bases
    ends = present[np.searchsorted(present, bases + cutoffs, side="right") - 1] - bases + 1
    lengths = np.maximum(ends - starts, 0)
    return Windows(series, starts, lengths, counted_seasons(batch.periods, lengths))


def _sum_up(of_folds: Remarks, folds: Ragged, remarks: Remarks) -> None:
    """A series fails only if all its folds do. The earliest and latest notes speak for the rest."""
    failures, first, last = _span(of_folds.failed, folds)
    totals = folds.lengths
    remarks.fail((failures > 0) & (failures == totals), lambda i: of_folds.errors[last[i]])
    remarks.note(
        failures > 0,
        lambda i: (
            f"{failures[i]} of the {totals[i]} folds failed, the first because {of_folds.errors[first[i]]}"
        ),
    )
    notes, earliest, latest = _span(of_folds.noted & ~of_folds.failed, folds)

    def note(series: int) -> str:
        said = "; ".join(dict.fromkeys(of_folds.notes[[earliest[series], latest[series]]]))
        return (
            said
            if notes[series] == totals[series]
            else f"in {notes[series]} of the {totals[series]} folds, {said}"
        )

    remarks.note(notes > 0, note)


def _span(flags: Bools, folds: Ragged) -> tuple[Ints, Ints, Ints]:
    """How many of each series' folds are flagged and, where any is, the first and the last of them."""
    flagged = np.append(np.flatnonzero(flags), len(flags))
    bounds = np.searchsorted(flagged, folds.offsets)
    return np.diff(bounds), flagged[bounds[:-1]], flagged[bounds[1:] - 1]
