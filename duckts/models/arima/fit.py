"""A fitted ARIMA model: its forecasts, residuals and report."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from duckts.kernels.arima.layout import (
    AR,
    CONSTANT,
    DIFFERENCES,
    FACTORS,
    MA,
    PERIOD,
    SEASONAL_AR,
    SEASONAL_DIFFERENCES,
    SEASONAL_MA,
)
from duckts.kernels.runtime import Floats, Ints, Ragged, Remarks, Texts
from duckts.models.arima.coefficients import (
    FACTOR_NAMES,
    factor_terms,
    roots,
    to_coefficients,
    to_reflections,
)
from duckts.models.arima.prediction import predict_beyond, predict_within
from duckts.models.arima.regression import binary_units, constant_column, is_differenced
from duckts.models.arima.specification import spell_orders
from duckts.models.contract import Coefficient, Estimates, Fit, Future, History, Report
from duckts.models.distributions import Distribution, Normal
from duckts.models.estimates import store, stored

_ORDER_COLUMNS = {
    "p": AR,
    "d": DIFFERENCES,
    "q": MA,
    "seasonal_p": SEASONAL_AR,
    "seasonal_d": SEASONAL_DIFFERENCES,
    "seasonal_q": SEASONAL_MA,
}


@dataclass
class ArimaFit(Fit):
    history: History
    remarks: Remarks
    orders: Ints
    reflections: Floats
    slopes: Floats  # of the regressors; NaN for one that was dropped
    level: Floats  # the mean, or the drift per step; 0 without a constant
    sigma: Floats
    # Of the ARMA terms and of the regression. They cost more than a forecast, so they wait for a report.
    standard_errors: Callable[[], tuple[Floats, Floats]] | None = None

    @staticmethod
    def restore(history: History, remarks: Remarks, orders: Ints, estimates: Sequence[Estimates]) -> ArimaFit:
        """Every series has the same order."""
        terms = [stored(estimates, name, count) for name, count in zip(FACTOR_NAMES, orders[0], strict=False)]
        reflections = to_reflections(orders, np.hstack(terms))
        level = stored(estimates, "mean_or_drift") * orders[:, CONSTANT]
        if not ((np.abs(reflections) < 1).all() and np.isfinite(level).all()):
            raise ValueError("the coefficients are not stationary and invertible")
        slopes = stored(estimates, "regressors", len(history.regressor_names))
        return ArimaFit(
            history, remarks, orders, reflections, slopes, level, stored(estimates, "sigma", low=0)
        )

    def estimates(self) -> list[Estimates]:
        found = store(regressors=self.slopes, mean_or_drift=self.level, sigma=self.sigma)
        coefficients = to_coefficients(self.orders, self.reflections)
        for factor, name in enumerate(FACTOR_NAMES):
            rows = factor_terms(self.orders, coefficients, factor).tolist()
            for entry, row, count in zip(found, rows, self.orders[:, factor].tolist(), strict=True):
                entry[name] = row[:count]
        return found

    def selected(self) -> Texts:
        return spell_orders(self.orders)

    def forecast(self, future: Future) -> Distribution:
        errors, unit = self._errors
        means, variances = predict_beyond(errors, self.orders, self.reflections, future.horizon)
        times = errors.lengths[:, None] + np.arange(future.horizon)
        explained = self.level[:, None] * np.where(is_differenced(self.orders)[:, None], times, 1.0)
        explained += np.einsum("shk,sk->sh", future.regressors, np.nan_to_num(self.slopes))
        return Normal(explained + means * unit[:, None], self.sigma[:, None] * np.sqrt(variances))

    def fitted(self) -> Floats:
        errors, unit = self._errors
        return self._explained() + self._one_step[0] * errors.spread(unit)

    def innovations(self) -> Floats:
        """One-step errors, each shrunk to the variance sigma²."""
        (errors, unit), (means, variances) = self._errors, self._one_step
        return (errors.flat - means) / np.sqrt(variances) * errors.spread(unit)

    def report(self) -> Report:
        (errors, unit), (means, variances), orders = self._errors, self._one_step, self.orders
        squares = (errors.flat - means) ** 2 / variances
        used = ~np.isnan(squares)
        n = errors.count(used).astype(float)
        mean_square = errors.reduce(np.add, np.where(used, squares, 0.0)) / n
        log_variances = errors.reduce(np.add, np.log(np.where(used, variances, 1.0)))
        log_lik = -n * (0.5 * np.log(2 * np.pi * np.e * mean_square) + np.log(unit)) - 0.5 * log_variances
        if self.standard_errors:  # an exact fit leaves only rounding
            log_lik[~(self.sigma > 0)] = np.inf
        estimated = orders[:, : CONSTANT + 1].sum(axis=1) + np.isfinite(self.slopes).sum(axis=1)
        coefficients = to_coefficients(orders, self.reflections)
        details = {name: orders[:, entry].astype(float) for name, entry in _ORDER_COLUMNS.items()}
        details |= {"ar_roots": roots(orders, coefficients, AR), "ma_roots": roots(orders, coefficients, MA)}
        period = orders[:, PERIOD].astype(float)
        return Report(
            self._terms(coefficients), self.sigma**2, log_lik, estimated + 1.0, n, n, period, details
        )

    def _terms(self, coefficients: Floats) -> list[Coefficient]:
        orders, names = self.orders, self.history.regressor_names
        unknown = np.full(coefficients.shape, np.nan), np.full((len(orders), len(names) + 1), np.nan)
        arma_errors, regression_errors = self.standard_errors() if self.standard_errors else unknown
        # Without noise the likelihood has no curvature to read: a regression is exact, the rest unknown.
        noisy, sigma = self.sigma[:, None] > 0, self.sigma[:, None]
        arma_errors = np.where(noisy, arma_errors, np.nan)
        regression_errors = np.where(noisy, regression_errors, sigma)
        terms = []
        for factor in range(FACTORS):
            values, errors = (
                factor_terms(orders, rows, factor, np.nan).T for rows in (coefficients, arma_errors)
            )
            terms += [
                Coefficient(f"{FACTOR_NAMES[factor]}{i + 1}", values[i], errors[i])
                for i in range(len(values))
            ]
        terms += map(Coefficient, names, self.slopes.T, regression_errors.T)

        level, error = np.where(orders[:, CONSTANT], self.level, np.nan), regression_errors[:, -1]
        differenced = is_differenced(orders)
        if names:
            terms.append(Coefficient("intercept", np.where(differenced, np.nan, level), error))
        else:  # fable's constant is that of the differenced equation
            gain = np.where(orders[:, SEASONAL_DIFFERENCES], orders[:, PERIOD], 1.0)
            for factor in (AR, SEASONAL_AR):  # NumPy's sum would round by the padding's width
                gain *= 1 - sum(factor_terms(orders, coefficients, factor).T)
            terms.append(Coefficient("constant", level * gain, error * gain))
            terms.append(Coefficient("mean", np.where(differenced, np.nan, level), error))
        return [*terms, Coefficient("drift", np.where(differenced, level, np.nan), error)]

    def _explained(self) -> Floats:
        y = self.history.y
        explained = y.spread(self.level) * constant_column(y, self.orders)
        for column, slopes in zip(self.history.regressors.flat.T, np.nan_to_num(self.slopes).T, strict=True):
            explained += column * y.spread(slopes)
        return explained

    @functools.cached_property
    def _errors(self) -> tuple[Ragged, Floats]:
        """The regression's errors, and the unit that they are in."""
        y = self.history.y
        unit = binary_units(y)
        return y.like((y.flat - self._explained()) / y.spread(unit)), unit

    @functools.cached_property
    def _one_step(self) -> tuple[Floats, Floats]:
        return predict_within(self._errors[0], self.orders, self.reflections)
