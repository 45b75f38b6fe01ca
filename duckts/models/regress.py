"""`regress(M)`: M on the series less the effects of its regressors, which are then added back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from duckts.kernels.runtime import CallError, Floats, Remarks
from duckts.models.contract import Estimates, Fit, Future, History, Model, Report
from duckts.models.distributions import Distribution
from duckts.models.estimates import store, stored
from duckts.models.notation import Call
from duckts.models.registry import build_model, read_model
from duckts.models.routing import Routed
from duckts.models.wrapping import Stored, WrappedFit, Wrapper, inner_model, notation_of


def build(call: Call) -> Model:
    call.allow(arguments=2)
    if len(call.arguments) < 2:
        return Regress(inner_model(call))
    if not isinstance(estimator := call.arguments[1], Call) or estimator.name not in ("arima", "tslm"):
        raise CallError("the second model of regress, which estimates the effects, must be arima or tslm")
    return Regress(inner_model(call), build_model(estimator))


@dataclass(frozen=True)
class Regress(Wrapper):
    estimator: Model | None = None  # arima by default; a frozen fit that names none found no effects
    family = "regress"

    @property
    def takes_regressors(self) -> bool:
        return True

    @property
    def core(self) -> Model:
        return self

    def wrap(self, history: History, estimates: Stored) -> Fit:
        remarks, x = Remarks(len(history)), history.regressors.flat
        seen = np.where(np.isnan(history.y.flat)[:, None], np.nan, x)
        if estimates is None:
            regression = self._estimate(history, remarks)
            # Effects count from the regressors' means, so that what is left keeps the level of the series.
            centres = history.y.reduce(np.add, np.nan_to_num(seen)) / history.y.observed()[:, None]
        else:
            regression = self._restore(history, estimates, remarks)
            centres = stored(estimates, "centres", x.shape[1])
        slopes = _slopes(regression, history.y.reduce(np.fmax, np.abs(seen)))
        effect = ((x - history.y.spread(centres)) * history.y.spread(slopes)).sum(axis=1)
        adjusted = history.with_values(history.y.flat - effect).with_regressors([])
        remarks.fail(
            history.y.count(np.isfinite(adjusted.y.flat)) < history.y.observed(),
            "the regressors' effects are not finite; rescale the values or the regressors",
        )
        inner = self.fit_inner(adjusted, estimates, remarks)
        return _RegressFit(history, inner, regression, _Effects(centres, slopes, effect))

    def _estimate(self, history: History, remarks: Remarks) -> Fit:
        regression = (self.estimator or read_model("arima")).fit(history)
        failed, errors = regression.remarks.failed, regression.remarks.errors
        if self.estimator:
            remarks.absorb(regression.remarks)
        else:
            sound = np.flatnonzero(~failed)
            remarks.absorb(regression.remarks.take(sound), sound)
            remarks.note(failed, lambda i: f"the regressors were left out, because {errors[i].split(';')[0]}")
        return regression

    def _restore(self, history: History, estimates: Sequence[Estimates], remarks: Remarks) -> Fit:
        if not self.estimator:
            absent = Remarks(len(history))
            absent.fail(True, "no regression was fitted")
            return Routed(history, [], absent)
        regression = self.estimator.restore(history, [found["regression"] for found in estimates])
        remarks.absorb(regression.remarks)
        return regression


def _slopes(regression: Fit, sizes: Floats) -> Floats:
    """(series, regressor): how a forecast answers to each regressor. It is 0 where the regression failed."""
    if not sizes.shape[1]:
        return sizes
    nudges = sizes[:, :, None] * np.eye(sizes.shape[1])
    rise = regression.forecast(Future(nudges)).mean() - regression.forecast(Future(0 * nudges)).mean()
    return np.where(regression.remarks.failed[:, None] | (sizes == 0), 0.0, rise / sizes)


@dataclass(frozen=True)
class _Effects:
    centres: Floats  # this and `slopes` are (series, regressor)
    slopes: Floats
    past: Floats  # laid out as the values


class _RegressFit(WrappedFit):
    def __init__(self, history: History, inner: Fit, regression: Fit, effects: _Effects) -> None:
        settings = np.where(regression.remarks.failed, "", ", " + notation_of(regression))
        super().__init__(history, inner, "regress", settings)
        self.regression, self.effects = regression, effects

    def fitted(self) -> Floats:
        return self.inner.fitted() + self.effects.past

    def forecast(self, future: Future) -> Distribution:
        effect = ((future.regressors - self.effects.centres[:, None]) * self.effects.slopes[:, None]).sum(
            axis=2
        )
        return _Shifted(self.inner.forecast(future.with_regressors([])), effect)

    def report(self) -> Report:
        """The effects come before the inner model's coefficients."""
        report, failed = self.inner.report(), self.regression.remarks.failed
        effects = [
            replace(coefficient, estimate=np.where(failed, np.nan, coefficient.estimate))
            for coefficient in self.regression.report().coefficients
            if coefficient.term in self.history.regressor_names
        ]
        return replace(
            report,
            coefficients=[*effects, *report.coefficients],
            parameters=report.parameters + (self.effects.slopes != 0).sum(axis=1),
        )

    def estimates(self) -> list[Estimates]:
        parts = super().estimates(), store(centres=self.effects.centres), self.regression.estimates()
        return [
            inner | centres | ({} if failed else {"regression": regression})
            for inner, centres, regression, failed in zip(*parts, self.regression.remarks.failed, strict=True)
        ]


@dataclass(frozen=True)
class _Shifted(Distribution):
    inner: Distribution
    shift: Floats

    def mean(self) -> Floats:
        return self.inner.mean() + self.shift

    def std_dev(self) -> Floats:
        return self.inner.std_dev()

    def quantile(self, probability: float) -> Floats:
        return self.inner.quantile(probability) + self.shift
