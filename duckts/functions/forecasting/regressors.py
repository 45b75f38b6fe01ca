"""A batch's regressors, as a model needs them."""

from __future__ import annotations

import numpy as np

from duckts.kernels.runtime import Bools, Floats, Ints, Ragged, Remarks
from duckts.models.contract import Future
from duckts.series.batch import Batch


class Regressors:
    def __init__(self, batch: Batch, fill: float | str | None) -> None:
        self.names, self.grid, self.fill = batch.input_names, batch.grid, fill
        self.inputs = batch.inputs
        if self.names and fill is not None:
            self.inputs = batch.inputs.like(_filled(batch.inputs, fill))

    def first_complete(self, y: Ragged) -> Ints:
        """The position of each series' first value that has every regressor, or 0 if none has."""
        if not self.names:
            return np.zeros(len(y), np.int64)
        beside = self.inputs.windows(np.arange(len(y)), 0, y.lengths).flat
        complete = np.append(np.flatnonzero(~np.isnan(y.flat) & ~np.isnan(beside).any(axis=1)), len(y.flat))
        first = complete[np.searchsorted(complete, y.offsets[:-1])] - y.offsets[:-1]
        return np.where(first < y.lengths, first, 0)

    def beside(self, y: Ragged, series: Ints, starts: Ints, remarks: Remarks) -> Ragged:
        """Those of the windows `y`. A window fails that lacks one where it has a value."""
        if not self.names:
            return y.blank(0)
        regressors = self.inputs.windows(series, starts, y.lengths)
        lacking = ~np.isfinite(regressors.flat) & ~np.isnan(y.flat)[:, None]
        advice = "give regressor_fill, or set the value there to NULL"
        self._fail(y.like(lacking), series, starts, remarks, advice)
        return regressors

    def ahead(self, series: Ints, starts: Ints, needed: Bools, remarks: Remarks) -> Future:
        """Those from `starts` on. `needed` is (window, step); a window fails that lacks one there."""
        size, reach = needed.shape
        if not self.names:
            return Future.plain(size, reach)
        positions, last = starts[:, None] + np.arange(reach), self.inputs.lengths[series, None] - 1
        future = self.inputs.flat[self.inputs.offsets[series, None] + np.minimum(positions, last)]
        if self.fill != "previous":
            future[positions > last] = np.nan if self.fill is None else self.fill
        unknown = ~np.isfinite(future)
        lacking = (unknown & needed[:, :, None]).reshape(size * reach, -1)
        advice = "add rows with a NULL value and the regressors for every step ahead, or give regressor_fill"
        self._fail(Ragged.of(lacking, np.full(size, reach)), series, starts, remarks, advice)
        future[unknown] = 0
        return Future(future)

    def _fail(self, lacking: Ragged, series: Ints, starts: Ints, remarks: Remarks, advice: str) -> None:
        rows = np.flatnonzero(lacking.flat.any(axis=1))
        windows, first = np.unique(
            np.searchsorted(lacking.offsets, rows, side="right") - 1, return_index=True
        )
        if not len(windows):
            return
        rows = rows[first]
        times = self.grid.take(series[windows]).time_texts(starts[windows] + rows - lacking.offsets[windows])
        messages = {
            window: f"the regressor {self.names[column]} has no finite value at {time}; {advice}"
            for window, column, time in zip(
                windows.tolist(), lacking.flat[rows].argmax(axis=1), times, strict=True
            )
        }
        remarks.fail(np.isin(np.arange(len(series)), windows), messages.__getitem__)


def _filled(inputs: Ragged, fill: float | str) -> Floats:
    missing = np.isnan(inputs.flat)
    if not isinstance(fill, str):
        return np.where(missing, fill, inputs.flat)
    missing[inputs.offsets[:-1]] = False  # nothing carries over from the series before
    latest = np.maximum.accumulate(np.where(missing, 0, np.arange(len(missing))[:, None]), axis=0)
    return np.take_along_axis(inputs.flat, latest, axis=0)
