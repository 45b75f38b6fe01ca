"""`since_launch(M)`: M on the series from its first value above 0. Earlier zeros are not demand."""

from __future__ import annotations

import numpy as np

from duckts.kernels.demand import first_sale
from duckts.kernels.runtime import Ints, Ragged, Remarks, map_series
from duckts.models.contract import Fit, Future, History, Model
from duckts.models.cropping import CroppedFit, cropped
from duckts.models.distributions import Distribution
from duckts.models.notation import Call
from duckts.models.wrapping import Stored, Wrapper, inner_model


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
        lengths = history.y.lengths - starts
        inner = self.fit_inner(cropped(history, starts, lengths), estimates, remarks)
        return _LaunchedFit(history, inner, "since_launch", starts)


class _LaunchedFit(CroppedFit):
    def forecast(self, future: Future) -> Distribution:
        return self.inner.forecast(future)
