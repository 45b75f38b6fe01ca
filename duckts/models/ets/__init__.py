"""`ets`, `ses` and `holt`: exponential smoothing as a state-space model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from duckts.kernels.ets.estimation import NO_FORM, estimate
from duckts.kernels.ets.forms import MULTIPLICATIVE, PROPORTIONAL, SEASONAL
from duckts.kernels.ets.likelihood import LONGEST_ESTIMATED_SEASON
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
        observed = y.observed()
        window = max(_SEARCHED_VALUES, _SEARCHED_CYCLES * period)
        allowed = self._allow_multiplicative(history, remarks) & self._allow_seasons(
            observed, period, remarks
        )
        penalties, short = self._penalties(allowed, np.minimum(observed, window), period, remarks)
        chosen, initial = self._estimate(y, period, window, penalties)
        remarks.fail(
            chosen == NO_FORM,
            "no estimates give a stable model, with positive forecasts if its errors are multiplicative; "
            "let ets choose the form and the weights",
        )
        chosen = np.maximum(chosen, 0)
        remarks.note(
            short,
            lambda i: (
                f"{observed[i]} values are too few to compare forms, so {self.spell(chosen[i])} was fitted"
            ),
        )
        remarks.note(
            (observed > window) & (len(self.forms) > 1), f"the form was chosen on the last {window:,} values"
        )
        _note_seasons(y, period, chosen & SEASONAL > 0, remarks)
        return SmoothingFit(history, remarks, self.spell, self.given, chosen, initial, np.zeros_like(chosen))

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        (form,) = self.forms
        return restore_fit(history, estimates, self.spell, self.given, form, self.period or history.period)

    def _estimate(self, y: Ragged, period: int, window: int, penalties: Floats) -> tuple[Ints, Ragged]:
        """Each series' form and parameters."""
        forms, starts = np.array(self.forms), np.zeros(len(y), np.int64)
        for i in np.flatnonzero(y.lengths > window).tolist():
            starts[i] = np.flatnonzero(~np.isnan(y[i]))[-window:][0] // period * period
        recent = y.windows(np.arange(len(y)), starts, y.lengths - starts) if starts.any() else y
        additive, proportional = (
            (np.isfinite(penalties) & (forms & (SEASONAL | PROPORTIONAL) == kind)).any(axis=1)
            for kind in (SEASONAL, SEASONAL | PROPORTIONAL)
        )
        initial = blank_parameters(np.where(additive | proportional, period, 1))
        chosen = map_series(
            estimate,
            y,
            Each(starts),
            forms,
            Each(penalties),
            np.array(self.given),
            seasonal_indices(recent, period, additive, np.zeros(len(y), bool)),
            seasonal_indices(recent, period, proportional, proportional),
            workspace_for(initial),
            initial,
        )
        return chosen.astype(np.int64), initial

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

    def _penalties(
        self, allowed: Bools, observed: Ints, period: int, remarks: Remarks
    ) -> tuple[Floats, Bools]:
        """(series, form): AICc less the deviance, infinite for a form that is ruled out.

        Also marks the series that had a choice, but are too short for any AICc and take the simplest form.
        """
        k, n = count_parameters(np.array(self.forms), period, self.given) + 1, observed[:, None]
        penalties = np.where(allowed & (n > k + 1), 2 * k * n / np.maximum(n - k - 1, 1), np.inf)
        simplest = np.where(allowed, k, np.inf).argmin(axis=1)
        remarks.fail(
            observed < k[simplest],
            lambda i: (
                f"{self.spell(self.forms[simplest[i]])} needs {k[simplest[i]]} values but the series has "
                f"{observed[i]}; use a simpler model, such as naive"
            ),
        )
        short = np.isinf(penalties).all(axis=1) & ~remarks.failed
        penalties[short, simplest[short]] = 0.0
        return penalties, short & (len(self.forms) > 1)


def _note_seasons(y: Ragged, period: int, seasonal: Bools, remarks: Remarks) -> None:
    if period > LONGEST_ESTIMATED_SEASON:
        remarks.note(
            seasonal,
            f"the {period} initial seasonal states come from a classical decomposition, not the likelihood",
        )
    if len(series := np.flatnonzero(seasonal & (y.observed() < y.lengths))):
        gappy = y.take(series)
        cells = gappy.spread(np.arange(len(series)) * period) + gappy.positions() % period
        seen = np.bincount(cells[~np.isnan(gappy.flat)], minlength=len(series) * period).reshape(-1, period)
        unseen = np.isin(np.arange(len(y)), series[(seen == 0).any(axis=1)])
        remarks.note(unseen, "some seasons have no value at all, so their forecasts are guesses")
