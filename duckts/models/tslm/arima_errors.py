"""Regression with ARIMA errors: the time terms become regressors of the ARIMA model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from duckts.kernels.limits import MAX_TERM_CELLS
from duckts.kernels.runtime import Floats, Ints, Remarks, Texts
from duckts.models.contract import Estimates, Fit, Future, History, Model, Report
from duckts.models.distributions import Distribution
from duckts.models.routing import fit_sound
from duckts.models.tslm.design import Design
from duckts.models.tslm.terms import Terms
from duckts.models.wrapping import Stored, notation_of, stored_for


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
        return self._fit(history, None)

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        return self._fit(history, estimates)

    def _fit(self, history: History, estimates: Stored) -> Fit:
        remarks = Remarks(len(history))
        terms = self.terms.settled(history, remarks)
        remarks.fail(
            history.y.lengths * len(terms.names()) > MAX_TERM_CELLS,
            f"steps times terms are past the limit of {MAX_TERM_CELLS:,} for tslm with errors; "
            "use fewer terms, or a shorter history",
        )

        def fit(series: Ints, sound: History) -> Fit:
            design = Design.of_past(terms, sound)
            regressors = sound.y.like(design.without_intercept())  # the ARIMA's constant is the intercept
            widened = replace(sound, regressors=regressors, regressor_names=design.names()[1:])
            own = stored_for(estimates, series)
            inner = self.errors.fit(widened) if own is None else self.errors.restore(widened, own)
            return _Fit(str(self.terms), design, inner)

        return fit_sound(history, remarks, fit)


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
