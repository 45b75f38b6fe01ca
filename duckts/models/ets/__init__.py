"""`ets`, `ses` and `holt`: exponential smoothing as a state-space model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from duckts.kernels.ets.estimation import NO_FORM, estimate
from duckts.kernels.ets.forms import MULTIPLICATIVE, PROPORTIONAL, SEASONAL
from duckts.kernels.ets.likelihood import LONGEST_ESTIMATED_SEASON
from duckts.kernels.ets.long_seasons import keep_clear_harmonics
from duckts.kernels.runtime import Bools, CallError, Each, Floats, Ints, Ragged, Remarks, map_series
from duckts.kernels.seasonal_indices import seasonal_indices
from duckts.models.contract import Estimates, Fit, History, Model
from duckts.models.ets.fit import (
    SmoothingFit,
    Weights,
    blank_parameters,
    count_parameters,
    require_positive,
    restore_fit,
    workspace_for,
)
from duckts.models.ets.notation import read_forms, read_period, read_weights, spell_form, spell_weights
from duckts.models.notation import Call
from duckts.models.unseen import note_unseen_seasons

_SEARCHED_VALUES, _SEARCHED_CYCLES = 10_000, 10  # a longer series has its form chosen on its end
_NEARLY_LEVEL = 1e-6  # below this relative range, multiplying and adding cannot be told apart


def build(call: Call) -> Model:
    forms = read_forms(call)
    alpha, beta, gamma, _ = given = read_weights(call.keywords)
    if math.isnan(alpha) and beta + gamma > 1:
        raise CallError("beta and gamma may add up to 1 at most, since alpha lies between beta and 1 - gamma")
    return Ets(forms, given, read_period(call))


@dataclass(frozen=True)
class Ets(Model):
    forms: tuple[int, ...]
    given: Weights
    period: int | None
    family = "ets"

    @property
    def needs_season(self) -> bool:
        return all(form & SEASONAL for form in self.forms)

    def spell(self, form: int) -> str:
        bracket = f"[{self.period}]" if self.period and form & SEASONAL else ""
        return f"ets({', '.join([spell_form(form), *spell_weights(self.given)])}){bracket}"

    def fit(self, history: History) -> Fit:
        y, period, remarks = history.y, self.period or history.period, Remarks(len(history))
        forms, observed = np.array(self.forms), y.observed()
        window = max(_SEARCHED_VALUES, _SEARCHED_CYCLES * period)
        starts, recent = _last_values(y, window, period)
        allowed = self._allow_multiplicative(history, remarks) & self._allow_seasons(
            observed, period, remarks
        )
        kinds = forms & (SEASONAL | PROPORTIONAL)
        (additive, additive_terms), (proportional, proportional_terms) = (
            _first_seasons(recent, period, allowed @ (kinds == kind), kind != SEASONAL)
            for kind in (SEASONAL, SEASONAL | PROPORTIONAL)
        )
        terms = np.where(forms & PROPORTIONAL, proportional_terms[:, None], additive_terms[:, None])
        counts = count_parameters(forms, terms, self.given) + 1
        penalties = self._penalties(allowed, counts, np.minimum(observed, window), remarks)
        initial = blank_parameters(np.maximum(additive.lengths, proportional.lengths))
        given, work = np.array(self.given), workspace_for(initial)
        found = map_series(
            estimate, y, Each(starts), forms, Each(penalties), given, additive, proportional, work, initial
        )
        remarks.fail(
            found == NO_FORM,
            "no estimates give a stable model, with positive forecasts if its errors are multiplicative; "
            "let ets choose the form and the weights",
        )
        chosen = np.maximum(found, 0).astype(np.int64)
        remarks.note(
            (observed > window) & (len(forms) > 1), f"the form was chosen on the last {window:,} values"
        )
        _note_seasons(y, period, chosen & SEASONAL > 0, remarks)
        terms = np.where(chosen & PROPORTIONAL, proportional_terms, additive_terms)
        return SmoothingFit(
            history, remarks, self.spell, self.given, chosen, initial, terms, np.zeros_like(chosen)
        )

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        (form,) = self.forms
        return restore_fit(history, estimates, self.spell, self.given, form, self.period or history.period)

    def _allow_multiplicative(self, history: History, remarks: Remarks) -> Bools:
        """(series, form)."""
        y, additive = history.y, np.array(self.forms) & MULTIPLICATIVE == 0
        if not additive.any():
            require_positive(history, remarks)
            return ~remarks.failed[:, None] | additive
        low, high = y.reduce(np.fmin, y.flat), y.reduce(np.fmax, y.flat)
        suited = (low > 0) & (high - low > _NEARLY_LEVEL * high) & (not history.zero_is_arbitrary)
        return suited[:, None] | additive

    def _allow_seasons(self, observed: Ints, period: int, remarks: Remarks) -> Bools:
        """(series, form). A season that is asked for, and short enough to estimate, needs no two cycles."""
        plain, enough = np.array(self.forms) & SEASONAL == 0, (observed >= 2 * period) & (period > 1)
        if self.needs_season:
            remarks.fail(period == 1, "a seasonal form needs a season; give period, or use N for the season")
            enough |= 1 < period <= LONGEST_ESTIMATED_SEASON
            remarks.fail(
                ~enough,
                lambda i: (
                    f"a season of {period} needs {2 * period} values but the series has {observed[i]}; "
                    "use N for the season"
                ),
            )
        elif period > 1 and not plain.all():
            remarks.note(~enough, f"a season of {period} needs {2 * period} values, so none was tried")
        return enough[:, None] | plain

    def _penalties(self, allowed: Bools, k: Ints, observed: Ints, remarks: Remarks) -> Floats:
        """(series, form): AICc less the deviance, infinite for a form that is ruled out.

        A series too short for any AICc takes the simplest form.
        """
        n = observed[:, None]
        penalties = np.where(allowed & (n > k + 1), 2 * k * n / np.maximum(n - k - 1, 1), np.inf)
        simplest = np.where(allowed, k, np.inf).argmin(axis=1)
        needed, names = k[np.arange(len(k)), simplest], [self.spell(form) for form in self.forms]
        remarks.fail(
            observed < needed,
            lambda i: (
                f"{names[simplest[i]]} needs {needed[i]} values but the series has {observed[i]}; "
                "use a simpler model, such as naive"
            ),
        )
        short = np.isinf(penalties).all(axis=1) & ~remarks.failed
        remarks.note(
            short & (len(names) > 1),
            lambda i: (
                f"{observed[i]} values are too few to compare forms, so {names[simplest[i]]} was fitted"
            ),
        )
        penalties[short, simplest[short]] = 0.0
        return penalties


def _last_values(y: Ragged, count: int, period: int) -> tuple[Ints, Ragged]:
    """Where the cycles that hold each series' last `count` values start, and those cycles."""
    starts = np.zeros(len(y), np.int64)
    for i in np.flatnonzero(y.lengths > count).tolist():
        starts[i] = np.flatnonzero(~np.isnan(y[i]))[-count:][0] // period * period
    return starts, y.windows(np.arange(len(y)), starts, y.lengths - starts) if starts.any() else y


def _first_seasons(y: Ragged, period: int, wanted: Bools, proportional: bool) -> tuple[Ragged, Ints]:
    """Classical indices for the seasonal states, and how many parameters those states count as."""
    indices = seasonal_indices(y, period, wanted, np.full(len(y), proportional))
    terms = np.full(len(y), period - 1)
    if period > LONGEST_ESTIMATED_SEASON and wanted.any():
        where, values = indices.spread(wanted), y.take(np.flatnonzero(wanted))
        smoothed, terms[wanted] = keep_clear_harmonics(
            values, indices.flat[where].reshape(-1, period), proportional
        )
        indices.flat[where] = smoothed.ravel()
    return indices, terms


def _note_seasons(y: Ragged, period: int, seasonal: Bools, remarks: Remarks) -> None:
    if period > LONGEST_ESTIMATED_SEASON:
        remarks.note(
            seasonal,
            f"the {period} initial seasonal states come from a smoothed classical decomposition",
        )
    note_unseen_seasons(y, period, seasonal, remarks)
