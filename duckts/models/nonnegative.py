"""`nonnegative(M)`: M's forecasts and bounds, with a floor at 0."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from duckts.kernels.runtime import Floats, Remarks
from duckts.models.contract import Fit, Future, History, Model
from duckts.models.distributions import Distribution
from duckts.models.notation import Call
from duckts.models.wrapping import Stored, WrappedFit, Wrapper, inner_model


def build(call: Call) -> Model:
    call.allow(arguments=1)
    return Nonnegative(inner_model(call))


class Nonnegative(Wrapper):
    family = "nonnegative"

    def wrap(self, history: History, estimates: Stored) -> Fit:
        return NonnegativeFit(history, self.fit_inner(history, estimates, Remarks(len(history))))


class NonnegativeFit(WrappedFit):
    def __init__(self, history: History, inner: Fit) -> None:
        super().__init__(history, inner, "nonnegative")

    def fitted(self) -> Floats:
        return np.maximum(self.inner.fitted(), 0)

    def forecast(self, future: Future) -> Distribution:
        return _Floored(self.inner.forecast(future))


@dataclass(frozen=True)
class _Floored(Distribution):
    inner: Distribution

    def mean(self) -> Floats:
        return np.maximum(self.inner.mean(), 0)

    def std_dev(self) -> Floats:
        return self.inner.std_dev()

    def quantile(self, probability: float) -> Floats:
        return np.maximum(self.inner.quantile(probability), 0)
