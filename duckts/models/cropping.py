"""A model fitted to only a stretch of each series."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from duckts.kernels.runtime import Bools, Floats, Ints
from duckts.models.contract import Fit, History
from duckts.models.wrapping import WrappedFit


def cropped(history: History, starts: Ints | int, lengths: Ints) -> History:
    kept = history.y.locate(np.arange(len(history)), starts, lengths)
    return replace(
        history,
        y=kept.like(history.y.flat[kept.flat]),
        regressors=kept.like(history.regressors.flat[kept.flat]),
        calendar_index=history.calendar_index + starts,
        elapsed=history.elapsed + starts,
    )


class CroppedFit(WrappedFit):
    def __init__(self, history: History, inner: Fit, name: str, starts: Ints | int) -> None:
        super().__init__(history, inner, name)
        self.kept: Bools = np.zeros(len(history.y.flat), bool)
        self.kept[history.y.locate(np.arange(len(history)), starts, inner.history.y.lengths).flat] = True

    def fitted(self) -> Floats:
        return self._padded(self.inner.fitted())

    def innovations(self) -> Floats:
        return self._padded(self.inner.innovations())

    def _padded(self, values: Floats) -> Floats:
        whole = np.full(len(self.kept), np.nan)
        whole[self.kept] = values
        return whole
