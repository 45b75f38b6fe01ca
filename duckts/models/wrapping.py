"""What the wrappers of one model share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from duckts.kernels.runtime import CallError, Floats, Ints, Remarks, Texts
from duckts.models.contract import Estimates, Fit, History, Model, Report
from duckts.models.notation import Call
from duckts.models.registry import build_model
from duckts.models.restoring import handed_on, stand_in
from duckts.models.routing import fit_sound

Stored = Sequence[Estimates] | None  # None asks for a fresh fit


def stored_for(estimates: Stored, series: Ints) -> Stored:
    return None if estimates is None else [estimates[index] for index in series.tolist()]


def inner_model(call: Call) -> Model:
    if not call.arguments:
        raise CallError(f"{call.name} needs a model to wrap, as in {call.name}(arima)")
    return build_model(call.arguments[0])


def notation_of(fit: Fit) -> Texts:
    """`selected`, with empty text for a failed series, so that it can be joined to other text."""
    return np.where(fit.remarks.failed, "", fit.selected())


@dataclass(frozen=True)
class Wrapper(Model):
    inner: Model

    @property
    def takes_regressors(self) -> bool:
        return self.inner.takes_regressors

    @property
    def needs_season(self) -> bool:
        return self.inner.needs_season

    @property
    def core(self) -> Model:
        return self.inner.core

    def outline(self, estimates: Estimates) -> tuple[Model, Estimates]:
        inner = handed_on(self.inner, estimates["model"])
        return replace(self, inner=stand_in(self.inner)), estimates | {"model": inner}

    def fit(self, history: History) -> Fit:
        return self.wrap(history, None)

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        return self.wrap(history, estimates)

    @abstractmethod
    def wrap(self, history: History, estimates: Stored) -> Fit: ...

    def fit_inner(self, history: History, estimates: Stored, remarks: Remarks) -> Fit:
        """The inner model on the series that `remarks` has not failed."""
        remarks.fail(history.y.count(np.isinf(history.y.flat)) > 0, "the values are too large; rescale them")

        def fit(series: Ints, sound: History) -> Fit:
            if estimates is None:
                return self.inner.fit(sound)
            return self.inner.restore(sound, [estimates[index]["model"] for index in series.tolist()])

        return fit_sound(history, remarks, fit)


class WrappedFit(Fit):
    """Its notation is `name(inner + settings)`. Its report and innovations are the inner fit's."""

    def __init__(self, history: History, inner: Fit, name: str, settings: str | Texts = "") -> None:
        self.history, self.inner, self.remarks = history, inner, inner.remarks
        self.name, self.settings = name, settings

    def selected(self) -> Texts:
        return f"{self.name}(" + notation_of(self.inner) + (self.settings + ")")

    def innovations(self) -> Floats:
        return self.inner.innovations()

    def report(self) -> Report:
        return self.inner.report()

    def estimates(self) -> list[Estimates]:
        return [{"model": estimates} for estimates in self.inner.estimates()]
