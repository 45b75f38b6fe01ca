"""A regression's design, made a block at a time so that a long series never holds all of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from duckts.kernels.regression import absorb_observed
from duckts.kernels.runtime import Each, Floats, Ints, Ragged, for_each_series
from duckts.models.contract import Future, History
from duckts.models.tslm.terms import Terms

_BLOCK_CELLS = 1 << 18


@dataclass(frozen=True)
class Design:
    """The intercept, the time terms and the regressors, for each row of `regressors`."""

    terms: Terms
    history: History
    regressors: Ragged
    starts: Ints  # the position of each series' first row

    @staticmethod
    def of_past(terms: Terms, history: History) -> Design:
        return Design(terms, history, history.regressors, np.zeros(len(history), np.int64))

    @staticmethod
    def of_future(terms: Terms, history: History, future: Future) -> Design:
        size, horizon, width = future.regressors.shape
        regressors = Ragged.of(future.regressors.reshape(size * horizon, width), np.full(size, horizon))
        return Design(terms, history, regressors, history.y.lengths)

    def names(self) -> tuple[str, ...]:
        return ("(Intercept)", *self.terms.names(), *self.history.regressor_names)

    def columns(self, rows: slice, series: Ints, positions: Ints) -> list[Floats]:
        time_terms = self.terms.columns(self.history, series, self.starts[series] + positions)
        return [np.ones((len(series), 1)), *time_terms, self.regressors.flat[rows]]

    def without_intercept(self) -> Floats:
        """The whole matrix at once."""
        series = self.regressors.spread(np.arange(len(self.regressors)))
        return _side_by_side(self.columns(slice(None), series, self.regressors.positions())[1:])

    def triangles(self, response: Floats, origins: Floats) -> Floats:
        """Each series' R factor of the design beside `response - origin`."""
        size = len(self.names()) + 1
        triangles = np.zeros((len(origins), size, size))
        for series, rows, block in self._blocks():
            part = block.like(response[rows])
            for_each_series(absorb_observed, block, part, Each(origins[series]), Each(triangles[series]))
        return triangles

    def by_row(self, kernel: Callable[..., None], per_series: Floats) -> Floats:
        """What `kernel(rows of the design, the series' entry, out)` writes for each row."""
        results = np.empty(len(self.regressors.flat))
        for series, rows, block in self._blocks():
            for_each_series(kernel, block, Each(per_series[series]), block.like(results[rows]))
        return results

    def _blocks(self) -> Iterator[tuple[slice, slice, Ragged]]:
        offsets, stride = self.regressors.offsets, _BLOCK_CELLS // len(self.names())
        for start in range(0, offsets[-1], stride):
            rows = slice(start, min(start + stride, offsets[-1]))
            first, last = np.searchsorted(offsets, [rows.start, rows.stop - 1], side="right") - 1
            bounds = offsets[first : last + 2].clip(rows.start, rows.stop) - rows.start
            series = np.repeat(np.arange(first, last + 1), np.diff(bounds))
            columns = self.columns(rows, series, np.arange(rows.start, rows.stop) - offsets[series])
            yield slice(first, last + 1), rows, Ragged(_side_by_side(columns), bounds)


def _side_by_side(columns: list[Floats]) -> Floats:
    return np.ascontiguousarray(np.concatenate(columns, axis=1))
