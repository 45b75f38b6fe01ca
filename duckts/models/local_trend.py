"""`local_trend`: a walk whose trend starts at the recent slope and returns to a share of the long-run one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from duckts.kernels import local_trend
from duckts.kernels.runtime import Each, Floats, Ragged, Remarks, Texts, for_each_series, map_series
from duckts.models.contract import Coefficient, Estimates, Fit, Future, History, Model, Report
from duckts.models.distributions import Normal
from duckts.models.estimates import store, stored
from duckts.models.notation import Call
from duckts.models.routing import fit_sound
from duckts.models.wrapping import Stored, stored_for

_VARIANCES = ("noise_variance", "step_variance", "slope_variance", "drift_variance")
_NAMES = (
    *_VARIANCES,
    "usual_change",
    "change_spread",
    "drift",
)  # of a parameter vector's entries, when stored


def build(call: Call) -> Model:
    call.allow()
    return LocalTrend()


@dataclass(frozen=True)
class LocalTrend(Model):
    family = "local_trend"

    def fit(self, history: History) -> Fit:
        return self._fit(history, None)

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        return self._fit(history, estimates)

    def _fit(self, history: History, estimates: Stored) -> Fit:
        remarks = Remarks(len(history))
        if estimates is None:
            remarks.fail(history.y.lengths < 2, "local_trend needs 2 values but the series has 1; use naive")
        remarks.note(history.period > 1, "local_trend has no season; for one, use deseason(local_trend)")
        return fit_sound(
            history, remarks, lambda series, sound: _LocalTrendFit(sound, stored_for(estimates, series))
        )


class _LocalTrendFit(Fit):
    def __init__(self, history: History, estimates: Stored) -> None:
        self.history, self.remarks, y = history, Remarks(len(history)), history.y
        if estimates is None:
            self.parameters = np.empty((len(y), len(_NAMES)))
            for_each_series(local_trend.estimate, y, Each(self.parameters))
        else:
            self.parameters = np.column_stack(
                [stored(estimates, name, low=0 if name in _VARIANCES else -np.inf) for name in _NAMES]
            )
        self._fitted, _, scale = self._follow(0)
        self.sigma = scale if estimates is None else stored(estimates, "sigma", low=0)

    def _follow(self, horizon: int) -> tuple[Ragged, Ragged, Floats]:
        y = self.history.y
        fitted, variances = Ragged.empty(y.lengths + horizon), Ragged.empty(y.lengths + horizon)
        return fitted, variances, map_series(local_trend.follow, y, Each(self.parameters), fitted, variances)

    def selected(self) -> Texts:
        return np.full(len(self.history), "local_trend", object)

    def fitted(self) -> Floats:
        return self._fitted.flat

    def forecast(self, future: Future) -> Normal:
        fitted, variances, _ = self._follow(future.horizon)
        ahead = fitted.offsets[1:, None] + np.arange(-future.horizon, 0)
        return Normal(fitted.flat[ahead], self.sigma[:, None] * np.sqrt(variances.flat[ahead]))

    def report(self) -> Report:
        unknown = np.full(len(self.history), np.nan)
        coefficients = [
            Coefficient(name, self.parameters[:, entry], unknown) for entry, name in enumerate(_VARIANCES)
        ]
        return self.report_without_likelihood(coefficients, np.ones(len(self.history)))

    def estimates(self) -> list[Estimates]:
        return store(**dict(zip(_NAMES, self.parameters.T, strict=True)), sigma=self.sigma)
