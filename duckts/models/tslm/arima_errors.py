"""Regression with ARIMA errors: the time terms become regressors of the ARIMA model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from duckts.kernels.runtime import Floats, Remarks, Texts
from duckts.models.contract import Estimates, Fit, Future, History, Model, Report
from duckts.models.distributions import Distribution
from duckts.models.routing import fit_sound
from duckts.models.tslm.design import Design
from duckts.models.tslm.terms import Terms
from duckts.models.wrapping import notation_of


@dataclass(frozen=True)
class RegressionWithErrors(Model):
    terms: Terms
    errors: Model
    family = "arima"

    @property
    def takes_regressors(self) -> bool:
        return True

    @property
    def needs_season(self) -> bool:
        return self.terms.needs_season or self.errors.needs_season

    def fit(self, history: History) -> Fit:
        return self._fit(history, self.errors.fit)

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        return self._fit(history, lambda widened: self.errors.restore(widened, estimates))

    def _fit(self, history: History, fit_errors: Callable[[History], Fit]) -> Fit:
        remarks = Remarks(len(history))
        design = Design.of_past(self.terms.settled(history, remarks), history)
        regressors = history.y.like(design.without_intercept())  # the ARIMA's constant is the intercept
        widened = replace(history, regressors=regressors, regressor_names=design.names()[1:])
        return _Fit(str(self.terms), design, fit_sound(widened, remarks, lambda _, sound: fit_errors(sound)))


class _Fit(Fit):
    def __init__(self, terms: str, design: Design, inner: Fit) -> None:
        self.terms, self.design, self.inner = terms, design, inner
        self.history, self.remarks = design.history, inner.remarks

    def selected(self) -> Texts:
        return f"tslm({self.terms}, errors = " + notation_of(self.inner) + ")"

    def forecast(self, future: Future) -> Distribution:
        matrix = Design.of_future(self.design.terms, self.history, future).without_intercept()
        return self.inner.forecast(Future(matrix.reshape(len(self.history), future.horizon, matrix.shape[1])))

    def fitted(self) -> Floats:
        return self.inner.fitted()

    def innovations(self) -> Floats:
        return self.inner.innovations()

    def report(self) -> Report:
        report = self.inner.report()
        period = report.period.copy()
        period[period <= 1] = self.design.terms.period
        return replace(report, period=period)

    def estimates(self) -> list[Estimates]:
        return self.inner.estimates()
