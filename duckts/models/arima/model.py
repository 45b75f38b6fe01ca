"""The ARIMA model: from a specification and a batch of series to a fit."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from duckts.kernels.arima.layout import CONSTANT
from duckts.kernels.arima.likelihood import KEPT_REGRESSORS, NO_CONSTANT, TERMS
from duckts.kernels.optimiser import EXACT_FIT
from duckts.kernels.runtime import Bools, Remarks
from duckts.models.arima.estimation import find_optimum, split_weights
from duckts.models.arima.fit import ArimaFit
from duckts.models.arima.long_seasons import fit_with_fourier_terms, is_long
from duckts.models.arima.regression import regress
from duckts.models.arima.space import FEW_VALUES, Space, plan_restored, plan_space
from duckts.models.arima.specification import Specification, state_complaint
from duckts.models.arima.uncertainty import standard_errors
from duckts.models.contract import Estimates, Fit, History, Model
from duckts.models.routing import Routed, fit_sound


@dataclass(frozen=True)
class Arima(Model):
    family = "arima"

    specification: Specification
    adds_fourier_terms: bool

    @property
    def takes_regressors(self) -> bool:
        return True

    @property
    def needs_season(self) -> bool:
        return self.specification.names_season

    def fit(self, history: History) -> Fit:
        specification = self.specification
        periods = history.periods if specification.period is None else (specification.period,)
        if not specification.automatic:
            return self._fit(history, round(periods[0]) if periods and self.needs_season else 1)
        period = 1 if not periods or is_long(periods[0]) else round(periods[0])
        long_periods = tuple(candidate for candidate in periods if candidate > period + 0.1)
        if long_periods and self.adds_fourier_terms:
            return fit_with_fourier_terms(
                specification.spell_automatic(period), history, period, long_periods
            )
        return self._fit(history, period)

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        specification, remarks = self.specification, Remarks(len(history))
        if not specification.is_fixed:
            raise ValueError("the orders are not fixed")
        period = round(specification.period or 1) if self.needs_season else 1
        if self.needs_season and period == 1:
            raise ValueError("the period is not fixed")
        orders = plan_restored(specification, history, period, remarks)
        return fit_sound(
            history,
            remarks,
            lambda series, part: ArimaFit.restore(
                part, Remarks(len(part)), orders[series], [estimates[i] for i in series]
            ),
        )

    def _fit(self, history: History, period: int) -> Fit:
        remarks = Remarks(len(history))
        if self.needs_season and period == 1:
            remarks.fail(
                True, "a seasonal arima needs a period above 1; give period, or write one as in [12]"
            )
        elif complaint := state_complaint(self.specification, period):
            remarks.fail(True, complaint)
        if remarks.failed.all():
            return Routed(history, [], remarks)
        space = plan_space(self.specification, history, period, remarks)
        return fit_sound(history, remarks, lambda series, part: self._estimate(part, space.take(series)))

    def _estimate(self, history: History, space: Space) -> Fit:
        remarks = Remarks(len(history))
        regression = regress(history, space.low, space.high)
        facts, kept = regression.problem.facts, regression.kept
        _name_dropped(history, ~kept[:, :-1], remarks)
        optimum = find_optimum(self.specification, regression.problem, space.given_columns(kept), remarks)

        orders = optimum.orders
        weights = split_weights(optimum, kept.shape[1], facts[:, NO_CONSTANT])
        coefficients = regression.start + np.einsum("sij,sj->si", regression.basis, weights)
        freedom = facts[:, TERMS] - orders[:, : CONSTANT + 1].sum(axis=1) - facts[:, KEPT_REGRESSORS]
        squares = optimum.squares * (optimum.squares > facts[:, TERMS] * EXACT_FIT)
        fit = ArimaFit(
            history,
            remarks,
            orders,
            optimum.parameters,
            np.where(kept[:, :-1], coefficients[:, :-1], np.nan),
            coefficients[:, -1] * orders[:, CONSTANT],
            regression.scale * np.sqrt(squares / np.where(freedom > 0, freedom, np.nan)),
            functools.partial(standard_errors, regression, optimum),
        )
        remarks.fail(
            (freedom < 1) & (facts[:, KEPT_REGRESSORS] > 0),
            "there are too few values for so many regressors; use fewer, or lower orders",
        )
        remarks.fail(
            np.isnan(optimum.squares),
            "every arima in the ranges has a root below 1.01; let them start from 0, or difference",
        )
        if self.specification.automatic and (few := history.y.observed() < FEW_VALUES).any():
            selected = fit.selected()
            remarks.note(few, lambda i: f"so few values allow only a simple model, {selected[i]}")
        return fit


def _name_dropped(history: History, dropped: Bools, remarks: Remarks) -> None:
    for name, where in zip(history.regressor_names, dropped.T, strict=True):
        remarks.note(where, f"the regressor {name} is dropped: it is constant, or follows from the others")
