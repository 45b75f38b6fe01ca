"""Regression by least squares."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from duckts.kernels.error_sizes import root_mean_square
from duckts.kernels.least_squares import solve_triangle
from duckts.kernels.regression import durbin_watson, leverages, predict
from duckts.kernels.runtime import Bools, Each, Floats, Ints, Remarks, Texts, map_series
from duckts.kernels.vectors import observed_mean, standardise
from duckts.models.contract import Coefficient, Estimates, Fit, Future, History, Model, Report
from duckts.models.distributions import Normal
from duckts.models.estimates import store, stored
from duckts.models.routing import fit_sound
from duckts.models.tslm.design import Design
from duckts.models.tslm.terms import Terms


@dataclass(frozen=True)
class Solution:
    """What least squares found for each series. A dropped term has a 0 on the diagonal of `inverse_r`."""

    coefficients: Floats
    inverse_r: Floats  # times its transpose, the inverse of X'X
    sigma: Floats
    residual_df: Floats
    vif: Floats

    @staticmethod
    def of(design: Design) -> Solution:
        y = design.history.y
        means = map_series(observed_mean, y)
        triangles = design.triangles(y.flat, means)
        spreads = np.hypot.reduce(triangles[:, 1:, 1:-1], axis=1)  # of each term about its mean
        coefficients, inverse_r, root_rss = solve(triangles)
        coefficients[:, 0] += means
        residual_df = y.observed() - np.count_nonzero(inverse_r.diagonal(axis1=1, axis2=2), axis=1)
        sigma = root_rss / np.sqrt(np.where(residual_df > 0, residual_df, np.nan))
        vif = (spreads * np.hypot.reduce(inverse_r[:, 1:], axis=2)) ** 2
        return Solution(
            coefficients, inverse_r, sigma, residual_df.astype(float), np.where(vif > 0, vif, np.nan)
        )

    @staticmethod
    def restored(estimates: Sequence[Estimates], width: int) -> Solution:
        inverse_r = np.zeros((len(estimates), width, width))
        inverse_r[:, *np.triu_indices(width)] = stored(estimates, "inverse_r", width * (width + 1) // 2)
        return Solution(
            stored(estimates, "coefficients", width),
            inverse_r,
            stored(estimates, "sigma", low=0),
            stored(estimates, "residual_df", low=0),
            stored(estimates, "vif", width - 1),
        )

    @property
    def kept(self) -> Bools:
        return self.inverse_r.diagonal(axis1=1, axis2=2) != 0


def solve(triangles: Floats) -> tuple[Floats, Floats, Floats]:
    """The coefficients, the inverse of R, and the root of the residual sum of squares."""
    size, width = len(triangles), triangles.shape[1] - 1
    coefficients, inverse_r = np.empty((size, width)), np.empty((size, width, width))
    return (
        coefficients,
        inverse_r,
        map_series(solve_triangle, Each(triangles), Each(coefficients), Each(inverse_r)),
    )


@dataclass(frozen=True)
class Regression(Model):
    terms: Terms
    family = "tslm"

    @property
    def takes_regressors(self) -> bool:
        return True

    @property
    def needs_season(self) -> bool:
        return self.terms.needs_season

    def fit(self, history: History) -> Fit:
        remarks = Remarks(len(history))
        terms = self.terms.settled(history, remarks)
        width, n = len(Design.of_past(terms, history).names()), history.y.observed()
        remarks.fail(
            n < width,
            lambda i: f"tslm has {width} terms but the series has only {n[i]} values; use fewer terms",
        )

        def fit(_: Ints, sound: History) -> Fit:
            design = Design.of_past(terms, sound)
            return RegressionFit(f"tslm({self.terms})", design, Solution.of(design))

        return fit_sound(history, remarks, fit)

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        remarks = Remarks(len(history))
        design = Design.of_past(self.terms.settled(history, remarks), history)
        if remarks.failed.any():
            raise ValueError("the terms do not suit the periods")
        fit = RegressionFit(f"tslm({self.terms})", design, Solution.restored(estimates, len(design.names())))
        fit.cv = stored(estimates, "cv", low=0)
        return fit


class RegressionFit(Fit):
    def __init__(self, notation: str, design: Design, solution: Solution) -> None:
        self.notation, self.design, self.solution = notation, design, solution
        self.history, self.remarks = design.history, Remarks(len(design.history))
        names, kept = np.array(design.names()), solution.kept
        self.remarks.fail(
            ~np.isfinite(solution.coefficients.sum(axis=1)),
            "the coefficients are not finite; rescale the values or the regressors",
        )
        self.remarks.note(
            kept.sum(axis=1) < len(names),
            lambda i: f"dropped as constant or collinear with earlier terms: {', '.join(names[~kept[i]])}",
        )

    def selected(self) -> Texts:
        return np.full(len(self.history), self.notation, object)

    def fitted(self) -> Floats:
        return np.where(np.isnan(self.history.y.flat), np.nan, self._means)

    @functools.cached_property
    def _means(self) -> Floats:
        return self.design.by_row(predict, self.solution.coefficients)

    @functools.cached_property
    def cv(self) -> Floats:
        """The mean squared leave-one-out error. NaN where some row alone decides a coefficient."""
        y, room = self.history.y, 1 - self.design.by_row(leverages, self.solution.inverse_r)
        cv = map_series(root_mean_square, y.like(self.innovations() / room)) ** 2
        return np.where(y.count((room < 1e-9) & ~np.isnan(y.flat)) > 0, np.nan, cv)

    def forecast(self, future: Future) -> Normal:
        design, solution = Design.of_future(self.design.terms, self.history, future), self.solution
        shape = len(self.history), future.horizon
        uncertainty = design.by_row(leverages, solution.inverse_r).reshape(shape)
        means = design.by_row(predict, solution.coefficients).reshape(shape)
        return Normal(means, solution.sigma[:, None] * np.sqrt(1 + uncertainty))

    def report(self) -> Report:
        y, solution, names = self.history.y, self.solution, self.design.names()
        estimates = np.where(solution.kept, solution.coefficients, np.nan)
        std_errors = solution.sigma[:, None] * np.hypot.reduce(solution.inverse_r, axis=2)
        residuals, n, rank = y.like(self.innovations()), y.observed().astype(float), solution.kept.sum(axis=1)
        left = np.where(n > rank, n - rank, np.nan)
        spread = np.where(n > rank, map_series(root_mean_square, residuals), 0)  # else only rounding is left
        unexplained = (spread / map_series(standardise, y, y.blank())) ** 2
        return Report(
            list(map(Coefficient, names, estimates.T, std_errors.T, [None, *solution.vif.T])),
            sigma2=solution.sigma**2,
            log_lik=-n * (2 * np.log(spread) + np.log(2 * np.pi) + 1) / 2,
            parameters=rank.astype(float) + 1,
            n=n,
            residual_df=solution.residual_df,
            period=np.full(len(y), float(self.design.terms.period)),
            details={
                "r2": 1 - unexplained,
                "adj_r2": 1 - unexplained * (n - 1) / left,
                "f_statistic": (1 / unexplained - 1) * left / np.where(rank > 1, rank - 1, np.nan),
                "cv": self.cv,
                "durbin_watson": map_series(durbin_watson, residuals, Each(spread)),
            },
        )

    def estimates(self) -> list[Estimates]:
        inverse_r = self.solution.inverse_r
        upper = inverse_r[:, *np.triu_indices(inverse_r.shape[1])]
        return store(**vars(self.solution) | {"inverse_r": upper}, cv=self.cv)
