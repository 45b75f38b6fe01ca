"""`since_launch(M)`: M on the series from its first value above 0. Earlier zeros are not demand."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from duckts.kernels.demand import first_sale
from duckts.kernels.runtime import Floats, Ints, Ragged, Remarks, map_series
from duckts.models.contract import Fit, Future, History, Model
from duckts.models.distributions import Distribution
from duckts.models.notation import Call
from duckts.models.wrapping import Stored, WrappedFit, Wrapper, inner_model


def build(call: Call) -> Model:
    call.allow(arguments=1)
    return SinceLaunch(inner_model(call))


def launches(y: Ragged) -> Ints:
    """Where each series' first value above 0 is; its last step, if it has none."""
    return map_series(first_sale, y).astype(np.int64)


class SinceLaunch(Wrapper):
    family = "since_launch"

    def wrap(self, history: History, estimates: Stored) -> Fit:
        starts, remarks = launches(history.y), Remarks(len(history))
        remarks.note(
            starts > 0, lambda i: f"the {starts[i]} steps before the first value above 0 were left out"
        )
        kept = history.y.locate(np.arange(len(history)), starts, history.y.lengths - starts)
        launched = replace(
            history,
            y=kept.like(history.y.flat[kept.flat]),
            regressors=kept.like(history.regressors.flat[kept.flat]),
            calendar_index=history.calendar_index + starts,
            elapsed=history.elapsed + starts,
        )
        return _LaunchedFit(history, self.fit_inner(launched, estimates, remarks), kept.flat)


class _LaunchedFit(WrappedFit):
    def __init__(self, history: History, inner: Fit, kept: Ints) -> None:
        super().__init__(history, inner, "since_launch")
        self.kept = kept

    def fitted(self) -> Floats:
        return self._padded(self.inner.fitted())

    def innovations(self) -> Floats:
        return self._padded(self.inner.innovations())

    def forecast(self, future: Future) -> Distribution:
        return self.inner.forecast(future)

    def _padded(self, values: Floats) -> Floats:
        whole = np.full(len(self.history.y.flat), np.nan)
        whole[self.kept] = values
        return whole
