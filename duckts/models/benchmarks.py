"""`mean`, `naive`, `snaive` and `drift`: the forecasts that any other should beat."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from duckts.kernels.benchmarks import walk
from duckts.kernels.error_sizes import root_mean_square
from duckts.kernels.runtime import Each, Floats, Ragged, Remarks, Texts, for_each_series, map_series
from duckts.kernels.vectors import observed_mean, standardise
from duckts.models.contract import Coefficient, Estimates, Fit, Future, History, Model, Report
from duckts.models.distributions import Normal
from duckts.models.estimates import store, stored
from duckts.models.notation import Call


def build(call: Call) -> Model:
    call.allow()
    return Benchmark(call.name)


@dataclass(frozen=True)
class Benchmark(Model):
    name: str
    family = "benchmark"

    @property
    def needs_season(self) -> bool:
        return self.name == "snaive"

    def fit(self, history: History) -> Fit:
        return self._fit(history, None)

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        return self._fit(history, estimates)

    def _fit(self, history: History, estimates: Sequence[Estimates] | None) -> Fit:
        if self.name == "mean":
            return MeanFit(history, estimates)
        if self.name != "snaive":
            return WalkFit(history, self.name, 1, estimates)
        fit = WalkFit(history, "snaive" if history.period > 1 else "naive", history.period, estimates)
        fit.remarks.note(history.period == 1, "the series has no season, so snaive is naive")
        return fit


class _BenchmarkFit(Fit):
    """A method with at most one coefficient, which has the method's name."""

    name: str
    lag: int
    coefficient: Floats
    std_error: Floats
    sigma: Floats  # of the intervals
    spread: Floats  # of the residuals about their own mean, which is what fable reports

    @property
    def has_coefficient(self) -> bool:
        return self.name in ("mean", "drift")

    def selected(self) -> Texts:
        return np.full(len(self.history), self.name, object)

    def log_determinant(self) -> Floats | float:
        """What errors of unequal variance add to the deviance."""
        return 0.0

    def report(self) -> Report:
        errors, ones = self.history.y.like(self.innovations()), np.ones(len(self.history))
        n = errors.observed().astype(float)
        deviance = n * (2 * np.log(map_series(root_mean_square, errors)) + np.log(2 * np.pi) + 1)
        return Report(
            [Coefficient(self.name, self.coefficient, self.std_error)] if self.has_coefficient else [],
            sigma2=self.spread**2,
            log_lik=-(deviance + self.log_determinant()) / 2,
            parameters=ones + self.has_coefficient,
            n=n,
            residual_df=n - 1,
            period=ones * self.lag,
        )

    def estimates(self) -> list[Estimates]:
        if self.has_coefficient:
            return store(**{self.name: self.coefficient}, std_error=self.std_error, sigma=self.sigma)
        return store(sigma=self.sigma, residual_sd=self.spread)

    def _restore(self, estimates: Sequence[Estimates]) -> None:
        self.sigma = stored(estimates, "sigma", low=0)
        if self.has_coefficient:
            self.coefficient = stored(estimates, self.name)
            self.std_error, self.spread = stored(estimates, "std_error", low=0), self.sigma
        else:
            self.spread = stored(estimates, "residual_sd", low=0)


class MeanFit(_BenchmarkFit):
    name, lag = "mean", 1

    def __init__(self, history: History, estimates: Sequence[Estimates] | None) -> None:
        self.history, self.remarks = history, Remarks(len(history))
        if estimates is not None:
            self._restore(estimates)
            return
        self.coefficient = map_series(observed_mean, history.y)
        self.sigma = self.spread = _standard_deviation(history.y)
        self.std_error = self.sigma / np.sqrt(history.y.observed())

    def fitted(self) -> Floats:
        return self.history.y.spread(self.coefficient)

    def forecast(self, future: Future) -> Normal:
        steps = np.ones(future.horizon)
        return Normal(
            np.outer(self.coefficient, steps), np.outer(np.hypot(self.sigma, self.std_error), steps)
        )


class WalkFit(_BenchmarkFit):
    """A random walk at a lag. Across a gap it takes several strides, and its variance grows with them."""

    def __init__(self, history: History, name: str, lag: int, estimates: Sequence[Estimates] | None) -> None:
        self.history, self.remarks, self.name, self.lag = history, Remarks(len(history)), name, lag
        y = history.y
        self.coefficient = self.std_error = np.zeros(len(y))
        if estimates is not None:
            self._restore(estimates)
        elif name == "drift":
            self.remarks.fail(y.lengths < 2, "drift needs 2 values but the series has 1; use naive")
            self.coefficient = (y.flat[y.offsets[1:] - 1] - y.flat[y.offsets[:-1]]) / (y.lengths - 1)
        self._fitted, self.strides = y.blank(), y.blank()
        for_each_series(walk, y, lag, Each(self.coefficient), self._fitted, self.strides)
        if lag > 1:
            self._require_every_season()
        if estimates is None:
            self._estimate_spread()

    def _require_every_season(self) -> None:
        y, lag, lengths = self.history.y, self.lag, self.history.y.lengths
        self.remarks.fail(
            lengths < lag,
            lambda i: (
                f"snaive needs a whole season of {lag} points but the series has {lengths[i]}; use naive"
            ),
        )
        seasons_seen = y.count(~np.isnan(y.flat) & np.isnan(self.strides.flat))
        self.remarks.fail(
            seasons_seen < lag,
            f"snaive needs a value in each of the {lag} seasons; fill the gaps, or use naive",
        )

    def _estimate_spread(self) -> None:
        errors = self.history.y.like(self.innovations())
        if self.has_coefficient:
            n = errors.observed()
            self.sigma = self.spread = map_series(root_mean_square, errors) * np.sqrt(
                n / np.where(n > 1, n - 1, np.nan)
            )
            self.std_error = self.sigma / np.sqrt(errors.lengths - 1)
        else:
            self.sigma = map_series(root_mean_square, errors)
            self.spread = _standard_deviation(errors)

    def fitted(self) -> Floats:
        return self._fitted.flat

    def innovations(self) -> Floats:
        return (self.history.y.flat - self._fitted.flat) / np.sqrt(self.strides.flat)

    def log_determinant(self) -> Floats:
        y = self.history.y
        return y.reduce(np.add, np.log(np.where(np.isnan(y.flat + self.strides.flat), 1, self.strides.flat)))

    def forecast(self, future: Future) -> Normal:
        y = self.history.y
        cycles, season = np.divmod(np.arange(future.horizon), self.lag)
        latest = np.maximum(y.offsets[1:, None] - self.lag + season, 0)
        missing = np.isnan(y.flat[latest])
        start = np.where(missing, self._fitted.flat[latest], y.flat[latest])
        strides = np.where(missing, self.strides.flat[latest], 0) + cycles + 1
        scale = self.sigma[:, None] * np.sqrt(strides)
        if not self.has_coefficient:
            return Normal(start, scale)
        return Normal(
            start + self.coefficient[:, None] * strides, np.hypot(scale, self.std_error[:, None] * strides)
        )


def _standard_deviation(x: Ragged) -> Floats:
    """By n - 1, so NaN for a single value."""
    n = x.observed()
    return map_series(standardise, x, x.blank()) * np.sqrt(n / np.where(n > 1, n - 1, np.nan))
