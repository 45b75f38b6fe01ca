"""`croston`, `sba` and `tsb`: demand that is often 0."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from duckts.kernels.intermittent import (
    ALPHA,
    BETA,
    CHANCE,
    LAST_SIZE,
    LAST_TIMING,
    SIZE,
    TIMING,
    TSB,
    VARIATION,
    choose_weights,
    run,
    start,
)
from duckts.kernels.runtime import Each, Floats, Remarks, Texts, for_each_series
from duckts.models.contract import Coefficient, Estimates, Fit, Future, History, Model, Report
from duckts.models.distributions import Distribution
from duckts.models.estimates import store, stored
from duckts.models.notation import Call, number, spell, word

_METHODS = ("croston", "sba", "tsb")
_normal_quantiles = np.vectorize(NormalDist().inv_cdf, otypes=[float])


def build(call: Call) -> Model:
    call.allow(keywords=("alpha", "beta", "start"))
    settings = call.keywords
    alpha, beta = (number(settings[w], w, 0, 1) if w in settings else math.nan for w in ("alpha", "beta"))
    if call.name != "tsb" and math.isnan(beta):  # Croston's method has one weight
        beta = alpha
    textbook = "first" if alpha >= 0 and beta >= 0 else "mean"
    begin = word(settings["start"], "start", ("first", "mean")) if "start" in settings else textbook
    return Intermittent(_METHODS.index(call.name), alpha, beta, begin)


@dataclass(frozen=True)
class Intermittent(Model):
    method: int
    alpha: float  # of the size; NaN to estimate it
    beta: float  # of the timing
    start: str
    family = "intermittent"

    @property
    def names(self) -> tuple[str, ...]:
        """Of a parameter vector's entries."""
        return ("alpha", "beta", "size", "probability" if self.method == TSB else "interval")

    def fit(self, history: History) -> Fit:
        y = history.y
        parameters = np.tile([self.alpha, self.beta, np.nan, np.nan], (len(y), 1))
        for_each_series(start, y, self.method, self.start == "first", Each(parameters))
        for_each_series(choose_weights, y, self.method, Each(parameters), y.blank(), np.empty(4))
        fit = IntermittentFit(self, history, parameters, None)
        demands = y.count(y.flat > 0)
        fit.remarks.note(demands == 0, "the series has no demand, so the forecast is 0")
        fit.remarks.note(demands == 1, "with one demand, the spread of its size is assumed")
        return fit

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        parameters = np.column_stack([stored(estimates, name, low=0) for name in self.names])
        moved = history.elapsed != stored(estimates, "start")
        for entry in (SIZE, TIMING):
            parameters[moved, entry] = stored(estimates, f"last_{self.names[entry]}", low=0)[moved]
        timely = parameters[:, TIMING] <= 1 if self.method == TSB else parameters[:, TIMING] >= 1
        if np.isnan(parameters).any() or (parameters[:, [ALPHA, BETA]] > 1).any() or not timely.all():
            raise ValueError("parameters")
        fresh = parameters.copy()
        for_each_series(start, history.y, self.method, self.start == "first", Each(fresh))
        awoken = (parameters[:, SIZE] == 0) & (fresh[:, SIZE] > 0)
        parameters[awoken] = fresh[awoken]
        fit = IntermittentFit(self, history, parameters, stored(estimates, "variation", low=0))
        fit.remarks.note(awoken, "the frozen fit saw no demand, so the initial states come from this series")
        fit.remarks.note(
            moved & ~awoken,
            "the series does not start as the frozen fit's did, so it starts from that fit's last states",
        )
        return fit


class IntermittentFit(Fit):
    def __init__(
        self, model: Intermittent, history: History, parameters: Floats, variation: Floats | None
    ) -> None:
        self.model, self.history, self.parameters = model, history, parameters
        y, self.remarks = history.y, Remarks(len(history))
        self.remarks.fail(
            y.count(y.flat < 0) > 0,
            f"{_METHODS[model.method]} is for demand, but the series has a negative value; use ets",
        )
        self._fitted, self._outcome = y.blank(), np.empty((len(y), 4))
        for_each_series(run, y, model.method, Each(parameters), self._fitted, Each(self._outcome))
        self._variation = self._outcome[:, VARIATION] if variation is None else variation

    def selected(self) -> Texts:
        model = self.model
        given = [
            f"{name} = {spell(v)}" for name, v in (("alpha", model.alpha), ("beta", model.beta)) if v >= 0
        ]
        text = f"{_METHODS[model.method]}({', '.join([*given, f'start = {model.start}'])})"
        return np.full(len(self.history), text, object)

    def forecast(self, future: Future) -> Distribution:
        # The size wanders as in simple exponential smoothing.
        widening = 1 + np.arange(future.horizon) * self.parameters[:, ALPHA, None] ** 2
        size, chance = self._outcome[:, LAST_SIZE, None], self._outcome[:, CHANCE, None]
        return Demand(chance, size, self._variation[:, None] ** 2 * widening)

    def fitted(self) -> Floats:
        """A start from the first demand gives no forecast until that has come."""
        y = self.history.y
        if self.model.start == "mean":
            return self._fitted.flat
        positions = y.positions()
        first = y.reduce(np.minimum, np.where(y.flat > 0, positions, len(y.flat)))
        return np.where(positions > y.spread(first), self._fitted.flat, np.nan)

    def report(self) -> Report:
        size, unknown = len(self.history), np.full(len(self.history), np.nan)
        terms = [Coefficient(name, self.parameters[:, i], unknown) for i, name in enumerate(self.model.names)]
        return self.report_without_likelihood(terms, np.ones(size))

    def estimates(self) -> list[Estimates]:
        names = self.model.names
        entries = dict(zip(names, self.parameters.T, strict=True))
        entries[f"last_{names[SIZE]}"] = self._outcome[:, LAST_SIZE]
        entries[f"last_{names[TIMING]}"] = self._outcome[:, LAST_TIMING]
        return store(**entries, variation=self._variation, start=self.history.elapsed.astype(float))


@dataclass(frozen=True)
class Demand(Distribution):
    """Nothing, or with some chance a lognormal size."""

    chance: Floats  # (series, 1)
    size: Floats  # (series, 1): the mean
    relative_variance: Floats  # (series, step): of the size, over its squared mean

    def mean(self) -> Floats:
        return self.chance * self.size * np.ones_like(self.relative_variance)

    def std_dev(self) -> Floats:
        return self.size * np.sqrt(self.chance * (1 - self.chance + self.relative_variance))

    def quantile(self, probability: float) -> Floats:
        among_demands = 1 - (1 - probability) / np.fmax(self.chance, 1e-300)
        reached = among_demands > 0
        z = _normal_quantiles(np.where(reached, np.minimum(among_demands, 1 - 1e-16), 0.5))
        log_variance = np.log1p(self.relative_variance)
        return np.where(reached, self.size * np.exp(z * np.sqrt(log_variance) - log_variance / 2), 0.0)
