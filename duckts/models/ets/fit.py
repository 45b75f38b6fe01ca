"""A fitted form of exponential smoothing, whether ETS or Holt-Winters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from duckts.kernels.ets.estimation import estimate_from_states
from duckts.kernels.ets.forecast import forecast
from duckts.kernels.ets.forms import (
    ALPHA,
    BETA,
    CLASSICAL,
    GAMMA,
    LEVEL,
    MULTIPLICATIVE,
    NEEDS,
    PHI,
    PROPORTIONAL,
    RELATIVE,
    SEASON,
    SEASONAL,
    SLOPE,
    TREND,
    WEIGHTS,
)
from duckts.kernels.ets.likelihood import Workspace
from duckts.kernels.ets.recursion import PIECE, apply
from duckts.kernels.lanes import WIDTH, aligned_zeros
from duckts.kernels.runtime import Each, Floats, Ints, Ragged, Remarks, Texts, for_each_series, map_series
from duckts.models.contract import Coefficient, Estimates, Fit, Future, History, Report
from duckts.models.distributions import Normal
from duckts.models.estimates import stored

Weights = tuple[float, float, float, float]  # alpha, beta, gamma and phi; NaN for one to be estimated
_NAMES = (*WEIGHTS, "level", "slope")
_TERMS = (*WEIGHTS, "l[0]", "b[0]")
_NEUTRAL = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0)  # what a form without the entry behaves as


def has_entries(forms: Ints) -> Ints:
    """(form, row): 1 for each entry before the seasons that the form has."""
    return (forms[:, None] & NEEDS == NEEDS).astype(np.int64)


def count_parameters(forms: Ints, seasonal_terms: Ints, given: Weights | None = None) -> Ints:
    """Weights and free initial states, less the weights that are given. Holt-Winters estimates no state."""
    has = has_entries(forms)
    states = has[:, LEVEL:].sum(axis=1) + np.where(forms & SEASONAL, seasonal_terms, 0)
    weights = has[:, :LEVEL] * (1 if given is None else np.isnan(given))
    return weights.sum(axis=1) + np.where(forms & CLASSICAL, 0, states)


def blank_parameters(periods: Ints) -> Ragged:
    return Ragged.of(np.zeros(SEASON * len(periods) + periods.sum()), SEASON + periods)


def workspace_for(parameters: Ragged) -> Workspace:
    return Workspace.for_period(int(parameters.lengths.max(initial=SEASON + 1)) - SEASON)


def require_positive(history: History, remarks: Remarks) -> None:
    remarks.fail(
        history.y.count(history.y.flat <= 0) > 0,
        "a multiplicative form needs every value above 0; use an additive one",
    )


@dataclass
class SmoothingFit(Fit):
    history: History
    remarks: Remarks
    spell: Callable[[int], str]  # a form's notation
    given: Weights
    forms: Ints
    initial: Ragged  # parameter vectors
    seasonal_terms: Ints  # the parameters that the seasonal states count as, where there are any
    skipped: Ints  # the initial states stand just before this position
    sigma: Floats | None = None  # by default, from the errors

    def __post_init__(self) -> None:
        y, initial = self.history.y, self.initial
        self._fitted, self._final = y.blank(), initial.blank()
        state = aligned_zeros(int(initial.lengths.max(initial=1)), WIDTH)
        self._root_squares = map_series(
            apply,
            y,
            Each(self.forms),
            Each(self.skipped),
            initial,
            state,
            aligned_zeros(2, PIECE, WIDTH),
            self._final,
            self._fitted,
        )
        self.remarks.fail(
            ~np.isfinite(self._root_squares),
            "the smoothing recursion diverges on this series; use an additive form, or smaller weights",
        )
        self._periods = np.where(self.forms & SEASONAL, initial.lengths - SEASON, 1)
        self._n = y.lengths - y.count(np.isnan(y.flat) | np.isnan(self._fitted.flat))
        freedom = self._n - count_parameters(self.forms, self.seasonal_terms)
        estimated = self._root_squares / np.sqrt(np.maximum(freedom, 1))
        self._sigma = estimated if self.sigma is None else self.sigma

    def selected(self) -> Texts:
        forms, which = np.unique(self.forms, return_inverse=True)
        return np.array([self.spell(form) for form in forms.tolist()], object)[which]

    def forecast(self, future: Future) -> Normal:
        mean, deviation = np.empty((2, len(self.history), future.horizon))
        for_each_series(
            forecast, Each(self.forms), self._final, Each(self._sigma), Each(mean), Each(deviation)
        )
        return Normal(mean, deviation)

    def fitted(self) -> Floats:
        return self._fitted.flat

    def innovations(self) -> Floats:
        return (self.history.y.flat - self._fitted.flat) / self._error_units()

    def _error_units(self) -> Floats:
        y = self.history.y
        return np.where(y.spread(self.forms & RELATIVE > 0) & ~np.isnan(y.flat), self._fitted.flat, 1.0)

    def report(self) -> Report:
        n, unknown = self._n.astype(float), np.full(len(self.history), np.nan)
        log_units = self.history.y.reduce(np.add, np.log(np.abs(self._error_units())))
        return Report(
            [Coefficient(term, estimate, unknown) for term, estimate in self._coefficients()],
            sigma2=self._sigma**2,
            log_lik=-n * (np.log(self._root_squares) + (np.log(2 * np.pi / n) + 1) / 2) - log_units,
            parameters=count_parameters(self.forms, self.seasonal_terms, self.given).astype(float) + 1,
            n=n,
            residual_df=np.full(len(n), np.inf),
            period=self._periods.astype(float),
        )

    def _coefficients(self) -> list[tuple[str, Floats]]:
        """As fable names them: s[0] is the season just before the first value."""
        flat, starts, has = self.initial.flat, self.initial.offsets[:-1], has_entries(self.forms)
        terms = [(term, np.where(has[:, row], flat[starts + row], np.nan)) for row, term in enumerate(_TERMS)]
        seasonal = self._periods > 1
        for back in range(self._periods.max(initial=0, where=seasonal)):
            index = flat[starts + SEASON + (-1 - back) % self._periods]
            terms.append((f"s[{-back}]", np.where(seasonal, index, np.nan)))
        return terms

    def estimates(self) -> list[Estimates]:
        """`start` is the step of the first value. Both lists of seasons count from there."""
        found = []
        for i, has in enumerate(has_entries(self.forms).tolist()):
            initial, final, sigma = self.initial[i].tolist(), self._final[i].tolist(), float(self._sigma[i])
            entries = {name: initial[row] for row, name in enumerate(_NAMES) if has[row]}
            entries |= {"sigma": sigma, "start": int(self.history.elapsed[i])}
            if self.forms[i] & CLASSICAL:
                entries["skipped"] = int(self.skipped[i])
            if has[SLOPE]:
                entries["last_slope"] = final[SLOPE]
            if has[GAMMA]:
                first = SEASON + -len(self.history.y[i]) % self._periods[i]
                entries |= {"season": initial[SEASON:], "last_season": final[first:] + final[SEASON:first]}
                entries["seasonal_terms"] = int(self.seasonal_terms[i])
            found.append(entries)
        return found


def restore_fit(
    history: History,
    estimates: Sequence[Estimates],
    spell: Callable[[int], str],
    given: Weights,
    form: int,
    period: int,
) -> SmoothingFit:
    size, remarks, forms = len(history), Remarks(len(history)), np.full(len(history), form)
    period = period if form & SEASONAL else 1
    seasons = stored(estimates, "season", period) if form & SEASONAL else np.zeros((size, 1))
    entries = [
        stored(estimates, name) if has else np.full(size, neutral)
        for name, has, neutral in zip(_NAMES, has_entries(np.array([form]))[0], _NEUTRAL, strict=True)
    ]
    table, shift = np.column_stack([*entries, seasons]), history.elapsed - stored(estimates, "start")
    weights = table[:, [ALPHA, BETA, GAMMA, PHI]]
    if np.isnan(table).any() or np.isnan(shift).any() or (weights < 0).any() or (weights > 1).any():
        raise ValueError("weights")
    skipped = stored(estimates, "skipped", low=0) if form & CLASSICAL else np.zeros(size)
    if not np.isin(skipped, (0, period, 2 * (period == 1))).all():
        raise ValueError("skipped")
    if form & MULTIPLICATIVE:
        require_positive(history, remarks)
    # A series that ends among the values which gave the initial states has also to start afresh.
    moved = (shift != 0) | (history.y.lengths < skipped)
    if len(series := np.flatnonzero(moved)):
        own = [estimates[i] for i in series.tolist()]
        table[series] = _restart(history.y.take(series), own, form, table[series], shift[series])
    remarks.note(
        moved,
        "the series does not start as the frozen fit's did, so the initial level was estimated again",
    )
    initial = Ragged.of(table.ravel(), np.full(size, SEASON + period))
    sigma = stored(estimates, "sigma", low=0)
    counted = stored(estimates, "seasonal_terms", low=0) if form & SEASONAL else np.zeros(size)
    terms, skips = np.fmin(counted, period - 1).astype(np.int64), np.where(moved, 0, skipped).astype(np.int64)
    return SmoothingFit(history, remarks, spell, given, forms, initial, terms, skips, sigma)


def _restart(y: Ragged, estimates: Sequence[Estimates], form: int, table: Floats, shift: Floats) -> Floats:
    """Initial states for another time: the latest slope and seasons that the fit knew, and a new level."""
    period = table.shape[1] - SEASON
    if form & TREND:
        table[:, SLOPE] = stored(estimates, "last_slope")
    if form & SEASONAL:
        order = (np.arange(period) + (shift % period).astype(np.int64)[:, None]) % period
        table[:, SEASON:] = np.take_along_axis(stored(estimates, "last_season", period), order, axis=1)
    first = y.flat[y.offsets[:-1]]
    table[:, LEVEL] = first / table[:, SEASON] if form & PROPORTIONAL else first - table[:, SEASON]
    parameters = Ragged.of(table.ravel(), np.full(len(y), SEASON + period))
    weights, skipped = Each(table[:, :LEVEL].copy()), Each(np.zeros(len(y), np.int64))
    forms, work = Each(np.full(len(y), form)), workspace_for(parameters)
    for_each_series(estimate_from_states, y, forms, skipped, LEVEL + 1, weights, work, parameters)
    return parameters.flat.reshape(table.shape)
